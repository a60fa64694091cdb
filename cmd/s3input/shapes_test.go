package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rivo/uniseg"
)

const people = `{"id":1,"Name":"Ada","addr":{"city":"Graz"},"tags":[{"k":"a"},{}],"a.b":12345678901234567890.10}
{"id":2,"name":"","addr":null, "late" : true}
`

func expectOutputs(t *testing.T, cases map[string]string) {
	t.Helper()
	for args, want := range cases {
		if got := invoke(t, "", strings.Fields(args)...); got.status != 0 || got.stdout != want {
			t.Errorf("%s: got %+v, want %q", args, got, want)
		}
	}
}

func TestOutputs(t *testing.T) {
	srv := lake(t)
	srv.Put("s3://lake/p/dt=1/a.jsonl", []byte(people))
	srv.Put("s3://lake/mixed/dt=1/a.txt", []byte("a \"line\"\n"))
	srv.Put("s3://lake/mixed/dt=2/b.csv", []byte("text,n\nx,1\n"))
	srv.Put("s3://lake/mixed/dt=3/c.jsonl", []byte("[1]\n"))
	srv.Put("s3://lake/both.jsonl", []byte(`{"a":1,"A":2}`+"\n"+`{"A":3}`))
	srv.Put("s3://lake/later.jsonl", []byte(`{"a":1,"b":1}{"A":2,"B":2}{"a":3,"A":4}{"B":5,"b":6}`))
	srv.Put("s3://lake/none.jsonl", nil)
	expectOutputs(t, map[string]string{
		"cat --output csv s3://lake/p": "id,Name,addr,tags,a.b,late\n" + `1,Ada,"{""city"":""Graz""}","[{""k"":""a""},{}]",12345678901234567890.10,` + "\n" + `2,"",,,,true` + "\n",

		"cat --output csv --split-size 9 --columns late s3://lake/p": "late\n\"\"\ntrue\n",
		"cat --output csv --columns a,b s3://lake/none.jsonl":        "a,b\n",
		"cat --output csv s3://lake/none.jsonl":                      "",
		"cat --output csv --limit 1 --columns id s3://lake/p":        "id\n1\n",
		"cat --output csv s3://lake/both.jsonl":                      "a,A\n1,2\n,3\n",
		"cat --output csv s3://lake/later.jsonl":                     "a,b,A,B\n1,1,,\n,,2,2\n3,,4,\n,6,,5\n",

		"cat --output csv --pack=false s3://lake/mixed":            "text,n,value\n\"a \"\"line\"\"\",,\nx,1,\n,,[1]\n",
		"cat --output json --with-partitions s3://lake/mixed/dt=1": `{"text":"a \"line\"","dt":"1"}` + "\n",
		"cat --output json --with-source s3://lake/mixed/dt=2":     `{"_url":"s3://lake/mixed/dt=2/b.csv","_anchor":0,"_ordinal":0,"text":"x","n":"1"}` + "\n",
		"cat --output table --columns id,name s3://lake/p":         "id  name\n──  ────\n1   Ada\n2\n",
	})
}

func TestColumnsOfJSON(t *testing.T) {
	srv := lake(t)
	srv.Put("s3://lake/p/dt=1/a.jsonl", []byte(people))
	srv.Put("s3://lake/p/dt=1/b.csv", []byte("name,id\nBo,3\n"))
	const path = " s3://lake/p/dt=1/a.jsonl"
	expectOutputs(t, map[string]string{
		"cat --columns NAME,id s3://lake/p":                   `{"NAME":"Ada","id":1}` + "\n" + `{"NAME":"","id":2}` + "\n" + `{"NAME":"Bo","id":"3"}` + "\n",
		"cat --columns addr.city,tags.k,a.b,dt" + path:        `{"addr.city":"Graz","tags.k":["a",null],"a.b":12345678901234567890.10,"dt":"1"}` + "\n" + `{"addr.city":null,"tags.k":null,"a.b":null,"dt":"1"}` + "\n",
		"cat --columns late,late --with-partitions" + path:    `{"late":null,"dt":"1"}` + "\n" + `{"late":true,"dt":"1"}` + "\n",
		"cat --columns x --allow-missing x" + path:            `{"x":null}` + "\n" + `{"x":null}` + "\n",
		"cat --allow-missing x --limit 1 --output csv" + path: "id,Name,addr,tags,a.b,x\n" + `1,Ada,"{""city"":""Graz""}","[{""k"":""a""},{}]",12345678901234567890.10,` + "\n",
	})
	for _, verb := range []string{"cat", "count"} {
		got := invoke(t, "", strings.Fields(verb+" --columns id,nick"+path)...)
		if got.status != exitFailed || !strings.Contains(got.stderr, `no column "nick"`) || verb == "count" && got.stdout != "" {
			t.Errorf("%s: got %+v", verb, got)
		}
	}
	// The other records may have it.
	if got := invoke(t, "", strings.Fields("cat --limit 1 --columns x"+path)...); got.status != 0 || !strings.Contains(got.stderr, `warning`) {
		t.Errorf("got %+v", got)
	}
}

func TestAMistypedPathIntoArrays(t *testing.T) {
	lake(t).Put("s3://lake/a.jsonl", []byte(`{"m":[{"k":1}]}{"m":[]}{"m":[{}]}`))
	expectOutputs(t, map[string]string{"cat --columns m.k s3://lake/a.jsonl": `{"m.k":[1]}` + "\n" + `{"m.k":[]}` + "\n" + `{"m.k":[null]}` + "\n"})
	if got := invoke(t, "", "cat", "--columns", "m.c", "s3://lake/a.jsonl"); got.status != exitFailed || !strings.Contains(got.stderr, `only ["m" "m.k"]`) {
		t.Errorf("got %+v", got)
	}
}

func TestAMistypedColumnDoesNotUseUpANewState(t *testing.T) {
	srv := lake(t)
	srv.Put("s3://lake/p/1.jsonl", []byte(`{"a":1}`))
	cat := "cat s3://lake/p --state " + filepath.Join(t.TempDir(), "state") + " --columns "
	if got := invoke(t, "", strings.Fields(cat+"b")...); got.status != exitFailed || !strings.Contains(got.stderr, "--allow-missing b") {
		t.Errorf("got %+v", got)
	}
	expectOutputs(t, map[string]string{cat + "a": `{"a":1}` + "\n"})
	srv.Put("s3://lake/p/2.jsonl", []byte(`{}`))
	expectOutputs(t, map[string]string{cat + "a": `{"a":null}` + "\n"})
}

func TestTheSourceHidesNoColumn(t *testing.T) {
	lake(t).Put("s3://lake/a.jsonl", []byte(`{"_url":"own","a":1}`))
	const cat = "cat --with-source --output csv s3://lake/a.jsonl"
	if got := invoke(t, "", strings.Fields(cat)...); got.status != exitFailed || got.stdout != "" || !strings.Contains(got.stderr, "--columns") {
		t.Errorf("got %+v", got)
	}
	expectOutputs(t, map[string]string{cat + " --columns a": "_url,_anchor,_ordinal,a\ns3://lake/a.jsonl,0,0,1\n"})
}

func TestNoCellBecomesAFormula(t *testing.T) {
	srv := lake(t)
	guarded := []string{"=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", "\r=1", "  =1", "\n=1", "\u00a0=1", "\ufeff=1", "＝1", "-1e"}
	plain := []string{"-5", "+1.5e3", "-", "a=1", "a;b", "'x", " x"}
	var data []byte
	for _, cell := range append(guarded, plain...) {
		data = fmt.Appendf(data, `{"=name":%+q}`+"\n", cell)
	}
	srv.Put("s3://lake/a.jsonl", data)
	for output, guard := range map[string]string{"csv": "'", "raw-csv": ""} {
		want := [][]string{{guard + "=name"}}
		for _, cell := range guarded {
			want = append(want, []string{guard + cell})
		}
		for _, cell := range plain {
			want = append(want, []string{cell})
		}
		printed := invoke(t, "", "cat", "--output", output, "s3://lake/a.jsonl").stdout
		if got, err := csv.NewReader(strings.NewReader(printed)).ReadAll(); fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) || !strings.Contains(printed, `"a;b"`) {
			t.Errorf("%s: got %q, %v", output, got, err)
		}
	}
}

func TestAColumnThatComesAfterTheHeader(t *testing.T) {
	const early = 100_000
	lake(t).Put("s3://lake/a.jsonl", []byte(strings.Repeat(`{"a":1}`+"\n", early)+`{"a":1,"b":2}`))
	rest := filepath.Join(t.TempDir(), "rest")
	first := invoke(t, "", "cat", "--output", "csv", "--rest", rest, "s3://lake/a.jsonl")
	if first.status != exitFailed || !strings.Contains(first.stderr, `the column "b"`) || !strings.Contains(first.stderr, "use --columns") {
		t.Fatalf("got %d, %s", first.status, first.stderr)
	}
	second := invoke(t, "", "cat", "--output", "csv", "--columns", "a,b", "--splits", rest)
	if rows := strings.Count(first.stdout+second.stdout, "1"); second.status != 0 || rows != early+1 || !strings.HasSuffix(second.stdout, "1,\n1,2\n") {
		t.Errorf("got %d rows, %s", rows, second.stderr)
	}
	table := invoke(t, "", "cat", "--output", "table", "s3://lake/a.jsonl")
	if strings.Count(table.stdout, "\n\na  b\n") != 1 || strings.Count(table.stdout, "1") != early+1 {
		t.Errorf("a table must start anew: %.100s", table.stdout)
	}
}

func TestRowsAreNotHeldBackFromAStateOrARest(t *testing.T) {
	srv := lake(t)
	srv.Put("s3://lake/p/a.jsonl", []byte(`{"a":1}`))
	srv.Put("s3://lake/p/b.jsonl", []byte(`{"a":2}`))
	for _, flag := range []string{"--state", "--rest"} {
		file := filepath.Join(t.TempDir(), "file")
		args := []string{"cat", "--output", "csv", "--pack=false", "--columns", "a", flag, file}
		reader, closed, _ := os.Pipe()
		_, _ = reader.Close(), closed.Close()
		run(t.Context(), append(args, "s3://lake/p/"), nil, closed, new(strings.Builder))
		again := map[string][]string{"--state": {"s3://lake/p/"}, "--rest": {"--splits", file}}[flag]
		if got := invoke(t, "", append(args, again...)...); got.stdout != "a\n1\n2\n" {
			t.Errorf("%s: got %+v", flag, got)
		}
	}
}

func TestATableFitsAndEscapes(t *testing.T) {
	lake(t).Put("s3://lake/a.jsonl", []byte(`{"id":1,"\u001b[2J":"日本語の長い文章がここにあります","note":"a\tb\n\u202ec\u009b","more":"`+strings.Repeat("x", 9000)+`"}`))
	for width := 1; width < 90; width++ {
		t.Setenv("COLUMNS", fmt.Sprint(width))
		got := invoke(t, "", "cat", "--output", "table", "s3://lake/a.jsonl")
		lines := strings.Split(got.stdout, "\n")
		for _, line := range lines {
			if uniseg.StringWidth(line) > width || strings.ContainsAny(line+got.stderr, "\x1b\t\u202e\u009b") {
				t.Errorf("at %d: %q", width, line)
			}
		}
		if isToldOf := strings.Contains(got.stderr, "more\n"); len(lines) != 4 || isToldOf == strings.Contains(got.stdout, "xx") {
			t.Errorf("at %d: %+v", width, got)
		}
	}
	const want = `id  \x1b[2J             note               more
──  ──────────────────  ─────────────────  ─────────────────
1   日本語の長い文章…   a\tb\n\u202ec\u0…  xxxxxxxxxxxxxxxx…
`
	t.Setenv("COLUMNS", "60")
	if got := invoke(t, "", "cat", "--output", "table", "s3://lake/a.jsonl"); got.stdout != want {
		t.Errorf("got\n%s", got.stdout)
	}
}
