package roottest_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	parquetgo "github.com/parquet-go/parquet-go"
	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/internal/seeded"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/text"
)

// kind is a format whose records are strings, and a way to store them for it.
type kind struct {
	format inputformat.Format[string]
	store  func(r *rapid.T, records []string) (extension string, data []byte)
	// hasColumns says that a record is the column "name", which a condition can test.
	hasColumns bool
	// asTable, if set, makes a table of the objects.
	asTable func(r *rapid.T, put func(url string, data []byte), files []dataFile) (path string)
}

func stringsOf[T any](f inputformat.Format[T], text func(*T) string) inputformat.Format[string] {
	return inputformat.Map(f, func(from *T, to *string) error { *to = text(from); return nil })
}

type named struct {
	Name string `parquet:"name,id(1)"`
}

func nameOf(n *named) string       { return n.Name }
func firstCell(r *csv.Row) string  { return r.Cells[0] }
func viewText(v *text.View) string { return string(v.Bytes) }

var kinds = map[string]kind{
	"lines": {format: stringsOf(text.Views{Header: 1}, viewText), store: func(r *rapid.T, records []string) (string, []byte) {
		return compressed(r, joined("header", records, "%s"+rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(r, "end")))
	}},
	"delimited": {format: stringsOf(text.Views{Delimiter: "</r>"}, viewText), store: func(r *rapid.T, records []string) (string, []byte) {
		return compressed(r, joined("", records, "%s</r>"))
	}},
	"csv": {format: stringsOf(csv.Rows{Header: true}, firstCell), hasColumns: true, store: func(r *rapid.T, records []string) (string, []byte) {
		return compressed(r, joined("name", records, "%s;\"two\r\nlines\"\r\n"))
	}},
	"single-line csv": {format: stringsOf(csv.Rows{SingleLine: true, Header: true}, firstCell), hasColumns: true, store: func(r *rapid.T, records []string) (string, []byte) {
		return compressed(r, joined("name", records, "%s,\"x\"\n"))
	}},
	"json": {format: stringsOf(jsonl.Values[named]{Optional: []string{"name"}}, nameOf), hasColumns: true, store: func(r *rapid.T, records []string) (string, []byte) {
		return compressed(r, joined("", records, rapid.SampledFrom([]string{"{\"name\":%q}\n", `{"name":%q}`, `{"Records":[{"name":%q}]}`}).Draw(r, "shape")))
	}},
	"parquet": {format: stringsOf(parquet.Structs[named]{}, nameOf), store: storeParquet, hasColumns: true},
	"avro":    {format: stringsOf(avro.Structs[named]{}, nameOf), store: storeAvro, hasColumns: true},
	"delta":   {format: stringsOf(delta.Structs[named]{}, nameOf), store: storeParquet, hasColumns: true, asTable: asDelta},
	"iceberg": {format: stringsOf(iceberg.Structs[named]{}, nameOf), store: storeEither, hasColumns: true, asTable: asIceberg},
	"seqfile": {format: stringsOf(seqfile.Pairs(seqfile.Null, seqfile.Text), func(p *seqfile.Pair[struct{}, string]) string { return p.Value }), store: storeSeqfile},
}

func joined(header string, records []string, format string) (data []byte) {
	if header != "" {
		data = fmt.Appendf(data, format, header)
	}
	for _, record := range records {
		data = fmt.Appendf(data, format, record)
	}
	return data
}

var hadoopCodecs = []*codec.Codec{codec.Gzip, codec.Zlib, codec.Bzip2, codec.Zstd, codec.HadoopSnappy, codec.HadoopLZ4}

func compressed(r *rapid.T, data []byte) (extension string, _ []byte) {
	c := rapid.SampledFrom(append([]*codec.Codec{codec.None, codec.None, codec.Bzip2, codec.Snappy, codec.LZ4}, hadoopCodecs...)).Draw(r, "codec")
	if c == codec.None {
		return "", data
	}
	if c.Signature == nil || len(c.Extensions) > 0 && rapid.Bool().Draw(r, "named") {
		extension = c.Extensions[0]
	}
	return extension, sample.Compress(c, slices.Collect(slices.Chunk(data, len(data)/rapid.IntRange(1, 6).Draw(r, "streams")+1))...)
}

func storeSeqfile(r *rapid.T, records []string) (string, []byte) {
	opts := seqfile.WriterOptions{Compression: seqfile.Compression(rapid.IntRange(0, 2).Draw(r, "layout")), SyncInterval: rapid.IntRange(100, 3000).Draw(r, "sync")}
	if opts.Compression != seqfile.Uncompressed {
		opts.Codec = rapid.SampledFrom(hadoopCodecs).Draw(r, "codec")
	}
	var data bytes.Buffer
	w, err := seqfile.NewWriter(&data, seqfile.Null, seqfile.Text, opts)
	for _, record := range records {
		err = cmp.Or(err, w.Append(struct{}{}, record))
	}
	if err = cmp.Or(err, w.Close()); err != nil {
		r.Fatal(err)
	}
	return "", data.Bytes()
}

func storeParquet(r *rapid.T, records []string) (string, []byte) {
	var rows []named
	for _, record := range records {
		rows = append(rows, named{record})
	}
	var data bytes.Buffer
	if err := parquetgo.Write(&data, rows, parquetgo.MaxRowsPerRowGroup(rapid.Int64Range(5, 600).Draw(r, "group"))); err != nil {
		r.Fatal(err)
	}
	return "", data.Bytes()
}

// fill stores some objects. It returns their path, their records that are not deleted, and the size of the largest.
func fill(r *rapid.T, srv *s3test.Server, k kind) (path string, all []string, largest int64) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(r, "data"), 0))
	var files []dataFile
	for i := range rapid.IntRange(1, 4).Draw(r, "objects") {
		records := make([]string, rapid.SampledFrom([]int{0, 1, 7, 60, 500}).Draw(r, "records"))
		var deleted []uint64
		for n := range records {
			records[n] = fmt.Sprintf("%d-%03d-%s", i, n, strings.Repeat(fmt.Sprintf("%x", random.Uint64()), random.IntN(8)))
			if k.asTable != nil && i%2 == 0 && random.IntN(3) == 0 {
				deleted = append(deleted, uint64(n))
			} else {
				all = append(all, records[n])
			}
		}
		extension, data := k.store(r, records)
		files = append(files, dataFile{fmt.Sprint("s3://lake/t/", i, extension), len(data), len(records), deleted})
		srv.Put(files[i].url, data)
		largest = max(largest, int64(len(data)))
	}
	if k.asTable == nil {
		return "s3://lake/t", all, largest
	}
	return k.asTable(r, func(url string, data []byte) { srv.Put(url, data) }, files), all, largest
}

// conditions keep half of some objects, few rows of each, and none.
var conditions = map[string]func(name string) bool{
	"name >= '1-030' and name < '2-250'": func(name string) bool { return name >= "1-030" && name < "2-250" },
	"name like '_-_07-%'":                func(name string) bool { return name[3:5] == "07" },
	"name is null":                       func(string) bool { return false },
}

// leg reads until it has taken about limit records, and returns them and the rest.
func leg(ctx context.Context, job *inputformat.Job[string], ordered bool, batch, limit int) (taken []string, rest *bytes.Buffer, _ error) {
	defer job.Close()
	scan := job.Scan
	if ordered {
		scan = job.ScanInOrder
	}
	var mu sync.Mutex
	err := scan(ctx, func(_ context.Context, r *inputformat.RecordReader[string]) error {
		var records []string
		for len(records) < batch && r.Next() {
			records = append(records, r.Record())
		}
		mu.Lock()
		defer mu.Unlock()
		if taken = append(taken, records...); len(taken) >= limit {
			return inputformat.ErrStop
		}
		return nil
	})
	rest = new(bytes.Buffer)
	return taken, rest, errors.Join(err, inputformat.WriteSplits(rest, job.Rest()))
}

// Whatever the data, the condition, the settings, the faults and the stops, each record comes once.
func TestEveryRecordOnce(t *testing.T) {
	seeded.Check(t, func(r *rapid.T) {
		before := goleak.IgnoreCurrent()
		srv := s3test.NewServer()
		r.Cleanup(func() {
			if srv.Close(); !r.Failed() {
				goleak.VerifyNone(r, before)
			}
		})
		k := kinds[rapid.SampledFrom(slices.Sorted(maps.Keys(kinds))).Draw(r, "format")]
		path, want, largest := fill(r, srv, k)
		var filters []inputformat.Filter
		if k.hasColumns && rapid.Bool().Draw(r, "filtered") {
			condition := rapid.SampledFrom(slices.Sorted(maps.Keys(conditions))).Draw(r, "condition")
			filters, want = append(filters, inputformat.Where(condition)), slices.DeleteFunc(want, func(name string) bool { return !conditions[condition](name) })
		}
		share := func(name string) float64 { return rapid.SampledFrom([]float64{0, 0, 0.03}).Draw(r, name) }
		srv.SetNetwork(s3test.Network{PageSize: rapid.IntRange(2, 5).Draw(r, "page")})
		srv.SetFaults(s3test.Faults{
			Seed: rapid.Uint64().Draw(r, "faults"), Throttle: share("throttle"), Fail: share("fail"), Reset: share("reset"),
			Cut: 3 * share("cut"), Stall: share("stall") / 3, EmptyPage: 9 * share("empty"), Unordered: rapid.Bool().Draw(r, "unordered"),
		})

		ordered, stops := rapid.Bool().Draw(r, "ordered"), rapid.IntRange(0, 3).Draw(r, "stops")
		var got []string
		leastMemory := 10
		if k.asTable != nil { // whose metadata must fit
			leastMemory = 22
		}
		var rest *bytes.Buffer
		for i := range stops + 1 { // each leg is another process, with its own settings
			in := &inputformat.Input[string]{
				Store: srv.Store(), Format: k.format, Paths: []string{path}, Filters: filters,
				SplitSize: largest/rapid.Int64Range(1, 12).Draw(r, "splits") + rapid.Int64Range(1, 2000).Draw(r, "slack"), Unpacked: rapid.Bool().Draw(r, "unpacked"),
				Tuning: inputformat.Tuning{
					ChunkSize: largest/rapid.Int64Range(1, 20).Draw(r, "chunks") + 1, Workers: rapid.IntRange(1, 4).Draw(r, "workers"),
					Memory: 1 << rapid.IntRange(leastMemory, 28).Draw(r, "memory"), Requests: rapid.IntRange(1, 16).Draw(r, "requests"), StallTimeout: 100 * time.Millisecond,
				},
			}
			limit := len(want) + 1
			if i < stops {
				limit = rapid.IntRange(0, len(want)-len(got)).Draw(r, "limit")
			}
			var job *inputformat.Job[string]
			if i == 0 {
				job = in.Start(t.Context())
			} else {
				job = in.Resume(inputformat.ReadSplits(rest))
			}
			taken, left, err := leg(t.Context(), job, ordered, rapid.IntRange(1, 100).Draw(r, "batch"), limit)
			if got, rest = append(got, taken...), left; err != nil {
				r.Fatal(err)
			}
		}
		if !ordered || k.asTable != nil { // a table has its own order of files
			slices.Sort(got)
		}
		if !slices.Equal(got, want) || rest.Len() > 0 {
			r.Fatalf("got %d records, want %d; left: %s", len(got), len(want), rest)
		}
		eventually(r, "all connections are closed", func() bool { return srv.Store().Close() == nil && srv.Stats().Open == 0 })
	})
}
