package text_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/internal/seeded"
	"github.com/inputformat/inputformat/text"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestLines(t *testing.T) {
	for _, c := range []struct {
		format     text.Lines
		data, want string
	}{
		{text.Lines{}, "", "[]"},
		{text.Lines{}, "a\nbb\r\n\rccc\r\r\n\nlast", "[{0 a} {2 bb} {6 } {7 ccc} {11 } {13 } {14 last}]"},
		{text.Lines{}, "a\r", "[{0 a}]"},
		{text.Lines{}, "\xef\xbb\xbfa\n\xef\xbb\xbfb", "[{0 a} {5 \ufeffb}]"},
		{text.Lines{}, "\xef\xbb\xbf", "[]"},
		{text.Lines{}, "caf\xe9\n\x00\xff\n", "[{0 caf\xe9} {5 \x00\xff}]"},
		{text.Lines{}, "\xff\xfe\n\x01\r\x00\n\x00b\x00", "[{0 Ċ} {4 b}]"},
		{text.Lines{}, "\xfe\xff\x01\n\x00\n\x00b", "[{0 Ċ} {3 b}]"},
		{text.Lines{Delimiter: "</r>"}, "a\n</r></r></</r>b", "[{0 a\n} {6 } {10 </} {16 b}]"},
		{text.Lines{Delimiter: "aba"}, "xababaabay", "[{0 x} {4 ba} {9 y}]"},
		{text.Lines{Delimiter: "\xbb"}, "\xef\xbb\xbfa\xbbb", "[{0 a} {5 b}]"},
		{text.Lines{Header: 2}, "\ntitle\r\na\nb\n", "[{8 a} {10 b}]"},
		{text.Lines{Header: 3}, "only\none", "[]"},
		{text.Lines{Header: 1, MaxLength: 2}, "a long header\nab\r\n", "[{14 ab}]"},
		{text.Lines{MaxLength: 2, Overlong: text.Truncate}, "abc\nab\r\nabcd", "[{0 ab} {4 ab} {8 ab}]"},
		{text.Lines{MaxLength: 2, Overlong: text.Drop, Delimiter: "<->"}, "abc<->ab<->abcd", "[{6 ab}]"},
	} {
		got, err := sample.Read(c.format, "a.txt", []byte(c.data))
		if err != nil || fmt.Sprint(got) != c.want {
			t.Errorf("%q: got %q, %v; want %q", c.data, fmt.Sprint(got), err, c.want)
		}
		if err := errors.Join(formattest.Check(c.format, "a.txt", []byte(c.data)), formattest.Check(text.Views(c.format), "a.txt", []byte(c.data))); err != nil {
			t.Errorf("%q: %v", c.data, err)
		}
	}
}

func TestOverlongLines(t *testing.T) {
	data := []byte("short\n" + strings.Repeat("x", 3<<20) + "\nend\n")
	in := sample.Input(text.Lines{}, "big.txt", data)
	in.Memory = 8 << 20
	lines, err := sample.All(in)
	if at, _ := errors.AsType[*inputformat.Error](err); len(lines) != 1 || !errors.Is(err, inputformat.ErrTooLarge) || at.Offset != 6 || !strings.Contains(err.Error(), "big.txt") {
		t.Errorf("under a small budget: %d lines, %v", len(lines), err)
	}

	for overlong, want := range map[text.Overlong]inputformat.Stats{text.Truncate: {Records: 3, Truncated: 1}, text.Drop: {Records: 2, Dropped: 1}} {
		in := sample.Input(text.Lines{MaxLength: 10, Overlong: overlong}, "big.txt", data)
		in.SplitSize = 1 << 20
		_, err := sample.All(in)
		if got := in.Stats(); err != nil || got.Records != want.Records || got.Truncated != want.Truncated || got.Dropped != want.Dropped {
			t.Errorf("policy %d: %+v, %v", overlong, got, err)
		}
	}
}

// model is the slow and obvious way to find lines.
func model(data, delimiter string, header int) []string {
	var lines []string
	if data = strings.TrimPrefix(data, "\ufeff"); delimiter == "" {
		lines = regexp.MustCompile("\r\n|\r|\n").Split(data, -1)
	} else {
		lines = strings.Split(data, delimiter)
	}
	if lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines[min(header, len(lines)):]
}

func agreesWithModel(data, delimiter string, header int, splitSize, chunkSize int64) error {
	in := sample.Input(text.Lines{Delimiter: delimiter, Header: header}, "a.txt", []byte(data))
	in.SplitSize, in.ChunkSize = splitSize, chunkSize
	lines, err := sample.All(in)
	var got []string
	for _, line := range lines {
		got = append(got, line.Text)
	}
	if want := model(data, delimiter, header); err != nil || !slices.Equal(got, want) {
		return errors.Join(err, fmt.Errorf("got %q, want %q", got, want))
	}
	return nil
}

func TestProperty(t *testing.T) {
	seeded.Check(t, func(r *rapid.T) {
		data := rapid.StringMatching(`\x{feff}?[ab\r\n]{0,40}`).Draw(r, "data")
		delimiter := rapid.StringMatching(`[ab\n]{0,4}`).Draw(r, "delimiter")
		header := rapid.IntRange(0, 3).Draw(r, "header")
		if err := errors.Join(
			agreesWithModel(data, delimiter, header, rapid.Int64Range(1, 50).Draw(r, "split"), rapid.Int64Range(1, 9).Draw(r, "chunk")),
			formattest.Check(text.Lines{Delimiter: delimiter, Header: header}, "a.txt", []byte(data)),
		); err != nil {
			r.Fatal(err)
		}
	})
}

func FuzzLines(f *testing.F) {
	f.Add("a\r\nb\rc\n", "", uint8(0), uint8(2), uint8(1))
	f.Add("xaabaabay", "aab", uint8(1), uint8(3), uint8(2))
	f.Fuzz(func(t *testing.T, data, delimiter string, header, splitSize, chunkSize uint8) {
		// The first byte keeps the text from passing for a codec or for UTF-16.
		if err := agreesWithModel("."+data[:min(len(data), 250)], delimiter, int(header%4), int64(splitSize), int64(chunkSize)); err != nil {
			t.Fatal(err)
		}
	})
}

func TestAllocations(t *testing.T) {
	const lines = 100_000
	data := []byte(strings.Repeat("some text on a line\n", lines))
	if n := testing.AllocsPerRun(3, func() { scan(t, text.Views{}, data) }); n > lines/100 {
		t.Errorf("%v allocations for %d views", n, lines)
	}
	if n := testing.AllocsPerRun(3, func() { scan(t, text.Lines{}, data) }); n > lines*1.01 {
		t.Errorf("%v allocations for %d lines", n, lines)
	}
}

func scan[T any](t testing.TB, format inputformat.Format[T], data []byte) {
	if err := sample.Drain(sample.Input(format, "a.txt", data)); err != nil {
		t.Fatal(err)
	}
}

func BenchmarkText(b *testing.B) {
	for name, end := range map[string]string{"lf": "\n", "crlf": "\r\n"} {
		data := []byte(strings.Repeat(strings.Repeat("x", 120)+end, 200_000))
		b.Run("views/"+name, func(b *testing.B) { sample.Benchmark(b, text.Views{}, "a.txt", data) })
		b.Run("lines/"+name, func(b *testing.B) { sample.Benchmark(b, text.Lines{}, "a.txt", data) })
	}
}
