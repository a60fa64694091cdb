package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/tabular"
)

// tableOptions are the values of the flags that choose a table's snapshot.
type tableOptions struct {
	version int64
	time    moment
}

func (o *tableOptions) register(f flagSet) {
	f.Int64Var(&o.version, "table-version", 0, "delta, iceberg: read version `N` of a Delta table, or the Iceberg snapshot with that id")
	f.Var(&o.time, "table-time", "delta, iceberg: read the table as it was then: 2026-03-01 (UTC), RFC 3339, or an age such as 36h")
}

func (o *formatOptions) choosesSnapshot() bool {
	return o.flags.Changed("table-version") || o.flags.Changed("table-time")
}

func (o *formatOptions) tables() (delta.Files, iceberg.Files, error) {
	var version *int64
	var err error
	if o.flags.Changed("table-version") {
		version = &o.snapshot.version
	}
	if version != nil && o.flags.Changed("table-time") {
		err = errors.New("--table-version and --table-time exclude each other")
	}
	return delta.Files{At: delta.At{Version: version, Time: o.snapshot.time.Time}}, iceberg.Files{At: iceberg.At{Snapshot: version, Time: o.snapshot.time.Time}}, err
}

// table refuses --with-partitions where it would be ignored.
func (f formats) table(files tabular.Files) tabular.Files {
	if f.choice.Partitions && len(f.choice.Columns) > 0 {
		return partitionsRefused{files}
	}
	return files
}

type partitionsRefused struct{ tabular.Files }

func (partitionsRefused) Open(*inputformat.Source) (tabular.File, error) {
	return nil, errors.New("leave out --with-partitions: a table's partitions are among its columns, so name them in --columns if you want them")
}

var errNoTable = errors.New("this is not read as part of a table, and --table-version and --table-time are only for those")

// onlyTables returns a context that ends at the first object for which no snapshot can be chosen.
func onlyTables[T any](ctx context.Context, in *inputformat.Input[T]) context.Context {
	ctx, cancel := context.WithCancelCause(ctx)
	in.Filters = append(in.Filters, inputformat.Keep(func(o inputformat.Object) bool {
		if o.Table.Format == "" {
			cancel(fmt.Errorf("%s: %w", o.URL, errNoTable))
		}
		return o.Table.Format != ""
	}))
	return ctx
}

// notATable returns the error of onlyTables. A job with nothing more to read may end without it.
func notATable(ctx context.Context) error {
	if cause := context.Cause(ctx); errors.Is(cause, errNoTable) {
		return cause
	}
	return nil
}
