package parquet

import (
	"cmp"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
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
	return layout(f, o, len(f.Columns) > 0)
}

func (f Rows) lacks(header bind.Header, column string) error {
	return bind.Choice(f).Lacks(header, column)
}

func (f Rows) bind(file *file) (*fill.Builder, []fill.Filler, error) {
	b := file.newBuilder(false)
	filler, err := b.Row(file.root, file.partitions, bind.Choice(f))
	return b, []fill.Filler{filler}, err
}

// Open implements [inputformat.Format].
func (f Rows) Open(src *inputformat.Source) (inputformat.Decoder[Row], error) {
	return openRows(f, src)
}

// Through returns the format for the files of a table.
func (f Rows) Through(viewer tabular.Viewer) inputformat.Format[Row] {
	return through[Row]{viewed{f, viewer}, len(f.Columns) > 0, openRows}
}

func openRows(r reading, src *inputformat.Source) (inputformat.Decoder[Row], error) {
	s, err := newScan(r, src)
	if err != nil {
		return nil, err
	}
	return newDecoder[Row](s, s.fillers[0]), nil
}

// Count is [Rows] for counting: it has a record for each row, and fetches only the
// footer and the columns of a condition. So it does not notice damage to the others.
type Count Rows

// Layout implements [inputformat.Format].
func (f Count) Layout(o inputformat.Object, _ []byte) inputformat.Layout {
	return layout(f, o, true)
}

func (f Count) lacks(header bind.Header, column string) error {
	return Rows(f).lacks(header, column)
}

func (f Count) bind(file *file) (*fill.Builder, []fill.Filler, error) {
	b, _, err := Rows(f).bind(file)
	return file.newBuilder(false), nil, cmp.Or(err, file.checkEncryption(b.Columns.Leaves))
}

// Open implements [inputformat.Format].
func (f Count) Open(src *inputformat.Source) (inputformat.Decoder[struct{}], error) {
	return openCount(f, src)
}

// Through returns the format for the files of a table.
func (f Count) Through(viewer tabular.Viewer) inputformat.Format[struct{}] {
	return through[struct{}]{viewed{f, viewer}, true, openCount}
}

func openCount(r reading, src *inputformat.Source) (inputformat.Decoder[struct{}], error) {
	s, err := newScan(r, src)
	if err != nil {
		return nil, err
	}
	return newDecoder[struct{}](s, func(fill.Slots) error { return nil }), nil
}
