package parquet_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/parquet"
)

// These tests imitate writers that are not at hand, by editing the footer of a sound file.

func withFooter(data, footer []byte) []byte {
	end := len(data) - 8
	start := end - int(binary.LittleEndian.Uint32(data[end:]))
	return slices.Concat(data[:start], footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte("PAR1"))
}

func edited(t *testing.T, data []byte, edit func(*format.FileMetaData)) []byte {
	t.Helper()
	end := len(data) - 8
	var footer format.FileMetaData
	if err := thrift.Unmarshal(new(thrift.CompactProtocol), data[end-int(binary.LittleEndian.Uint32(data[end:])):end], &footer); err != nil {
		t.Fatal(err)
	}
	edit(&footer)
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &footer)
	if err != nil {
		t.Fatal(err)
	}
	return withFooter(data, encoded)
}

func lastColumn(footer *format.FileMetaData) *format.ColumnMetaData {
	columns := footer.RowGroups[0].Columns
	return &columns[len(columns)-1].MetaData
}

func TestOldWritersOffsetsAreRead(t *testing.T) {
	type record struct {
		Word string `parquet:",dict"`
	}
	plain, withDictionary := write(t, []struct{ Word string }{{"a"}}), write(t, []record{{"a"}})
	for name, data := range map[string][]byte{
		"a dictionary at the offset of the data": edited(t, withDictionary, func(f *format.FileMetaData) {
			c := lastColumn(f)
			c.DataPageOffset, c.DictionaryPageOffset = c.DictionaryPageOffset, 0
		}),
		"a size without the dictionary's header": edited(t, withDictionary, func(f *format.FileMetaData) {
			lastColumn(f).TotalCompressedSize -= 13
			f.CreatedBy = "parquet-mr version 1.2.8 (build 1)"
		}),
		"no dictionary, behind the data": edited(t, plain, func(f *format.FileMetaData) { lastColumn(f).DictionaryPageOffset = 20 }),
		"no dictionary, in the magic":    edited(t, plain, func(f *format.FileMetaData) { lastColumn(f).DictionaryPageOffset = 1 }),
	} {
		if got, err := cat(parquet.Rows{}, data); got != `[{"Word":"a"}]` || err != nil {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestUnsafeStatisticsAreNotBelieved(t *testing.T) {
	word := func(n uint64) []byte { return binary.LittleEndian.AppendUint64(nil, n) }
	texts := write(t, []struct {
		ID int64
		V  string
	}{{1, "apple"}, {2, "zebra"}, {3, "éclair"}})
	unsigned := write(t, []struct{ ID, V uint64 }{{1, 1}, {2, 5}, {3, 1 << 63}})
	floats := write(t, []struct{ ID, V float64 }{{1, 1}, {2, 5}, {3, math.NaN()}})
	decimals := write(t, []struct {
		ID int64
		V  [2]byte `parquet:",decimal(0:4)"`
	}{{1, [2]byte{0, 1}}, {2, [2]byte{0, 200}}, {3, [2]byte{0, 100}}})
	for _, c := range []struct {
		name       string
		data       []byte
		statistics format.Statistics
		writer     string
		condition  string
	}{
		{"bytes compared as signed", texts, format.Statistics{Min: []byte("apple"), Max: []byte("b")}, "", "v=zebra"},
		{"an order that is not named", texts, format.Statistics{MinValue: []byte("apple"), MaxValue: []byte("b")}, "unordered", "v=zebra"},
		{"a maximum that is only cut", texts, format.Statistics{MinValue: []byte("ap"), MaxValue: []byte("ze")}, "", "v=zebra"},
		{"bounds in the wrong order", texts, format.Statistics{MinValue: []byte("é"), MaxValue: []byte("b")}, "", "v=zebra"},
		{"numbers compared as signed", unsigned, format.Statistics{Min: word(1), Max: word(2)}, "", "v=5"},
		{"bounds of another size", unsigned, format.Statistics{MinValue: []byte{1}, MaxValue: []byte{2}}, "", "v=5"},
		{"NaN as the least", floats, format.Statistics{MinValue: word(math.Float64bits(math.NaN())), MaxValue: word(math.Float64bits(1))}, "parquet-mr", "v=5"},
		{"decimals of old Arrow", decimals, format.Statistics{MinValue: []byte{0, 1}, MaxValue: []byte{0, 100}}, "parquet-cpp version 1.5.1-SNAPSHOT", "v=200"},
	} {
		data := edited(t, c.data, func(f *format.FileMetaData) {
			lastColumn(f).Statistics, f.CreatedBy = c.statistics, c.writer
			if c.writer == "unordered" {
				f.ColumnOrders = nil
			}
		})
		if ids, _, err := selected(data, c.condition); !slices.Equal(ids, []int64{2}) {
			t.Errorf("%s: got %v, %v", c.name, ids, err)
		}
	}
	// Were they safe, the same kind of edit would show.
	lying := edited(t, texts, func(f *format.FileMetaData) {
		lastColumn(f).Statistics = format.Statistics{MinValue: []byte("apple"), MaxValue: []byte("b")}
	})
	if ids, _, err := selected(lying, "v=zebra"); len(ids) > 0 || err != nil {
		t.Errorf("got %v, %v", ids, err)
	}
}

func TestTheCalendarGoesByTheVersionOfSpark(t *testing.T) {
	const firstJulianDay = -719_164
	type record struct {
		D  int32 `parquet:",date"`
		TS int64 `parquet:",timestamp(millisecond)"`
	}
	file := write(t, []record{{firstJulianDay, (firstJulianDay*24 + 23) * 3_600_000}})
	const spark = "org.apache.spark."
	for keys, want := range map[string]string{
		"version=3.5.1": `[{"D":"0000-12-30","TS":"0000-12-30T23:00:00Z"}]`,
		"version=3.5.1 legacyDateTime= timeZone=Etc/UTC": `[{"D":"0001-01-01","TS":"0001-01-01T23:00:00Z"}]`,
		"version=3.5.1 legacyDateTime= timeZone=+02:00":  `[{"D":"0001-01-01","TS":"0001-01-01T23:00:00Z"}]`,
		"version=3.5.1 legacyINT96=":                     `[{"D":"0000-12-30","TS":"0000-12-30T23:00:00Z"}]`,
		"version=2.4.8":                                  "does not name",
		"sql.parquet.row.metadata={}":                    "does not name",
	} {
		data := edited(t, file, func(f *format.FileMetaData) {
			f.CreatedBy = "parquet-mr version 1.10.1"
			for pair := range strings.FieldsSeq(keys) {
				key, value, _ := strings.Cut(pair, "=")
				f.KeyValueMetadata = append(f.KeyValueMetadata, format.KeyValue{Key: spark + key, Value: value})
			}
		})
		if got, err := cat(parquet.Rows{}, data); got != want && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %s, %v", keys, got, err)
		}
	}
}

func TestAFooterThatCannotBeRightIsCorrupt(t *testing.T) {
	data := events(t, 10, parquetgo.PageBufferSize(1<<20))
	lists := write(t, []struct{ A []int32 }{{[]int32{1, 2}}, {[]int32{3}}})
	for name, data := range map[string][]byte{
		"fewer rows":          edited(t, data, func(f *format.FileMetaData) { f.RowGroups[0].NumRows = 2 }),
		"no rows":             edited(t, data, func(f *format.FileMetaData) { f.RowGroups[0].NumRows = 0 }),
		"fewer rows of lists": edited(t, lists, func(f *format.FileMetaData) { f.RowGroups[0].NumRows = 1 }),
		"more rows of lists":  edited(t, lists, func(f *format.FileMetaData) { f.RowGroups[0].NumRows = 3 }),
		"a lost row group":    edited(t, data, func(f *format.FileMetaData) { f.RowGroups = f.RowGroups[:0] }),
		"a column too few":    edited(t, data, func(f *format.FileMetaData) { f.RowGroups[0].Columns = f.RowGroups[0].Columns[:1] }),
		"a column outside":    edited(t, data, func(f *format.FileMetaData) { lastColumn(f).DataPageOffset = 1 << 40 }),
		"a huge list":         withFooter(data, []byte("\x29\xfc\xff\xff\xff\xff\x07")),
		"endless structs":     withFooter(data, []byte(strings.Repeat("\xfc", 40<<20))),
		"endless lists":       withFooter(data, []byte("\xf9"+strings.Repeat("\x19", 40<<20))),
	} {
		if _, err := sample.Read(parquet.Rows{}, "a", data); !errors.Is(err, inputformat.ErrCorrupt) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	refuses(t, parquet.Rows{}, edited(t, data, func(f *format.FileMetaData) { lastColumn(f).Codec = format.LZO }), "unsupported data: Parquet's codec LZO")
}
