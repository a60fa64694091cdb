package csv

import (
	"errors"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/structs"
	"github.com/inputformat/inputformat/tabular"
)

// Structs is the format of tables whose rows fill a struct. It reads the tags of
// github.com/jszwec/csvutil, and converts as that does:
//
//	type Order struct {
//		ID    int       `csv:"id"`
//		Price *float64  `csv:"price"`             // nil if the cell is empty or null
//		Note  string    `csv:"note,allowmissing"` // zero if there is no such column
//		Day   time.Time `csv:"dt"`                // from the directory dt=2026-03-01
//	}
//
// A field may be a string, a number or a bool, which package strconv parses; a []byte in
// base64; an [Unmarshaler] or [encoding.TextUnmarshaler]; an any, which gets a string; or a pointer
// to one of those. The option omitempty leaves it zero for an empty cell, and the name "-"
// always. The fields of an embedded struct count as the outer one's. So do those of a struct
// with the option inline, after its name as a prefix.
//
// Besides RFC 3339, a time.Time takes 2026-03-01 and 2026-03-01 12:30:00, which csvutil does
// not. With no offset, they are in UTC.
//
// Unless [inputformat.Tuning.Workers] is 1, a field's methods are called from several
// goroutines, and ahead of the row's turn. A result may be thrown away, so they should do
// nothing but convert. Short values of neighbouring rows share memory, so one that is kept
// holds on to at most 1 KiB.
//
// Under EmptyIsNull, a *string is nil only for a null, and points to "" for "".
//
// Columns with no field are left out. A field with no column takes the partition of
// its name. With neither it is an error, unless its tag or Optional allows that.
//
// A partition is converted as by [tabular.AssignPartition], or by the field's
// [Unmarshaler]. Under Partitions, it is first tried as a cell. One that
// does not convert is [inputformat.ErrUnsupported].
type Structs[T any] struct {
	Rows
	// AllowMissing leaves any field zero if an object has no column for it. Some
	// object of the input must have one, so that a mistyped tag is still an error.
	AllowMissing bool
}

// Layout implements [inputformat.Format].
func (f Structs[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := f.rows().Layout(o, head)
	if f.AllowMissing {
		layout.Survey = f.survey
	}
	return layout
}

func (f Structs[T]) rows() Rows {
	fields, _ := fieldsOf[T]() // Open reports any error
	for _, field := range fields {
		f.fields = append(f.fields, field.Name)
	}
	return f.Rows
}

func (f Structs[T]) survey(src *inputformat.Source) (map[string]error, error) {
	fields, err := fieldsOf[T]()
	if err != nil {
		return nil, err
	}
	r, err := f.rows().openTable(src, true)
	if err != nil {
		return nil, err
	}
	defer r.close()
	if r.width == 0 {
		return nil, errors.New("there is no table")
	}
	_, lacks, err := f.bind(fields, r.columns, src.Object)
	return lacks, err
}

// Open implements [inputformat.Format].
func (f Structs[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	fields, err := fieldsOf[T]()
	if err != nil {
		return nil, err
	}
	r, err := f.rows().open(src)
	if err != nil {
		return nil, err
	}
	if r.width == 0 {
		return decode(src, r, recordType[T]{})
	}
	p, err := f.plan(fields, r, src.Object)
	if err != nil {
		r.close()
		return nil, err
	}
	return decode(src, r, recordType[T]{newBuilder: p.newBuilder, pointsTo: pointsTo[T](fields)})
}

func (f Structs[T]) plan(fields []structs.Field, r *reader, o inputformat.Object) (*plan[T], error) {
	bound, _, err := f.bind(fields, r.columns, o)
	if err != nil {
		return nil, err
	}
	r.columns = columns{areOwn: true} // the plan picks for itself
	return newPlan[T](r.format, fields, bound)
}

// bind finds for each field its place in the object's rows, or its partition. Of
// the columns, only those that were chosen count.
func (f Structs[T]) bind(fields []structs.Field, chosen columns, o inputformat.Object) (bound []tabular.Binding, lacks map[string]error, _ error) {
	whole := tabular.Header{Partitions: o.Partitions()}
	places := map[string]int{}
	for _, b := range chosen.bound {
		if b.Column >= 0 {
			whole.Columns, places[b.Name] = append(whole.Columns, b.Name), b.Column
		}
	}
	// Where fields differ only in letter case, a column fills one: that of its own
	// spelling, or else the first.
	owners := map[string]string{}
	for _, field := range fields {
		owners[field.Name] = field.Name
	}
	binder := tabular.Binder{AllowMissing: f.AllowMissing}
	for _, declared := range fields {
		h, field := whole, asTabular(declared)
		isAnothers := func(column string) bool { return owners[column] != "" && owners[column] != field.Name }
		if i := tabular.Find(h.Columns, field.Name); i >= 0 && isAnothers(h.Columns[i]) {
			h.Columns = slices.DeleteFunc(slices.Clone(h.Columns), isAnothers)
		}
		field.Optional = field.Optional || f.choice().IsOptional(field.Name)
		b, err := binder.Bind(h, "", field)
		if err != nil {
			return nil, nil, err
		}
		if b.Column >= 0 {
			column := h.Columns[b.Column]
			owners[column], b.Column = field.Name, places[column]
		}
		bound = append(bound, b)
	}
	return bound, binder.Lacks, nil
}
