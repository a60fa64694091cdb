package roottest_test

import (
	"maps"

	"golang.org/x/text/encoding/charmap"

	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
)

// note is a field with code of a user's in it.
type note string

var notesDecoded atomic.Int64

func (n *note) UnmarshalText(text []byte) error {
	notesDecoded.Add(1)
	*n = note(text)
	if *n == "refuse" {
		return errors.New("refused")
	}
	return nil
}

type visit struct {
	ID, Day int
	Note    note
}

// A writer is a way to write visits, and to read them.
type writer struct {
	name          string
	head, between string
	foot          string
	usual         []string // each takes a number
	odd, bad      []string
	isTyped       bool
	format        func(reject rejecter) inputformat.Format[string]
}

type rejecter = func([]byte, *inputformat.Error) error

func spelledOut[T any](f inputformat.Format[T]) inputformat.Format[string] {
	return stringsOf(f, func(record *T) string { return fmt.Sprintf("%#v", *record) })
}

func jsonValues(reject rejecter) inputformat.Format[string] {
	return spelledOut(jsonl.Values[visit]{Reject: reject})
}

func jsonViews(reject rejecter) inputformat.Format[string] {
	return stringsOf(jsonl.Views{Reject: reject, Partitions: true}, func(m *json.RawMessage) string { return string(*m) })
}

func regardless(f inputformat.Format[string]) func(rejecter) inputformat.Format[string] {
	return func(rejecter) inputformat.Format[string] { return f }
}

func cellsOf(v *csv.View) string { return fmt.Sprintf("%q %v", v.Cells, v.Cells[0] == nil) }

var (
	longNote = strings.Repeat("long ", 60_000)

	objects    = []string{`{"id":%d,"note":"a note of the usual length, or so"}`, `{"note":"}{\"[","id":%d,"more":[{},{}]}`, `{"id": %d, "day": 0, "note": "Zürich"}`}
	oddObjects = []string{`{"id":%d,"note":"` + longNote + `"}`, `{"ID":%d,"id":null,"note":"twice"}`}
	badObjects = []string{`{"id":"%d"}`, `{"id":%d,"note":"refuse"}`, `{"id":%d,"more":[1,]}`, `{"id":%d,"note":"open}`, "{\"id\":%d,\"x\":\"\xff\"}"}
	oddLines   = append([]string{"\r\n \n{\"id\":%d}", `{"id":%d}{"id":"x"} [{},{}]`, `[{"id":%d},{}]`}, oddObjects...)

	lineRows   = []string{`%d,a note of the usual length or so`, `%d,"with, and ""quotes"" in it"`, "%d,\r"}
	rows       = append([]string{"%d,\"two\nlines\"", "\"%d\",\"\n1,like a row\n\""}, lineRows...)
	oddOneLine = []string{"\n\n%d,after blank lines", `%d,a 5" disk`, "%d," + longNote}
	oddRows    = append([]string{`%d,"` + strings.Repeat("1,2\n", 9000) + `"`}, oddOneLine...)
	badRows    = []string{"%d,refuse", "%dx,unfit", "%d,one,too many", `%d,"text"after`, `%d,"open`, "%d,\xff", "%d,\n,"}
)

var writers = []writer{
	{"lines", "", "\n", "\n", objects, oddLines, badObjects, true, jsonValues},
	{"lines as views", "", "\r\n", "", objects, oddLines, append([]string{"%d"}, badObjects...), false, jsonViews},
	{"only objects", "", "\n", "", objects, nil, []string{"null\n{\"id\":%d}"}, false, regardless(spelledOut(jsonl.Values[visit]{Partitions: true}))},
	{"glued", "", "", "", objects, oddObjects, badObjects, true, jsonValues},
	{"array", "[\n", ",\n", "]", objects, oddObjects, badObjects, false, jsonViews},
	{"field", `{"Records":[`, ",", "]}", objects, oddObjects, badObjects, true, jsonValues},
	{"structs", "id,note\n", "\n", "\n", rows, oddRows, badRows, true, regardless(spelledOut(csv.Structs[visit]{}))},
	{"rows", "id,note\r\n", "\r\n", "", rows, oddRows, badRows, false, regardless(spelledOut(csv.Rows{Ragged: true, EmptyIsNull: true}))},
	{"views", "id,note\n", "\n", "\n\n", rows, oddRows, badRows, false, regardless(stringsOf(csv.Views{Columns: []string{"note", "day"}}, cellsOf))},
	{"escaped", "id,note\n", "\n", "", []string{`%d,"a \" and\\"`, "%d,two\\\nlines"}, oddOneLine, badRows, false, regardless(stringsOf(csv.Views{Escape: '\\'}, cellsOf))},
	{"single lines", "id,note\n", "\n", "\n", lineRows, oddOneLine, badRows, true, regardless(spelledOut(csv.Structs[visit]{Rows: csv.Rows{SingleLine: true}}))},
	{"single lines as views", "id,note\n", "\n", "", lineRows, oddOneLine, badRows, false, regardless(stringsOf(csv.Views{SingleLine: true}, cellsOf))},
	{"single lines, read whole", "id,note\n", "\n", "", lineRows, nil, []string{"%d,\"two\nlines\"", "%d," + longNote[:2000]}, false,
		regardless(stringsOf(csv.Views{SingleLine: true, MaxLength: 1000, Encoding: charmap.Windows1252}, cellsOf))},
	{"one column", "id\n", "\n", "\n\n\n", []string{"%020d"}, nil, []string{"\n%d"}, false, regardless(stringsOf(csv.Views{SingleLine: true, Header: true}, cellsOf))},
}

// write puts odd and bad records among the usual ones.
func (w writer) write(random *rand.Rand, records, odd int, bad ...string) []byte {
	all := make([]string, records)
	put := func(i int, from []string) { all[i] = fmt.Sprintf(from[random.IntN(len(from))], i) }
	for i := range all {
		put(i, w.usual)
	}
	for range min(odd, 4*len(w.odd)) {
		put(200+random.IntN(records-200), w.odd)
	}
	for i, record := range bad { // in order, and past the text that is decoded on one core
		put(records/2+i*records/10+random.IntN(records/10), []string{record})
	}
	return []byte(w.head + strings.Join(all, w.between) + w.foot)
}

// cutOff is a store that refuses the bytes from some place on.
type cutOff struct {
	inputformat.Store
	at int64
}

func (s cutOff) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	if start >= s.at {
		return nil, inputformat.ErrDenied
	}
	return s.Store.Get(ctx, o, start, min(end, s.at))
}

// A trial is some data and settings, and what a read of them shows.
type trial struct {
	writer
	key                  string
	data                 []byte
	rejects, skips       bool
	splitSize, storeEnds int64
	stops                []int
	more                 memstore.Store // objects beside the first
	where                string
}

func newTrial(seed uint64) trial {
	random := rand.New(rand.NewPCG(seed, 0))
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	tr := trial{writer: writers[seed%uint64(len(writers))], key: "day=7/a", rejects: !oneIn(3), skips: oneIn(4)}
	const records = 6000
	bad := tr.bad[int(seed)/len(writers)%(len(tr.bad)+1):] // so that each comes first, and at times none
	tr.data = tr.write(random, records, random.IntN(10), bad[:min(len(bad), 4)]...)
	switch {
	case oneIn(4):
		tr.data = sample.Compress(codec.Gzip, tr.data)
	case oneIn(12):
		tr.data = sample.Compress(codec.Bzip2, slices.Collect(slices.Chunk(tr.data, 70_000))...)
	case oneIn(3):
		tr.storeEnds = 50_000 + random.Int64N(int64(len(tr.data))-50_000)
	}
	if oneIn(8) {
		tr.data = tr.data[:len(tr.data)*7/8]
	}
	if oneIn(2) {
		tr.splitSize = int64(len(tr.data)/(2+random.IntN(2)) + 1)
	}
	for range random.IntN(3) {
		tr.stops = append(tr.stops, 1+random.IntN(records/2))
	}
	return tr
}

// transcript has all that a user can see of a read in order, which is stopped a few times.
func (tr trial) transcript(t *testing.T, cores int) (events []string) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	say := func(event ...any) { events = append(events, fmt.Sprintln(event...)) }
	var reject rejecter
	if tr.rejects {
		reject = func(record []byte, why *inputformat.Error) error { say("reject", string(record), why); return nil }
	}
	var rest *bytes.Buffer
	for _, limit := range append(tr.stops, -1) {
		in := sample.Input(tr.format(reject), tr.key, tr.data)
		in.Memory, in.ChunkSize, in.SplitSize = 1<<30, 50_000, tr.splitSize
		if tr.more != nil {
			maps.Copy(in.Store.(memstore.Store), tr.more)
			in.Paths = slices.Concat(in.Paths, slices.Sorted(maps.Keys(tr.more)))
		}
		if tr.where != "" {
			in.Filters = append(in.Filters, inputformat.Where(tr.where))
		}
		in.Skip = inputformat.Skip{Corrupt: tr.skips, Report: func(why *inputformat.Error) { say("skip", why) }}
		if tr.storeEnds > 0 {
			in.Store = cutOff{in.Store, tr.storeEnds}
		}
		var job *inputformat.Job[string]
		if rest == nil {
			job = in.Start(t.Context())
		} else {
			job = in.Resume(inputformat.ReadSplits(rest))
		}
		err := job.ScanInOrder(t.Context(), func(_ context.Context, r *inputformat.RecordReader[string]) error {
			for r.Next() {
				say(r.Position().Anchor, r.Position().Ordinal, r.Record())
				limit--
				if limit == 0 {
					return inputformat.ErrStop
				}
			}
			return nil
		})
		left := new(bytes.Buffer)
		say("end", err, inputformat.WriteSplits(left, job.Rest()), left, in.Stats().Records, in.Stats().Dropped)
		job.Close()
		rest = left
	}
	return events
}

func TestAReadIsTheSameOnAnyNumberOfCores(t *testing.T) {
	for seed := range uint64(8 * len(writers)) {
		newTrial(seed).compareCores(t, seed)
	}
}

func (tr trial) compareCores(t *testing.T, seed uint64) {
	want := tr.transcript(t, 1)
	if len(want) < 200 {
		t.Fatalf("%d, %s: it ends at once: %.500s", seed, tr.name, want[len(want)-1])
	}
	for _, cores := range []int{2, 64} {
		got := append(tr.transcript(t, cores), "")
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("%d, %s on %d cores, event %d:\n got %.500s\nwant %.500s", seed, tr.name, cores, i, got[i], want[i])
			}
		}
	}
}

// shareAhead returns how many of the records were decoded before the one ahead of them was delivered.
func shareAhead(t *testing.T, in *inputformat.Input[string]) float64 {
	var records, ahead, decodedBefore int64
	notesDecoded.Store(0)
	for _, err := range in.LocatedRecords(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		records++
		if decodedBefore >= records {
			ahead++
		}
		decodedBefore = notesDecoded.Load()
	}
	if decodedBefore != records {
		t.Errorf("%d records were decoded %d times", records, decodedBefore)
	}
	return float64(ahead) / float64(records)
}

func TestRecordsAreDecodedAheadUnlessThereIsOneWorker(t *testing.T) {
	for _, w := range writers {
		if !w.isTyped {
			continue
		}
		data := w.write(rand.New(rand.NewPCG(1, 0)), 40_000, 0)
		for _, stored := range [][]byte{data, sample.Compress(codec.Gzip, data)} {
			for workers, wanted := range map[int]func(float64) bool{1: func(s float64) bool { return s == 0 }, 2: func(s float64) bool { return s > 0.9 }} {
				in := sample.Input(w.format(nil), "day=7/a", stored)
				in.Workers = workers
				if share := shareAhead(t, in); !wanted(share) {
					t.Errorf("%s, %d workers: %.2f of the records", w.name, workers, share)
				}
			}
		}
	}
}

func TestMapRunsInTurnUnderRecords(t *testing.T) {
	var mapped, delivered int // with no lock
	format := inputformat.Map(jsonl.Values[visit]{}, func(*visit, *int) error { mapped++; return nil })
	in := sample.Input(format, "a", writers[0].write(rand.New(rand.NewPCG(1, 0)), 10_000, 0))
	in.Workers = 4
	for _, err := range in.Records(t.Context()) {
		delivered++
		if err != nil || mapped != delivered {
			t.Fatalf("%d are mapped at record %d; %v", mapped, delivered, err)
		}
	}
}

// peakOf returns the most that a read holds, of what it holds at some of its records.
func peakOf[T any](t *testing.T, format inputformat.Format[T], key, data string) (peak int64) {
	in := sample.Input(format, key, []byte(data))
	in.Memory, in.ChunkSize, in.Workers = 32<<20, 64<<10, 4
	before, n, every := sample.LiveHeap(), 0, strings.Count(data, "\n")/8
	for _, err := range in.Records(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		n++
		if n%every == 0 {
			peak = max(peak, sample.LiveHeap()-before)
		}
	}
	return peak
}

func TestRecordsFarLargerThanTheirTextStayWithinTheBudget(t *testing.T) {
	type large struct {
		ID   int
		Room [2 << 10]byte `csv:"-"`
	}
	type lists struct{ Items []large }
	small, items := strings.Repeat(`{"id":7}`+"\n", 60_000), strings.Repeat(`{"items":[{},{},{},{},{},{},{},{}]}`+"\n", 20_000)
	for name, peak := range map[string]int64{
		"pointers":           peakOf(t, jsonl.Values[*large]{}, "a.jsonl", small),
		"lists":              peakOf(t, jsonl.Values[lists]{}, "a.jsonl", items),
		"lists, of a sudden": peakOf(t, jsonl.Values[lists]{}, "a.jsonl", strings.Repeat(`{"other":[{},{},{},{},{},{},{},{}]}`+"\n", 20_000)+items),
		"maps":               peakOf(t, jsonl.Values[any]{}, "a.jsonl", strings.Repeat(items, 4)),
		"rows":               peakOf(t, csv.Structs[*large]{}, "a.csv", "id,n\n"+strings.Repeat("7,7\n", 100_000)),
	} {
		if peak > 24<<20 {
			t.Errorf("%s: %d MiB of a budget of 32", name, peak>>20)
		}
	}
}
