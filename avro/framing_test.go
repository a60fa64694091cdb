package avro_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	lib "github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/internal/sample"
)

const sync = "0123456789abcdef"

var idSchema = record(`{"name":"id","type":"long"}`)

func record(fields string) string { return `{"type":"record","name":"r","fields":[` + fields + `]}` }
func long(n int) string           { return string(binary.AppendVarint(nil, int64(n))) }
func text(s string) string        { return long(len(s)) + s }

func blockOf(records ...string) string {
	return long(len(records)) + text(strings.Join(records, "")) + sync
}

func container(schema, codec string, more []string, blocks ...string) []byte {
	entries := slices.Concat(more, []string{"avro.schema", schema, "avro.codec", codec})
	file := []byte("Obj\x01" + long(len(entries)/2))
	for _, entry := range entries {
		file = append(file, text(entry)...)
	}
	return append(file, long(0)+sync+strings.Join(blocks, "")...)
}

func TestFaults(t *testing.T) {
	good := blockOf(long(1))
	list := record(`{"name":"next","type":["null","r"]}`)
	doubling := `{"type":"record","name":"r0","fields":[]}`
	for i := range 40 {
		doubling = fmt.Sprintf(`{"type":"record","name":"r%d","fields":[{"name":"a","type":%s},{"name":"b","type":"r%d"}]}`, i+1, doubling, i)
	}
	for _, c := range []struct {
		data  []byte
		rows  int
		kind  error
		words string
	}{
		{[]byte("id,name\n1,a\n"), 0, inputformat.ErrUnsupported, "not an Avro"},
		{[]byte("Obj\x02"), 0, inputformat.ErrUnsupported, "version 2"},
		{container(idSchema, "lzo", nil, good), 0, inputformat.ErrUnsupported, `"lzo"`},
		{container(`{"type":"nonsense"}`, "null", nil), 0, inputformat.ErrCorrupt, "schema"},
		{container(strings.Repeat(" ", 5<<20), "null", nil), 0, inputformat.ErrTooLarge, "avro.schema"},
		{container(idSchema, "null", nil, good, long(1)+text(long(2))+"0123456789abcdeX"), 1, inputformat.ErrCorrupt, "sync mark"},
		{container(idSchema, "null", nil, good, long(2)+text(long(2))+sync), 2, inputformat.ErrCorrupt, "malformed"},
		{container(idSchema, "null", nil, long(1)+text(long(2)+long(3))+sync), 1, inputformat.ErrCorrupt, "after its last record"},
		{container(idSchema, "null", nil, long(-1)+text("")+sync), 0, inputformat.ErrCorrupt, "-1 records"},
		{container(idSchema, "null", nil, long(1)+long(1<<60)+sync), 0, inputformat.ErrCorrupt, "truncated"},
		{container(idSchema, "snappy", nil, long(1)+text("\x01\x00\x02sum!")+sync), 0, inputformat.ErrCorrupt, "checksum"},
		{container(idSchema, "snappy", nil, long(1)+text("\xff\xff\xff\xff\x07sum!")+sync), 0, inputformat.ErrCorrupt, "snappy"},
		{container(record(""), "null", nil, long(1<<60)+text("")+sync), 0, inputformat.ErrTooLarge, "records of no bytes"},
		{container(`{"type":"array","items":"null"}`, "null", nil, blockOf(long(1<<40)+long(0))), 0, inputformat.ErrTooLarge, "values of a record"},
		{container(doubling, "null", nil, blockOf("")), 0, inputformat.ErrTooLarge, "values of a record"},
		{container(list, "null", nil, blockOf(strings.Repeat(long(1), 5000)+long(0))), 0, inputformat.ErrTooLarge, "levels deep"},
	} {
		rows, err := sample.Read(avro.Rows{}, "a", c.data)
		if len(rows) != c.rows || !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.words) {
			t.Errorf("%s: got %d rows, %v", c.words, len(rows), err)
		}
	}
}

func TestAFileThatIsCutShortIsAnErrorExceptBetweenBlocks(t *testing.T) {
	data := sample.File(t, "types.deflate.avro")
	mark := data[len(data)-len(sync):]
	for n := 1; n < len(data); n += 1 + n/200 {
		_, err := sample.Read(avro.Count{}, "a", data[:n])
		if errors.Is(err, inputformat.ErrCorrupt) == bytes.HasSuffix(data[:n], mark) {
			t.Fatalf("%d bytes: %v", n, err)
		}
	}
}

func TestDamageIsNeverAPanicNorOtherRows(t *testing.T) {
	for _, codec := range []string{"snappy", "bzip2", "xz"} { // which have checksums
		data := sample.File(t, "types."+codec+".avro")
		want := string(sample.File(t, "types.jsonl"))
		for i := bytes.Index(data, data[len(data)-len(sync):]); i < len(data); i += 53 {
			damaged := slices.Clone(data)
			damaged[i] ^= 0x10
			rows, err := sample.Read(avro.Rows{}, "a", damaged)
			if got := lines(rows); !strings.HasPrefix(want, got) || err == nil && got != want || err != nil && strings.Contains(err.Error(), "panic") {
				t.Fatalf("%s at %d: %d rows, %v", codec, i, len(rows), err)
			}
		}
	}
}

type entry struct {
	ID   int64  `avro:"id"`
	Text string `avro:"text"`
}

func write[T any](t testing.TB, records []T, options ...ocf.WriterOpt) []byte {
	t.Helper()
	var file bytes.Buffer
	w, err := ocf.NewWriter(&file, lib.MustSchemaFor[T](), options...)
	for i := 0; i < len(records) && err == nil; i++ {
		err = w.Encode(&records[i])
	}
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func entries(n int) []entry {
	all := make([]entry, n)
	for i := range all {
		all[i] = entry{int64(i), fmt.Sprintf("%x", uint64(i)*0x9e3779b97f4a7c15)}
	}
	return all
}

func TestBlocksOfAnySizeOnAnyNumberOfCores(t *testing.T) {
	want := entries(100_000)
	want[70_000].Text = strings.Repeat("long", 200_000) // which compresses far better than the rest
	for name, codec := range map[string][]ocf.WriterOpt{"null": nil, "deflate": {ocf.WithCodec(ocf.DeflateCodec(1))}, "snappy": {ocf.WithCodec(ocf.SnappyCodec())}} {
		for _, size := range []int{16 << 10, 2400 << 10} {
			data := write(t, want, append(codec, ocf.WithBlockBytes(size))...)
			for _, workers := range []int{1, 4} {
				in := sample.Input(avro.Structs[entry]{}, "a", data)
				in.Workers, in.SplitSize, in.Memory = workers, 900<<10, 32<<20
				if got, err := sample.All(in); err != nil || !slices.Equal(got, want) {
					t.Errorf("%s in blocks of %d on %d cores: %d records, %v", name, size, workers, len(got), err)
				}
			}
		}
	}
}

func TestALargeBlockIsStreamedAndALargeRecordRefused(t *testing.T) {
	all := entries(400_000)
	all[len(all)-1].Text = strings.Repeat("x", 2<<20)
	in := sample.Input(avro.Structs[entry]{}, "a", write(t, all, ocf.WithBlockBytes(64<<20)))
	in.Memory = 4 << 20
	if got, err := sample.All(in); len(got) != len(all)-1 || !errors.Is(err, inputformat.ErrTooLarge) {
		t.Errorf("got %d records, %v", len(got), err)
	}
}

func TestAFaultOnASpareCoreComesInItsTurn(t *testing.T) {
	var blocks []string
	for i := range 3000 {
		blocks = append(blocks, blockOf(slices.Repeat([]string{long(i)}, 50)...))
	}
	blocks[2000] = long(2) + text(long(7)) + sync
	in := sample.Input(avro.Rows{}, "a", container(idSchema, "null", nil, blocks...))
	in.Workers = 4
	if rows, err := sample.All(in); len(rows) != 2000*50+1 || !errors.Is(err, inputformat.ErrCorrupt) {
		t.Errorf("got %d rows, %v", len(rows), err)
	}
}

func TestARecordOfVeryManyValuesIsRefusedUnlessTheyAreSkipped(t *testing.T) {
	const n = 500_000
	schema := record(`{"name":"id","type":"long"},{"name":"maps","type":{"type":"array","items":["null",{"type":"map","values":"int"}]}}`)
	data := container(schema, "null", nil, blockOf(long(7)+long(n)+strings.Repeat(long(1)+long(0), n)+long(0)))
	for _, c := range []struct {
		memory  int64
		columns []string
		rows    int
	}{{16 << 20, nil, 0}, {16 << 20, []string{"id"}, 1}, {0, nil, 1}} {
		in := sample.Input(avro.Rows{Columns: c.columns}, "a", data)
		in.Memory = c.memory
		if rows, err := sample.All(in); len(rows) != c.rows || errors.Is(err, inputformat.ErrTooLarge) != (c.rows == 0) {
			t.Errorf("%+v: got %d rows, %v", c, len(rows), err)
		}
	}
}

func TestABlockOfSnappyMayTakeMoreThanOneClaim(t *testing.T) {
	all := slices.Repeat([]entry{{1, strings.Repeat("x", 100<<10)}}, 150)
	data := write(t, all, ocf.WithBlockBytes(64<<20), ocf.WithCodec(ocf.SnappyCodec()))
	for memory, fits := range map[int64]bool{24 << 20: true, 8 << 20: false} {
		in := sample.Input(avro.Count{}, "a", data)
		in.Memory = memory
		if got, err := sample.All(in); (len(got) == len(all)) != fits || errors.Is(err, inputformat.ErrTooLarge) == fits {
			t.Errorf("in %d bytes: got %d, %v", memory, len(got), err)
		}
	}
}

func FuzzFiles(f *testing.F) {
	for _, name := range []string{"types.null", "types.snappy", "types.deflate", "tree", "polars.nameless"} {
		f.Add(sample.File(f, name+".avro"))
	}
	f.Add(container(idSchema, "null", []string{"org.apache.spark.legacyDateTime", ""}, blockOf(long(1), long(2))))
	f.Fuzz(func(t *testing.T, data []byte) {
		sample.CheckDamaged(t, sample.Input(avro.Rows{}, "a", data))
		sample.CheckDamaged(t, sample.Input(avro.Count{}, "a", data))
		sample.CheckDamaged(t, sample.Input(avro.Structs[event]{}, "region=eu/a", data))
	})
}
