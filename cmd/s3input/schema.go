package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/cmd/s3input/internal/schema"
)

const (
	inferredBytes = 32 << 20 // of CSV and JSON, in all the sampled objects together
	sampledRows   = 10_000   // of each file with a schema
	searchedBytes = 64 << 20 // of such a file, in the search for nulls
	describers    = 4        // objects that are looked into at once
)

var schemaVerb = verb[sketch]{
	usage: usage{
		name: "schema", short: "Print the columns and their types: for people, as a Go struct, or as JSON",
		example: `  s3input schema s3://lake/orders/
  s3input schema --go Order s3://lake/orders/ > order.go`,
		decodes: true,
	},
	format: described,
	check:  checkSchemaFlags,
	run: func(ctx context.Context, s *session[sketch]) error {
		found, err := survey(ctx, s)
		if err != nil {
			return err
		}
		out := bufio.NewWriter(s.stdout)
		return cmp.Or(found.print(out, s.options), out.Flush())
	},
}

func checkSchemaFlags(o *options) error {
	_, isLog := logs[o.name]
	switch isGo := o.flags.Changed("go"); {
	case isGo && o.asJSON:
		return errors.New("--go and --json exclude each other")
	case isGo && !schema.IsTypeName(o.goType):
		return fmt.Errorf("--go takes a name for a Go type, such as Order, and not %q", o.goType)
	case isGo && isLog:
		return fmt.Errorf("package awslogs has a struct for --format %s already: see go doc github.com/inputformat/inputformat/awslogs", o.name)
	case len(o.columns)+len(o.optional) > 0:
		return errors.New("schema shows all columns, so it takes neither --columns nor --allow-missing")
	case o.sample < 1:
		return errors.New("--sample takes at least 1")
	}
	return nil
}

// survey merges the columns of a sample of the objects, and the partitions of many more.
func survey(ctx context.Context, s *session[sketch]) (*findings, error) {
	objects, err := someObjects(ctx, s.in, max(sampleObjects, s.sample))
	if err != nil {
		return nil, err
	}
	sampled := evenly(objects, s.sample)
	s.depth = depth{records: math.MaxInt, bytes: max(inferredBytes/int64(max(len(sampled), 1)), 1<<20), rows: sampledRows, rowBytes: searchedBytes}
	sketches := make([][]sketch, len(sampled))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(describers)
	for i, o := range sampled {
		group.Go(func() (err error) {
			sketches[i], err = describeWithNulls(ctx, s, o.Range(0, o.Size))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	found := &findings{Sampled: len(sampled), Rows: &schema.Type{}, isPartial: len(sampled) < len(objects)}
	found.hasIceberg = slices.ContainsFunc(sampled, func(o inputformat.Object) bool { return o.Table.Format == string(auto.Iceberg) })
	for _, t := range s.noted.all() {
		readable, unreadable := schema.Readable(t.columns)
		found.add(sketch{kind: auto.Parquet, rows: schema.Of(readable), unreadable: unreadable})
	}
	for _, what := range slices.Concat(sketches...) {
		found.add(what)
		found.isPartial = found.isPartial || what.member != ""
	}
	if found.Rows.IsEmpty() {
		return nil, errors.New("no record with columns was found")
	}
	found.IsInferred = found.Rows.IsInferred()
	found.Rows.AddPartitions(partitionsOf(objects))
	return found, nil
}

// evenly picks up to n objects at even distances. The first and the last are among them, since they are often the oldest and the newest.
func evenly(objects []inputformat.Object, n int) (picked []inputformat.Object) {
	n = min(n, len(objects))
	for i := range n {
		picked = append(picked, objects[i*(len(objects)-1)/max(n-1, 1)])
	}
	return picked
}

func partitionsOf(objects []inputformat.Object) *schema.Type {
	var all schema.Type
	for _, o := range objects {
		var names []string
		var values [][]byte
		for _, p := range o.Partitions() {
			names, values = append(names, p.Key), append(values, []byte(p.Value))
		}
		if o.Table.Format == "" { // a table has its partitions among its columns
			all.AddText(names, values)
		}
	}
	return &all
}

// describeWithNulls describes an object that must have columns. In a file with a schema, it then searches for
// the nulls that the first rows did not show. That is quick where statistics say that a column has none.
func describeWithNulls(ctx context.Context, s *session[sketch], r inputformat.Range) (all []sketch, _ error) {
	var merged schema.Type
	r.Where = ""
	for {
		sketches, err := describe(ctx, s.in, r, s.sample)
		if err != nil {
			return nil, err
		}
		for _, what := range sketches {
			if what.rows == nil {
				return nil, errNoColumns(ctx, s, r, what)
			}
			merged.Merge(what.rows)
		}
		all = append(all, sketches...)
		next := merged.FirstNulls()
		if merged.IsInferred() || next == "" || next == r.Where {
			return all, nil
		}
		r.Where = next
	}
}

func errNoColumns(ctx context.Context, s *session[sketch], r inputformat.Range, what sketch) error {
	if what.member != "" {
		return fmt.Errorf("%s: the member %q is taken for %s, which has no columns. To choose other members, use --members", r.URL, what.member, what.kind)
	}
	advice := cmp.Or(adviseLog(ctx, s, r, what), "If it is CSV or JSON, use --format; to leave it out, use --exclude")
	return fmt.Errorf("%s is taken for %s, which has no columns. %s", r.URL, what.kind, advice)
}
