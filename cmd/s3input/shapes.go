package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/inputformat/inputformat"
)

var outputs = []string{"auto", "json", "csv", "raw-csv", "table"}

// A shape is a way to print rows. If it fails, it has written none of them.
type shape func(out *bufio.Writer, rows []fields) error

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

func printObjects(out *bufio.Writer, rows []fields) error {
	for _, row := range rows {
		row.writeJSON(out)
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

	rows []fields
	size int
	line bytes.Buffer
	rest *bufio.Writer // on line
}

func (s *shaper) printBatch(_ context.Context, r *inputformat.RecordReader[row]) error {
	if s.left == 0 {
		return lookPastLimit(r)
	}
	for ; s.left > 0 && s.size < heldSize && r.Next(); s.left-- {
		s.rows = append(s.rows, s.fieldsAt(r))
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

func repeatsSource(row fields) bool {
	return slices.ContainsFunc(row[len(sourceColumns):], func(f field) bool { return slices.Contains(sourceColumns, f.name) })
}

func (s *shaper) fieldsAt(r *inputformat.RecordReader[row]) (all fields) {
	at := r.Position()
	if s.isText {
		all = fields{textField("text", string(r.Record().Bytes))}
	} else {
		all = s.fieldsOfRow(r)
	}
	if s.isText && s.withPartitions {
		all = all.with(partitionsOf(at.Object))
	}
	if s.withSource {
		source := fields{textField("_url", at.Object.URL), {"_anchor", strconv.FormatInt(at.Anchor, 10)}, {"_ordinal", strconv.FormatInt(at.Ordinal, 10)}}
		all = append(source, all...)
	}
	const perField, perRow = 8, 8
	s.size += perRow
	for _, f := range all {
		s.size += perField + len(f.name) + len(f.value)
	}
	return all
}

func (s *shaper) fieldsOfRow(r *inputformat.RecordReader[row]) fields {
	s.line.Reset()
	s.line.Write(r.Record().Bytes)
	if s.printRest != nil {
		s.printRest(s.rest)
		_ = s.rest.Flush() // a buffer never fails
	}
	if line := s.line.String(); strings.HasPrefix(line, "{") {
		return fieldsOf(line)
	}
	return fields{{"value", s.line.String()}}
}
