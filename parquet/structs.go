package parquet

import (
	"context"
	"fmt"
	"iter"
	"reflect"

	"github.com/inputformat/inputformat"
)

// Structs is the format of Parquet files whose rows fill a struct. Only the
// columns that it has fields for are fetched.
//
//	type Order struct {
//		ID     int64     `parquet:"order_id"`
//		Placed time.Time // from any timestamp or date
//		Price  *float64  // nil for null; other types stay zero
//		Items  []struct{ Name string }
//	}
//
// A field takes the column that its tag or else its name says, in any letter
// case. It may have the type that a [Row] would hold, another type of that kind,
// or a pointer to either. A [database/sql.Scanner] gets what a database would give it. A
// value that a field cannot hold, such as 300 for an int8, is an error.
type Structs[T any] struct {
	// AllowMissing leaves a field zero if a file has no column for it. By default
	// that is an error.
	AllowMissing bool
}

// Layout implements [inputformat.Format].
func (Structs[T]) Layout(o inputformat.Object, _ []byte) inputformat.Layout { return layout(o, true) }

// Refine implements [inputformat.Refiner]. It refuses the files of a table format.
func (Structs[T]) Refine(ctx context.Context, store inputformat.Store, objects iter.Seq2[inputformat.Object, error]) iter.Seq2[inputformat.Object, error] {
	return refuseTables(ctx, store, objects)
}

// Open implements [inputformat.Format].
func (f Structs[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	t := reflect.TypeFor[T]()
	filler := &filler{allowMissing: f.AllowMissing, fields: map[reflect.Type][]field{}}
	if t.Kind() != reflect.Struct || len(filler.fieldsOf(t)) == 0 {
		return nil, fmt.Errorf("%v is not a struct with exported fields", t)
	}
	file, err := openFile(src)
	if err != nil {
		return nil, err
	}
	if err := filler.prune(file.root, t); err != nil {
		return nil, err
	}
	rows, err := file.decoder(src, file.root.children)
	if err != nil {
		return nil, err
	}
	return &structDecoder[T]{rows, filler}, nil
}

type structDecoder[T any] struct {
	inputformat.Decoder[Row]
	*filler
}

func (d *structDecoder[T]) Next(record *T) (int64, error) {
	var row Row
	anchor, err := d.Decoder.Next(&row)
	if err != nil {
		return anchor, err
	}
	to := reflect.ValueOf(record).Elem()
	to.SetZero()
	if err := d.fillStruct(to, row); err != nil {
		return anchor, fmt.Errorf("%w: %w", inputformat.ErrUnsupported, err)
	}
	return anchor, nil
}
