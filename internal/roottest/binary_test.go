package roottest_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	pq "github.com/parquet-go/parquet-go"
	avrolib "github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/runner"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/text"
	"github.com/inputformat/inputformat/textio"
)

// A storedVisit is written to the binary formats, and read as a [visit].
type storedVisit struct {
	ID   int64    `avro:"ID"`
	Day  int64    `avro:"Day"`
	Note string   `avro:"Note" parquet:",plain"`
	Tags []string `avro:"Tags" parquet:",list"`
}

func storedVisits(random *rand.Rand, n int) []storedVisit {
	all := make([]storedVisit, n)
	for i := range all {
		all[i] = storedVisit{int64(i), random.Int64N(100), fmt.Sprintf("%x", random.Uint64()), slices.Repeat([]string{fmt.Sprint(i)}, i%3)}
	}
	return all
}

func asParquet(t *testing.T, visits []storedVisit) []byte {
	var file bytes.Buffer
	if err := pq.Write(&file, visits, pq.MaxRowsPerRowGroup(9000), pq.PageBufferSize(60_000), pq.Compression(&pq.Snappy)); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func asAvro(t *testing.T, visits []storedVisit) []byte {
	var file bytes.Buffer
	w, err := ocf.NewWriter(&file, avrolib.MustSchemaFor[storedVisit](), ocf.WithCodec(ocf.SnappyCodec()))
	for i := 0; i < len(visits) && err == nil; i++ {
		err = w.Encode(&visits[i])
	}
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func asSequenceFile(compression seqfile.Compression) func(*testing.T, []storedVisit) []byte {
	return func(t *testing.T, visits []storedVisit) []byte {
		var file bytes.Buffer
		w, err := seqfile.NewWriter(&file, seqfile.Long, seqfile.Text, seqfile.WriterOptions{Compression: compression, Codec: codec.HadoopSnappy, SyncInterval: 20_000})
		for i := 0; i < len(visits) && err == nil; i++ {
			err = w.Append(visits[i].ID, visits[i].Note)
		}
		if err != nil || w.Close() != nil {
			t.Fatal(err)
		}
		return file.Bytes()
	}
}

func printedRows(files tabular.Files, newPrinter func() textio.Printer[tabular.View]) inputformat.Format[string] {
	return stringsOf(tabular.Print(files, tabular.Choice{}, newPrinter), func(p *textio.Printed[tabular.View]) string {
		if len(p.Text) == 0 {
			return string(p.Record.AppendJSON(nil))
		}
		return string(p.Text)
	})
}

func newJSONPrinter() textio.Printer[tabular.View] {
	return func(b []byte, v tabular.View) []byte { return v.AppendJSON(b) }
}

func pairsOf(f seqfile.Views) inputformat.Format[string] {
	return stringsOf(f, func(v *seqfile.View) string { return fmt.Sprintf("%q %q", v.Key, v.Value) })
}

func TestABinaryReadIsTheSameOnAnyNumberOfCores(t *testing.T) {
	type visits struct {
		ID   []int64
		Note []note
	}
	kinds := []struct {
		write      func(*testing.T, []storedVisit) []byte
		format     inputformat.Format[string]
		hasColumns bool
	}{
		{asParquet, spelledOut(parquet.Structs[visit]{}), true},
		{asParquet, spelledOut(parquet.Rows{}), true},
		{asParquet, spelledOut(parquet.Batches[visits]{Size: 7}), false},
		{asParquet, printedRows(parquet.Files{}, newJSONPrinter), true},
		{asAvro, spelledOut(avro.Structs[visit]{}), true},
		{asAvro, printedRows(avro.Files{}, newJSONPrinter), true},
		{asSequenceFile(seqfile.BlockCompressed), pairsOf(seqfile.Views{}), false},
		{asSequenceFile(seqfile.RecordCompressed), pairsOf(seqfile.Views{}), false},
	}
	for seed := range uint64(3 * len(kinds)) {
		random, kind := rand.New(rand.NewPCG(seed, 1)), kinds[seed%uint64(len(kinds))]
		all := storedVisits(random, 20_000)
		tr := trial{key: "a", skips: random.IntN(2) == 0, stops: []int{1 + random.IntN(300), 1 + random.IntN(9000)}, more: memstore.Store{}}
		tr.format = func(rejecter) inputformat.Format[string] { return kind.format }
		for i := range 6 { // which are opened before their turn
			tr.more[fmt.Sprint("mem://b/small", i)] = kind.write(t, all[i*300:][:300])
		}
		round := seed / uint64(len(kinds))
		if round == 1 {
			all[14_000].Note = "refuse"
			all[5000].Note = fmt.Sprintf("%x", slices.Repeat([]uint64{seed}, 3<<20)) // too heavy for a spare core
			tr.more["mem://b/small3"] = tr.more["mem://b/small3"][:1000]
		}
		tr.data = kind.write(t, all)
		tr.splitSize = int64(len(tr.data)/(1+random.IntN(3)) + 1)
		if round == 2 {
			copy(tr.data[len(tr.data)*3/4:], strings.Repeat("\xff", 100))
		}
		if kind.hasColumns && round != 1 {
			tr.where = []string{"Day < 3", "Day < 60"}[seed%2]
		}
		tr.compareCores(t, seed)
	}
}

// workAhead returns how much work is done while the reader waits at some record, for each number of workers.
func workAhead[T any](t *testing.T, format inputformat.Format[T], data []byte, work *atomic.Int64) (byOne, byFour int64) {
	for _, workers := range []int{1, 4} {
		synctest.Test(t, func(t *testing.T) {
			in, n := sample.Input(format, "a", data), 0
			in.Workers = workers
			work.Store(0)
			for _, err := range in.Records(t.Context()) {
				if n++; err != nil {
					t.Fatal(err)
				} else if n == 8000 {
					synctest.Wait()
					byOne, byFour = byFour, work.Load()
					break
				}
			}
		})
	}
	return byOne, byFour
}

func TestEveryFormatWorksAheadOnSpareCores(t *testing.T) {
	visits := storedVisits(rand.New(rand.NewPCG(1, 1)), 40_000)
	var work atomic.Int64
	counted := *codec.HadoopSnappy
	counted.NewReader = func(r io.Reader, budget codec.Budget) (io.ReadCloser, error) {
		work.Add(1)
		return codec.HadoopSnappy.NewReader(r, budget)
	}
	pairs := seqfile.Views{Codecs: []*codec.Codec{&counted}}
	lines := []byte(strings.Repeat(`{"id":1234567890}`+"\n", len(visits)))
	table := []byte("id,day\n" + strings.Repeat("1234567890,7\n", len(visits)))
	expect := func(name string) func(byOne, byFour int64) {
		return func(byOne, byFour int64) {
			if byOne == 0 || byFour < byOne*3/2 {
				t.Errorf("%s: one worker has done %d, and four have done %d", name, byOne, byFour)
			}
		}
	}
	expect("Parquet")(workAhead(t, parquet.Structs[visit]{}, asParquet(t, visits), &notesDecoded))
	expect("Avro")(workAhead(t, avro.Structs[visit]{}, asAvro(t, visits), &notesDecoded))
	expect("blocks")(workAhead(t, pairs, asSequenceFile(seqfile.BlockCompressed)(t, visits), &work))
	expect("values")(workAhead(t, pairs, asSequenceFile(seqfile.RecordCompressed)(t, visits), &work))
	expect("printing rows")(workAhead(t, tabular.Print(parquet.Files{}, tabular.Choice{}, countedPrinter[tabular.View](&work)), asParquet(t, visits), &work))
	expect("printing CSV")(workAhead(t, csv.Print(csv.Views{}, countedPrinter[csv.View](&work)), table, &work))
	expect("printing JSON")(workAhead(t, jsonl.Print(jsonl.Views{}, countedPrinter[json.RawMessage](&work)), lines, &work))
	expect("printing picks")(workAhead(t, jsonl.PrintPicks(jsonl.Views{}, tabular.Choice{Columns: []string{"id"}}, countedPrinter[jsonl.Pick](&work)), lines, &work))
}

func countedPrinter[T any](work *atomic.Int64) func() textio.Printer[T] {
	return func() textio.Printer[T] {
		return func(b []byte, _ T) []byte {
			work.Add(1)
			return append(b, '.')
		}
	}
}

func TestSmallObjectsAreDecodedBeforeTheirTurn(t *testing.T) {
	const each = 100
	objects, data := memstore.Store{}, asParquet(t, storedVisits(rand.New(rand.NewPCG(1, 1)), each))
	for i := range 30 {
		objects[fmt.Sprint("mem://b/", 10+i)] = data
	}
	synctest.Test(t, func(t *testing.T) {
		in, n := &inputformat.Input[visit]{Store: objects, Format: parquet.Structs[visit]{}, Paths: []string{"mem://b/"}}, int64(0)
		in.Workers = 4
		notesDecoded.Store(0)
		for _, err := range in.Records(t.Context()) {
			synctest.Wait()
			if n++; err != nil || n == 1 && notesDecoded.Load() != each || n == 10*each && notesDecoded.Load() != n+4*each {
				t.Fatalf("at record %d, %d are decoded; %v", n, notesDecoded.Load(), err)
			}
		}
	})
}

func TestAPauseLosesNoErrorOfMap(t *testing.T) {
	var reader *inputformat.RecordReader[int]
	refusal, delivered := errors.New("refused"), 0
	format := inputformat.Map(parquet.Structs[visit]{}, func(v *visit, _ *int) error {
		if v.ID != 5 {
			return nil
		}
		runner.Reader(reader).Pause()
		return refusal
	})
	err := sample.Input(format, "a", asParquet(t, storedVisits(rand.New(rand.NewPCG(1, 1)), 100))).Scan(t.Context(), func(_ context.Context, r *inputformat.RecordReader[int]) error {
		for reader = r; r.Next(); {
			delivered++
		}
		if r.Next() {
			delivered++
		}
		return nil
	})
	if !errors.Is(err, refusal) || delivered != 5 {
		t.Errorf("%d records, then %v", delivered, err)
	}
}

func TestAFarParquetFileGivesItsFirstRowAfterTwoRoundTrips(t *testing.T) {
	objects := memstore.Store{"mem://b/a.parquet": asParquet(t, storedVisits(rand.New(rand.NewPCG(1, 1)), 16_000))}
	synctest.Test(t, func(t *testing.T) {
		store, began := newLink(objects), time.Now()
		in := &inputformat.Input[visit]{Store: store, Format: parquet.Structs[visit]{}, Paths: []string{"mem://b/"}}
		for _, err := range in.Records(t.Context()) {
			if trips := time.Since(began) / store.latency; err != nil || trips != 2 { // for both ends, and for the pages
				t.Errorf("%d round trips; %v", trips, err)
			}
			break
		}
	})
}

// The collector lets the heap grow to twice what is in use, so half of the budget is the limit here.
func TestManyWorkersOnAFarStoreHoldHalfTheBudget(t *testing.T) {
	type page struct{ Note string }
	const memory = 64 << 20
	visits := storedVisits(rand.New(rand.NewPCG(1, 1)), 4000)
	for i := range visits {
		visits[i].Note = strings.Repeat(visits[i].Note, 1300)
	}
	var file bytes.Buffer
	if err := pq.Write(&file, visits, pq.MaxRowsPerRowGroup(100)); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		in := &inputformat.Input[page]{Store: newLink(memstore.Store{"mem://b/a": file.Bytes()}), Format: parquet.Structs[page]{}, Paths: []string{"mem://b/"}}
		in.Memory, in.Workers, in.SplitSize = memory, 16, 4<<20
		var mu sync.Mutex
		before, peak := sample.LiveHeap(), int64(0)
		err := in.Scan(t.Context(), func(_ context.Context, r *inputformat.RecordReader[page]) error {
			for n := 0; r.Next(); n++ {
				if n == 50 {
					time.Sleep(time.Second) // until all others wait too
					mu.Lock()
					peak = max(peak, sample.LiveHeap()-before)
					mu.Unlock()
				}
			}
			return nil
		})
		if err != nil || peak > memory*9/16 || peak < memory/4 {
			t.Errorf("%d MiB are in use; %v", peak>>20, err)
		}
	})
}

// The few rows of many row groups fit one load, whose copies would keep the dictionaries of all those groups.
func TestRowsThatAreReadAheadKeepFewDictionaries(t *testing.T) {
	type link struct {
		Kind int64
		URL  string `parquet:",dict"`
	}
	links := make([]link, 200_000)
	for i := range links {
		links[i] = link{URL: fmt.Sprintf("%0300d", i)}
		if i%4000 < 200 {
			links[i].Kind, links[i].URL = 1, "short"
		}
	}
	var file bytes.Buffer
	if err := pq.Write(&file, links, pq.MaxRowsPerRowGroup(4000), pq.PageBufferSize(800), pq.Compression(&pq.Zstd)); err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		in := sample.Input(parquet.Rows{}, "a", file.Bytes())
		in.Workers, in.Filters = 2, []inputformat.Filter{inputformat.Where("Kind=1")}
		before, n := sample.LiveHeap(), 0
		for _, err := range in.Records(t.Context()) {
			if n++; n == 300 {
				synctest.Wait()
				if held := sample.LiveHeap() - before; err != nil || held > 24<<20 {
					t.Errorf("%d MiB are in use; %v", held>>20, err)
				}
			}
		}
	})
}

// resizable is a format whose table may state a file's size wrongly, and whose ranges each need half of the budget.
type resizable struct{ text.Lines }

func (f resizable) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := f.Lines.Layout(o, head)
	layout.Table.MayResize = true
	return layout
}

func (f resizable) Open(src *inputformat.Source) (inputformat.Decoder[text.Line], error) {
	if err := src.Reserve(src.MaxScratch()); err != nil {
		return nil, err
	}
	return f.Lines.Open(src)
}

func TestARangeThatStartsAnewGetsMemoryBeforeLaterRanges(t *testing.T) {
	objects := memstore.Store{}
	var splits []inputformat.Split
	for i, stated := range []int64{4, 11, 4, 4} {
		o := inputformat.Object{URL: fmt.Sprint("mem://b/", i), Size: stated, ETag: inputformat.AnyETag}
		objects[o.URL], splits = []byte("a\nb\n"), append(splits, inputformat.Split{Ranges: []inputformat.Range{o.Range(0, stated)}})
	}
	synctest.Test(t, func(t *testing.T) {
		in, lines := &inputformat.Input[text.Line]{Store: newLink(objects), Format: resizable{}}, 0
		in.Workers = 4
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		job := in.Resume(func(yield func(inputformat.Split, error) bool) {
			for i := 0; i < len(splits) && yield(splits[i], nil); {
				i++
			}
		})
		defer job.Close()
		err := job.ScanInOrder(ctx, func(_ context.Context, r *inputformat.RecordReader[text.Line]) error {
			for r.Next() {
				lines++
			}
			return nil
		})
		if err != nil || lines != 8 {
			t.Errorf("%d lines; %v", lines, err)
		}
	})
}
