package csv

import (
	"bytes"
	"errors"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/untyped"
)

// A rowTest applies an object's condition to its rows. Each goroutine has its own.
type rowTest struct {
	filter *untyped.Filter // nil if there is no condition
	places []int           // of each of the filter's columns in a row, or -1
	kind   untyped.Kind    // of a cell that is not null
	cells  []untyped.Cell
	strict *tokenizer // tells "" from an empty cell, if the table's own does not
}

// placeOf returns -1 for a column that may be missing and is.
func (f Rows) placeOf(column string, h bind.Header) (int, error) {
	place := bind.Find(h.Columns, column)
	switch {
	case place >= 0, f.choice().IsOptional(column):
		return place, nil
	case f.fields != nil:
		return place, bind.LacksTested(h, column, f.optionalFields)
	}
	return place, f.choice().Lacks(h, column)
}

func (f Rows) newRowTest(src *inputformat.Source, header []string, s syntax) (t rowTest, err error) {
	t.filter, err = untyped.FilterOf(src)
	if t.filter == nil || err != nil {
		return rowTest{}, err
	}
	t.kind = untyped.Text
	if f.Null == "" && !f.EmptyIsNull {
		s.emptyIsNull = true
		t.kind, t.strict = untyped.TextOrNull, &tokenizer{syntax: s}
	}
	for _, column := range t.filter.Columns {
		place, err := f.placeOf(column, bind.Header{Columns: header, Partitions: src.Object.Partitions()})
		if err != nil {
			return rowTest{}, err
		}
		t.places = append(t.places, place)
	}
	return t, nil
}

func (t rowTest) clone() rowTest {
	t.cells = nil
	if t.strict != nil {
		t.strict = &tokenizer{syntax: t.strict.syntax}
	}
	return t
}

// isQuoted reports whether an empty cell was written as "", and so is no null.
func (t *rowTest) isQuoted(text []byte, place int) bool {
	if quote := byte(t.strict.quote); !bytes.Contains(text, []byte{quote, quote}) {
		return false
	}
	_, err := t.strict.row(text, true)
	return err == nil && t.strict.cells[place] != nil
}

// meets takes the text of a row, and all its cells.
func (t *rowTest) meets(text []byte, row [][]byte) (bool, error) {
	t.cells = t.cells[:0]
	for _, place := range t.places {
		switch {
		case place < 0 || row[place] == nil:
			t.cells = append(t.cells, untyped.Cell{Kind: untyped.Null})
		case len(row[place]) == 0 && t.strict != nil && t.isQuoted(text, place):
			t.cells = append(t.cells, untyped.Cell{Kind: untyped.Text})
		default:
			t.cells = append(t.cells, untyped.Cell{Text: row[place], Kind: t.kind})
		}
	}
	isMet, err := t.filter.Meets(t.cells)
	if err != nil {
		return false, doubtf(t.remedies(err), "%v", err)
	}
	return isMet, nil
}

func (t *rowTest) remedies(err error) (all []remedy) {
	if i := slices.IndexFunc(t.cells, func(c untyped.Cell) bool { return ifNull(c.Text) != nil }); i >= 0 {
		all = ifNull(t.cells[i].Text)
	}
	if errors.Is(err, untyped.ErrNullWord) {
		all = append(all, remedy{When: "if only an empty cell is null", Field: "EmptyIsNull", Value: true})
	}
	return all
}

// ifNull returns the remedy for a cell that is how some writers spell a null, or nil.
func ifNull(cell []byte) []remedy {
	if len(cell) == 0 || !isAbsent(string(cell)) {
		return nil
	}
	return []remedy{{When: "if that is a null", Field: "Null", Value: string(cell)}}
}
