package jobtest_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/internal/sample"
)

// A world is a lake in which objects come, change and go. The lines of each version have a name of their own.
type world struct {
	*lake
	random   *rand.Rand
	lines    lines             // of each version that there ever was
	present  map[string]string // the version at each URL
	replaced map[string]string // the URL of each version that is gone
	reported map[string]bool   // URLs that vanished while partly read
}

func (w *world) fork(seed uint64) *world {
	return &world{w.clone(), rand.New(rand.NewPCG(seed, 1)), maps.Clone(w.lines), maps.Clone(w.present), maps.Clone(w.replaced), maps.Clone(w.reported)}
}

func (w *world) change() {
	for range 4 {
		url := fmt.Sprint(dir, w.random.IntN(12))
		if old, isThere := w.present[url]; isThere {
			w.replaced[old] = url
		}
		delete(w.present, url)
		w.set(url, nil)
		if w.random.IntN(6) == 0 {
			continue
		}
		name := fmt.Sprint("v", len(w.lines))
		w.present[url], w.lines[name] = name, []int{1, 40, 4500, 9000}[w.random.IntN(4)]
		data := numbered(name, w.lines[name])
		if w.random.IntN(3) == 0 {
			data = sample.Compress(codec.Gzip, data)
		}
		w.set(url, data)
	}
}

var ways = []incremental.Func[line, totals]{inOrder, inParallel}

func (w *world) run(t *testing.T, way int, batchSize int64) (totals, error) {
	j := jobOn(w.lake, ways[way])
	j.BatchSize, j.Overwrites = batchSize, incremental.Read
	j.Input.Skip = inputformat.Skip{Missing: true, Report: func(err *inputformat.Error) { w.reported[err.URL] = true }}
	return j.Run(t.Context())
}

var errKilled = errors.New("killed")

// crash runs until the nth write, which may be carried out. Nothing is written after it.
// It returns what was being written, if the run got that far.
func (w *world) crash(t *testing.T, way, n int, isCarriedOut bool) (victim string) {
	oldParts := w.parts()
	w.beforeWrite = func(url string) error {
		n--
		switch {
		case n != 0:
		case url == statePlace:
			victim = "head"
		case slices.Contains(oldParts, url):
			victim = "merged part"
		case strings.HasSuffix(url, "/probe"):
			victim = "probe"
		default:
			victim = "new part"
		}
		if n < 0 || n == 0 && !isCarriedOut {
			return errKilled
		}
		return nil
	}
	w.afterWrite = func(string) error {
		if n == 0 {
			return errKilled
		}
		return nil
	}
	defer func() { w.beforeWrite, w.afterWrite = nil, nil }()
	if _, err := w.run(t, way, 20_000); err != nil && !errors.Is(err, errKilled) {
		t.Fatal(err)
	}
	return victim
}

// check runs to the end. A version that is gone was read whole, or not at all, or was reported.
func (w *world) check(t *testing.T, story string) {
	got, err := w.run(t, w.random.IntN(len(ways)), 10_000+w.random.Int64N(40_000))
	if err != nil {
		t.Fatalf("%s: %v", story, err)
	}
	for _, name := range slices.Sorted(maps.Keys(w.lines)) {
		url, isGone := w.replaced[name]
		read := got[name][0]
		isExcused := isGone && (read == 0 || read < w.lines[name] && w.reported[url])
		if got[name] != whole(w.lines[name]) && !isExcused {
			t.Fatalf("%s: %s has %v, want %v", story, name, got[name], whole(w.lines[name]))
		}
	}
}

func TestACrashAtAnyWrite(t *testing.T) {
	w := (&world{lake: newLake(), lines: lines{}, present: map[string]string{}, replaced: map[string]string{}, reported: map[string]bool{}}).fork(1)
	crashes := map[string]int{}
	for round := range 4 {
		w.change()
		way := round % 2
		if way == 0 { // enough for a part, and then for two to be merged; in order, every try makes the same writes
			name := fmt.Sprint("many", round)
			w.addMany(name, 1050)
			w.lines[name] = 1050
		}
		for step := 2; ; step++ {
			fork := w.fork(uint64(round*1000 + step))
			victim := fork.crash(t, way, step/2, step%2 == 1)
			if victim == "" {
				break
			}
			crashes[victim]++
			fork.change()
			fork.check(t, fmt.Sprintf("round %d, step %d", round, step))
		}
		w.crash(t, 0, 5+way*1000, true) // so that every other round begins amid its objects
	}
	w.check(t, "the end")
	if len(crashes) != 4 {
		t.Errorf("only these writes met a crash: %v", crashes)
	}
}
