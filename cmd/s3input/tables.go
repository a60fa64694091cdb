package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/tabular"
)

// tableOptions are the values of the flags that choose a table's snapshot, or its changes.
type tableOptions struct {
	version, after int64
	time           moment
	ref            string
	changes        bool
}

var tableFlags = []string{"table-version", "table-time", "table-ref", "changes", "after-version"}

func (o *tableOptions) register(f flagSet) {
	f.Int64Var(&o.version, "table-version", 0, "delta, iceberg: read version `N` of a Delta table, or the Iceberg snapshot with that id")
	f.Var(&o.time, "table-time", "delta, iceberg: read the table as it was then: 2026-03-01 (UTC), RFC 3339, or an age such as 36h")
	f.StringVar(&o.ref, "table-ref", "", "iceberg: read the branch or tag with this `NAME`")
	f.BoolVar(&o.changes, "changes", false, "delta, iceberg: read the rows that commits added and took away, with _change_type and _commit_version")
	f.Int64Var(&o.after, "after-version", 0, "with --changes, start after version `N` or the snapshot with that id, and not with all rows as inserts; "+
		"-1 is before the first commit, and a --state that has begun goes on from its own place")
}

// tableFlag returns the first flag that was given and that only a table can heed, or "".
func (o *formatOptions) tableFlag() string {
	for _, flag := range tableFlags {
		if o.flags.Changed(flag) && (flag != "changes" || o.snapshot.changes) {
			return flag
		}
	}
	return ""
}

// tables are the two ways to read one kind of table.
type tables struct{ snapshot, changes tabular.Files }

func (o *formatOptions) tables() (ofDelta, ofIceberg tables, err error) {
	given := func(flag string, value *int64) *int64 {
		if o.flags.Changed(flag) {
			return value
		}
		return nil
	}
	t := &o.snapshot
	version, after := given("table-version", &t.version), given("after-version", &t.after)
	switch choices := slices.DeleteFunc(slices.Clone(tableFlags[:3]), func(flag string) bool { return !o.flags.Changed(flag) }); {
	case len(choices) > 1:
		err = fmt.Errorf("--%s and --%s exclude each other", choices[0], choices[1])
	case after != nil && !t.changes:
		err = errors.New("--after-version needs --changes")
	case o.flags.Changed("table-ref") && t.ref == "":
		err = errors.New("--table-ref takes the name of a branch or a tag")
	}
	d, i := delta.At{Version: version, Time: t.time.Time}, iceberg.At{Snapshot: version, Time: t.time.Time, Ref: t.ref}
	return tables{delta.Files{At: d}, delta.ChangeFiles{After: after, At: d}}, tables{iceberg.Files{At: i}, iceberg.ChangeFiles{After: after, At: i}}, err
}

// formatOf returns a format that reads changes under --changes, and also where a split says that it is of changes.
func formatOf[T any](f formats, t tables, shape func(tabular.Files, tabular.Choice) inputformat.Format[T]) inputformat.Format[T] {
	// Without its kind, a deleted row would pass for a live one.
	ofChanges := f.choice
	names := func(prefix string) bool {
		return slices.ContainsFunc(f.choice.Columns, func(name string) bool { return strings.HasPrefix(strings.ToLower(name), prefix) })
	}
	if len(f.choice.Columns) > 0 && !names(tabular.KindColumn) {
		ofChanges.Columns = slices.Concat(f.choice.Columns, []string{tabular.KindColumn})
		if !names("_commit_") {
			ofChanges.Columns = append(ofChanges.Columns, tabular.CommitColumn)
		}
	}
	snapshot, changes := shape(t.snapshot, f.choice), shape(t.changes, ofChanges)
	return perObject[T](func(o inputformat.Object) inputformat.Format[T] {
		if f.isForChanges || o.Table.Change != "" {
			return changes
		}
		return snapshot
	})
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

var errNoTable = errors.New("this is not read as part of a table")

// onlyTables returns a context that ends at the first object that a flag for tables cannot apply to.
func onlyTables[T any](ctx context.Context, in *inputformat.Input[T], flag string) context.Context {
	ctx, cancel := context.WithCancelCause(ctx)
	in.Filters = append(in.Filters, inputformat.Keep(func(o inputformat.Object) bool {
		if o.Table.Format == "" {
			cancel(fmt.Errorf("%s: %w, and --%s is only for those", o.URL, errNoTable, flag))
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
