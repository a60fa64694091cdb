package tabular

import (
	"fmt"
	"reflect"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/structs"
)

// StructOptions say how the fields of a struct find their columns.
type StructOptions struct {
	// Tag is the key of the format's own struct tags, such as "parquet".
	Tag string
	// AllowMissing leaves a field zero if a file has no column for it. At least one file of the input must have the
	// column, so that a mistyped tag is still an error.
	AllowMissing bool
}

// Structs returns a format that delivers each row of the files as a struct. It reads only the columns that the struct
// has fields for. docs/reference/structs.md has the rules for names and types.
func Structs[T any](files Files, options StructOptions) inputformat.Format[T] {
	return structsOf[T](files, options, bind.Fields(reflect.TypeFor[T](), options.Tag))
}

func structsOf[T any](files Files, options StructOptions, fields []bind.Field) shape[T] {
	record := reflect.TypeFor[T]()
	return structShape(files, options, fields, decoding(func(b *binding) (recordMaker[T], error) {
		fillers, err := b.fields(fields)
		fill := structOf(record, fields, fillers)
		return recordMaker[T]{fill: func(records []T, rows *Vector) error { return fill(structs.SlotsOf(records), rows) }}, err
	}))
}

// structShape returns a shape whose records are structs, with some fields that take columns.
func structShape[T any](files Files, options StructOptions, fields []bind.Field, bindFields func(*binding) (func(*scan) inputformat.Decoder[T], error)) shape[T] {
	return shape[T]{
		files: files, options: options, isPartial: true,
		bind: func(b *binding) (func(*scan) inputformat.Decoder[T], error) {
			if len(fields) == 0 {
				return nil, fmt.Errorf("%v is not a struct with exported fields", reflect.TypeFor[T]())
			}
			return bindFields(b)
		},
		lacks: func(h bind.Header, column string) error {
			return bind.LacksTested(h, column, bind.Optional(fields, options.AllowMissing))
		},
	}
}
