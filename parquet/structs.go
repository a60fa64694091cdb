package parquet

import (
	"fmt"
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
//		Note   string `parquet:",allowmissing"` // zero if there is no such column
//	}
//
// A field takes the column that its tag or else its name says, in any letter
// case. It may have the type that a [Row] would hold, another type of that kind,
// or a pointer to either. A [database/sql.Scanner] gets what a database would give it. A
// value that a field cannot hold, such as 300 for an int8, is an error.
type Structs[T any] struct {
	// AllowMissing leaves any field zero if a file has no column for it. Some file
	// of the input must have one, so that a mistyped tag is still an error.
	AllowMissing bool
	// Partitions fills the fields that have no column from the key=value
	// directories above a file. Those may be text, numbers, truth values and times.
	Partitions bool
}

// Layout implements [inputformat.Format].
func (f Structs[T]) Layout(o inputformat.Object, _ []byte) inputformat.Layout {
	layout := layout(o, true)
	if f.AllowMissing {
		layout.Survey = func(src *inputformat.Source) (map[string]error, error) {
			_, filler, err := f.bind(src)
			if err != nil {
				return nil, err
			}
			return filler.lacks, nil
		}
	}
	return layout
}

// bind opens a file, and drops from its schema what T has no field for.
func (f Structs[T]) bind(src *inputformat.Source) (*file, *filler, error) {
	t := reflect.TypeFor[T]()
	filler := &filler{allowMissing: f.AllowMissing, fields: map[reflect.Type][]field{}, lacks: map[string]error{}}
	if t.Kind() != reflect.Struct || len(filler.fieldsOf(t)) == 0 {
		return nil, nil, fmt.Errorf("%v is not a struct with exported fields", t)
	}
	file, err := openFile(src)
	if err != nil {
		return nil, nil, err
	}
	filler.partitions = partitionsOf(src.Object, f.Partitions)
	for i, value := range filler.partitions.Values {
		if text, ok := value.(string); ok {
			filler.partitions.Values[i] = partitionText(text)
		}
	}
	return file, filler, filler.prune(file.root, t, "")
}

// Open implements [inputformat.Format].
func (f Structs[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	file, filler, err := f.bind(src)
	if err != nil {
		return nil, err
	}
	rows, err := file.decoder(src, file.root.children)
	if err != nil {
		return nil, err
	}
	return &structDecoder[T]{withPartitions(rows, file.root.names, filler.partitions), filler}, nil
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
