package csv

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/structs"
)

// Structs is the format of tables whose rows fill a struct. Fields find their columns as
// docs/reference/structs.md says, and [tabular.Assign] converts each cell as it would a string. The tags of
// github.com/jszwec/csvutil work too.
//
//	type Order struct {
//		ID    int       `csv:"id"`
//		Price *float64  `csv:"price"`             // nil if the cell is empty or null
//		Note  string    `csv:"note,allowmissing"` // zero if there is no such column
//		Day   time.Time `csv:"dt"`                // from the directory dt=2026-03-01
//	}
//
// A field may also be an [Unmarshaler], or a []byte in base64. A null leaves a field zero. So does an empty
// cell, if the field is a pointer or a [database/sql.Scanner], or has the option omitempty. Under EmptyIsNull,
// a *string is nil only for a null, and points to "" for "".
//
// Columns with no field are left out. A field with no column takes the partition of its name. If
// there is no such partition either, the read fails, unless the field's tag or Optional allows the
// field to be missing. A partition's value is converted by [tabular.AssignPartition], or by the
// field's [Unmarshaler]. If Partitions is set, the value is first tried as if it were a cell.
//
// A cell or a partition that does not fit its field is [inputformat.ErrUnsupported].
//
// Unless [inputformat.Tuning.Workers] is 1, a field's methods, such as UnmarshalCSV, are called
// from several goroutines, and ahead of the row's turn. Their result may be thrown away, so the
// methods should do nothing but convert. Short values of neighbouring rows share memory, so a value
// that is kept holds on to at most 1 KiB.
type Structs[T any] struct {
	Rows
	// AllowMissing leaves any field zero if an object has no column for it. At least one object of
	// the input must have the column, so that a mistyped tag is still an error.
	AllowMissing bool
}

// Layout implements [inputformat.Format].
func (f Structs[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := f.rows().Layout(o, head)
	layout.Schema.Lacks, layout.Schema.HasOptional = f.lacking, f.AllowMissing
	return layout
}

func structType[T any]() reflect.Type { return structs.PointedAt(reflect.TypeFor[T]()) }

// fieldsOf returns the fields of a struct that take a column.
func fieldsOf[T any]() ([]bind.Field, error) {
	fields := bind.Fields(structType[T](), "csv")
	if len(fields) == 0 {
		return nil, fmt.Errorf("%v is not a struct with exported fields", reflect.TypeFor[T]())
	}
	return fields, nil
}

func (f Structs[T]) rows() Rows {
	fields, _ := fieldsOf[T]() // Open reports any error
	f.fields, f.optionalFields = bind.Optional(fields, true), bind.Optional(fields, f.AllowMissing)
	return f.Rows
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

func (f Structs[T]) plan(fields []bind.Field, r *reader, o inputformat.Object) (*plan[T], error) {
	bound, _, err := f.bind(fields, r.columns, o)
	if err != nil {
		return nil, err
	}
	r.columns = columns{areOwn: true} // the plan picks for itself
	return newPlan[T](r.format, fields, bound)
}

// bind finds for each field its place in the object's rows, or its partition. Of
// the columns, only those that were chosen count.
func (f Structs[T]) bind(fields []bind.Field, chosen columns, o inputformat.Object) (bound []bind.Binding, lacks map[string]error, _ error) {
	h := bind.Header{Partitions: o.Partitions()}
	var places []int
	for _, b := range chosen.bound {
		if b.Column >= 0 {
			h.Columns, places = append(h.Columns, b.Name), append(places, b.Column)
		}
	}
	binder := bind.Binder{AllowMissing: f.AllowMissing}
	for _, field := range fields {
		field.Optional = field.Optional || slices.ContainsFunc(field.Names(), f.choice().IsOptional)
		b, err := binder.Bind(h, "", field)
		if err != nil {
			return nil, nil, err
		}
		if b.Column >= 0 {
			b.Column = places[b.Column]
		}
		bound = append(bound, b)
	}
	return bound, binder.Lacks, nil
}
