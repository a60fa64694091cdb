//go:build unix

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/s3input"
)

// The races on events add up the cents of the orders from one country.
const (
	revenueSQL = "coalesce(sum(cents) filter (kind = 'order' and country = 'DE'), 0)"
	// This makes DuckDB decode every column, as filling a wideEvent does.
	everyColumnSQL = "max(columns(* exclude (device, tags))), max(device.os), max(device.width), max(tags[1])"
)

func revenue(kind, country string, cents int64) int64 {
	if kind == "order" && country == "DE" {
		return cents
	}
	return 0
}

type narrowEvent struct {
	Kind, Country string
	Cents         int64
}

func (e narrowEvent) revenue() int64 { return revenue(e.Kind, e.Country, e.Cents) }

type narrowColumns struct {
	Kind, Country []string
	Cents         []int64
}

func (c narrowColumns) revenue() (sum int64) {
	for i, cents := range c.Cents {
		sum += revenue(c.Kind[i], c.Country[i], cents)
	}
	return sum
}

type wideEvent struct {
	ID              int64
	Time, Session   string
	UserID          int64 `json:"user_id" parquet:"user_id"`
	Kind, Country   string
	City            string
	Path, Agent     string
	Cents, Quantity int64
	Latency         float64
	Returning       bool
	Note            *string
	Device          struct {
		OS    string
		Width int64
	}
	Tags []string
}

func (e wideEvent) revenue() int64 { return revenue(e.Kind, e.Country, e.Cents) }

type request struct {
	Time, Client, Method, Path, Note string
	Status, Bytes                    int64
}

var (
	jsonNarrow  = onEvents("JSON, narrow", sum(jsonl.Values[narrowEvent]{}, narrowEvent.revenue))
	jsonWide    = onEvents("JSON, wide", sum(jsonl.Values[wideEvent]{}, wideEvent.revenue))
	jsonOrdered = onEvents("JSON, in order", sumInOrder(jsonl.Values[wideEvent]{}, wideEvent.revenue))

	parquetNarrow  = onEvents("Parquet, narrow", sum(parquet.Structs[narrowEvent]{}, narrowEvent.revenue))
	parquetWide    = onEvents("Parquet, wide", sum(parquet.Structs[wideEvent]{}, wideEvent.revenue))
	parquetBatches = onEvents("Parquet, batches", sum(parquet.Batches[narrowColumns]{}, narrowColumns.revenue))

	csvStructs = contestant{name: "CSV, structs", want: records, run: sum(csv.Structs[request]{}, func(r request) int64 { return r.Bytes })}

	duckDBJSONNarrow    = query(revenueSQL, "read_ndjson('%s', columns={kind: varchar, country: varchar, cents: bigint})")
	duckDBJSONWide      = query(everyColumnSQL+", "+revenueSQL, "read_ndjson('%s')")
	duckDBParquetNarrow = query(revenueSQL, "read_parquet('%s')")
	duckDBParquetWide   = query(everyColumnSQL+", "+revenueSQL, "read_parquet('%s')")
	duckDBRequests      = query("max(columns(*)), sum(bytes)", "read_csv('%s', types={time: varchar})")

	decodeJSON = contestant{name: "SDK and encoding/json", want: records, run: sdk(sumDecoded)}
)

func onEvents(name string, run func(context.Context, string) (report, error)) contestant {
	return contestant{name: name, want: records, run: run, needs: duckDB.program}
}

func sum[T any](format inputformat.Format[T], value func(T) int64) func(context.Context, string) (report, error) {
	return func(ctx context.Context, prefix string) (report, error) {
		in, err := s3input.New(ctx, format, prefix)
		if err != nil {
			return report{}, err
		}
		var total atomic.Int64
		err = in.Scan(ctx, func(_ context.Context, r *inputformat.RecordReader[T]) error {
			var part int64
			for r.Next() {
				part += value(r.Record())
			}
			total.Add(part)
			return nil
		})
		return reportOf(total.Load(), in.Stats()), err
	}
}

func sumInOrder[T any](format inputformat.Format[T], value func(T) int64) func(context.Context, string) (report, error) {
	return func(ctx context.Context, prefix string) (report, error) {
		in, err := s3input.New(ctx, format, prefix)
		if err != nil {
			return report{}, err
		}
		var total int64
		for record, err := range in.Records(ctx) {
			if err != nil {
				return report{}, err
			}
			total += value(record)
		}
		return reportOf(total, in.Stats()), nil
	}
}

func sumDecoded(j *sdkJob, o types.Object) {
	j.get(o.Key, nil, func(body io.Reader) (total int64, _ error) {
		for d := json.NewDecoder(bufio.NewReaderSize(body, 64<<10)); d.More(); {
			var e wideEvent
			if err := d.Decode(&e); err != nil {
				return 0, err
			}
			total += e.revenue()
		}
		return total, nil
	})
}

// query has DuckDB print each value on a line of its own. The last is the answer.
func query(values, source string) contestant {
	p := *duckDB.program
	p.args = func(d dataset) []string {
		return []string{"-noheader", "-list", "-separator", "\n", "-c", "select " + values + " from " + fmt.Sprintf(source, filepath.Join(d.Dir, "*"))}
	}
	return contestant{name: duckDB.name, want: records, program: &p}
}
