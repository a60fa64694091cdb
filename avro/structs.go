package avro

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro/internal/values"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/tabular"
)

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
// [tabular.StructOptions.Assign] can give the value. One that it cannot hold is an error.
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
		lacks: func(h bind.Header, column string) error {
			return bind.LacksTested(h, column, bind.Optional(f.fields(), f.AllowMissing))
		},
	}
}

func (f Structs[T]) key() string { return cmp.Or(f.Tag, "avro") }

func (f Structs[T]) fields() []bind.Field { return bind.Fields(reflect.TypeFor[T](), f.key()) }

func (f Structs[T]) newBinder(file *file) *bind.Binder {
	return &bind.Binder{AllowMissing: f.AllowMissing, Key: f.key(), IsUniform: file.view != nil}
}

func (f Structs[T]) plan(file *file, binder *bind.Binder) (values.Plan[T], error) {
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
