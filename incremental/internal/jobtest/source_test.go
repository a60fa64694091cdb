package jobtest_test

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	pq "github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/text"
)

func TestAStateIsRefusedUnderAnotherJobUntilAdopted(t *testing.T) {
	for says, change := range map[string]func(*inputformat.Input[line]){
		"its input is mem://lake/in, and not": func(in *inputformat.Input[line]) { in.Paths = []string{"mem://lake/i*"} },
		`delimiter="\n"`:                      func(in *inputformat.Input[line]) { in.Format = text.Lines{Delimiter: "\n"} },
		"as they lie":                         func(in *inputformat.Input[line]) { in.Raw = true },
	} {
		l := newLake()
		l.add("a", 2)
		expect(t, l.job(), lines{"a": 2})
		j := l.job()
		change(j.Input)
		expectError(t, j, incremental.ErrOtherJob, says)
		j.Adopt = true
		expect(t, j, lines{"a": 2})
		j.Adopt = false
		expect(t, j, lines{"a": 2})
		expectError(t, l.job(), incremental.ErrOtherJob, "set Adopt")
	}
}

func TestAnAdoptedPathMustMatchSomething(t *testing.T) {
	for _, paths := range [][]string{{"mem://lake/ni"}, {"mem://lake/ni*"}, {"mem://lake/in", "mem://lake/ni"}} {
		l := newLake()
		l.add("a", 2)
		expect(t, l.job(), lines{"a": 2})
		j := l.job()
		j.Input.Paths, j.Adopt = paths, true
		expectError(t, j, inputformat.ErrNotFound, "mem://lake/ni")
		expect(t, l.job(), lines{"a": 2}) // the state is as it was
	}
}

func TestAMistypedPathIsNotAdopted(t *testing.T) {
	l := newLake()
	l.add("a", 2)
	expect(t, l.job(), lines{"a": 2})
	j := l.job()
	j.State, j.Adopt = statePlace+"x", true
	expectError(t, j, inputformat.ErrNotFound, "no state here to adopt")

	j = l.job()
	j.Input.Paths, j.Input.Skip.Missing, j.Adopt = []string{"mem://lake/ni"}, true, true
	expectError(t, j, inputformat.ErrNotFound, "have no object")
	expect(t, l.job(), lines{"a": 2})
}

func TestAHeaderIsHeldAgainstThoseOfEarlierRuns(t *testing.T) {
	run := func(l *lake, format csv.Rows, name, text string) error {
		isInput := func(url string, _ []byte) bool { return strings.HasPrefix(url, dir) }
		maps.DeleteFunc(l.objects, isInput) // as if each file were moved away once it is read
		l.set(dir+name, []byte(text))
		_, err := count(l, inputformat.Map(format, func(*csv.Row, *row) error { return nil }), dir).Run(t.Context())
		return err
	}
	l := newLake()
	first, second := run(l, csv.Rows{}, "a", "ann,oslo\nbob,lyon\n"), run(l, csv.Rows{}, "b", "eve,pune\njoe,graz\n")
	if first != nil || !strings.Contains(fmt.Sprint(second), "shares no name with that of mem://lake/in/a") || bytes.Contains(l.objects[statePlace], []byte("oslo")) {
		t.Errorf("got %v, and then %v, with the state %s", first, second, l.objects[statePlace])
	}
	if err := run(l, csv.Rows{Header: true}, "b", "eve,pune\njoe,graz\n"); err != nil {
		t.Errorf("with Header: %v", err)
	}

	l = newLake()
	for i, text := range []string{"name,city\nann,oslo\n", "name,city\nbob,lyon\n", "City,land\npune,india\n"} {
		if err := run(l, csv.Rows{}, fmt.Sprint(i), text); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestAdoptingCannotMisreadWhatIsPartlyRead(t *testing.T) {
	l := newLake()
	l.add("a", 9000)
	first := jobOn(l, func(_ context.Context, b *batch, _ *totals) error {
		return b.ScanInOrder(func(_ context.Context, r *inputformat.RecordReader[line]) error {
			for r.Next() {
			}
			return inputformat.ErrStop // at the border of two splits
		})
	})
	expect(t, first, lines{})
	j := l.job()
	j.Input.Format, j.Adopt = text.Lines{Delimiter: "0\n"}, true
	expectError(t, j, inputformat.ErrBadSplit, "set Restart")
	j.Input.Format, j.Restart = text.Lines{Delimiter: "\n"}, true
	expect(t, j, lines{"a": 9000})
}

type row struct {
	ID   int64
	Note string
}

// count returns the job of counting the rows of an input, and adding up their ids.
func count(l *lake, format inputformat.Format[row], path string, where ...string) *incremental.Job[row, [2]int] {
	in := &inputformat.Input[row]{Store: l, Format: format, Paths: []string{path}}
	for _, condition := range where {
		in.Filters = append(in.Filters, inputformat.Where(condition))
	}
	return incremental.New(in, statePlace, func(_ context.Context, b *incremental.Batch[row], sums *[2]int) error {
		for r, err := range b.Records() {
			if err != nil {
				return err
			}
			*sums = [2]int{sums[0] + 1, sums[1] + int(r.ID)}
		}
		return nil
	})
}

func expectRows(t *testing.T, j *incremental.Job[row, [2]int], want [2]int) {
	t.Helper()
	if got, err := j.Run(t.Context()); got != want || err != nil {
		t.Fatalf("got %v, %v; want %v", got, err, want)
	}
}

func TestEachKindOfObjectKeepsItsSettings(t *testing.T) {
	l, format := newLake(), auto.Structs[row]()
	l.set(dir+"a.jsonl", []byte(`{"id":0}`))
	l.set(dir+"b.csv", []byte("id,note\n1,x\n"))
	expectRows(t, count(l, format, dir), whole(2))
	format.CSV = csv.Structs[row]{Rows: csv.Rows{SkipLines: 1}}
	expectError(t, count(l, format, dir), incremental.ErrOtherJob, "b.csv")
}

func parquetOf[T any](t *testing.T, rows ...T) []byte {
	var file bytes.Buffer
	if err := pq.Write(&file, rows); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestConditionsOnRowsMustStayAndThoseOnPartitionsNeedNot(t *testing.T) {
	l, format := newLake(), parquet.Structs[row]{}
	arrive := func(day int) {
		l.set(fmt.Sprint(dir, "day=", day, "/a"), parquetOf(t, row{int64(day), "x"}, row{99, "y"}))
	}
	arrive(0)
	arrive(1)
	expectRows(t, count(l, format, dir, "day<1", "note=x"), whole(1))
	expectRows(t, count(l, format, dir, "note=x", "day>=0"), whole(2))
	l.gets = 0
	expectRows(t, count(l, format, dir, "note=x"), whole(2))
	if l.gets > 0 {
		t.Errorf("%d GETs with nothing new", l.gets)
	}
	expectError(t, count(l, format, dir), incremental.ErrOtherJob, "were chosen by note=x")
	arrive(2)
	expectError(t, count(l, format, dir, "note=x", "id>5"), incremental.ErrOtherJob, "not chosen by id>5")
	expectRows(t, count(l, format, dir, "note=x"), whole(3))
}

func TestTheNewObjectsAloneMayLackAColumn(t *testing.T) {
	l, format := newLake(), parquet.Structs[row]{AllowMissing: true}
	for i := range 500 {
		l.set(fmt.Sprint(dir, "b", i), parquetOf(t, struct{ ID int64 }{1}))
	}
	for _, memory := range []int64{0, 1 << 20} {
		j := count(l, format, dir)
		j.BatchSize, j.Input.Memory, j.Input.Unpacked = 1, memory, true
		expectError(t, j, nil, "no object of the input has")
	}
	if l.writes > 0 {
		t.Error("rows were committed before the verdict")
	}
	maps.DeleteFunc(l.objects, func(url string, _ []byte) bool { return url != dir+"b0" })
	l.set(dir+"a", parquetOf(t, row{0, "x"}))
	expectRows(t, count(l, format, dir), whole(2))
	l.set(dir+"c", parquetOf(t, struct{ ID int64 }{2}))
	expectRows(t, count(l, format, dir), whole(3))
}

// withValue returns a job that takes one line, and changes its value.
func withValue[V any](l *lake, change func(*V)) *incremental.Job[line, V] {
	return incremental.New(l.job().Input, statePlace, func(_ context.Context, b *batch, value *V) error {
		for range b.Records() {
			break
		}
		change(value)
		return inputformat.ErrStop
	})
}

func TestAValueThatWouldNotComeBackIsRefused(t *testing.T) {
	l := newLake()
	l.add("a", 9)
	type dated struct {
		time.Time
		Lines int
	}
	expectError(t, withValue(l, func(v *struct{ n int }) { v.n++ }), nil, ".n would not")
	expectError(t, withValue(l, func(v *[1]struct{ N atomic.Int64 }) { v[0].N.Add(1) }), nil, "[0].N.v would not")
	expectError(t, withValue(l, func(v *map[string]any) { (*v)["n"] = 1 }), nil, `["n"] would not`)
	expectError(t, withValue(l, func(v *map[string]int) { (*v)["\xff"]++ }), nil, `["\xff"] would not`)
	expectError(t, withValue(l, func(v **dated) { *v = &dated{Lines: 1} }), nil, ".Lines would not")
	expectError(t, withValue(l, func(*map[[2]int]int) {}), nil, "cannot be stored")

	type kept struct {
		mu    sync.Mutex `json:"-"`
		When  time.Time
		Words map[string]int
		Next  *kept
	}
	var last *kept
	j := withValue(l, func(k *kept) {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.Words["<\uFFFD>"]++
		k.When, k.Next, last = time.Now(), &kept{Words: map[string]int{}}, k
	})
	for range 2 {
		if _, err := j.Run(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if last.Words["<\uFFFD>"] != 2 {
		t.Errorf("got %v", last.Words)
	}

	renamed := withValue(l, func(*struct{ Counts map[string]int }) {})
	expectError(t, renamed, incremental.ErrOtherJob, `unknown field "When"`)
	expectError(t, withValue(l, func(*int) {}), incremental.ErrOtherJob, "is no int")
	l.set(dir+"a", nil) // adopting needs nothing new
	renamed.Input.Skip.Missing = true
	for _, renamed.Adopt = range []bool{true, false} {
		if _, err := renamed.Run(t.Context()); err != nil {
			t.Error(err)
		}
	}
}

func TestARareFieldOfJSONMustBeSeenOnlyByTheFirstRun(t *testing.T) {
	l, format := newLake(), jsonl.Values[row]{}
	l.set(dir+"a", []byte(`{"id":7}`))
	expectError(t, count(l, format, dir, "note is null"), inputformat.ErrUnseen, `"note"`)
	if l.writes > 0 {
		t.Error("rows were committed before the verdict")
	}
	l.set(dir+"b", []byte(`{"id":0,"note":"x"}`))
	expectRows(t, count(l, format, dir, "note=x"), whole(1))
	l.set(dir+"c", []byte(`{"id":8}`))
	expectRows(t, count(l, format, dir, "note=x"), whole(1))
	l.gets = 0
	expectRows(t, count(l, format, dir, "note=x"), whole(1))
	if l.gets > 0 {
		t.Errorf("%d GETs with nothing new", l.gets)
	}
}

func TestAStrayOfJSONDoesNotTieAJobToItsPartitions(t *testing.T) {
	l, format := newLake(), jsonl.Values[row]{}
	l.set(dir+"a.json", []byte(`{"id":7}`))
	l.set(dir+"b.json", []byte(`[]`))
	for day := range 2 {
		l.set(fmt.Sprint(dir, "day=", day, "/a"), fmt.Appendf(nil, `{"id":%d}`, day))
		expectRows(t, count(l, format, dir, fmt.Sprint("day=", day)), whole(day+1))
	}
}

func TestAStateKnowsItsQuotesAndOperators(t *testing.T) {
	for condition, version := range map[string]string{"note='7'": `"incremental":1`, "note like '7'": `"incremental":2`} {
		l, format := newLake(), auto.Structs[row]()
		l.set(dir+"a.csv", []byte("id,note\n0,7\n5,007\n"))
		expectRows(t, count(l, format, dir, condition), whole(1))
		expectRows(t, count(l, format, dir, condition), whole(1))
		expectError(t, count(l, format, dir, "note=7"), incremental.ErrOtherJob, condition)
		if !bytes.Contains(l.objects[statePlace], []byte(version)) {
			t.Errorf("got %s", l.objects[statePlace])
		}
	}
}

// Commit 34095eb wrote the state, for a condition that had quotes.
func TestAStateFromBeforeQuotesGoesOn(t *testing.T) {
	l := newLake()
	l.set(statePlace, sample.File(t, "quoted-1.json"))
	l.set(dir+"b", parquetOf(t, row{1, "7"}, row{9, "8"}))
	expectRows(t, count(l, auto.Structs[row](), dir, "note='7'"), whole(2))
}
