package csv

import (
	"bytes"
	"errors"
	"iter"
	"slices"

	"github.com/inputformat/inputformat"
)

// The separator is judged by the rows in this much text, or in as much more as
// two rows need.
const sampleSize, maxSample = 4 << 10, 1 << 20

var separators = []byte(",;\t|")

// shape is how a sample comes out under one separator.
type shape struct {
	separator byte
	widths    []int // of its rows; 0 for one that cannot be cut
	lines     []int // how many lines come before each
}

// sampled is a row of a sample, and how many lines come before it.
type sampled struct {
	cells [][]byte
	line  int
}

// rowsIn yields the rows of a sample that are not blank, up to the first error.
func rowsIn(sample []byte, all bool, s syntax) iter.Seq2[sampled, error] {
	return func(yield func(sampled, error) bool) {
		t := &tokenizer{syntax: s}
		for line := 0; len(sample) > 0; line += t.lines + 1 {
			n, err := t.row(sample, all)
			if err != nil {
				yield(sampled{line: line}, err)
				return
			}
			if !isBlank(sample[:n]) && !yield(sampled{t.cells, line}, nil) {
				return
			}
			sample = sample[n:]
		}
	}
}

// sampleRows returns the first few rows that the stream stands before.
func (s *stream) sampleRows() (rows [][]string, _ error) {
	const enough = 20
	for size := sampleSize; ; size *= 4 {
		sample, all, err := s.in.Sample(size)
		if err != nil {
			return nil, err
		}
		isCutShort := false
		for cut, err := range rowsIn(sample, all, s.syntax) {
			isCutShort = errors.Is(err, errIncomplete)
			if err != nil || len(rows) == enough {
				break
			}
			rows = append(rows, asStrings(cut.cells))
		}
		if len(rows) > 0 || !isCutShort || len(sample) < size || size >= maxSample {
			return rows, nil
		}
	}
}

func (f Rows) shapeOf(sample []byte, all bool, separator byte) shape {
	s := shape{separator: separator}
	for row, err := range rowsIn(sample, all, f.tokenizerAt(sample, separator).syntax) {
		if !errors.Is(err, errIncomplete) {
			s.widths, s.lines = append(s.widths, len(row.cells)), append(s.lines, row.line)
		}
	}
	return s
}

func (s shape) width() int {
	if len(s.widths) == 0 {
		return 0
	}
	return s.widths[0]
}

func (s shape) even() bool { return slices.Min(s.widths) == slices.Max(s.widths) }

// tableStart returns the row from which on a sample looks like a table of
// several columns, or 0.
func (s shape) tableStart() int {
	wide := func(width int) bool { return width > 1 }
	first := slices.IndexFunc(s.widths, wide)
	if first <= 0 {
		return 0
	}
	rest := s.widths[first:]
	narrow := len(slices.DeleteFunc(slices.Clone(rest), wide))
	if 2*narrow < len(rest) && (len(rest) > 1 || first == 1) {
		return first
	}
	return 0
}

// namedSeparator returns the separator that a name's ending promises, or 0.
// The ending .csv promises none.
func (f Rows) namedSeparator(o inputformat.Object) byte {
	return map[string]byte{".tsv": '\t', ".psv": '|'}[f.Codecs.InnerExtension(o.URL)]
}

// sniff returns the separator of the table that the stream stands before.
func (f Rows) sniff(s *stream, named byte) (byte, error) {
	shapes, err := f.shapesAt(s)
	if err != nil {
		return 0, err
	}
	s.line = s.nextLine
	candidates := slices.DeleteFunc(slices.Clone(shapes), func(s shape) bool { return s.width() < 2 })
	if named != 0 {
		return named, f.checkNamed(shapes[bytes.IndexByte(separators, named)], candidates)
	}
	if len(candidates) == 0 {
		for _, shape := range shapes {
			if shape.tableStart() > 0 {
				return shape.separator, f.errTitle(shape)
			}
		}
		return separators[0], nil
	}
	even := slices.DeleteFunc(slices.Clone(candidates), func(s shape) bool { return !s.even() })
	switch {
	case len(even) == 1:
		return even[0].separator, nil
	case len(even) > 1 && len(even[0].widths) > 1:
		return 0, faultf([]remedy{{Field: "Separator"}}, "the separator could be %q or %q", even[0].separator, even[1].separator)
	}
	// No row will be misread: there is none, or a ragged one comes soon.
	return slices.MaxFunc(candidates, func(a, b shape) int { return a.width() - b.width() }).separator, nil
}

// shapesAt returns a shape for each of the separators, and leaves their sample in s.text.
func (f Rows) shapesAt(s *stream) (shapes []shape, _ error) {
	for size, enough := sampleSize, false; !enough; size *= 4 {
		sample, all, err := s.in.Sample(size)
		if err != nil {
			return nil, err
		}
		s.text, shapes, enough = sample, nil, true
		for _, separator := range separators {
			shapes = append(shapes, f.shapeOf(sample, all, separator))
			if widths := shapes[len(shapes)-1].widths; len(widths) < 2 && !slices.Contains(widths, 0) {
				enough = all || len(sample) < size || size >= maxSample
			}
		}
	}
	return shapes, nil
}

// checkNamed fails if the first line lacks the separator that the name promises,
// and is not plainly the one column's.
func (f Rows) checkNamed(named shape, candidates []shape) error {
	switch {
	case named.width() != 1:
		return nil
	case named.tableStart() > 0:
		return f.errTitle(named)
	case len(candidates) == 0:
		return nil
	}
	other := candidates[0].separator
	return doubtf([]remedy{
		{When: "if there is one column", Field: "Separator", Value: named.separator},
		{When: "if the name is wrong", Field: "Separator", Value: other},
	}, "the name promises %q as the separator, and this line has only %q", named.separator, other)
}

func (f Rows) errTitle(s shape) error {
	return miscutf([]remedy{
		{When: "if it is a title", Field: "SkipLines", Value: f.SkipLines + s.lines[s.tableStart()]},
		{When: "if there is one column, to cut at a byte that no cell holds", Field: "Separator"},
	}, "this line has one cell, and those after it are separated by %q", s.separator)
}
