package main

import (
	"bytes"
	"strings"
	"testing"

	parquetgo "github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/sample"
)

func TestRowsOfTheLake(t *testing.T) {
	srv := lake(t)
	var file bytes.Buffer
	if err := parquetgo.Write(&file, []struct{ A, B int32 }{{1, 2}}); err != nil {
		t.Fatal(err)
	}
	for key, data := range map[string]string{
		"p/day=1/a.CSV": "a;b\n\x1b;\"x\ny\"\n", "p/day=2/b.json": "{\n\"day\": 2}\n{}", "p/day=3/c": file.String(), "p/day=__HIVE_DEFAULT_PARTITION__/d.log": "text\n",
		"firehose": string(sample.Compress(codec.Gzip, []byte(`{"a":1}{"a":2}`))), "lines": "{\"a\": 1}\nnot JSON\n", "array": "[\n {\"a\":1},\n {\"a\":2}\n]\n",
		"my.stream-1": strings.Repeat(`{"a":"`+strings.Repeat("x", 20_000)+`"}`, 5), "hive": "1\x01\\N\n", "latin.csv": "a\n\xe9\n",
		"list": "s3://lake/lines\n", "delta/_delta_log/0.json": "{}", "delta/a.parquet": file.String(), "other/day=1/a.json": `{"day":2}`,
		"spaced.json": "{ \"a \\\" b\\\\\" :\t[ 1 ,\r\n \" \" ] }",
	} {
		srv.Put("s3://lake/"+key, []byte(data))
	}
	for args, want := range map[string]result{
		"cat s3://lake/p": {0, `{"a":"\u001b","b":"x\ny"}` + "\n{\"day\":2}\n{}\n{\"A\":1,\"B\":2}\ntext\n", ""},
		"cat s3://lake/p --where day>1 --with-partitions":  {0, `{"day":2}` + "\n" + `{"day":"2"}` + "\n" + `{"A":1,"B":2,"day":"3"}` + "\n", ""},
		"cat s3://lake/p/day=_* --with-partitions":         {0, "text\t\\N\n", ""},
		"cat s3://lake/p --where day=1,3 --columns b":      {0, `{"b":"x\ny"}` + "\n" + `{"b":2}` + "\n", ""},
		"cat s3://lake/firehose s3://lake/lines":           {1, "{\"a\":1}\n{\"a\":2}\n{\"a\":1}\n", "use --format text"},
		"cat s3://lake/hive --header --no-header":          {2, "", "exclude each other"},
		"count s3://lake/array s3://lake/my.stream-1":      {0, "7\n", ""},
		"cat s3://lake/hive --dialect hive --names x,y":    {0, `{"x":"1","y":null}` + "\n", ""},
		`cat s3://lake/hive --separator \x01 --no-header`:  {0, `{"c1":"1","c2":"\\N"}` + "\n", ""},
		"cat s3://lake/latin.csv --encoding latin1":        {0, `{"a":"é"}` + "\n", ""},
		"cat --manifest s3://lake/list --skip-bad":         {0, "{\"a\":1}\n", "skipped s3://lake/lines at offset 9"},
		"cat s3://lake/latin.csv --encoding utf8":          {1, "", "not UTF-8"},
		"cat s3://lake/lines --skip-header 1":              {1, "", "only for text, csv"},
		"cat s3://lake/spaced.json":                        {0, `{"a \" b\\":[1," "]}` + "\n", ""},
		"cat s3://lake/delta":                              {1, "", "Delta table"},
		"cat s3://lake/other --with-partitions":            {0, `{"day":2}` + "\n", ""},
		"cat s3://lake/p --where dya=1":                    {1, "", `no path has a partition called "dya"`},
		"cat s3://lake/p --where day":                      {2, "", "an operator must follow"},
		"cat s3://lake/p --format csv --delimiter ;":       {2, "", "only for --format text"},
		"cat s3://lake/p --separator ;;":                   {2, "", "one ASCII character"},
		"cat s3://lake/p --manifest s3://lake/list":        {2, "", "takes the place"},
		"cat s3://lake/p --ragged --json-shape lines":      {2, "", "only for"},
		"count s3://lake/p --format text --where day=2":    {0, "3\n", ""},
		"count --format parquet s3://lake/delta/a.parquet": {0, "1\n", ""},
	} {
		got := invoke(t, "", strings.Fields(args)...)
		if got.status != want.status || got.stdout != want.stdout || !strings.Contains(got.stderr, want.stderr) || want.stderr == "" && got.stderr != "" {
			t.Errorf("%s: got %+v, want %+v", args, got, want)
		}
	}
	got := invoke(t, "", "inspect", "s3://lake/p").stdout
	for _, want := range []string{`CSV, codec none, 1 record sampled, not splittable`, "JSON, codec none", "Parquet\n        A  int32\n        B  int32\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("inspect says %s, without %s", got, want)
		}
	}
}

func TestSkipBadSkipsNoRowOfCSV(t *testing.T) {
	srv := lake(t)
	srv.Put("s3://lake/mix/1.CSV.gz", sample.Compress(codec.Gzip, []byte("a,b\n1,2\n")))
	srv.Put("s3://lake/mix/2.log", []byte("{bad\n{\"a\":3}\n"))
	if got := invoke(t, "", "cat", "--skip-bad", "s3://lake/mix"); got.status != 0 || got.stdout != `{"a":"1","b":"2"}`+"\n"+`{"a":3}`+"\n" {
		t.Errorf("got %+v", got)
	}
}
