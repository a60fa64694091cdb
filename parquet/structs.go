package parquet

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/parquet/internal/fill"
	"github.com/inputformat/inputformat/tabular"
)

// Structs is the format of Parquet files whose rows fill a struct. Only the
// columns that it has fields for are fetched.
//
//	type Order struct {
//		ID     int64     `parquet:"order_id"`
//		Placed time.Time // from any timestamp or date
//		Price  *float64  // nil for null; other types stay zero
//		Items  []struct{ Name string }
//		City   string `parquet:"addr.city"`
//		Note   string `parquet:",allowmissing"` // zero if there is no such column
//	}
//
// A field takes the column that its tag or else its name says, in any letter
// case. It may have the type that a [Row] would hold, another type of that kind,
// or a pointer to either. A [database/sql.Scanner] gets what a database would give it. A
// value that a field cannot hold, such as 300 for an int8, is an error.
//
// A field with no column takes the key=value directory of its name above the file, as
// [tabular.AssignPartition] converts it.
type Structs[T any] struct {
	// AllowMissing leaves any field zero if a file has no column for it. Some file
	// of the input must have one, so that a mistyped tag is still an error.
	AllowMissing bool
}

// Layout implements [inputformat.Format].
func (f Structs[T]) Layout(o inputformat.Object, _ []byte) inputformat.Layout {
	return f.binding().layout(o)
}

// Open implements [inputformat.Format].
func (f Structs[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	return f.open(f.binding(), src)
}

// Through returns the format for the files of a table.
func (f Structs[T]) Through(viewer tabular.Viewer) inputformat.Format[T] {
	return through[T]{viewed{f.binding(), viewer}, true, f.open}
}

func (f Structs[T]) open(r reading, src *inputformat.Source) (inputformat.Decoder[T], error) {
	binding := f.binding()
	s, err := newScan(r, src)
	if err != nil {
		return nil, err
	}
	return newDecoder[T](s, fill.Struct(binding.record, binding.fields(), s.fillers)), nil
}

func (f Structs[T]) binding() binding {
	return binding{record: reflect.TypeFor[T](), allowMissing: f.AllowMissing}
}

// A binding is how the fields of a struct take columns.
type binding struct {
	record       reflect.Type
	allowMissing bool
	hasSlices    bool // each field is a slice of its column's values
}

func (b binding) fields() []bind.Field { return bind.Fields(b.record, fill.TagKey) }

func (b binding) layout(o inputformat.Object) inputformat.Layout {
	layout := layout(b, o, true)
	if b.allowMissing {
		layout.Survey = func(src *inputformat.Source) (map[string]error, error) {
			file, err := open(src)
			if err != nil {
				return nil, err
			}
			builder, _, err := b.bind(file)
			if err != nil {
				return nil, err
			}
			return builder.Binder.Lacks, nil
		}
	}
	return layout
}

// lacks excuses the column of a condition as it would that of a field.
func (b binding) lacks(header bind.Header, column string) error {
	return bind.LacksTested(header, column, bind.Optional(b.fields(), b.allowMissing))
}

// bind returns the filler of each field, or nil for one that has no column.
func (b binding) bind(file *file) (*fill.Builder, []fill.Filler, error) {
	fields := slices.Clone(b.fields())
	if len(fields) == 0 {
		return nil, nil, fmt.Errorf("%v is not a struct with exported fields", b.record)
	}
	for i, f := range fields {
		if b.hasSlices && (f.Type.Kind() != reflect.Slice || len(f.Index) > 1) {
			return nil, nil, fmt.Errorf("each field of %v must be a slice of its own, and that for %q is not", b.record, f.Name)
		} else if b.hasSlices {
			fields[i].Type = f.Type.Elem()
		}
	}
	builder := file.newBuilder(b.allowMissing)
	fillers, err := builder.Fields(file.root, file.partitions, fields)
	return builder, fillers, err
}
