package csv

import (
	"errors"
	"slices"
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

func (f Rows) shapeOf(sample []byte, all bool, separator byte) shape {
	s, t := shape{separator: separator}, f.tokenizer(separator)
	for line := 0; len(sample) > 0; line += t.lines + 1 {
		n, err := t.row(sample, all)
		switch {
		case errors.Is(err, errIncomplete):
			return s
		case err != nil:
			s.widths, s.lines = append(s.widths, 0), append(s.lines, line)
			return s
		case !isBlank(sample[:n]):
			s.widths, s.lines = append(s.widths, len(t.cells)), append(s.lines, line)
		}
		sample = sample[n:]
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
func namedSeparator(extension string) byte {
	return map[string]byte{".tsv": '\t', ".psv": '|'}[extension]
}

// sniff returns the separator of the table that the stream stands before.
func (f Rows) sniff(s *stream, named byte) (byte, error) {
	var shapes []shape
	for size, enough := sampleSize, false; !enough; size *= 4 {
		sample, all, err := s.in.Sample(size)
		if err != nil {
			return 0, err
		}
		shapes, enough = nil, true
		for _, separator := range separators {
			shapes = append(shapes, f.shapeOf(sample, all, separator))
			if widths := shapes[len(shapes)-1].widths; len(widths) < 2 && !slices.Contains(widths, 0) {
				enough = all || len(sample) < size || size >= maxSample
			}
		}
	}
	s.line = s.nextLine

	candidates := slices.DeleteFunc(slices.Clone(shapes), func(s shape) bool { return s.width() < 2 })
	if len(candidates) == 0 {
		for _, shape := range shapes {
			if row := shape.tableStart(); row > 0 {
				return 0, faultf([]remedy{
					{When: "if it is a title", Field: "SkipLines", Value: f.SkipLines + shape.lines[row]},
					{When: "if there is one column, to cut at a byte that no cell holds", Field: "Separator"},
				}, "this line has one cell, and those after it are separated by %q", shape.separator)
			}
		}
		return separators[0], nil
	}
	even := slices.DeleteFunc(slices.Clone(candidates), func(s shape) bool { return !s.even() })
	switch {
	case slices.ContainsFunc(even, func(s shape) bool { return s.separator == named }):
		return named, nil
	case len(even) == 1:
		return even[0].separator, nil
	case len(even) > 1 && len(even[0].widths) > 1:
		return 0, faultf([]remedy{{Field: "Separator"}}, "the separator could be %q or %q", even[0].separator, even[1].separator)
	}
	// No row will be misread: there is none, or a ragged one comes soon.
	return slices.MaxFunc(candidates, func(a, b shape) int { return a.width() - b.width() }).separator, nil
}
