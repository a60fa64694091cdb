package text_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/internal/seeded"
	"github.com/inputformat/inputformat/text"
)

var startsWithA = regexp.MustCompile("^a")

func TestRecordsOfSeveralLines(t *testing.T) {
	for _, c := range []struct {
		format     text.Lines
		data, want string
	}{
		{text.Lines{}, "a1\n x\n\n y\na2\r\n z\r\na3", "[{0 a1\n x\n\n y} {10 a2\n z} {18 a3}]"},
		{text.Lines{}, " cut\n off\na1\n", "[{0  cut\n off} {10 a1}]"},
		{text.Lines{Header: 1}, "a title\n x\na1\n", "[{8  x} {11 a1}]"},
		{text.Lines{Delimiter: ";"}, "a1;x;a2", "[{0 a1;x} {5 a2}]"},
		{text.Lines{MaxLength: 4, Overlong: text.Truncate}, "a1\nxxxxxx\ny\na2\nx\n", "[{0 a1\nx} {12 a2\nx}]"},
		{text.Lines{MaxLength: 4, Overlong: text.Drop}, "a1\nx\ny\na2\nx\naaaaaa\nx", "[{7 a2\nx}]"},
	} {
		c.format.RecordStart = startsWithA
		got, err := sample.Read(c.format, "a.txt", []byte(c.data))
		if err != nil || fmt.Sprint(got) != c.want {
			t.Errorf("%q: got %q, %v; want %q", c.data, fmt.Sprint(got), err, c.want)
		}
		if err := errors.Join(formattest.Check(c.format, "a.txt", []byte(c.data)), formattest.Check(text.Views(c.format), "a.txt", []byte(c.data))); err != nil {
			t.Errorf("%q: %v", c.data, err)
		}
	}
}

func TestRecordsOfSeveralLinesAtAnyCut(t *testing.T) {
	seeded.Check(t, func(r *rapid.T) {
		data := rapid.StringMatching(`\x{feff}?[ab\r\n]{0,40}`).Draw(r, "data")
		f := text.Lines{RecordStart: startsWithA, Delimiter: rapid.StringMatching(`[b\n]{0,2}`).Draw(r, "delimiter"), Header: rapid.IntRange(0, 2).Draw(r, "header")}
		var want, got []string
		for _, line := range model(data, f.Delimiter, f.Header) {
			if len(want) == 0 || startsWithA.MatchString(line) {
				want = append(want, line)
			} else {
				want[len(want)-1] += cmp.Or(f.Delimiter, "\n") + line
			}
		}
		in := sample.Input(f, "a.txt", []byte(data))
		in.SplitSize, in.ChunkSize = rapid.Int64Range(1, 50).Draw(r, "split"), rapid.Int64Range(1, 9).Draw(r, "chunk")
		records, err := sample.All(in)
		for _, record := range records {
			got = append(got, record.Text)
		}
		if err := errors.Join(err, formattest.Check(f, "a.txt", []byte(data))); err != nil || !slices.Equal(got, want) {
			r.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

func TestRecordsOfSeveralLinesUnderACodec(t *testing.T) {
	parts := slices.Collect(slices.Chunk(bytes.Repeat([]byte("a failure\n\tat one\n\tat two\nall well\n"), 6), 23))
	for _, c := range []*codec.Codec{codec.Gzip, codec.Bzip2} {
		f, data := text.Lines{RecordStart: startsWithA}, sample.Compress(c, parts...)
		got, err := sample.Read(f, "a", data)
		if err := errors.Join(err, formattest.Check(f, "a", data)); err != nil || len(got) != 12 || got[10].Text != "a failure\n\tat one\n\tat two" {
			t.Errorf("%s: got %v, %v", c, got, err)
		}
	}
	in := sample.Input(text.Lines{RecordStart: startsWithA}, "a", sample.Compress(codec.Gzip, parts...))
	in.SplitSize = 50
	if splits, err := sample.Index(in); len(splits) < 3 || err != nil {
		t.Errorf("gzip was cut in %d, %v", len(splits), err)
	}
}

func TestARecordOfTooManyLines(t *testing.T) {
	data := "a1\na2\n" + strings.Repeat("more\n", 1<<20)
	in := sample.Input(text.Lines{RecordStart: startsWithA, MaxLength: 1000}, "a.txt", []byte(data))
	got, err := sample.All(in)
	if at, _ := errors.AsType[*inputformat.Error](err); len(got) != 1 || !errors.Is(err, inputformat.ErrTooLarge) || at.Offset != 3 || !strings.Contains(err.Error(), "RecordStart") {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestARestNeedsTheSameStart(t *testing.T) {
	settings := func(start *regexp.Regexp) string {
		return text.Lines{RecordStart: start}.Layout(inputformat.Object{}, nil).Settings
	}
	if a := settings(startsWithA); a == settings(nil) || a == settings(regexp.MustCompile("^b")) {
		t.Errorf("the settings are %s", a)
	}
}
