package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// A dataFile is a file as its table sees it: with the table's columns, and without the rows that were deleted.
//
//	stored vectors ──▶ mappers ──▶ the table's vectors
//	               └─▶ mappers ──▶ keys ──▶ deleted rows ◀── positions
type dataFile struct {
	stored tabular.File
	mapping
	fields []Field

	deleted rowSet
	change  Change // zero for the file of a snapshot
	only    rowSet // see [Change.Only]
}

// Schema implements [tabular.File].
func (f *dataFile) Schema() tabular.Schema { return columnsOf(f.fields) }

// NumRows implements [tabular.File]. It counts the deleted rows too.
func (f *dataFile) NumRows() int64 { return f.stored.NumRows() }

// Spans implements [tabular.File].
func (f *dataFile) Spans(r tabular.Request) ([][]inputformat.Span, error) {
	_, stored, err := f.translate(r)
	if err != nil {
		return nil, err
	}
	return f.stored.Spans(stored)
}

// Scan implements [tabular.File].
func (f *dataFile) Scan(r tabular.Request) (tabular.Scanner, error) {
	s, stored, err := f.translate(r)
	if err == nil {
		s.Scanner, err = f.stored.Scan(stored)
	}
	return s, err
}

// translate turns a request for the table's columns into one for the file's. The scanner lacks only the file's own scanner.
func (f *dataFile) translate(r tabular.Request) (s *scanner, stored tabular.Request, err error) {
	s, schema := &scanner{file: f}, f.stored.Schema()
	stored = tabular.Request{CountOnly: r.CountOnly, NeedsRowNumbers: f.deleted.positions != nil || f.only.positions != nil}
	if err := checkReadable(f.fields, r); err != nil {
		return nil, stored, err
	}
	if s.output, stored.Output, err = f.newRoot(f.fields, r.Output, schema); err != nil {
		return nil, stored, err
	}
	if s.tested, stored.Tested, err = f.newRoot(f.fields, r.Tested, schema); err != nil {
		return nil, stored, err
	}
	if r.Predicate != nil {
		stored.Predicate = s.tested.predicate(r.Predicate)
	}
	// needing returns the mapper of some fields that decide whether a row is left out.
	needing := func(fields []Field) *mapper {
		whole := tabular.Type{Fields: columnsOf(fields)}.Whole()
		root, needed, failure := f.newRoot(fields, whole, schema)
		err = cmp.Or(err, checkReadable(fields, tabular.Request{Tested: whole}), failure)
		stored.Tested.Add(needed)
		return root
	}
	s.deleted, s.only = newMarker(f.deleted, needing), newMarker(f.only, needing)
	if f.change.HasKinds {
		s.kinds = needing(f.change.fields()[:1])
	}
	if f.change.Only != nil && f.only.keys == nil {
		stored.NextRow, stored.NeedsRowNumbers = f.nextRow(), true
	}
	return s, stored, err
}

// nextRow returns [tabular.Request.NextRow] for a change that names its rows by position.
func (f *dataFile) nextRow() func(int64) int64 {
	rows := roaring64.FastOr(f.only.positions...)
	for _, deleted := range f.deleted.positions {
		rows.AndNot(deleted)
	}
	return func(from int64) int64 {
		next := rows.Iterator()
		next.AdvanceIfNeeded(uint64(from))
		if !next.HasNext() {
			return math.MaxInt64
		}
		return int64(next.PeekNext())
	}
}

// checkReadable refuses a request for a column of a type that cannot be read.
func checkReadable(fields []Field, r tabular.Request) (err error) {
	for i := 0; i < len(fields) && err == nil; i++ {
		within := tabular.Request{Tested: r.Tested[i], Output: r.Output[i]}
		switch f := &fields[i]; {
		case within.Tested == nil && within.Output == nil:
		case !f.Kind.IsKnown():
			err = fmt.Errorf("%w: the column %q has the type %.100s", inputformat.ErrUnsupported, f.Name, f.Kind)
			return inputformat.Advise(err, inputformat.Remedy{When: "to read the others", Field: "Columns"})
		default:
			err = checkReadable(f.Fields, within)
		}
	}
	return err
}

// A scanner maps the vectors of a file's own scanner.
type scanner struct {
	tabular.Scanner
	file           *dataFile
	tested, output *mapper
	deleted, only  marker
	kinds          *mapper // of a change file, or nil

	live   []bool
	values []any
}

// ReadTested implements [tabular.Scanner]. It makes the rows null that are deleted, or are no part of the file's change.
func (s *scanner) ReadTested(first int64, most int) (*tabular.Vector, error) {
	stored, err := s.Scanner.ReadTested(first, most)
	if err != nil {
		return nil, err
	}
	tested, err := s.tested.apply(stored)
	isNarrowed := s.file.change.Only != nil
	if err != nil || s.deleted.positions == nil && s.deleted.keys == nil && !isNarrowed && s.kinds == nil {
		return tested, err
	}
	s.live = slices.Grow(s.live[:0], stored.Len)[:stored.Len]
	for i := range s.live {
		s.live[i] = !isNarrowed
	}
	tested.Valid = s.live
	return tested, cmp.Or(s.only.mark(s.live, true, first, stored), s.deleted.mark(s.live, false, first, stored), s.keepKinds(stored))
}

// keepKinds leaves out the rows of a change file that belong to the other half of its commit.
func (s *scanner) keepKinds(stored *tabular.Vector) error {
	if s.kinds == nil {
		return nil
	}
	kinds, err := s.kinds.apply(stored)
	if err != nil {
		return err
	}
	s.values = kinds.Children[0].AppendValues(s.values[:0])
	for row, value := range s.values {
		text, _ := value.(string)
		kind := tabular.ChangeKind(text)
		if !kind.Adds() && kind != tabular.Delete && kind != tabular.UpdatePreimage {
			return fmt.Errorf("%w: a row of this change file has the %s %.50q", inputformat.ErrCorrupt, tabular.KindColumn, text)
		}
		s.live[row] = s.live[row] && kind.Adds() == s.file.change.Adds
	}
	return nil
}

// ReadOutput implements [tabular.Scanner].
func (s *scanner) ReadOutput(first int64, most int) (*tabular.Vector, error) {
	stored, err := s.Scanner.ReadOutput(first, most)
	if err != nil {
		return nil, err
	}
	return s.output.apply(stored)
}

// PickOutput implements [tabular.PickingScanner].
func (s *scanner) PickOutput(first int64, rows []uint32) (*tabular.Vector, error) {
	picker, ok := s.Scanner.(tabular.PickingScanner)
	if !ok {
		return nil, errors.ErrUnsupported
	}
	stored, err := picker.PickOutput(first, rows)
	if err != nil {
		return nil, err
	}
	return s.output.apply(stored)
}
