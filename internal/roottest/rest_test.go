package roottest_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/text"
)

func sequence(splits []inputformat.Split) iter.Seq2[inputformat.Split, error] {
	return func(yield func(inputformat.Split, error) bool) {
		for _, split := range splits {
			if !yield(split, nil) {
				return
			}
		}
	}
}

// restAfter commits n records, and returns what is left as another process gets it.
func restAfter[T any](t *testing.T, in *inputformat.Input[T], n int) []inputformat.Split {
	t.Helper()
	job := in.Start(t.Context())
	defer job.Close()
	enough := errors.New("enough")
	err := job.ScanInOrder(t.Context(), func(_ context.Context, r *inputformat.RecordReader[T]) error {
		if !r.Next() {
			return nil
		}
		n--
		if n < 0 {
			return enough
		}
		return nil
	})
	var stored strings.Builder
	if err := inputformat.WriteSplits(&stored, job.Rest()); err != nil {
		t.Fatal(err)
	}
	if !errors.Is(err, enough) {
		t.Fatal(err)
	}
	return mustCollect(t, inputformat.ReadSplits(strings.NewReader(stored.String())))
}

func resume[T any](t *testing.T, in *inputformat.Input[T], splits []inputformat.Split) (records []T, _ error) {
	job := in.Resume(sequence(splits))
	defer job.Close()
	err := job.ScanInOrder(t.Context(), func(_ context.Context, r *inputformat.RecordReader[T]) error {
		for r.Next() {
			records = append(records, r.Record())
		}
		return nil
	})
	return records, err
}

// A rest may begin at a checkpoint, or exactly between two ranges.
func TestARestIsRefusedUnderSettingsThatChangeWhatItOwns(t *testing.T) {
	data := []byte("a,b\n" + strings.Repeat("1,;\n", 12))
	for name, formats := range map[string][2]inputformat.Format[string]{
		"an encoding that makes it whole": {printed(csv.Rows{SingleLine: true}), printed(csv.Rows{SingleLine: true, Encoding: charmap.Windows1252})},
		"no longer single lines":          {printed(csv.Rows{SingleLine: true}), printed(csv.Rows{})},
		"now splittable":                  {printed(csv.Rows{SingleLine: true, Encoding: charmap.Windows1252}), printed(csv.Rows{SingleLine: true})},
		"an encoding of several bytes":    {printed(csv.Rows{}), printed(csv.Rows{Encoding: japanese.ShiftJIS})},
		"one column":                      {printed(csv.Rows{NoHeader: true}), printed(csv.Rows{Names: []string{"a"}, Ragged: true})},
		"named columns":                   {printed(csv.Rows{NoHeader: true}), printed(csv.Rows{Names: []string{"a", "b"}})},
		"another delimiter":               {printed(text.Lines{}), printed(text.Lines{Delimiter: ";"})},
	} {
		for taken := 1; taken < 12; taken++ {
			before := sample.Input(formats[0], "a.csv", data)
			before.SplitSize = 16
			rest := restAfter(t, before, taken)
			if got, err := resume(t, sample.Input(formats[1], "a.csv", data), rest); len(got) > 0 || !errors.Is(err, inputformat.ErrBadSplit) {
				t.Errorf("%s, after %d: %d records, and %v", name, taken, len(got), err)
			}
			all := mustCollect(t, before.Records(t.Context()))
			if got, err := resume(t, before, rest); len(got) != len(all)-taken || err != nil {
				t.Errorf("%s, after %d and under the same settings: %d records, and %v", name, taken, len(got), err)
			}
		}
	}
}

func TestACheckpointWithNoLayoutIsRefusedWhereTheDataIsWhole(t *testing.T) {
	data := []byte("a,b\n1,2\n3,4\n5,\xe9\n")
	rest := restAfter(t, sample.Input(csv.Rows{SingleLine: true}, "a.csv", data), 1)
	rest[0].Ranges[0].Layout = ""
	if _, err := resume(t, sample.Input(csv.Rows{SingleLine: true, Encoding: charmap.Windows1252}, "a.csv", data), rest); !errors.Is(err, inputformat.ErrBadSplit) {
		t.Errorf("got %v", err)
	}
}

func TestAReadThatLackedItsEncodingGoesOnWithIt(t *testing.T) {
	data := []byte("a,b\n1,2\n3,4\n5,\xe9\n")
	rest := restAfter(t, sample.Input(csv.Rows{}, "a.csv", data), 1)
	if got, err := resume(t, sample.Input(csv.Rows{Encoding: charmap.Windows1252}, "a.csv", data), rest); len(got) != 2 || got[1].Cells[1] != "é" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestACheckpointCannotSkipMoreThanThereIs(t *testing.T) {
	in := sample.Input(text.Lines{}, "a", []byte("a\nb\nc\n"))
	for _, taken := range []int{1, 2} {
		rest := restAfter(t, in, taken)
		rest[0].Ranges[0].Delivered = 5
		if got, err := resume(t, in, rest); len(got) > 0 || !errors.Is(err, inputformat.ErrBadSplit) {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestRestCanBeAskedForAgain(t *testing.T) {
	_, in, all := table(t)
	var out sink
	job := in.Start(t.Context())
	defer job.Close()
	if err := job.ScanInOrder(t.Context(), out.take(func(int) error { return inputformat.ErrStop })); err != nil {
		t.Fatal(err)
	}
	for range job.Rest() { // as a write that fails would
		break
	}
	first, second := mustCollect(t, job.Rest()), mustCollect(t, job.Rest())
	lines, err := resume(t, in, second)
	if err != nil || fmt.Sprint(first) != fmt.Sprint(second) {
		t.Errorf("%d splits, then %d; %v", len(first), len(second), err)
	}
	equal(t, texts(lines), all[len(out.lines):])
	if err := job.ScanInOrder(t.Context(), out.take(never)); err != nil {
		t.Error(err)
	}
	equal(t, out.lines, all)
}

func TestARestTooLargeToKeepIsYieldedOnce(t *testing.T) {
	in := &input{Store: endless{objects: 20_000, size: 1 << 10}, Format: text.Lines{}, Paths: []string{"mem://b/"}, Unpacked: true}
	in.Memory = 4 * mib
	job := in.Start(t.Context())
	defer job.Close()
	if rest := mustCollect(t, job.Rest()); len(rest) != 20_000 {
		t.Errorf("%d splits", len(rest))
	}
	var out sink
	_, err := collect(job.Rest())
	if scanErr := job.Scan(t.Context(), out.take(never)); err == nil || scanErr == nil {
		t.Errorf("a second rest gave %v, and a scan %v", err, scanErr)
	}
}

func TestSaveSplitsReplacesAFileWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "rest")
	const one = `{"version":1,"ranges":[]}` + "\n"
	if err := inputformat.SaveSplits(path, inputformat.ReadSplits(strings.NewReader(one))); err != nil {
		t.Fatal(err)
	}
	// A connection that breaks may well end in a wrapped EOF.
	broken := io.MultiReader(strings.NewReader(one+one), iotest.ErrReader(fmt.Errorf("lost: %w", io.EOF)))
	err := inputformat.SaveSplits(path, inputformat.ReadSplits(broken))
	saved, _ := os.ReadFile(path)
	files, _ := os.ReadDir(dir)
	if err == nil || string(saved) != one || len(files) != 1 {
		t.Errorf("got %v, %q and %d files", err, saved, len(files))
	}
	if err := inputformat.SaveSplits(dir, sequence(nil)); err == nil {
		t.Error("a directory was replaced")
	}
}
