package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"go/format"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	parquetgo "github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat/internal/sample"
)

func squeezed(text string) string { return regexp.MustCompile(`[ \t]+`).ReplaceAllString(text, " ") }

func TestSchemaPrintsAStruct(t *testing.T) {
	srv := lake(t)
	srv.Put("s3://lake/o/day=2026-03-01/a.jsonl", []byte(`{"order_id":1,"addr":{"zip":"007"},"items":[{"cents":5}],"note":null}`))
	srv.Put("s3://lake/o/day=2026-03-02/a.jsonl", []byte(`{"order_id":2,"addr":{"zip":"8010"},"items":[],"note":"x","at":"2026-03-02T07:00:00Z"}`))
	want := strings.ReplaceAll(`package main

import (
	"time"

	"github.com/inputformat/inputformat/tabular"
)

// Order is a record of the input.
// The types are inferred from a sample of the records in 2 objects.
type Order struct {
	OrderID int64        'json:"order_id"'
	Addr    OrderAddr    'json:"addr"'
	Items   []OrderItems 'json:"items"'
	Note    *string      'json:"note"'
	At      *time.Time   'json:"at,allowmissing"'
	Day     tabular.Date 'json:"day"' // partition
}

// OrderAddr is a value in the column "addr".
type OrderAddr struct {
	Zip string 'json:"zip"'
}

// OrderItems is a value in the column "items".
type OrderItems struct {
	Cents int64 'json:"cents"'
}
`, "'", "`")
	if got := invoke(t, "", "schema", "--go", "Order", "s3://lake/o"); got != (result{stdout: want}) {
		t.Errorf("got\n%s%s", got.stdout, got.stderr)
	}

	var compact bytes.Buffer
	_ = json.Compact(&compact, []byte(invoke(t, "", "schema", "--json", "--sample", "1", "s3://lake/o").stdout))
	want = `{"sampledObjects":1,"formats":["json"],"inferred":true,"schema":{"type":"struct","fields":[{"name":"order_id","type":"int64"},` +
		`{"name":"addr","type":"struct","fields":[{"name":"zip","type":"string"}]},` +
		`{"name":"items","type":"list","item":{"type":"struct","fields":[{"name":"cents","type":"int64"}]}},` +
		`{"name":"note","type":"null","nullable":true},{"name":"day","type":"date","partition":true}]}}`
	if compact.String() != want {
		t.Errorf("got %s", &compact)
	}
}

func TestSchemaFindsNullsAndColumnsThatComeLate(t *testing.T) {
	type inner struct{ Late, Never *int32 }
	type before struct {
		ID, Later *int32
		In        *inner
	}
	type after struct {
		ID    int64
		Later int32
		In    inner
		Added string
	}
	one, rows := new(int32(1)), make([]before, 3*sampledRows)
	for i := range rows {
		rows[i] = before{one, one, &inner{one, one}}
	}
	rows[1].In, rows[2*sampledRows].In.Late, rows[len(rows)-1].Later = nil, nil, nil
	srv := lake(t)
	srv.Put("s3://lake/p/00.parquet", parquetOf(t, rows...))
	for i := 1; i < 30; i++ {
		srv.Put(fmt.Sprintf("s3://lake/p/%02d.parquet", i), parquetOf(t, rows[0]))
	}
	srv.Put("s3://lake/p/99.parquet", parquetOf(t, after{In: inner{one, one}}))
	srv.Put("s3://lake/p.zip", zipOf(t, fstest.MapFS{"a.parquet": {Data: parquetOf(t, rows[0])}, "b.parquet": {Data: parquetOf(t, rows...)}}))
	const nulls = "Later int32 or null\nIn struct or null\nIn.Late int32 or null\nIn.Never int32\n"
	for path, want := range map[string]string{"s3://lake/p": "ID int64\n" + nulls + "Added string, optional\n", "s3://lake/p.zip": "ID int32\n" + nulls} {
		got := invoke(t, "", "schema", path)
		if !strings.HasPrefix(squeezed(got.stdout), want+"\nThe types are the data's own") || !strings.Contains(got.stdout, "raise --sample") {
			t.Errorf("%s: got\n%s%s", path, got.stdout, got.stderr)
		}
	}
}

func zipOf(t *testing.T, members fstest.MapFS) []byte {
	var zipped bytes.Buffer
	w := zip.NewWriter(&zipped)
	if err := cmp.Or(w.AddFS(members), w.Close()); err != nil {
		t.Fatal(err)
	}
	return zipped.Bytes()
}

// oddNames are the names of columns that a Go name, a tag or a comment cannot hold as they are.
var oddNames = []string{
	"", "-", "''", "'-'", "a,b", "a',b", "x,allowmissing", "id", "ID", "a b", "a_b", "AB", "a.b", "type", "2026", "日本", "é", "a`b", `q"\`,
	"*/\n}\nfunc init() { panic(1) }", "\ufeffx", "\u202e", "X",
}

const printingProgram = `package main

import (
	"context"
	"fmt"
	"reflect"

	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/s3input"
)

// show prints the number of records, and for some paths the values of the first.
func show[T any](path string, withValues bool) {
	format := auto.Structs[T]()
	format.Iceberg = iceberg.Structs[T]{}
	in, err := s3input.New(context.Background(), format, path)
	if err != nil {
		panic(err)
	}
	n := 0
	for record, err := range in.Records(context.Background()) {
		if err != nil {
			panic(err)
		}
		if n == 0 && withValues {
			fmt.Println(reflect.ValueOf(record))
		}
		n++
	}
	fmt.Println(n)
}
`

func TestThePrintedStructsReadTheirData(t *testing.T) {
	icebergPath, srv := putTables(t)
	var cells, members, values []string
	group := parquetgo.Group{}
	row := map[string]any{}
	for i, name := range oddNames {
		key, _ := json.Marshal(name)
		cells, members = append(cells, `"`+strings.ReplaceAll(name, `"`, `""`)+`"`), append(members, fmt.Sprintf("%s:%d", key, i+1))
		values = append(values, fmt.Sprint(i+1))
		group[name], row[name] = parquetgo.Int(64), int64(i+1)
	}
	var odd bytes.Buffer
	w := parquetgo.NewGenericWriter[map[string]any](&odd, parquetgo.NewSchema("odd", group))
	if _, err := w.Write([]map[string]any{row}); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	var sorted []string
	for _, f := range group.Fields() {
		sorted = append(sorted, fmt.Sprint(row[f.Name()]))
	}
	record := "{" + strings.Join(members, ",") + "}"
	srv.Put("s3://lake/odd.parquet", odd.Bytes())
	srv.Put("s3://lake/odd.csv", []byte(strings.Join(cells, ",")+"\n"+strings.Join(values, ",")+"\n"))
	srv.Put("s3://lake/odd.jsonl", []byte(record))
	srv.Put("s3://lake/inner.jsonl", []byte(`{"*/\n}":`+record+"}"))
	srv.Put("s3://lake/codes/zip=007/a.csv", []byte("id,day,n\n12345678901234567890,01/02/2026,1.5\n"))
	srv.Put("s3://lake/lists.jsonl", []byte("[1,2]\n[3]\n"))
	srv.Put("s3://lake/mixed/a.csv", []byte("id,note\n1,x\n"))
	srv.Put("s3://lake/mixed/b.jsonl", []byte(`{"ID":2.5,"tags":["a"]}`))
	srv.Put("s3://lake/mixed/c.parquet", parquetOf(t, struct{ ID int32 }{3}))
	srv.Put("s3://lake/drop.zip", zipOf(t, fstest.MapFS{"a.csv": {Data: []byte("id,n\n1,2\n")}, "b.csv": {Data: []byte("id,n\nx,3\n")}}))
	srv.Put("s3://lake/numbers.jsonl", []byte("null\n1\n"))
	inOrder := "{" + strings.Join(values, " ") + "}"
	firsts := map[string]string{
		"s3://lake/odd.csv": inOrder, "s3://lake/odd.jsonl": inOrder, "s3://lake/inner.jsonl": "{" + inOrder + "}",
		"s3://lake/odd.parquet": "{" + strings.Join(sorted, " ") + "}", "s3://lake/codes": "{12345678901234567890 01/02/2026 1.5 007}",
		"s3://lake/lists.jsonl": "[1 2]", "s3://lake/numbers.jsonl": "<nil>", "s3://lake/drop.zip": "{1 2}",
		"s3://lake/mixed": "", "s3://lake/delta/orders": "", "s3://lake/delta/types": "", "s3://lake/tree": "", icebergPath: "",
	}
	for _, file := range []string{"parquet/testdata/types.parquet", "avro/testdata/types.null.avro", "avro/testdata/polars.snappy.avro", "iceberg/testdata/data.orc"} {
		data, _ := os.ReadFile("../../" + file)
		srv.Put("s3://lake/"+file, data)
		firsts["s3://lake/"+file] = ""
	}

	files, calls, want := map[string]string{}, "", ""
	for path, first := range firsts {
		name := fmt.Sprint("Row", len(files))
		made := invoke(t, "", "schema", "--go", name, path)
		if formatted, _ := format.Source([]byte(made.stdout)); made.status != 0 || string(formatted) != made.stdout {
			t.Fatalf("%s: got %+v", path, made)
		}
		if strings.Contains(made.stdout, "iceberg.Structs["+name+"]") != (path == icebergPath) {
			t.Errorf("%s: the note on Iceberg is wrong in\n%s", path, made.stdout)
		}
		files[name+".go"], calls = made.stdout, calls+fmt.Sprintf("show[%s](%q, %v)\n", name, path, first != "")
		want += strings.TrimPrefix(first+"\n"+invoke(t, "", "count", path).stdout, "\n")
	}
	files["main.go"] = printingProgram + "func main() {\n" + calls + "}\n"
	if got := sample.GoRun(t, "../..", files); got != want {
		t.Errorf("got\n%s\nwant\n%s\nof\n%s", got, want, calls)
	}
}

func TestSchemaSaysWhyItHasNoAnswer(t *testing.T) {
	srv := lake(t)
	srv.Put("s3://lake/empty.csv", nil)
	srv.Put("s3://lake/bad.jsonl", []byte("{\"a\":1}\n{\"a\":}\n"))
	srv.Put("s3://lake/bad.csv", []byte("a,b\n1,2\n3\n"))
	srv.Put("s3://lake/drop.zip", zipOf(t, fstest.MapFS{"README.txt": {Data: []byte("Hello\n")}, "a.csv": {Data: []byte("id,n\n1,NA\n")}}))
	srv.Put("s3://lake/rows.txt", []byte("a,b\n1,2\n"))
	for args, want := range map[string]result{
		"s3://lake/rows.txt":                                  {1, "", "use --format"},
		"--format csv s3://lake/rows.txt":                     {0, "b  int64", ""},
		"s3://lake/empty.csv":                                 {1, "", "no record with columns"},
		"s3://lake/bad.jsonl":                                 {1, "", "use --skip-bad"},
		"--skip-bad s3://lake/bad.jsonl":                      {0, "a  int64", ""},
		"--sample 1 s3://lake/bad.csv":                        {1, "", "s3://lake/bad.csv"},
		"s3://lake/drop.zip":                                  {1, "", `"README.txt" is taken for text`},
		"--go A --members *.csv --null NA s3://lake/drop.zip": {0, "--null=NA", ""},
		"--go string s3://lake/t":                             {2, "", "a name for a Go type"},
		"--go a-b s3://lake/t":                                {2, "", "a name for a Go type"},
		"--go A --json s3://lake/t":                           {2, "", "exclude each other"},
		"--go A --format elb s3://lake/t":                     {2, "", "package awslogs"},
		"--columns a s3://lake/bad.jsonl":                     {2, "", "all columns"},
		"--sample 0 s3://lake/bad.jsonl":                      {2, "", "at least 1"},
	} {
		got := invoke(t, "", strings.Fields("schema "+args)...)
		if got.status != want.status || !strings.Contains(got.stdout, want.stdout) || !strings.Contains(got.stderr, want.stderr) {
			t.Errorf("%s: got %+v, want %+v", args, got, want)
		}
	}
}
