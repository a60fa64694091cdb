package roottest_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/local"
	"github.com/inputformat/inputformat/text"
)

func TestMapStartsFromZero(t *testing.T) {
	type event struct {
		Name string
		Tags []int
	}
	format := inputformat.Map(jsonl.Views{}, func(from *json.RawMessage, to *event) error { return json.Unmarshal(*from, to) })
	got, err := sample.Read(format, "a.jsonl", []byte(`{"Name":"a","Tags":[1]}`+"\n"+`{"Tags":[2]}`))
	if fmt.Sprint(got) != "[{a [1]} { [2]}]" || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

// None of these errors may end, stop or skip anything: they are the user's own.
func TestEveryErrorOfAUsersFunctionFailsTheRead(t *testing.T) {
	for _, mine := range []error{io.EOF, fmt.Errorf("mine: %w", io.EOF), inputformat.ErrStop, inputformat.ErrNotFound, inputformat.ErrArchived} {
		onTwo := func(line string) error {
			if strings.Contains(line, "two") {
				return mine
			}
			return nil
		}
		drop := func(*json.RawMessage, *text.Line) error { return nil }
		for name, format := range map[string]inputformat.Format[text.Line]{
			"Map":     inputformat.Map(text.Lines{}, func(from, _ *text.Line) error { return onTwo(from.Text) }),
			"FlatMap": inputformat.FlatMap(text.Lines{}, "", func(_ inputformat.Object, from *text.Line, _ func(text.Line)) error { return onTwo(from.Text) }),
			"Reject":  inputformat.Map(jsonl.Views{Reject: func(line []byte, _ *inputformat.Error) error { return onTwo(string(line)) }}, drop),
		} {
			in := sample.Input(format, "a.jsonl", []byte("1\ntwo\n3\n"))
			in.Skip = inputformat.Skip{Missing: true, Archived: true}
			passedOn := in.Scan(t.Context(), func(_ context.Context, r *reader) error {
				for r.Next() {
				}
				return r.Err()
			})
			if err := sample.Drain(in); !errors.Is(err, mine) || !errors.Is(passedOn, mine) {
				t.Errorf("%v from %s became %v, and in a scan %v", mine, name, err, passedOn)
			}
		}
	}
}

func words(name string) inputformat.Format[string] {
	return inputformat.FlatMap(text.Lines{}, name, func(o inputformat.Object, line *text.Line, emit func(string)) error {
		for word := range strings.FieldsSeq(line.Text) {
			emit(o.Partitions()[0].Value + word)
		}
		return nil
	})
}

func TestFlatMapDropsMultipliesAndResumes(t *testing.T) {
	data := []byte("\na b c\n\n\nd\ne f\n\n")
	got, err := sample.Read(words("v1"), "day=7/a", data)
	equal(t, got, []string{"7a", "7b", "7c", "7d", "7e", "7f"})
	for name, stored := range map[string][]byte{"day=7/a": data, "day=7/a.gz": sample.Compress(codec.Gzip, data)} {
		err = errors.Join(err, formattest.Check(words("v1"), name, stored))
	}
	if err != nil {
		t.Error(err)
	}
	rest := restAfter(t, sample.Input(words("v1"), "day=7/a", data), 2)
	if _, err := resume(t, sample.Input(words("v2"), "day=7/a", data), rest); !errors.Is(err, inputformat.ErrBadSplit) {
		t.Errorf("under another name: %v", err)
	}
}

func TestAFlatMapThatEmitsNothingCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	calls := 0
	format := inputformat.FlatMap(text.Lines{}, "", func(inputformat.Object, *text.Line, func(int)) error {
		calls++
		cancel()
		return nil
	})
	_, err := collect(sample.Input(format, "a", []byte("a\nb\nc\n")).Records(ctx))
	if calls != 1 || !errors.Is(err, context.Canceled) {
		t.Errorf("%d calls, and %v", calls, err)
	}
}

// ownLayout is a format that does not start from the layout of the one it wraps.
type ownLayout[T any] struct{ inputformat.Format[T] }

func (ownLayout[T]) Layout(inputformat.Object, []byte) inputformat.Layout {
	return inputformat.Layout{}
}

func printed[T any](f inputformat.Format[T]) inputformat.Format[string] {
	return inputformat.Map(f, func(from *T, to *string) error {
		*to = fmt.Sprintf("%s", any(*from))
		return nil
	})
}

// A later range of a bzip2 object needs the top, to know what it is reading.
func TestAFailureAtTheTopIsNeverDropped(t *testing.T) {
	_, lines := numbered("a", 20_000)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(lines)
	array := "[\n\"" + strings.ReplaceAll(string(lines), "\n", "\",\n\"") + "\"]"
	for name, c := range map[string]struct {
		format inputformat.Format[string]
		data   []byte
	}{
		"UTF-16":                  {printed(text.Lines{}), utf16},
		"UTF-16, wrapped":         {printed(ownLayout[text.Line]{text.Lines{}}), utf16},
		"a JSON array":            {printed(jsonl.Views{}), []byte(array)},
		"a JSON array, wrapped":   {printed(ownLayout[json.RawMessage]{jsonl.Views{}}), []byte(array)},
		"a table with its header": {printed(csv.Rows{SingleLine: true}), lines},
	} {
		// The first block must be longer than the head.
		stored := sample.Compress(codec.Bzip2, slices.Collect(slices.Chunk(c.data, len(c.data)/2+1))...)
		want := mustCollect(t, sample.Input(c.format, "a.bz2", stored).Records(t.Context()))

		in := sample.Input(c.format, "a.bz2", stored)
		in.SplitSize = int64(len(stored)) / 5 * 2
		var denied atomic.Bool
		in.Store = failing{in.Store, func(start, _ int64) bool { return start == inputformat.HeadSize && !denied.Swap(true) }}
		splits := mustCollect(t, in.Splits(t.Context()))
		r, err := in.Open(t.Context(), splits[1])
		if err != nil {
			t.Fatal(err)
		}
		if r.Next() || !errors.Is(r.Err(), inputformat.ErrDenied) {
			t.Errorf("%s: got %q, and %v", name, r.Record(), r.Err())
		}
		r.Close()
		splits[1] = r.Rest()
		got, err := resume(t, in, splits)
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %d records for %d, and %v", name, len(got), len(want), err)
		}
	}
}

func TestDamageInAnotherObjectSkipsNothing(t *testing.T) {
	lookUp := func(_, _ *text.Line) error {
		return sample.Drain(sample.Input(jsonl.Views{}, "other.jsonl", []byte("{\n")))
	}
	in := sample.Input(inputformat.Map(text.Lines{}, lookUp), "a", []byte("a\n"))
	in.Skip.Corrupt = true
	if err := sample.Drain(in); !errors.Is(err, inputformat.ErrCorrupt) || in.Stats().Skipped > 0 {
		t.Errorf("got %v", err)
	}
}

func TestFlatMapSeesOneObjectInEveryProcess(t *testing.T) {
	path, modified := filepath.Join(t.TempDir(), "a"), time.Date(2026, 3, 1, 12, 0, 0, 123e6, time.UTC)
	if err := errors.Join(os.WriteFile(path, []byte("x"), 0o600), os.Chtimes(path, modified, modified)); err != nil {
		t.Fatal(err)
	}
	in := &inputformat.Input[string]{
		Store: &answering{Store: local.Store{}, body: func(_ int64, right io.Reader) io.Reader { return right }}, // its answers tell no time
		Paths: []string{inputformat.Escape(path)},
		Format: inputformat.FlatMap(text.Lines{}, "", func(o inputformat.Object, _ *text.Line, emit func(string)) error {
			emit(o.Modified.Format(time.RFC3339Nano))
			return nil
		}),
	}
	resumed, err := resume(t, in, mustCollect(t, in.Splits(t.Context())))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, append(resumed, mustCollect(t, in.Records(t.Context()))...), []string{"2026-03-01T12:00:00Z", "2026-03-01T12:00:00Z"})
}
