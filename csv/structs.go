package csv

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/jszwec/csvutil"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// Structs is the format of tables whose rows fill a struct, by the csv tags of
// package [csvutil]:
//
//	type Order struct {
//		ID    int       `csv:"id"`
//		Price *float64  `csv:"price"`             // nil if the cell is empty or null
//		Note  string    `csv:"note,allowmissing"` // zero if there is no such column
//		Day   time.Time `csv:"dt"`                // from the directory dt=2026-03-01
//	}
//
// Under EmptyIsNull, a *string is nil only for a null, and points to "" for "".
//
// Columns with no field are left out. A field with no column takes the partition of
// its name. With neither it is an error, unless its tag or Optional allows that.
//
// A partition is converted as by [tabular.AssignPartition], or by the field's
// [csvutil.Unmarshaler]. Under Partitions, it is first tried as a cell. One that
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
	var zero T
	f.fields, _ = csvutil.Header(zero, "") // fieldsOf reports any error
	return f.Rows
}

func (f Structs[T]) survey(src *inputformat.Source) (map[string]error, error) {
	fields, err := fieldsOf[T]()
	if err != nil {
		return nil, err
	}
	d, err := f.rows().openTable(src, true)
	if err != nil {
		return nil, err
	}
	defer d.close()
	if d.width == 0 {
		return nil, errors.New("there is no table")
	}
	_, lacks, err := f.bind(fields, d.columns, src.Object)
	return lacks, err
}

// Open implements [inputformat.Format].
func (f Structs[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	fields, err := fieldsOf[T]()
	if err != nil {
		return nil, err
	}
	d, err := f.rows().open(src)
	if err != nil {
		return nil, err
	}
	s := &structDecoder[T]{rows: &rowDecoder{decoder: d}}
	if d.width == 0 {
		return s, nil
	}
	bound, _, err := f.bind(fields, d.columns, src.Object)
	if err == nil {
		err = s.prepare(f.Rows, fields, bound)
	}
	if err != nil {
		return nil, cmp.Or(err, d.Close())
	}
	return s, nil
}

// bind finds for each field its place in the object's rows, or its partition. Of
// the columns, only those that were chosen count.
func (f Structs[T]) bind(fields []tabular.Field, chosen columns, o inputformat.Object) (bound []tabular.Binding, lacks map[string]error, _ error) {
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
	for _, field := range fields {
		h := whole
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

type structDecoder[T any] struct {
	rows      *rowDecoder
	row       heldRow
	filler    *csvutil.Decoder
	constants []*tabular.Constant

	stringPointers []int // the cells that are not nil when they are empty
}

// emptyString stands in for an empty cell until csvutil, which would leave its
// pointer nil, has set that. No UTF-8 is like it.
const emptyString = "\xff empty \xff"

// prepare narrows the rows to the cells that csvutil needs, under their fields' names.
func (d *structDecoder[T]) prepare(f Rows, fields []tabular.Field, bound []tabular.Binding) (err error) {
	var cells []tabular.Binding
	for i, b := range bound {
		isCell := b.Column >= 0
		if b.Partition != nil {
			isCell, err = d.addPartition(f, fields[i], *b.Partition)
		}
		if err != nil {
			return err
		}
		if !isCell {
			continue
		}
		if f.EmptyIsNull && fields[i].Type == reflect.TypeFor[*string]() {
			d.stringPointers = append(d.stringPointers, len(cells))
		}
		cells = append(cells, b)
	}
	d.rows.columns = newColumns(cells, len(d.rows.names))
	d.filler, err = csvutil.NewDecoder(&d.row, d.rows.columns.names...)
	if err == nil && len(d.stringPointers) > 0 {
		d.filler.Map = func(cell, _ string, _ any) string { return strings.TrimPrefix(cell, emptyString) }
	}
	return err
}

// addPartition makes a constant of it, unless csvutil is to get it as a cell.
func (d *structDecoder[T]) addPartition(f Rows, field tabular.Field, p inputformat.Partition) (isCell bool, _ error) {
	readsItself := !p.Null && reflect.PointerTo(pointedAt(field.Type)).Implements(reflect.TypeFor[csvutil.Unmarshaler]())
	if readsItself || f.Partitions {
		err := tryCell[T](field.Name, p.Value)
		if err == nil {
			return true, nil
		}
		if readsItself {
			return false, tabular.Misfit(field, fmt.Errorf("partition %q: %w", p.Key, err))
		}
	}
	constant, err := tabular.NewConstant(field, p, tabular.AssignPartition)
	d.constants = append(d.constants, constant)
	return false, err
}

func tryCell[T any](name, cell string) error {
	filler, err := csvutil.NewDecoder(&heldRow{Cells: []string{cell}}, name)
	if err != nil {
		return err
	}
	return filler.Decode(new(T))
}

// heldRow is a [csvutil.Reader] of the row that is at hand.
type heldRow Row

func (r *heldRow) Read() ([]string, error) { return r.Cells, nil }

func (d *structDecoder[T]) Next(record *T) (int64, error) {
	anchor, err := d.rows.Next((*Row)(&d.row))
	if err != nil {
		return anchor, err
	}
	for _, i := range d.stringPointers {
		if isNull := d.row.Null != nil && d.row.Null[i]; !isNull && d.row.Cells[i] == "" {
			d.row.Cells[i] = emptyString
		}
	}
	var zero T // so that no record shares what the one before points to
	*record = zero
	if err := d.filler.Decode(record); err != nil {
		return d.rows.offset, d.rows.explain(faultf(nil, "%v", err))
	}
	for _, constant := range d.constants {
		if err := constant.Fill(reflect.ValueOf(record)); err != nil {
			return d.rows.offset, err
		}
	}
	return anchor, nil
}

func (d *structDecoder[T]) Close() error { return d.rows.Close() }
