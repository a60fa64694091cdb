package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

var outputs = []string{"auto", "json", "csv", "raw-csv", "table"}

// A shape is a way to print rows. If it fails, it has written none of them.
type shape func(out *bufio.Writer, rows []tabular.Row) error

func (s *session[T]) shape() shape {
	switch s.output {
	case "json":
		return printObjects
	case "csv", "raw-csv":
		return (&sheet{isRaw: s.output == "raw-csv", isOnTerminal: isTerminal(s.stdout.to), asked: s.headerWithoutRows()}).print
	case "table":
		return (&grid{width: widthOf(s.stdout.to), notes: s.stderr}).print
	}
	return nil
}

// headerWithoutRows is nothing under a state, where a run that finds nothing new prints nothing.
func (s *session[T]) headerWithoutRows() []string {
	if s.state != "" {
		return nil
	}
	return s.columns
}

func printObjects(out *bufio.Writer, rows []tabular.Row) error {
	for _, row := range rows {
		row.WriteJSON(out)
		_ = out.WriteByte('\n')
	}
	return nil
}

// heldSize is how much JSON a shape sees at once. A header goes by the first that much.
const heldSize = 512 << 10

// A shaper gathers rows for a shape.
type shaper struct {
	*printer
	shape shape
	// holdsBack lets rows wait for those of later splits, where no rest or state takes them for printed.
	holdsBack      bool
	withPartitions bool

	rows []tabular.Row
	size int
}

func (s *shaper) printBatch(_ context.Context, r *inputformat.RecordReader[line]) error {
	if s.left == 0 {
		return lookPastLimit(r)
	}
	for ; s.left > 0 && s.size < heldSize && r.Next(); s.left-- {
		s.rows = append(s.rows, s.rowAt(r))
	}
	if len(s.rows) == 0 || s.holdsBack && s.size < heldSize {
		return nil
	}
	return s.flush()
}

// finish prints the rows that are held back. A read that is complete gets a header even with none.
func (s *shaper) finish(isComplete bool) error {
	if len(s.rows) == 0 && !isComplete {
		return nil
	}
	return s.flush()
}

func (s *shaper) flush() error {
	rows := s.rows
	s.rows, s.size = nil, 0
	if s.withSource && slices.ContainsFunc(rows, repeatsSource) {
		return errOwnSource
	}
	if err := s.shape(s.out, rows); err != nil {
		return err
	}
	return s.flushRows(int64(len(rows)))
}

var (
	sourceColumns = []string{"_url", "_anchor", "_ordinal"}
	errOwnSource  = errors.New("--with-source adds the columns _url, _anchor and _ordinal, and a row has one of those already; name only the others in --columns")
)

func repeatsSource(row tabular.Row) bool {
	return slices.ContainsFunc(row.Names[len(sourceColumns):], func(name string) bool { return slices.Contains(sourceColumns, name) })
}

// rowAt returns the record at hand as a row that can be kept.
func (s *shaper) rowAt(r *inputformat.RecordReader[line]) (row tabular.Row) {
	if s.heldRow != nil {
		row = s.heldRow()
	} else {
		row = s.textRow(r)
	}
	if s.withSource {
		at := r.Position()
		row = tabular.Row{Names: slices.Concat(sourceColumns, row.Names), Values: append([]any{at.Object.URL, at.Anchor, at.Ordinal}, row.Values...)}
	}
	s.size += sizeOf(row)
	return row
}

func (s *shaper) textRow(r *inputformat.RecordReader[line]) tabular.Row {
	row := tabular.Row{Names: []string{"text"}, Values: []any{string(r.Record().Bytes)}}
	if !s.withPartitions {
		return row
	}
	for _, p := range r.Position().Object.Partitions() {
		var value any
		if !p.Null {
			value = p.Value
		}
		if !slices.ContainsFunc(row.Names, func(name string) bool { return strings.EqualFold(name, p.Key) }) {
			row.Names, row.Values = append(row.Names, p.Key), append(row.Values, value)
		}
	}
	return row
}

// sizeOf returns about the length of a value as JSON.
func sizeOf(value any) int {
	size := 8
	switch v := value.(type) {
	case string:
		size += len(v)
	case []byte:
		size += len(v)
	case json.RawMessage:
		size += len(v)
	case []any:
		for _, item := range v {
			size += sizeOf(item)
		}
	case map[string]any:
		for key, item := range v {
			size += len(key) + sizeOf(item)
		}
	case tabular.Row:
		for i, name := range v.Names {
			size += len(name) + sizeOf(v.Values[i])
		}
	}
	return size
}
