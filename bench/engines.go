//go:build unix

package main

import (
	"cmp"
	_ "embed"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"
)

// pythonVariable names a Python that has polars, pyarrow, deltalake and fastavro.
const pythonVariable = "BENCH_PYTHON"

var (
	duckDB = program{name: "duckdb"} // with its extension httpfs
	python = program{name: cmp.Or(os.Getenv(pythonVariable), "python3"), variable: pythonVariable}
)

// files returns all the objects of a dataset as a quoted pattern.
func (d dataset) files() string { return "'" + d.Prefix + "**/*'" }

// endpoint returns the URL of the store, or "" for AWS.
func (d dataset) endpoint() string {
	i := slices.IndexFunc(d.Env, func(setting string) bool { return strings.HasPrefix(setting, "S3_ENDPOINT_URL=") })
	return strings.TrimPrefix(d.Env[i], "S3_ENDPOINT_URL=")
}

func duckDBArgs(d dataset, isFar bool, script ...string) []string {
	setup := "set autoinstall_known_extensions = false; load httpfs;"
	if store, err := url.Parse(d.endpoint()); err == nil && store.Host != "" {
		setup += fmt.Sprintf("set s3_endpoint = '%s'; set s3_use_ssl = %t; set s3_url_style = 'path';", store.Host, store.Scheme == "https")
	}
	if isFar { // or it would have only one request in flight for each core
		setup += "set threads = 16;"
	}
	return append([]string{"-unsigned", "-noheader", "-list", "-separator", "\n", "-cmd", setup}, script...)
}

// duckDBQuery is timed without DuckDB's start. It prints each value on a line, the answer last, and then its timer.
func duckDBQuery(q question, read string, isFar bool) contestant {
	p := duckDB
	p.args = func(d dataset) []string {
		query := fmt.Sprintf("select %s, coalesce(%s, 0) from %s %s", cmp.Or(q.moreSQL, "0"), q.sql, fmt.Sprintf(read, d.files()), q.where)
		return duckDBArgs(d, isFar, "-cmd", ".timer on", "-c", query)
	}
	p.parse = func(out *tail, l *lap) error {
		var seconds float64
		lines := strings.Split(strings.TrimSpace(string(out.end)), "\n")
		_, err := fmt.Sscanf(strings.Join(lines[max(0, len(lines)-2):], " "), "%d Run Time (s): real %f", &l.answer, &seconds)
		l.time = time.Duration(seconds * float64(time.Second))
		return err
	}
	return contestant{name: "DuckDB", want: records, program: &p}
}

func duckDBPrinting(statement string) contestant {
	p := duckDB
	p.args = func(d dataset) []string { return duckDBArgs(d, false, "-c", fmt.Sprintf(statement, d.files())) }
	p.parse = countLinesOf
	return contestant{name: "DuckDB", want: records, program: &p}
}

//go:embed ask_polars.py
var polarsScript string

// polarsQuery is timed without Python's start. On a far store it may have more requests in flight.
func polarsQuery(q question, read string, isFar bool) contestant {
	p := python
	p.args = func(d dataset) []string {
		query := fmt.Sprintf("%s%s.select(%s.cast(pl.Int64).sum().alias('answer'), %s)", fmt.Sprintf(read, d.files()), q.whereInPolars, q.polars, q.morePolars)
		return []string{"-c", polarsScript, d.endpoint(), query, fmt.Sprint(isFar)}
	}
	p.parse = func(out *tail, l *lap) error { return out.scan(&l.answer, &l.time) }
	return contestant{name: "Polars", want: records, program: &p}
}

func ourCat(flags []string) contestant {
	args := func(d dataset) []string { return slices.Concat([]string{"cat"}, flags, []string{d.Prefix}) }
	return contestant{name: "s3input cat", want: records, program: &program{name: "s3input", args: args, parse: countLinesOf}}
}

func countLinesOf(out *tail, l *lap) error {
	l.answer = out.lines
	return nil
}
