package iceberg_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	lib "github.com/apache/iceberg-go"
	pq "github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/tabular"
)

type position struct {
	Path string `parquet:"file_path" avro:"file_path"`
	Pos  int64  `parquet:"pos" avro:"pos"`
}

func positions(name string, sequence int64, of string, rows ...int64) file {
	all := []position{{root + "another", 1}}
	for _, pos := range rows {
		all = append(all, position{root + of, pos})
	}
	data := parquetOf(all...)
	if strings.HasSuffix(name, ".avro") {
		data = avroOf(`{"name":"file_path","type":"string"},{"name":"pos","type":"long"}`, all...)
	}
	return file{name: name, data: data, content: lib.EntryContentPosDeletes, sequence: sequence}
}

func keys(name string, sequence int64, ids []int, rows ...row) file {
	return file{name: name, data: dataOf(name, rows...), content: lib.EntryContentEqDeletes, sequence: sequence, with: func(b *lib.DataFileBuilder) { b.EqualityFieldIDs(ids) }}
}

func vector(sequence int64, of string, rows ...uint64) file {
	bitmap := append([]byte{0xd1, 0xd3, 0x39, 0x64}, must(roaring64.BitmapOf(rows...).ToBytes())...)
	data := binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint32([]byte("PFA1"), uint32(len(bitmap))), bitmap...), crc32.ChecksumIEEE(bitmap))
	return file{name: "v.puffin", data: data, content: lib.EntryContentPosDeletes, sequence: sequence, rows: int64(len(rows)), with: func(b *lib.DataFileBuilder) {
		b.ReferencedDataFile(root + of).ContentOffset(4).ContentSizeInBytes(int64(len(data) - 4))
	}}
}

func (f file) in(kind string) file {
	f.kind = kind
	return f
}

func forBothFormats(t *testing.T, test func(t *testing.T, ending string)) {
	for _, ending := range []string{".parquet", ".avro"} {
		t.Run(ending, func(t *testing.T) { test(t, ending) })
	}
}

func TestPositionDeletes(t *testing.T) {
	forBothFormats(t, func(t *testing.T, ending string) {
		a := "a" + ending
		l := newLake(t, idAndKind).add(numbered(a, 2, 0, 10).in("x"))
		l.add(positions("same.parquet", 2, a, 0, 3, 4).in("x"), positions("later.avro", 3, a, 4, 9).in("x"), positions("earlier.parquet", 1, a, 5).in("x"))
		l.add(positions("elsewhere.parquet", 3, a, 6).in("y"))
		l.expectIDs(1, 2, 5, 6, 7, 8)
		l.expect("id", `{"id":5} {"id":6}`, "id>=4", "id<7")
		l.add(vector(4, a, 0, 1, 8).in("x")).expectIDs(2, 3, 4, 5, 6, 7, 9)
	})
}

func TestFilesOfORC(t *testing.T) {
	l := newLake(t, idAndKind).add(file{name: "a.orc", data: sample.File(t, "data.orc"), sequence: 1, rows: 10}, numbered("b.parquet", 1, 20, 21))
	l.expect("id kind", `{"id":8,"kind":"even"} {"id":9,"kind":null}`, "id>7", "id<10")
	versions := func() (all []int) {
		in := inputOf(l.Store, iceberg.Rows{}, current)
		in.Unpacked = true
		for split := range in.Splits(t.Context()) {
			var stored struct{ Version int }
			must(0, json.Unmarshal(must(json.Marshal(split)), &stored))
			all = append(all, stored.Version)
		}
		return all
	}
	if got := versions(); !slices.Equal(got, []int{3, 2}) {
		t.Errorf("the splits have the versions %v", got)
	}
	deletedKeys := keys("keys.orc", 2, []int{1})
	deletedKeys.data = sample.File(t, "keys.orc")
	l.add(file{name: "positions.orc", data: sample.File(t, "positions.orc"), content: lib.EntryContentPosDeletes, sequence: 2}, deletedKeys)
	l.expectIDs(1, 2, 3, 4, 7, 8, 9, 20)
	if got := versions(); !slices.Equal(got, []int{3, 3}) {
		t.Errorf("with deletes of ORC, the splits have the versions %v", got)
	}
}

func TestEqualityDeletes(t *testing.T) {
	forBothFormats(t, func(t *testing.T, ending string) {
		l := newLake(t, idAndKind).add(numbered("a"+ending, 1, 0, 5).in("x"), numbered("b"+ending, 3, 0, 3).in("y"))
		l.add(keys("x"+ending, 2, []int{1}, row{ID: 0}).in("x"), keys("own-commit"+ending, 3, []int{1}, row{ID: 1}).in("y"))
		l.add(keys("later"+ending, 4, []int{1}, row{ID: 9}).in("y"))
		l.expectIDs(1, 2, 3, 4, 0, 1, 2)
		l.add(keys("global"+ending, 4, []int{2, 1}, row{ID: 2}, row{3, new("")})) // a null equals only a null
		l.expectIDs(1, 3, 4, 0, 1)

		l.schemas = append(l.schemas, structOf(field(1, "id", "long")))
		l.save().expectIDs(1, 3, 4, 0, 1) // a column that was dropped still counts
		l.add(keys("unknown"+ending, 5, []int{7})).expectRefusal("the field 7")
	})
}

func TestAFileOfKeysMustHaveThem(t *testing.T) {
	deletes := keys("d.avro", 2, []int{2})
	deletes.data = avroOf(`{"name":"id","type":"long","field-id":1}`, map[string]any{"id": 1})
	newLake(t, idAndKind).add(numbered("a.parquet", 1, 0, 1)).add(deletes).expectRefusal(`lacks the column "kind"`)
}

func TestEqualityDeletesOnANestedField(t *testing.T) {
	type inner struct {
		Key   int32 `parquet:"k,id(4)"`
		Other int32 `parquet:"o,id(5)"`
	}
	type nested struct {
		ID    int64  `parquet:"id,id(1)"`
		Inner *inner `parquet:"s,id(3)"`
	}
	deletes := keys("d.parquet", 2, []int{4})
	deletes.data = parquetOf(nested{Inner: &inner{Key: 7}})
	l := newLake(t, structOf(field(1, "id", "long"), field(3, "s", structOf(field(4, "key", "long"), field(5, "other", "int")))))
	l.add(file{name: "a.parquet", data: parquetOf(nested{1, &inner{7, 1}}, nested{2, &inner{8, 0}}, nested{3, nil}), sequence: 1}).add(deletes).expectIDs(2, 3)
}

func TestManyDeleteFilesTravelByReference(t *testing.T) {
	var many []file
	for i := range 300 {
		many = append(many, keys(fmt.Sprint(strings.Repeat("long/", 50), i, ".avro"), 2, []int{1}, row{ID: int64(i + 1)}).in("x"))
	}
	newLake(t, idAndKind).add(numbered("a.avro", 1, -7, 3).in("x"), numbered("b.avro", 1, 300, 301).in("y")).add(many...).expectIDs(-7, -6, -5, -4, -3, -2, -1, 0, 300)
}

func TestDeletesThatCannotBeReadAreNeverSkipped(t *testing.T) {
	for _, deletes := range []file{positions("d.parquet", 2, "a.parquet", 1), keys("d.avro", 2, []int{1}, row{ID: 1}), vector(2, "a.parquet", 1)} {
		l := newLake(t, idAndKind).add(numbered("a.parquet", 1, 0, 3)).add(deletes)
		check := func(kind error) {
			t.Helper()
			in := inputOf(l.Store, iceberg.Rows{}, current)
			in.Skip = inputformat.Skip{Corrupt: true, Missing: true}
			if rows, err := sample.All(in); rows != nil || !errors.Is(err, kind) || !strings.Contains(err.Error(), deletes.name) {
				t.Errorf("got %v, %v", rows, err)
			}
		}
		deletes.data[len(deletes.data)-1] ^= 1
		check(inputformat.ErrCorrupt)
		delete(l.Store, root+deletes.name)
		check(inputformat.ErrNotFound)
	}
}

// far answers each request after a second on the test's fake clock.
type far struct{ memstore.Store }

func (s far) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	time.Sleep(time.Second)
	return s.Store.Get(ctx, o, start, end)
}

func TestTheDeletesOfSmallFilesAreFetchedAhead(t *testing.T) {
	var data, deletes []file
	for i := range 300 {
		name := fmt.Sprint(i, ".parquet")
		d := []file{positions("d"+name, 2, name, 0), vector(2, name, 0)}[i%2]
		if i%2 == 0 {
			d.with = func(b *lib.DataFileBuilder) { b.ReferencedDataFile(root + name) }
		} else {
			d.name = fmt.Sprint(i, ".puffin")
		}
		data, deletes = append(data, numbered(name, 1, 0, 2)), append(deletes, d)
	}
	l := newLake(t, idAndKind).add(data...).add(deletes...)
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		rows, err := sample.All(inputOf(far{l.Store}, iceberg.Rows{}, current))
		if trips := time.Since(began) / time.Second; len(rows) != 300 || trips > 30 {
			t.Errorf("got %d rows in %d round trips, %v", len(rows), trips, err)
		}
	})
}

// Each commit of a table of upserts adds a data file to each partition, and deletes that apply to all before it.
func TestEachDeleteFileIsFetchedOnce(t *testing.T) {
	const commits, partitions = 4, 70 // more than are kept at once
	var data, deletes []file
	for i := range int64(commits * partitions) {
		name, kind, sequence := fmt.Sprint(i, ".parquet"), fmt.Sprint(i%partitions), 1+i/partitions
		data = append(data, numbered(name, sequence, 0, 3).in(kind))
		deletes = append(deletes, keys("k"+name, sequence, []int{1}, row{ID: 0}).in(kind), positions("p"+name, sequence, name, 1).in(kind))
	}
	in := inputOf(newLake(t, idAndKind).add(data...).add(deletes...).Store, iceberg.Rows{}, current)
	rows, err := sample.All(in)
	if gets := in.Stats().Gets; len(rows) != (commits+1)*partitions || gets > int64(len(data)+len(deletes)+10) {
		t.Errorf("got %d rows in %d requests, %v", len(rows), gets, err)
	}
}

func TestLargePositionDeletesAreSearchedForEachFile(t *testing.T) {
	large := positions("d.parquet", 2, "a.parquet", 1)
	stored := large.data
	large.data = make([]byte, 5<<20) // so says the manifest
	large.with = func(b *lib.DataFileBuilder) {
		b.LowerBoundValues(map[int][]byte{2147483546: []byte(root + "a")}).UpperBoundValues(map[int][]byte{2147483546: []byte(root + "a")})
	}
	l := newLake(t, idAndKind).add(numbered("a.parquet", 1, 0, 3), numbered("b.parquet", 1, 3, 5)).add(large)
	l.Store[root+large.name] = stored
	l.expectIDs(0, 2, 3, 4)
}

func TestAPositionPastTheLastRowIsRefused(t *testing.T) {
	forBothFormats(t, func(t *testing.T, ending string) {
		a := "a" + ending
		for _, deletes := range []file{positions("d.parquet", 2, a, 1, 3), positions("d.parquet", 2, a, -1), vector(2, a, 3)} {
			newLake(t, idAndKind).add(numbered(a, 1, 0, 3)).add(deletes).expectRefusal("its deletes name the row")
		}
	})
}

// Flink leaves a data file and a file of deletes with each commit, and the deletes name no data file in the manifest.
func TestDeletesThatAreLargeTogetherAreFetchedOnce(t *testing.T) {
	const commits, rows, memory = 300, 100, 16 << 20
	for _, by := range []string{"keys", "positions"} {
		var data, deletes []file
		for i := range int64(commits) {
			name, gone, places := fmt.Sprint(i, ".parquet"), []row{}, []int64{}
			for n := int64(0); n < rows; n += 2 {
				gone, places = append(gone, row{ID: i*rows + n}), append(places, n)
			}
			data = append(data, numbered(name, i+1, i*rows, (i+1)*rows))
			if by == "keys" {
				deletes = append(deletes, keys("k"+name, i+2, []int{1}, gone...))
			} else {
				deletes = append(deletes, padded(positions("p"+name, i+2, name, places...), 15<<10))
			}
		}
		in := inputOf(newLake(t, idAndKind).add(data...).add(deletes...).Store, iceberg.Count{}, current)
		in.Memory = memory
		counted, err := sample.All(in)
		if gets := in.Stats().Gets; len(counted) != commits*rows/2 || gets > 2*commits+60 {
			t.Errorf("by %s: got %d rows in %d requests, %v", by, len(counted), gets, err)
		}
	}
}

// padded puts unused bytes before the footer of a Parquet file.
func padded(f file, n int) file {
	footer := len(f.data) - 8 - int(binary.LittleEndian.Uint32(f.data[len(f.data)-8:]))
	f.data = slices.Insert(f.data, footer, make([]byte, n)...)
	return f
}

func TestPositionsThatDoNotFitInMemoryAreSearched(t *testing.T) {
	var deletes []file
	for i := range int64(8) {
		all := []position{{root + "a.parquet", i}}
		for other := range 3000 {
			all = append(all, position{fmt.Sprint(root, i, "-", other), 0})
		}
		var data bytes.Buffer
		must(0, pq.Write(&data, append(all, position{root + "b.parquet", i})))
		deletes = append(deletes, file{name: fmt.Sprint(i, ".parquet"), data: data.Bytes(), content: lib.EntryContentPosDeletes, sequence: 2})
	}
	in := inputOf(newLake(t, idAndKind).add(numbered("a.parquet", 1, 0, 9), numbered("b.parquet", 1, 10, 19)).add(deletes...).Store, iceberg.Structs[struct{ ID int }]{}, current)
	in.Memory = 16 << 20
	if rows, err := sample.All(in); fmt.Sprint(rows) != "[{8} {18}]" || err != nil {
		t.Errorf("got %v, %v", rows, err)
	}
}

func TestTheMemoryThatAnErrorNamesHoldsAllDeletes(t *testing.T) {
	type key struct {
		ID int64 `parquet:"id,id(1),delta"`
	}
	ids := make([]key, 400_000)
	for i := range ids {
		ids[i].ID = int64(i)
	}
	var data bytes.Buffer
	must(0, pq.Write(&data, ids))
	manyKeys := keys("k.parquet", 2, []int{1})
	manyKeys.data = data.Bytes()
	var manyFiles []file
	for i := range 12_000 {
		manyFiles = append(manyFiles, file{name: fmt.Sprint(i, ".parquet"), content: lib.EntryContentPosDeletes, kind: "other"})
	}
	for _, deletes := range [][]file{{manyKeys}, manyFiles} {
		l := newLake(t, idAndKind).add(numbered("a.parquet", 1, 0, 3)).add(deletes...)
		sample.FollowMemory(t, 4<<20, func() *inputformat.Input[tabular.Row] { return inputOf(l.Store, iceberg.Rows{}, current) })
	}
}

func TestBoundsSpareADataFileTheOtherPositionsOfItsPartition(t *testing.T) {
	var data, deletes []file
	for i := range 100 {
		name := fmt.Sprintf("%03d.parquet", i)
		d, bound := padded(positions("p"+name, 2, name, 0), 50<<10), map[int][]byte{2147483546: []byte(root + name[:3])}
		d.with = func(b *lib.DataFileBuilder) { b.LowerBoundValues(bound).UpperBoundValues(bound) }
		data, deletes = append(data, numbered(name, 1, 0, 2)), append(deletes, d)
	}
	in := inputOf(newLake(t, idAndKind).add(data...).add(deletes...).Store, iceberg.Rows{}, current)
	in.Filters = []inputformat.Filter{inputformat.Include("007.parquet")}
	if rows, err := sample.All(in); len(rows) != 1 || in.Stats().Gets > 10 {
		t.Errorf("got %v, %v, in %d requests", rows, err, in.Stats().Gets)
	}
}
