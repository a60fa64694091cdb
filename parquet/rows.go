package parquet

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/parquet/internal/fill"
	"github.com/inputformat/inputformat/tabular"
)

// Rows is the format of Parquet files of any schema. Its zero value is ready to use.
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
func (f Rows) Layout(o inputformat.Object, _ []byte) inputformat.Layout {
	return layout(o, len(f.Columns) > 0, f.lacks)
}

func (f Rows) lacks(header tabular.Header, column string) error {
	if choice := tabular.Choice(f); !choice.IsOptional(column) {
		return choice.Lacks(header, column)
	}
	return nil
}

// Open implements [inputformat.Format].
func (f Rows) Open(src *inputformat.Source) (inputformat.Decoder[Row], error) {
	file, err := open(src)
	if err != nil {
		return nil, err
	}
	b := file.newBuilder(false)
	filler, err := b.Row(file.Root, src.Object.Partitions(), tabular.Choice(f))
	if err != nil {
		return nil, err
	}
	return newDecoder[Row](file, &b.Columns, filler, f.lacks)
}

// Count is [Rows] for counting: it has a record for each row, and fetches only the
// footer and the columns of a condition. So it does not notice damage to the others.
type Count Rows

// Layout implements [inputformat.Format].
func (f Count) Layout(o inputformat.Object, _ []byte) inputformat.Layout {
	return layout(o, true, Rows(f).lacks)
}

// Open implements [inputformat.Format].
func (f Count) Open(src *inputformat.Source) (inputformat.Decoder[struct{}], error) {
	file, err := open(src)
	if err != nil {
		return nil, err
	}
	b := file.newBuilder(false)
	if _, err := b.Row(file.Root, src.Object.Partitions(), tabular.Choice(f)); err != nil {
		return nil, err
	}
	if err := file.checkEncryption(b.Columns.Leaves); err != nil {
		return nil, err
	}
	return newDecoder[struct{}](file, new(column.Set), func(fill.Slots) error { return nil }, Rows(f).lacks)
}
