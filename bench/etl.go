//go:build unix

package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/sink"
	"github.com/inputformat/inputformat/sink/toparquet"
	"github.com/inputformat/inputformat/tabular"
)

// conversions turn JSON into partitioned Parquet with Snappy, in the same store. The answer is the number of rows.
var conversions = []race{
	conversion("etl-events", jsonPayments, "day", "select *, time::date as day from read_ndjson(%s, columns={id: bigint, time: timestamptz, cents: bigint})",
		func(p payment) dailyPayment { return dailyPayment{p, tabular.Date(p.Time)} }),
	conversion("etl-trips", jsonTrips, "pay", "select * exclude day from read_ndjson(%s)", func(t trip) trip { return t }),
	conversion("etl-scattered", jsonPayments, "shop", "select *, id %% 1000 as shop from read_ndjson(%s, columns={id: bigint, time: timestamptz, cents: bigint})",
		func(p payment) shopsPayment { return shopsPayment{p, p.ID % 1000} }),
}

type payment struct {
	ID    int64
	Time  time.Time
	Cents int64
}

type dailyPayment struct {
	payment
	Day tabular.Date
}

type shopsPayment struct {
	payment
	Shop int64
}

// newOutput returns a directory beside a dataset's that no other run has.
func newOutput(prefix string) string { return strings.TrimSuffix(prefix, "/") + "-out/" + rand.Text() }

func conversion[In, Out any](name string, data source, partition, query string, convert func(In) Out) race {
	ours := contestant{name: "job", want: records, run: func(ctx context.Context, prefix string) (report, error) {
		in, err := s3input.New(ctx, jsonl.Structs[In]{Reject: sink.Reject}, prefix)
		if err != nil {
			return report{}, err
		}
		out := sink.New(newOutput(prefix), toparquet.Format[Out]{}, partition)
		last, err := sink.Incremental(in, out, out.Path+"/_state", func(record In, emit func(Out) error) error { return emit(convert(record)) }).Run(ctx)
		return reportOf(last.Written, in.Stats()), err
	}}
	return race{name: name, data: data.answering("count(*)", ""), ours: ours, peers: []contestant{duckDBCopying(query, partition)}, needs: data.writers()}
}

// duckDBCopying is timed without DuckDB's start. After its timer it prints the number of rows, from the footers of its output.
func duckDBCopying(query, partition string) contestant {
	p := duckDB
	p.args = func(d dataset) []string {
		out := newOutput(d.Prefix)
		copying := fmt.Sprintf("copy (%s) to '%s' (format parquet, partition_by (%s))", fmt.Sprintf(query, d.files()), out, partition)
		return duckDBArgs(d, false, "-cmd", "set timezone = 'UTC'", "-cmd", ".timer on", "-cmd", copying, "-cmd", ".timer off", "-c", "select count(*) from '"+out+"/*/*.parquet'")
	}
	p.parse = func(out *tail, l *lap) error {
		var seconds float64
		_, err := fmt.Sscanf(string(out.end), "Run Time (s): real %f", &seconds)
		l.time = time.Duration(seconds * float64(time.Second))
		return cmp.Or(err, out.scan(&l.answer))
	}
	return contestant{name: "DuckDB", want: records, program: &p}
}
