package csv_test

import (
	"bytes"
	standard "encoding/csv"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"go.uber.org/goleak"
	"golang.org/x/text/encoding/charmap"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/sample"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// show writes rows as "name=cell name=cell|…".
func show(rows []csv.Row) string {
	var all []string
	for _, row := range rows {
		var cells []string
		for _, name := range row.Names {
			if cell, ok := row.Get(name); ok {
				cells = append(cells, name+"="+cell)
			} else {
				cells = append(cells, name+" is null")
			}
		}
		all = append(all, strings.Join(cells, " "))
	}
	return strings.Join(all, "|")
}

func expect(t *testing.T, format csv.Rows, data, want string) {
	t.Helper()
	for name, stored := range map[string][]byte{"a.csv": []byte(data), "a.csv.gz": sample.Compress(codec.Gzip, []byte(data))} {
		rows, err := sample.Read(format, name, stored)
		if got := show(rows); got != want || err != nil {
			t.Errorf("%s %q: got %q, %v; want %q", name, data, got, err, want)
		} else if err := formattest.Check(format, name, stored); err != nil {
			t.Errorf("%s %q: %v", name, data, err)
		}
	}
}

func TestAsPeopleSaveIt(t *testing.T) {
	const want = "id=007 name=Zoë|id=2 name="
	for _, data := range []string{
		"id,name\n007,Zoë\n2,\n", "id,name\r\n007,Zoë\r\n2,", "id,name\r007,Zoë\r2,\r", "\ufeffid;name\n007;Zoë\n2;\n",
		"id\tname\n007\tZoë\n2\t\n", "id|name\n007|Zoë\n2|\n", `"id";"name"` + "\n" + `"007";"Zoë"` + "\n" + `"2";""`,
		"sep=:\r\nid:name\r\n007:Zoë\r\n2:\r\n", "\n,\nid,name\n\n007,Zoë\n  \n2,\n\r\n", "id,name,,\n007,Zoë,,\n2,,,\n", "id,name,\n007,Zoë\n2,\n",
		"\xff\xfei\x00d\x00\t\x00n\x00a\x00m\x00e\x00\n\x000\x000\x007\x00\t\x00Z\x00o\x00\xeb\x00\n\x002\x00\t\x00",
	} {
		expect(t, csv.Rows{}, data, want)
		expect(t, csv.Rows{SingleLine: true}, data, want)
	}
}

func TestCellsAndSettings(t *testing.T) {
	for _, c := range []struct {
		format     csv.Rows
		data, want string
	}{
		{csv.Rows{}, "", ""},
		{csv.Rows{}, "\n\n", ""},
		{csv.Rows{}, "a,b\n", ""},
		{csv.Rows{}, "a,b\n\"x\r\n1,2\n\",\"\"\"\"\n 5\" disk,\t\n,\"\"\n", "a=x\r\n1,2\n b=\"|a= 5\" disk b=\t|a= b="},
		{csv.Rows{}, "a\nx\n\"\"\n \none;two\ny\n", "a=x|a=|a= |a=one;two|a=y"},
		{csv.Rows{}, "price, net;n\n1;2\n", "price, net=1 n=2"},
		{csv.Rows{}, ",a\n0,x\n", "=0 a=x"},
		{csv.Rows{SkipLines: 2}, "The \"report\n\na;b\n1;2\n", "a=1 b=2"},
		{csv.Rows{SkipLines: 1, SingleLine: true, Names: []string{"x", "y"}}, "a,a\n1,2\n", "x=1 y=2"},
		{csv.Rows{NoHeader: true}, "\n1;2\n3;4\n", "c1=1 c2=2|c1=3 c2=4"},
		{csv.Rows{Columns: []string{"c", "a"}}, "a,b,c\n1,2,3\n", "c=3 a=1"},
		{csv.Rows{Ragged: true}, "a,b\n1\n1,2,3\n", "a=1 b is null|a=1 b=2"},
		{csv.Rows{EmptyRows: csv.Skip}, "a,b\n,\n1,\n,,\r\n", "a=1 b="},
		{csv.Rows{EmptyRows: csv.Keep}, "a,b\n,\n", "a= b="},
		{csv.Rows{Encoding: charmap.Windows1252}, "a\nZo\xeb\n", "a=Zoë"},
		{csv.Rows{Encoding: charmap.Windows1252}, "\ufeffa\nZoë\n", "a=Zoë"},
		{csv.Rows{Quote: '\'', Escape: '\\', Null: "NULL"}, "a,b\n'it\\'s,\\\\',NULL\n'NULL',\"\n", "a=it's,\\ b is null|a=NULL b=\""},
		{csv.Hive("a", "b"), "\"x\x01\\N\n\x01a,b\\\n", "a=\"x b is null|a= b=a,b\\"},
		{csv.Hive(), "\na\n\n", "c1=|c1=a|c1="},
		{csv.Redshift(), "a\\|b|x\\\ny\n\\N|\\\\N\n", "c1=a|b c2=x\ny|c1 is null c2=\\N"},
	} {
		expect(t, c.format, c.data, c.want)
	}
}

func TestTheNameBreaksATie(t *testing.T) {
	if rows, err := sample.Read(csv.Rows{}, "a.TSV", []byte("last, first\tage\nDoe, J\t3\n")); show(rows) != "last, first=Doe, J age=3" {
		t.Errorf("got %q, %v", show(rows), err)
	}
}

func TestNothingIsMisreadInSilence(t *testing.T) {
	for _, c := range []struct {
		format csv.Rows
		data   string
		says   []string
	}{
		{csv.Rows{}, "Report\n\na;b\n1;2\n", []string{"line 1", "SkipLines to 2"}},
		{csv.Rows{}, "Report\nMarch\na,b\n1,2\n", []string{"SkipLines to 2"}},
		{csv.Rows{}, "Report,,\na,b,c\n1,2,3\n", []string{"line 1", "set SkipLines"}},
		{csv.Rows{}, "Report,\na,b\n", []string{"line 1", "set SkipLines"}},
		{csv.Rows{}, "1\x012\n3\x014\n", []string{"csv.Hive"}},
		{csv.Rows{Names: []string{"a", "a"}}, "1,2\n", []string{"twice"}},
		{csv.Rows{}, "Report, March\na;b;c\n1;2;3\n", []string{"line 2", "set SkipLines"}},
		{csv.Rows{}, "price\n1,5\n2,5\n", []string{"set Separator"}},
		{csv.Rows{}, "last, first;age\nDoe, J;3\n", []string{"set Separator"}},
		{csv.Rows{}, "a,b\n\"1\n\",2\n3\n", []string{"offset 11", "line 4", "1 cells, not 2", "set Ragged"}},
		{csv.Rows{SingleLine: true}, "a,b\n1,2\n3,4,5\n", []string{"offset 8", "set Ragged"}},
		{csv.Rows{}, "a,b\n1,\"open\n2,x\n", []string{"offset 4", "never closed", "set NoQuotes"}},
		{csv.Rows{}, "a,b\n1,\"x\\\"y\"\n", []string{"line 2", "set Escape"}},
		{csv.Rows{}, "a;b\r\n1;2\r\n;\r\n", []string{"line 3", "set EmptyRows to Keep"}},
		{csv.Rows{}, "a,b,a\n1,2,3\n", []string{`"a"`, "set Names"}},
		{csv.Rows{}, "a,b\n1,2\n3,Zo\xeb\n", []string{"line 3", "set Encoding"}},
		{csv.Rows{SingleLine: true}, "a,b\n3,Zo\xeb\n", []string{"set Encoding"}},
		{csv.Rows{}, "a\x00,\x00b\x00\n\x001\x00,\x002\x00", []string{"UTF-16LE"}},
		{csv.Rows{SingleLine: true}, "a,b\n1,\"x\n2,y\n\"\n", []string{"offset 4", "do not set SingleLine"}},
		{csv.Rows{Columns: []string{"c"}}, "a,b\n", []string{`no column "c"`}},
		{csv.Rows{MaxLength: 10}, "a,b\n1,\"" + strings.Repeat("x\n", 9000), []string{"too large", "never closed"}},
		{csv.Rows{}, "a,b\n" + strings.Repeat(",", 200_000), []string{"too large", "cells"}},
	} {
		for _, splitSize := range []int64{0, int64(len(c.data))/5 + 1} {
			in := sample.Input(c.format, "a.csv", []byte(c.data))
			in.SplitSize = splitSize
			_, err := sample.All(in)
			for _, word := range append(c.says, "a.csv") {
				if !strings.Contains(fmt.Sprint(err), word) {
					t.Errorf("%.40q: got %v, want %q in it", c.data, err, word)
				}
			}
		}
	}
}

func TestOnlyWhatIsProvedIsSplit(t *testing.T) {
	data := []byte("a,b\n" + strings.Repeat("1,2\n", 24))
	for want, formats := range map[int][]csv.Rows{1: {{}, csv.Redshift()}, 4: {{SingleLine: true}, csv.Hive()}} {
		for _, format := range formats {
			in, n := sample.Input(format, "a.csv", data), 0
			in.SplitSize = 25
			for range in.Splits(t.Context()) {
				n++
			}
			if n != want {
				t.Errorf("%+v: %d splits, want %d", format, n, want)
			}
		}
	}
	blocks := sample.Compress(codec.Bzip2, slices.Collect(slices.Chunk(data, 15))...)
	if err := formattest.Check(csv.Views{SingleLine: true}, "a.csv.bz2", blocks); err != nil {
		t.Error(err)
	}
}

func TestStructs(t *testing.T) {
	type order struct {
		ID     int       `csv:"id"`
		Price  *float64  `csv:"price"`
		Placed time.Time `csv:"placed"`
	}
	price, placed := 1.5, time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	want := []order{{1, &price, placed}, {2, nil, placed}}
	for _, data := range []string{
		"id,price,placed\n1,1.5,2026-03-01T00:00:00Z\n2,,2026-03-01T00:00:00Z\n",
		"Placed;other; PRICE ;Id\n2026-03-01T00:00:00Z;x;1.5;1\n2026-03-01T00:00:00Z;y;;2\n",
	} {
		if got, err := sample.Read(csv.Structs[order]{}, "a.csv", []byte(data)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v, %v", data, got, err)
		}
	}
	for data, says := range map[string]string{"id\n1\n": "AllowMissing", "id,price,placed\nx,,\n": "offset 16: unsupported data: line 2"} {
		if _, err := sample.Read(csv.Structs[order]{}, "a.csv", []byte(data)); !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("%q: got %v", data, err)
		}
	}
}

// table returns several MiB of rows, some of which upset a count of quotes.
func table(awkward bool) (data []byte, rows [][]string) {
	random := rand.New(rand.NewPCG(1, 1))
	cells := [][2]string{{"", ""}, {"plain text", "plain text"}, {`"a,b"`, "a,b"}, {"\"1,2\n3,4\n\"", "1,2\n3,4\n"}, {`"say ""é"""`, `say "é"`}}
	long := strings.Repeat("5,6\n", 30_000)
	data = []byte("a,b\n")
	for i := 0; len(data) < 5<<20; i++ {
		cell := cells[random.IntN(len(cells))]
		if awkward && random.IntN(5000) == 0 {
			cell = [][2]string{{`5" disk`, `5" disk`}, {`5" disk`, `5" disk`}, {`"` + long + `"`, long}}[random.IntN(3)]
		}
		data, rows = fmt.Appendf(data, "%d,%s\n", i, cell[0]), append(rows, []string{fmt.Sprint(i), cell[1]})
	}
	return data, rows
}

func TestRowsAreCutAheadOnSpareCores(t *testing.T) {
	data, want := table(true)
	for _, workers := range []int{1, 4} {
		in := sample.Input(csv.Rows{}, "a.csv", append(data, "ragged\n1,2\n"+strings.Repeat("3,4\n", 300_000)...))
		in.Workers = workers
		got, err := sample.All(in)
		if !slices.EqualFunc(got, want, func(a csv.Row, b []string) bool { return slices.Equal(a.Cells, b) }) {
			t.Errorf("%d workers: %d of %d rows", workers, len(got), len(want))
		}
		if line := fmt.Sprintf("line %d:", bytes.Count(data, []byte("\n"))+1); !errors.Is(err, inputformat.ErrCorrupt) || !strings.Contains(err.Error(), line) {
			t.Errorf("%d workers: got %v, want %s", workers, err, line)
		}
	}
}

func TestAllocations(t *testing.T) {
	data, rows := table(false)
	views := testing.AllocsPerRun(1, func() { _ = sample.Drain(sample.Input(csv.Views{}, "a.csv", data)) })
	owned := testing.AllocsPerRun(1, func() { _ = sample.Drain(sample.Input(csv.Rows{}, "a.csv", data)) })
	if n := float64(len(rows)); views > n/100 || owned > n*1.05 || owned < n/2 {
		t.Errorf("%v and %v allocations for %v rows", views, owned, n)
	}
}

func FuzzAgainstStandardLibrary(f *testing.F) {
	f.Add("a,\"b\"\"\n,\"\r\n\n1,2", uint8(3))
	f.Fuzz(func(t *testing.T, text string, chunkSize uint8) {
		// The first row keeps the text from passing for anything else.
		text = "first,row\n" + text
		in := sample.Input(csv.Rows{Separator: ',', Names: strings.Split("abcdef", ""), Ragged: true, EmptyRows: csv.Keep}, "a.csv", []byte(text))
		in.ChunkSize = int64(chunkSize)
		got, err := sample.All(in)
		r := standard.NewReader(strings.NewReader(text))
		r.FieldsPerRecord = -1
		want, wantErr := r.ReadAll()
		// It takes a lone CR for text, rewrites CRLF in cells, and keeps blank rows.
		if wantErr != nil || !utf8.ValidString(text) || strings.Contains(text, "\x00") || strings.Contains(strings.ReplaceAll(text, "\r\n", ""), "\r") || strings.Contains(text, " ") {
			return
		}
		same := func(a csv.Row, b []string) bool {
			return slices.EqualFunc(a.Cells[:min(len(b), 6)], b[:min(len(b), 6)], func(x, y string) bool { return strings.ReplaceAll(x, "\r\n", "\n") == y }) &&
				(len(b) >= 6 || a.Null[len(b)])
		}
		if err != nil || !slices.EqualFunc(got, want, same) {
			t.Fatalf("got %q, %v; want %q", show(got), err, want)
		}
	})
}

func BenchmarkCSV(b *testing.B) {
	data, _ := table(false)
	b.Run("views", func(b *testing.B) { sample.Benchmark(b, csv.Views{}, "a.csv", data) })
	b.Run("rows", func(b *testing.B) { sample.Benchmark(b, csv.Rows{}, "a.csv", data) })
}
