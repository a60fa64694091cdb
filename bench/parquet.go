//go:build unix

package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/s3input"
)

//go:embed events.sql
var eventsSQL string

// The Parquet races add up the cents of the orders from one country.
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
	UserID          int64 `parquet:"user_id"`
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

var (
	sumNarrow = contestant{name: "sum narrow", want: records, needs: duckDB.program,
		run: sumParquet(parquet.Structs[narrowEvent]{}, func(e narrowEvent) int64 { return revenue(e.Kind, e.Country, e.Cents) })}
	sumWide = contestant{name: "sum wide", want: records, needs: duckDB.program,
		run: sumParquet(parquet.Structs[wideEvent]{}, func(e wideEvent) int64 { return revenue(e.Kind, e.Country, e.Cents) })}
	sumBatches = contestant{name: "sum batches", want: records, needs: duckDB.program,
		run: sumParquet(parquet.Batches[narrowColumns]{}, narrowColumns.revenue)}

	duckDBNarrow = queryParquet(revenueSQL)
	duckDBWide   = queryParquet(everyColumnSQL + ", " + revenueSQL)
)

func sumParquet[T any](format inputformat.Format[T], value func(T) int64) func(context.Context, string) (report, error) {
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

// queryParquet prints each value on a line of its own. The last is the answer.
func queryParquet(values string) contestant {
	p := *duckDB.program
	p.args = func(d dataset) []string {
		query := fmt.Sprintf("select %s from read_parquet('%s')", values, filepath.Join(d.Dir, d.FirstKey))
		return []string{"-noheader", "-list", "-separator", "\n", "-c", query}
	}
	return contestant{name: duckDB.name, want: records, program: &p}
}

// events has DuckDB write a file. In place of a count of records it gives their
// revenue, taken from the rows as they are made and not from the file.
func events(scale float64, put func(string, []byte, int)) error {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	const name, rows = "events.parquet", 6_000_000
	script := fmt.Sprintf("copy (from events(%d)) to '%s' (compression snappy); select %s from events(%[1]d);", int(rows*scale), name, revenueSQL)
	cmd := exec.Command(duckDB.program.name, "-noheader", "-list", "-c", eventsSQL+script)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("making events: %w", err)
	}
	cents, err := strconv.Atoi(strings.TrimSpace(string(out)))
	if err != nil {
		return err
	}
	file, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	put(name, file, cents)
	return nil
}
