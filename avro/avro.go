// Package avro reads Avro's container files.
//
//	Structs[T]   rows as your struct
//	Rows         rows of any schema
//	Count        a record with nothing in it for each row
//
// A file is a header and blocks, each of which ends with the header's 16 random bytes:
//
//	Obj 1 │ schema, codec │ sync │ count size ⟨records⟩ sync │ count size ⟨records⟩ sync │ …
//
// ⟨…⟩ is compressed by any codec of the specification. A record belongs to the range that
// holds the start of the sync mark before its block. Blocks are decoded on all cores.
//
// Each file is read under its own schema, and its columns go by name, as Parquet's do. If
// the schema is not a record, there is one column, "value". The defaults in a schema are
// for readers of older files, and are not used.
package avro

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro/internal/values"
	"github.com/inputformat/inputformat/internal/magic"
	"github.com/inputformat/inputformat/sidefile"
	"github.com/inputformat/inputformat/tabular"
)

// A Row is a record of [Rows], or a record within one. It is the caller's to keep.
//
// A value is nil for null, and otherwise has one of these types:
//
//	boolean                          bool
//	int, long                        int64
//	float, double                    float32, float64
//	string, enum, uuid               string
//	duration                         string, such as "P1M2DT3.5S"
//	bytes, fixed                     []byte
//	decimal, big-decimal             tabular.Decimal
//	timestamp                        time.Time
//	local-timestamp, date, time      tabular.LocalTime, Date, TimeOfDay
//	array, map, record               []any, map[string]any, Row
//	union                            that of its value
type Row = tabular.Row

// Detect reports whether an object's first bytes are those of a container file.
func Detect(head []byte) bool { return magic.Avro(head) }

// Schema returns the columns of a range's object, from its header.
func Schema(src *inputformat.Source) ([]tabular.Column, error) {
	f, err := open(src, nil)
	if err != nil {
		return nil, err
	}
	return f.root.Columns(), nil
}

// Rows is the format of Avro files of any schema. Its zero value is ready to use.
type Rows struct {
	// Columns, if set, picks the columns and their order. A name may be in any letter
	// case, a path such as addr.city, or the key of a partition, and the rows have it
	// as it is spelled here. One that a file lacks is an error.
	Columns []string
	// Optional columns are null in a file that lacks them, also for a condition.
	Optional []string
	// Partitions adds each key=value directory above a file as a column of strings,
	// unless the row has one of that name.
	Partitions bool
}

// Layout implements [inputformat.Format].
func (f Rows) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return f.Through(nil).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Rows) Open(src *inputformat.Source) (inputformat.Decoder[Row], error) {
	return f.Through(nil).Open(src)
}

// Through returns the format for the files of a table.
func (f Rows) Through(viewer tabular.Viewer) inputformat.Format[Row] {
	return format[Row]{viewer: viewer, lacks: tabular.Choice(f).Lacks, plan: f.plan}
}

func (f Rows) plan(file *file) (values.Plan[Row], error) {
	return values.Rows(file.schema, file.root, file.partitions, tabular.Choice(f))
}

// Count is [Rows] for counting: it has a record for each row, and makes no values but those of a condition.
type Count Rows

// Layout implements [inputformat.Format].
func (f Count) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return f.Through(nil).Layout(o, head)
}

// Open implements [inputformat.Format].
func (f Count) Open(src *inputformat.Source) (inputformat.Decoder[struct{}], error) {
	return f.Through(nil).Open(src)
}

// Through returns the format for the files of a table.
func (f Count) Through(viewer tabular.Viewer) inputformat.Format[struct{}] {
	plan := func(file *file) (values.Plan[struct{}], error) {
		_, err := Rows(f).plan(file)
		return values.Skip(file.schema), err
	}
	return format[struct{}]{viewer: viewer, lacks: tabular.Choice(f).Lacks, plan: plan}
}

// Structs is the format of Avro files whose rows fill a struct. The columns that it has no
// fields for are skipped.
//
//	type Order struct {
//		ID     int64     `avro:"order_id"`
//		Placed time.Time // from any timestamp or date
//		Price  *float64  // nil for null; other types stay zero
//		Items  []struct{ Name string }
//		City   string `avro:"addr.city"`
//		Note   string `avro:",allowmissing"` // zero if there is no such column
//	}
//
// A field takes the column that its tag or else its name says, in any letter case, or else
// the key=value directory of that name above the file. It may have any type that
// [tabular.Binder.Assign] can give the value. One that it cannot hold is an error.
type Structs[T any] struct {
	// AllowMissing leaves any field zero if a file has no column for it. Some file
	// of the input must have one, so that a mistyped tag is still an error.
	AllowMissing bool
	// Tag is the key of the tags that name columns, "avro" by default.
	Tag string
}

// Layout implements [inputformat.Format].
func (f Structs[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := f.Through(nil).Layout(o, head)
	if f.AllowMissing {
		layout.Survey = f.survey
	}
	return layout
}

// Open implements [inputformat.Format].
func (f Structs[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	return f.Through(nil).Open(src)
}

// Through returns the format for the files of a table.
func (f Structs[T]) Through(viewer tabular.Viewer) inputformat.Format[T] {
	return format[T]{
		viewer: viewer,
		plan:   func(file *file) (values.Plan[T], error) { return f.plan(file, f.newBinder(file)) },
		lacks: func(h tabular.Header, column string) error {
			return tabular.LacksTested(h, column, tabular.Optional(f.fields(), f.AllowMissing))
		},
	}
}

func (f Structs[T]) key() string { return cmp.Or(f.Tag, "avro") }

func (f Structs[T]) fields() []tabular.Field { return tabular.Fields(reflect.TypeFor[T](), f.key()) }

func (f Structs[T]) newBinder(file *file) *tabular.Binder {
	return &tabular.Binder{AllowMissing: f.AllowMissing, Key: f.key(), IsUniform: file.view != nil}
}

func (f Structs[T]) plan(file *file, binder *tabular.Binder) (values.Plan[T], error) {
	if len(f.fields()) == 0 {
		return values.Plan[T]{}, fmt.Errorf("%v is not a struct with exported fields", reflect.TypeFor[T]())
	}
	return values.Structs[T](file.schema, file.root, file.partitions, binder)
}

func (f Structs[T]) survey(src *inputformat.Source) (map[string]error, error) {
	file, err := open(src, nil)
	if err != nil {
		return nil, err
	}
	binder := f.newBinder(file)
	_, err = f.plan(file, binder)
	return binder.Lacks, err
}

// format is what the three have in common.
type format[T any] struct {
	viewer tabular.Viewer // or nil
	plan   func(*file) (values.Plan[T], error)
	// lacks returns the error for a file that lacks the column of a condition, or nil if that is then null.
	lacks func(h tabular.Header, column string) error
}

func (f format[T]) Layout(inputformat.Object, []byte) inputformat.Layout {
	testable := func(src *inputformat.Source, column string) error {
		file, err := open(src, f.viewer)
		if err != nil || file.root.Has(column) {
			return err
		}
		return f.lacks(file.columns(), column)
	}
	return inputformat.Layout{Access: inputformat.Splittable, Settings: "avro", Screen: sidefile.Screen, Testable: testable}
}

func (f format[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	file, err := open(src, f.viewer)
	if err != nil {
		return nil, err
	}
	plan, err := f.plan(file)
	if err != nil {
		return nil, err
	}
	tests, err := file.tests(f.lacks)
	if err != nil {
		return nil, err
	}
	return newDecoder(file, plan, tests)
}
