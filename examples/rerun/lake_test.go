package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/manifest"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

const logs, output = "s3://lake/logs/", "s3://lake/errors/"

// lake is an S3 with logs, and knows the rows that a run should make of them.
type lake struct {
	t     *testing.T
	srv   *s3test.Server
	store inputformat.Store
	out   directory
	rows  map[string][]string // by object
	made  int
}

// newLake has small objects, which are packed by threes, and one that is cut.
func newLake(t *testing.T) *lake {
	srv := s3test.NewServer()
	t.Cleanup(srv.Close)
	out, err := newS3Directory(srv.Client(), output)
	must(t, err)
	l := &lake{t: t, srv: srv, store: srv.Store(), out: out, rows: map[string][]string{}}
	for name := range strings.FieldsSeq("b c d e f g h i") {
		l.put(name, 10)
	}
	l.put("large", 70)
	return l
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// put writes an object of n rows that are like no others, 15 bytes each with their noise.
func (l *lake) put(name string, n int) {
	var data []byte
	l.rows[name] = nil
	for range n {
		l.made++
		row := fmt.Sprintf("ERROR %05d", l.made)
		l.rows[name], data = append(l.rows[name], row), append(data, row+"\nok\n"...)
	}
	l.srv.Put(logs+name, data)
}

func (l *lake) remove(name string) {
	delete(l.rows, name)
	l.srv.Delete(logs + name)
}

func (l *lake) want() []string {
	return slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(l.rows))...)))
}

// input is new for each run, as in a new process.
func (l *lake) input() *inputformat.Input[text.View] {
	in := &inputformat.Input[text.View]{Store: l.store, Format: text.Views{}, Paths: []string{logs}, SplitSize: 450}
	in.Workers = 3
	return in
}

func (l *lake) run(out directory) error { return run(l.t.Context(), l.input(), out, version) }

func (l *lake) names() map[string]bool {
	names, err := l.out.List(l.t.Context())
	must(l.t, err)
	return names
}

// listed and marked are the two ways to read the output.
func (l *lake) listed() ([]string, error) {
	return l.read(&inputformat.Input[text.Line]{Paths: []string{output}})
}

func (l *lake) marked() ([]string, error) {
	return l.read(&inputformat.Input[text.Line]{Manifest: manifest.Files(output + marker)})
}

func (l *lake) read(in *inputformat.Input[text.Line]) (rows []string, _ error) {
	in.Store, in.Format = l.store, text.Lines{}
	for line, err := range in.Records(l.t.Context()) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, line.Text)
	}
	slices.Sort(rows)
	return rows, nil
}

func (l *lake) expect(want []string) {
	l.t.Helper()
	for way, read := range map[string]func() ([]string, error){"listing": l.listed, "marker": l.marked} {
		got, err := read()
		if err != nil || !slices.Equal(got, want) {
			l.t.Fatalf("by its %s the output has %d rows for %d, or other rows: %v", way, len(got), len(want), err)
		}
	}
}

var errCrash = errors.New("crashed")

// hooked calls a function before each write, which fails if that does.
type hooked struct {
	directory
	before func(name string) error
}

func (h hooked) Put(ctx context.Context, name string, data []byte) error {
	if err := h.before(name); err != nil {
		return err
	}
	return h.directory.Put(context.WithoutCancel(ctx), name, data) // so that none lands after its run
}

func (h hooked) Delete(ctx context.Context, name string) error {
	if err := h.before(name); err != nil {
		return err
	}
	return h.directory.Delete(ctx, name)
}

// crashingAfter lets n writes through and then none, as if the process had died.
func (l *lake) crashingAfter(n int) directory {
	var writes atomic.Int64
	return hooked{l.out, func(string) error {
		if writes.Add(1) > int64(n) {
			return errCrash
		}
		return nil
	}}
}
