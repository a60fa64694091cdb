package parquet_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/parquet"
)

// These tests hold that metadata which only saves work changes no answer when it is wrong.

func TestTheFaultsOfGosWritersLoseNoRow(t *testing.T) {
	for _, c := range []struct {
		fault, writer, condition string
		want                     int
	}{
		{"an empty bloom filter", "arrow-go", "word=m0601", 1},
		{"a bloom filter of the dictionary alone", "parquet-go", "word=m0490", 1},
		{"bounds that forget what precedes NaN", "xitongsys", "price=7.5", 9},
		{"pages without their headers", "xitongsys", "id=777", 1},
	} {
		ids, _, err := selected(sample.File(t, "writers/indexed-"+c.writer+".parquet"), c.condition)
		if len(ids) != c.want || err != nil {
			t.Errorf("%s, by %s: got %d rows, %v", c.fault, c.writer, len(ids), err)
		}
	}
}

func TestStatisticsOfAWriterThatIsNotKnownLoseNoRow(t *testing.T) {
	type record struct {
		ID int64
		V  *float64 `parquet:",dict"`
		N  *int64
	}
	rows := []record{{1, new(2.5), nil}, {2, new(math.NaN()), new(int64(5))}, {3, new(102.5), new(int64(6))}}
	data := edited(t, write(t, rows, parquetgo.CreatedBy("shop", "1", "")), func(f *format.FileMetaData) {
		lastColumn(f).Statistics.NullCount = 0 // as xitongsys/parquet-go counts, which leaves out the first value
	})
	for _, condition := range []string{"v<12.5", "n=__HIVE_DEFAULT_PARTITION__"} {
		if ids, _, err := selected(data, condition); !slices.Equal(ids, []int64{1}) {
			t.Errorf("%s: got %v, %v", condition, ids, err)
		}
	}
}

// withOffsetIndex returns a file of one row group, with the offset index of its last column edited.
func withOffsetIndex(t *testing.T, data []byte, createdBy string, edit func(pages []format.PageLocation) []format.PageLocation) []byte {
	t.Helper()
	footerAt := len(data) - 8 - int(binary.LittleEndian.Uint32(data[len(data)-8:]))
	var stored []byte
	data = edited(t, data, func(f *format.FileMetaData) {
		var index format.OffsetIndex
		chunk := &f.RowGroups[0].Columns[len(f.RowGroups[0].Columns)-1]
		err := thrift.Unmarshal(new(thrift.CompactProtocol), data[chunk.OffsetIndexOffset:][:chunk.OffsetIndexLength], &index)
		if err == nil {
			index.PageLocations = edit(index.PageLocations)
			stored, err = thrift.Marshal(new(thrift.CompactProtocol), &index)
		}
		if err != nil {
			t.Fatal(err)
		}
		f.CreatedBy, chunk.OffsetIndexOffset, chunk.OffsetIndexLength = createdBy, int64(footerAt), int32(len(stored))
	})
	return slices.Concat(data[:footerAt], stored, data[footerAt:])
}

func TestAWrongOffsetIndexIsIgnored(t *testing.T) {
	type record struct {
		ID   int64
		Tags []int64
	}
	rows := make([]record, 4000)
	for i := range rows {
		rows[i] = record{int64(i), []int64{int64(i)}}
	}
	rows[0].Tags = []int64{0, 0}
	sound := write(t, rows, parquetgo.PageBufferSize(4<<10))
	each := func(edit func(*format.PageLocation)) func([]format.PageLocation) []format.PageLocation {
		return func(pages []format.PageLocation) []format.PageLocation {
			for i := range pages {
				edit(&pages[i])
			}
			return pages
		}
	}
	for name, data := range map[string][]byte{
		"sizes without the header": withOffsetIndex(t, sound, "parquet-mr", each(func(p *format.PageLocation) { p.CompressedPageSize -= 20 })),
		"a lost page":              withOffsetIndex(t, sound, "parquet-mr", func(pages []format.PageLocation) []format.PageLocation { return slices.Delete(pages, 3, 4) }),
		"a lost last page":         withOffsetIndex(t, sound, "parquet-mr", func(pages []format.PageLocation) []format.PageLocation { return pages[:len(pages)-1] }),
		"values counted as rows":   withOffsetIndex(t, sound, "", each(func(p *format.PageLocation) { p.FirstRowIndex += min(p.FirstRowIndex, 1) })),
	} {
		for id := 7; id < len(rows); id += 199 {
			in := sample.Input(parquet.Structs[record]{}, "a", data)
			in.Filters = []inputformat.Filter{inputformat.Where(fmt.Sprint("id=", id))}
			if got, err := sample.All(in); err != nil || !reflect.DeepEqual(got, rows[id:id+1]) {
				t.Errorf("%s: row %d is %v, %v", name, id, got, err)
				break
			}
		}
	}
}

// A page's checksum does not cover its header.
func TestAFlippedBitInAPageWithAChecksumChangesNoValue(t *testing.T) {
	for _, name := range []string{"checksums.plain", "checksums.dictionary"} {
		data := sample.File(t, "writers/"+name+".parquet")
		want, _ := cat(parquet.Rows{}, data)
		footerAt := len(data) - 8 - int(binary.LittleEndian.Uint32(data[len(data)-8:]))
		for bit := 8 * len("PAR1"); bit < 8*footerAt; bit++ {
			data[bit/8] ^= 1 << (bit % 8)
			if got, err := cat(parquet.Rows{}, data); err == nil && got != want {
				t.Fatalf("%s, bit %d of byte %d: got %s", name, bit%8, bit/8, got)
			}
			data[bit/8] ^= 1 << (bit % 8)
		}
	}
}
