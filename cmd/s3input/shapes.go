package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

var outputs = []string{"auto", "json", "csv", "raw-csv", "table"}

// A shape is a way to print rows.
type shape interface {
	// takes reports whether a row that is printed in the output's [style] can stand as it is.
	takes(names []string) bool
	// print prints lines that it takes, and then rows. If it fails, it has written nothing.
	print(out *bufio.Writer, lines []byte, rows []tabular.Row) error
}

func (s *session[T]) shape() shape {
	switch s.output {
	case "json":
		return objects{}
	case "csv", "raw-csv":
		s.style.sheet.asked = s.headerWithoutRows()
		return s.style.sheet
	case "table":
		return &grid{width: widthOf(s.stdout.to), notes: s.stderr}
	}
	return nil
}

func (o *options) styleFor(stdout io.Writer) style {
	if o.output == "csv" || o.output == "raw-csv" {
		return style{sheet: &sheet{isRaw: o.output == "raw-csv", isOnTerminal: isTerminal(stdout)}}
	}
	return style{isJSON: o.output != "table"}
}

// headerWithoutRows is nothing under a state, where a run that finds nothing new prints nothing.
func (s *session[T]) headerWithoutRows() []string {
	if s.state != "" {
		return nil
	}
	return s.columns
}

// objects is the shape of JSON Lines.
type objects struct{}

func (objects) takes([]string) bool { return true }

func (objects) print(out *bufio.Writer, lines []byte, rows []tabular.Row) error {
	_, _ = out.Write(lines)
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
	holdsBack bool

	lines       []byte // that came printed. The rows follow them.
	rows        []tabular.Row
	count, size int // of both
}

func (s *shaper) printBatch(_ context.Context, r *inputformat.RecordReader[line]) error {
	if s.left == 0 {
		return lookPastLimit(r)
	}
	for ; s.left > 0 && s.size < heldSize && r.Next(); s.left-- {
		s.count++
		if l := r.Record(); l.row != nil && len(l.text) > 0 && len(s.rows) == 0 && !s.withSource && s.shape.takes(l.row.Names()) {
			s.lines, s.size = append(append(s.lines, l.text...), '\n'), s.size+len(l.text)
		} else {
			s.rows = append(s.rows, s.rowAt(r))
		}
	}
	if s.count == 0 || s.holdsBack && s.size < heldSize {
		return nil
	}
	return s.flush()
}

// finish prints the rows that are held back. A read that is complete gets a header even with none.
func (s *shaper) finish(isComplete bool) error {
	if s.count == 0 && !isComplete {
		return nil
	}
	return s.flush()
}

func (s *shaper) flush() error {
	lines, rows, count := s.lines, s.rows, s.count
	s.lines, s.rows, s.count, s.size = lines[:0], nil, 0, 0
	if s.withSource && slices.ContainsFunc(rows, repeatsSource) {
		return errOwnSource
	}
	if err := s.shape.print(s.out, lines, rows); err != nil {
		return err
	}
	return s.flushRows(int64(count))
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
	if lent := r.Record().row; lent != nil {
		row = lent.Row()
	} else {
		row = s.textRow(r)
	}
	if s.withSource {
		at := r.Position()
		row = tabular.Row{Names: slices.Concat(sourceColumns, row.Names), Values: append([]any{at.URL(), at.Anchor, at.Ordinal}, row.Values...)}
	}
	s.size += sizeOf(row)
	return row
}

func (s *shaper) textRow(r *inputformat.RecordReader[line]) tabular.Row {
	row := tabular.Row{Names: []string{"text"}, Values: []any{string(r.Record().text)}}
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
