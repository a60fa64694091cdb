package jsonl_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func read(format jsonl.Views, name, data string, splitSize int64) (string, error) {
	in := sample.Input(jsonl.Values[any](format), name, []byte(data))
	in.SplitSize = splitSize
	values, err := sample.All(in)
	text, _ := json.Marshal(append([]any{}, values...))
	return string(text), err
}

func expect(t *testing.T, format jsonl.Views, name, data, want string) {
	t.Helper()
	blocks := slices.Collect(slices.Chunk([]byte(data), len(data)/3+1))
	for extension, stored := range map[string][]byte{"": []byte(data), ".gz": sample.Compress(codec.Gzip, blocks...), ".bz2": sample.Compress(codec.Bzip2, blocks...)} {
		if got, err := read(format, name+extension, string(stored), int64(len(stored)/4+1)); got != want || err != nil {
			t.Errorf("%s %.80q: got %.200s, %v; want %.200s", name+extension, data, got, err, want)
		} else if len(data) < 100 {
			if err := formattest.Check(format, name+extension, stored); err != nil {
				t.Errorf("%s %q: %v", name+extension, data, err)
			}
		}
	}
}

func TestShapesAreRecognised(t *testing.T) {
	// The first record may be longer than the first sample.
	for _, text := range []string{"}{", strings.Repeat("x", 40_000)} {
		a, b := `{"s":"`+text+`"}`, `{"n":12345678901234567890123}`
		for _, data := range []string{
			a + "\n" + b + "\n", "\ufeff\r\n" + a + "\r\n \r\n" + b, a + b, a + " " + b + "\n", "{\n  " + a[1:] + "\n" + b,
			"[" + a + "," + b + "]", "[\n" + a + ",\n" + b + "\n]\n", `{"Records":[` + a + "," + b + "]}",
			"{\n \"Records\": [\n" + a + "]}\n" + `{"Records":null}{"Records":[` + b + "]}",
		} {
			expect(t, jsonl.Views{}, "a.json", data, "["+a+","+b+"]")
		}
	}
}

func TestValuesAndSettings(t *testing.T) {
	for _, c := range []struct {
		format           jsonl.Views
		name, data, want string
	}{
		{jsonl.Views{}, "a", " \n", "[]"},
		{jsonl.Views{}, "a", "[]", "[]"},
		{jsonl.Views{}, "a", "1\n\"a\"\nnull\n2.50", `[1,"a",null,2.50]`},
		{jsonl.Views{}, "a", "[1,2]\n[3]\n", "[[1,2],[3]]"},
		{jsonl.Views{}, "a.jsonl", "[1,2]\n", "[[1,2]]"},
		{jsonl.Views{}, "a.jsonl", `{"Records":[1]}`, `[{"Records":[1]}]`},
		{jsonl.Views{}, "a", "{}\n{}{} {}\n", "[{},{},{},{}]"},
		{jsonl.Views{}, "a", "{}\n{\n}\n", "[{},{}]"},
		{jsonl.Views{}, "a", "\xff\xfe[\x001\x00]\x00", "[1]"},
		{jsonl.Views{Shape: jsonl.Array}, "a", "[1,2]\n[3]\n", "[1,2,3]"},
		{jsonl.Views{Shape: jsonl.Concatenated}, "a", "[1,\n2]", "[[1,2]]"},
		{jsonl.Views{Field: "data"}, "a", `{"meta":{"data":[0]},"data":[1,2],"next":"x"}`, "[1,2]"},
	} {
		expect(t, c.format, c.name, c.data, c.want)
	}
}

func TestErrorsSayWhereAndWhatHelps(t *testing.T) {
	lines := strings.Repeat("{}\n", 4000)
	for _, c := range []struct {
		format jsonl.Views
		data   string
		says   []string
	}{
		{jsonl.Views{}, "{}\n{oops}\n", []string{"offset 3", "corrupt", "'o'"}},
		{jsonl.Views{}, "{}\n{} junk\n", []string{"offset 3", "'j'"}},
		{jsonl.Views{}, "{}\n\"Zo\xeb\"\n", []string{"offset 3", "UTF-8"}},
		{jsonl.Views{}, lines + "{\n}\n", []string{"offset 12000", "set Shape"}},
		{jsonl.Views{Reject: func([]byte, *inputformat.Error) error { return nil }}, lines + "[\n1\n]\n", []string{"offset 12000", "set Shape"}},
		{jsonl.Views{}, `{}{"a":`, []string{"offset 2", "truncated"}},
		{jsonl.Views{}, `[{},{}`, []string{"truncated"}},
		{jsonl.Views{}, `[{},`, []string{"truncated"}},
		{jsonl.Views{}, `[{} {}]`, []string{"corrupt"}},
		{jsonl.Views{}, `{"Records":[{}]`, []string{"truncated"}},
		{jsonl.Views{}, `{"Records":[{}],"more":1}`, []string{`"more"`, "set Field"}},
		{jsonl.Views{}, "[\n" + strings.Repeat("1,", 9000) + "1][2]", []string{"more follows", "set Shape"}},
		{jsonl.Views{Field: "data"}, `{"rows":[]}`, []string{`no field "data"`}},
		{jsonl.Views{Field: "data"}, `{"data":{}}`, []string{"not in an array"}},
		{jsonl.Views{MaxLength: 1000}, "{\n\"data\":[" + strings.Repeat("1,", 9000) + "1]}", []string{"too large", "set Field"}},
	} {
		_, err := read(c.format, "a.json", c.data, 5000)
		for _, word := range append(c.says, "a.json") {
			if !strings.Contains(fmt.Sprint(err), word) {
				t.Errorf("%.40q: got %v, want %q in it", c.data, err, word)
			}
		}
	}
}

func TestAnArrayIsStreamed(t *testing.T) {
	const n = 50_000
	data := []byte(`{"Records":[` + strings.Repeat(`{"id":1},`, n-1) + `{"id":1}]}`)
	if got, err := sample.Read(jsonl.Views{MaxLength: 100}, "a", data); len(got) != n || err != nil {
		t.Errorf("%d records, %v", len(got), err)
	}
}

func TestRejects(t *testing.T) {
	type event struct {
		ID   int
		Tags []string
	}
	for data, want := range map[string]string{
		"{\"id\":\n{\"id\":1,\"tags\":[\"a\"]}\n{\"id\":\"x\"}\n{\"id\":2}\n": `[0 {"id": 29 {"id":"x"}]`,
		`[{"id":1,"tags":["a"]}, {"id":"x"}, {"id":2}]`:                       `[24 {"id":"x"}]`,
	} {
		for splitSize := range int64(len(data)) {
			var rejected []any
			in := sample.Input(jsonl.Values[event]{Reject: func(record []byte, why *inputformat.Error) error {
				rejected = append(rejected, why.Offset, string(record))
				return nil
			}}, "a", []byte(data))
			in.SplitSize = splitSize
			got, err := sample.All(in)
			if fmt.Sprint(got) != "[{1 [a]} {2 []}]" || fmt.Sprint(rejected) != want || err != nil || in.Stats().Dropped != int64(len(rejected)/2) {
				t.Fatalf("splits of %d: got %v, %v, and rejected %v", splitSize, got, err, rejected)
			}
		}
	}

	enough := errors.New("enough")
	if _, err := read(jsonl.Views{Reject: func([]byte, *inputformat.Error) error { return enough }}, "a", "oops", 0); !errors.Is(err, enough) {
		t.Errorf("got %v", err)
	}
}

// FuzzShapes wants the same records or an error, however the data is cut.
func FuzzShapes(f *testing.F) {
	for _, data := range []string{"{}\n[1]\n", `{"a":1}{"b":2}`, "[\n1,2]", `{"Records":[{}]}`} {
		f.Add(data, uint8(3))
	}
	f.Fuzz(func(t *testing.T, data string, splitSize uint8) {
		want, wantErr := read(jsonl.Views{}, "a", data, 0)
		if got, err := read(jsonl.Views{}, "a", data, int64(splitSize)+int64(len(data)/16)); got != want || (err == nil) != (wantErr == nil) {
			t.Fatalf("got %s, %v; want %s, %v", got, err, want, wantErr)
		}
	})
}

func BenchmarkJSON(b *testing.B) {
	type event struct{ Name, Path string }
	data := []byte(strings.Repeat(`{"name":"GetObject","path":"/logs/2026/03/01","bytes":12345,"tags":["a","b"]}`+"\n", 50_000))
	b.Run("views", func(b *testing.B) { sample.Benchmark(b, jsonl.Views{}, "a", data) })
	b.Run("values", func(b *testing.B) { sample.Benchmark(b, jsonl.Values[event]{}, "a", data) })
	b.Run("partition", func(b *testing.B) {
		sample.Benchmark(b, jsonl.Values[struct {
			event
			Hour int
		}]{}, "hour=07/a", data)
	})
}

func TestAnArrayOnOneLineIsFetchedOnce(t *testing.T) {
	data := []byte("[" + strings.Repeat(`{"m":"`+strings.Repeat("x", 991)+`"},`, 40_000) + "{}]\n")
	for splitSize, most := range map[int64]int{8 << 20: len(data) * 11 / 10, 1 << 30: len(data)} {
		in := sample.Input(jsonl.Views{}, "a.json", data)
		in.SplitSize = splitSize
		err := sample.Drain(in)
		if stats := in.Stats(); err != nil || stats.Records != 40_001 || stats.Bytes > int64(most) {
			t.Errorf("%d records from %d of %d bytes; %v", stats.Records, stats.Bytes, len(data), err)
		}
	}
}

func TestValuesGluedOnALineTakeNoMemoryEach(t *testing.T) {
	const values = 500_000
	in := sample.Input(jsonl.Views{}, "a.jsonl", []byte("{}\n{}\n"+strings.Repeat(`{}["]\""] `, values/2)))
	before, n := sample.LiveHeap(), 0
	for _, err := range in.Records(t.Context()) {
		n++
		if err != nil || n == 10 && sample.LiveHeap()-before > 12<<20 {
			t.Fatalf("%d bytes are held for a line of 2.5 MB; %v", sample.LiveHeap()-before, err)
		}
	}
	if n != 2+values {
		t.Errorf("%d records", n)
	}
}

func TestPartitionsAreFields(t *testing.T) {
	const name = "day=7/zone=__HIVE_DEFAULT_PARTITION__/day=8/a.jsonl"
	expect(t, jsonl.Views{Partitions: true}, name, "{ }\n"+`{"Day":1}`+"\n"+`{"a":{"day":1}}{"z\u006fne":2}`,
		`[{"day":"7","zone":null},{"Day":1,"zone":null},{"a":{"day":1},"day":"7","zone":null},{"day":"7","zone":2}]`)
	for data, want := range map[string]error{"{}\n1\n": inputformat.ErrUnsupported, "{}\n{\"a\":}\n": inputformat.ErrCorrupt} {
		if _, err := read(jsonl.Views{Partitions: true}, name, data, 0); !errors.Is(err, want) {
			t.Errorf("%q: got %v", data, err)
		}
	}
}

func TestALoneBraceIsRejectedUnlessAValueMayGoOnAfterIt(t *testing.T) {
	format := jsonl.Values[json.RawMessage]{Reject: func([]byte, *inputformat.Error) error { return nil }}
	const start = "{\"a\":1}\n{\"a\":2}\n"
	cut := []byte(start + "{\n{\n \n{\"a\":3}\n{")
	if got, err := sample.Read(format, "a.jsonl", cut); len(got) != 3 || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	if err := errors.Join(formattest.Check(format, "a.jsonl", cut), formattest.Check(format, "a.jsonl.gz", sample.Compress(codec.Gzip, cut))); err != nil {
		t.Error(err)
	}
	const many = 100_000 // so that the file's start shows only lines
	for _, pretty := range []string{"{\n\"items\": [\n{\"a\":3}\n]\n}\n", "[\n{\"a\":3}\n]\n"} {
		got, err := sample.Read(format, "a.jsonl", []byte(strings.Repeat(start, many/2)+pretty))
		if len(got) != many || !strings.Contains(fmt.Sprint(err), "to reject each such line") {
			t.Errorf("got %d records, %v", len(got), err)
		}
	}
}
