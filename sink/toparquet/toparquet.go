// Package toparquet writes Parquet, for package sink. Package parquet reads it.
//
//	record ────────▶ cells ────────▶ values ────────▶ row group ────────▶ file
//	       shred.go        cells.go         group.go            footer.go
//
// parquet-go encodes the pages. Each row group is encoded by itself, so that all cores can work on
// one file. A row group has bounds for each column, unless the column holds a NaN in that group or
// has long values. There are no page indexes or bloom filters. The tests read the files back with
// pyarrow and DuckDB.
package toparquet

import (
	"fmt"
	"reflect"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"golang.org/x/sync/semaphore"

	"github.com/inputformat/inputformat/sink"
	"github.com/inputformat/inputformat/sink/internal/column"
	"github.com/inputformat/inputformat/sink/internal/squeeze"
)

// Format writes each struct T as a row, which parquet.Structs[T] reads back. Pages are compressed
// with Snappy, unless [sink.Output.Compression] says otherwise. Package sink has the rules that all
// formats share. The other Go types are written as:
//
//	a number, a bool               the Parquet type of the same kind and size
//	string, []byte                 a string, bytes
//	time.Time, tabular.LocalTime   a timestamp
//	tabular.Date                   a date
//	tabular.TimeOfDay              a time
//	tabular.Decimal                a decimal
//	a slice, a map, a struct       a list, a map, a group; a nil slice or map is null
//	json.RawMessage                JSON text
//
// A field of type any is refused. Decimals and times take an option in their tag:
//
//	Price tabular.Decimal `parquet:"price,decimal(9,2)"`         // precision and scale; the default is (38,18)
//	At    time.Time       `parquet:"at,timestamp(millisecond)"` // or microsecond, or nanosecond
//
// A decimal that does not fit is an error. A time is cut to the unit in its tag. Without that
// option the unit is the microsecond, which is the finest that Spark reads, and a time with more
// digits is an error.
//
// As in parquet-go, timestamp(UNIT) also gives an integer field that type, date does so for an
// int32, and decimal(P,S) rounds a float.
type Format[T any] struct{}

const magic = "PAR1"

// These take the place of parquet-go's own encoders. Its Snappy takes twice the time, to save a little more, and its zstd takes 16 MiB for each core.
var codecs = map[sink.Compression]compress.Codec{
	"":        codec{&parquet.Snappy, s2.EncodeSnappy},
	sink.Gzip: codec{&parquet.Gzip, squeeze.Gzip},
	sink.Zstd: codec{&parquet.Zstd, squeeze.Zstd},
	sink.None: &parquet.Uncompressed,
}

type codec struct {
	compress.Codec
	encode func(dst, src []byte) []byte
}

func (c codec) Encode(dst, src []byte) ([]byte, error) { return c.encode(dst[:0], src), nil }

// Encoding implements [sink.Format].
func (Format[T]) Encoding(partitionBy []string, compression sink.Compression) (sink.Encoding[T], error) {
	const tag = "parquet"
	record, _, err := column.OfStruct(reflect.TypeFor[T](), tag, partitionBy)
	if err != nil {
		return sink.Encoding[T]{}, err
	}
	s := &schema{codec: codecs[compression], writing: semaphore.NewWeighted(mostLeavesAtOnce)}
	if s.codec == nil {
		return sink.Encoding[T]{}, fmt.Errorf("there is no compression %q", compression)
	}
	record.IsNullable = false
	s.root, err = s.newNode(record, levels{})
	return sink.Encoding[T]{
		Extension: ".parquet", Tag: tag, Header: []byte(magic), Pack: s.packGroup, Footer: s.footer,
		Append: func(rows []byte, r *T) ([]byte, error) {
			v, err := record.Record(column.Value(r))
			if err != nil {
				return rows, err
			}
			return s.root.shredFields(rows, v, 0)
		},
	}, err
}
