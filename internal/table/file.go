package table

import (
	"cmp"
	"errors"
	"fmt"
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

	positions []*roaring64.Bitmap // of deleted rows; nil unless some deletes go by position
	keys      []deletedKeys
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
	stored = tabular.Request{CountOnly: r.CountOnly, NeedsRowNumbers: f.positions != nil}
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
	for _, keys := range f.keys {
		whole := tabular.Type{Fields: columnsOf(keys.fields)}.Whole()
		root, needed, err := f.newRoot(keys.fields, whole, schema)
		if err := cmp.Or(checkReadable(keys.fields, tabular.Request{Tested: whole}), err); err != nil {
			return nil, stored, err
		}
		s.keys = append(s.keys, root)
		stored.Tested.Add(needed)
	}
	return s, stored, nil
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
	keys           []*mapper // for each of the file's sets of keys

	live []bool
	rows []any
}

// ReadTested implements [tabular.Scanner]. It makes the deleted rows null.
func (s *scanner) ReadTested(first int64, most int) (*tabular.Vector, error) {
	stored, err := s.Scanner.ReadTested(first, most)
	if err != nil {
		return nil, err
	}
	tested := s.tested.apply(stored)
	if s.file.positions == nil && s.keys == nil {
		return tested, nil
	}
	s.live = slices.Grow(s.live[:0], stored.Len)[:stored.Len]
	for i := range s.live {
		s.live[i] = true
	}
	for _, deleted := range s.file.positions {
		dropPositions(s.live, uint64(first), deleted)
	}
	for i, keys := range s.file.keys {
		s.rows = s.keys[i].apply(stored).AppendValues(s.rows[:0])
		for row, key := range s.rows {
			s.live[row] = s.live[row] && !keys.has(key)
		}
	}
	tested.Valid = s.live
	return tested, nil
}

// dropPositions clears live for the rows that are deleted. Its first row has the given number in the file.
func dropPositions(live []bool, first uint64, rows *roaring64.Bitmap) {
	deleted := rows.Iterator()
	deleted.AdvanceIfNeeded(first)
	for deleted.HasNext() && deleted.PeekNext() < first+uint64(len(live)) {
		live[deleted.Next()-first] = false
	}
}

// ReadOutput implements [tabular.Scanner].
func (s *scanner) ReadOutput(first int64, most int) (*tabular.Vector, error) {
	stored, err := s.Scanner.ReadOutput(first, most)
	if err != nil {
		return nil, err
	}
	return s.output.apply(stored), nil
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
	return s.output.apply(stored), nil
}
