package jobtest_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/s3test/miniotest"
)

// meet runs one job to its end while another is within its first batch.
func meet(t *testing.T, newJob func() *job) (outer, inner error) {
	j := newJob()
	j.Func = func(ctx context.Context, b *batch, sums *totals) error {
		_, inner = newJob().Run(ctx)
		return inOrder(ctx, b, sums)
	}
	_, outer = j.Run(t.Context())
	return outer, inner
}

func TestOfTwoRunsOneFails(t *testing.T) {
	type server interface {
		Put(url string, data []byte)
	}
	try := func(t *testing.T, srv server, store inputformat.Store, place string) {
		newJob := func() *job {
			j := jobOn(store, inOrder)
			j.Input.Paths, j.State = []string{"s3://lake/in/"}, place
			return j
		}
		want := lines{}
		for _, name := range []string{"creates", "replaces"} {
			srv.Put("s3://lake/in/"+name, numbered(name, 5))
			want[name] = 5
			outer, inner := meet(t, newJob)
			if (outer == nil) == (inner == nil) || !errors.Is(errors.Join(outer, inner), incremental.ErrConflict) {
				t.Errorf("got %v and %v", outer, inner)
			}
			expect(t, newJob(), want)
		}
	}
	for name, place := range map[string]string{"on S3": "s3://lake/state", "on disk": filepath.Join(t.TempDir(), "state")} {
		t.Run(name, func(t *testing.T) {
			srv := s3test.NewServer()
			defer srv.Close()
			try(t, srv, srv.Store(), place)
		})
	}
	t.Run("on MinIO", func(t *testing.T) {
		srv := miniotest.Start(t)
		try(t, srv, srv.Store(), "s3://lake/state")
	})
}

func TestAWriteWhoseAnswerWasLostIsRecognised(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLake()
		l.addMany("a", 1100)
		l.afterWrite = func(string) error {
			if l.writes%2 == 1 {
				return inputformat.ErrInterrupted
			}
			return nil
		}
		j := l.job()
		j.BatchSize = 1000
		expect(t, j, lines{"a": 1100})
		l.afterWrite = nil
		expect(t, l.job(), lines{"a": 1100})
	})
}

// lax is a lake that heeds only one of the two conditions.
type lax struct {
	*lake
	heedsAbsence bool
}

func (s lax) Put(ctx context.Context, url string, data []byte, etag string) (string, error) {
	if present, err := s.Stat(ctx, url); err == nil && s.heedsAbsence != (etag == "") {
		etag = present.ETag
	}
	return s.lake.Put(ctx, url, data, etag)
}

func TestAStoreThatIgnoresAConditionIsRefused(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake", nil)
	srv.SetFaults(s3test.Faults{IgnoreWriteConditions: true})
	l := newLake()
	l.add("a", 1)
	for _, c := range []struct {
		store incremental.Store
		place string
	}{{lax{l, true}, statePlace}, {lax{l, false}, statePlace}, {srv.Store(), "s3://lake/state"}} {
		j := jobOn(l, func(context.Context, *batch, *totals) error { return errors.New("called") })
		j.Store, j.State = c.store, c.place
		expectError(t, j, nil, "does not heed If-Match")
	}
	expectError(t, jobOn(memstore.Store{}, inOrder), nil, "cannot write a state")
}

func TestACommitCostsWhatIsNew(t *testing.T) {
	l := newLake()
	l.addMany("a", 30_000)
	j := l.job()
	j.BatchSize = 4000 // some 500 objects
	expect(t, j, lines{"a": 30_000})
	if parts := len(l.parts()); parts > 5 || l.written > 30_000*16*8 {
		t.Errorf("%d parts are left, of %d bytes written", parts, l.written)
	}
	l.written = 0
	l.add("b", 1)
	expect(t, l.job(), lines{"a": 30_000, "b": 1})
	if l.written > 24<<10 {
		t.Errorf("one object took %d bytes", l.written)
	}

	j = l.job()
	j.Input.Memory = 1 << 20
	expectError(t, j, inputformat.ErrTooLarge, "set Memory")
	j = l.job()
	j.Input.Memory = 2 << 20
	expect(t, j, lines{"a": 30_000, "b": 1})
}

func TestARunThatFindsItsPartsMergedSaysSo(t *testing.T) {
	l := newLake()
	l.addMany("a", 1100)
	expect(t, l.job(), lines{"a": 1100})
	l.addMany("b", 1100)
	j := l.job()
	j.Publish = func(context.Context, totals) error { // between the head and the parts
		expect(t, l.job(), lines{"a": 1100, "b": 1100})
		return nil
	}
	expectError(t, j, incremental.ErrConflict, "another run")
}

func TestASweepSparesThePartOfALaterRun(t *testing.T) {
	l := newLake()
	later := statePlace + ".parts/2-LATER-0"
	l.set(later, []byte("not yet named"))
	l.addMany("a", 1100)
	expect(t, l.job(), lines{"a": 1100})
	if l.objects[later] == nil {
		t.Error("it is deleted")
	}
}

func TestADamagedStateIsRefused(t *testing.T) {
	sound := newLake()
	sound.addMany("a", 1100)
	expect(t, sound.job(), lines{"a": 1100})
	head, part := sound.objects[statePlace], sound.parts()[0]
	for says, damage := range map[string]func(*lake){
		"not the state": func(l *lake) { l.set(statePlace, []byte{}) },
		"cut short":     func(l *lake) { l.set(statePlace, head[:len(head)/2]) },
		"nothing is":    func(l *lake) { l.set(statePlace, []byte(`{"version":1,"ranges":[]}`)) },
		"checksum":      func(l *lake) { l.set(statePlace, bytes.Replace(head, []byte("1100"), []byte("1101"), 1)) },
		"has version 4": func(l *lake) {
			l.set(statePlace, bytes.Replace(head, []byte(`"incremental":1`), []byte(`"incremental":4`), 1))
		},
		"needs a later release": func(l *lake) {
			const state = `{"serial":1,"id":"A","source":{"paths":[],"unknown":1}}`
			l.set(statePlace, fmt.Appendf(nil, `{"incremental":3,"sha256":"%x","state":%s}`, sha256.Sum256([]byte(state)), state))
		},
		"is missing":    func(l *lake) { l.set(part, nil) },
		"not as it was": func(l *lake) { l.set(part, make([]byte, 1100*16)) },
		"was written":   func(l *lake) { l.set(part, l.objects[part][16:]) },
	} {
		l := sound.clone()
		damage(l)
		expectError(t, l.job(), nil, says)
	}
}

func TestALocalState(t *testing.T) {
	l, root := newLake(), t.TempDir()
	t.Chdir(root)
	if err := errors.Join(os.Mkdir("[x]", 0o700), os.Symlink("[x]/state.json", "link")); err != nil {
		t.Fatal(err)
	}
	want := lines{}
	for _, place := range []string{"[x]", "link", "./[x]/state.json", "file://" + root + "/[x]/"} {
		name := strings.Repeat("n", len(want)+1)
		l.addMany(name, 600)
		want[name] = 600
		j := l.job()
		j.State = place
		expect(t, j, want)
	}
	_, err := os.Readlink("link")
	if parts, _ := os.ReadDir("[x]/state.json.parts"); len(parts) != 1 || err != nil {
		t.Errorf("the parts are %v; the link: %v", parts, err)
	}
	j := l.job()
	j.State = "new/dir/"
	expect(t, j, want)
}

// testdata/state-1.zip is what version 1 stored after 1,100 small objects, and 10 lines of a large
// one. It also has a state in the midst of each table.
func TestAStoredStateOpens(t *testing.T) {
	l := &lake{objects: sample.Unzip(t, "testdata/state-1.zip", "mem://lake/")}
	l.addMany("a", 1101)
	l.add("b", 9000)
	expect(t, l.job(), lines{"a": 1101, "b": 9000})
	eachKind(t, func(t *testing.T, tb table, rows []int) {
		tb.set(statePlace, l.objects["mem://lake/of-"+path.Base(t.Name())])
		j := tb.at(len(rows) - 1)
		expectRows(t, j, whole(50))
		if read := j.Input.Stats().Records; read != int64(50-rows[2]-17) {
			t.Errorf("%d rows were left", read)
		}
	})
}
