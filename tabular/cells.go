package tabular

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/expr"
)

// A Cell is a value in a format that has no schema, such as CSV or JSON.
type Cell struct {
	Text []byte
	Kind CellKind
	// Time, if set, is the value in RFC 3339, for a format that spells times in some other way. A comparison with a date takes that.
	Time []byte
}

// A CellKind is what a format knows of a cell.
type CellKind uint8

// The kinds of cell.
const (
	// CellNull is a null, or a field that the record lacks.
	CellNull CellKind = iota
	// CellText has no type, so the condition's value gives it one.
	CellText
	// CellTextOrNull is CellText in data that does not say how it writes a null. An empty cell is then
	// null, except to a comparison that names the empty text. IS NULL fails with [ErrNullWord] for a word such as NULL.
	CellTextOrNull
	// CellTyped is a number or a truth value, whether or not the condition's value is quoted.
	CellTyped
	// CellNested is a list or an object, which only IS NULL can test.
	CellNested
)

// ErrNullWord is for IS NULL on a cell that may be a null or a text.
var ErrNullWord = errors.New("it may be a null or a text")

var (
	errNested = errors.New("a condition needs a column of single values")
	errTyped  = errors.New("it has a type of its own; compare it with a value of that type")
)

// A CellFilter applies a condition to rows of cells. It is safe for concurrent use. A format that
// has one sets [inputformat.Layout.Untyped].
type CellFilter struct {
	// Columns are the names that the condition tests.
	Columns   []string
	predicate *Predicate
}

// A cellTest is a comparison of the cell at some index of the Columns.
type cellTest struct {
	index         int
	condition     inputformat.Condition
	asText, typed *expr.TextTest
}

// CellFilterOf returns the filter for the condition of a range's object, or nil if that has none.
func CellFilterOf(src *inputformat.Source) (*CellFilter, error) {
	where := src.Object.Where
	if where == "" {
		return nil, nil
	}
	return recent(src, where, func() (*CellFilter, error) {
		c, err := where.Condition()
		if err != nil {
			return nil, err
		}
		f := &CellFilter{Columns: c.Columns()}
		f.predicate, err = newPredicate(c, false, f.newComparison)
		return f, err
	})
}

func (f *CellFilter) newComparison(c inputformat.Condition, isNegated bool) (*Comparison, error) {
	asText := expr.NewTextTest(c, isNegated)
	t := &cellTest{index: slices.Index(f.Columns, c.Column), condition: c, asText: asText, typed: asText}
	if c.Quoted {
		t.typed = expr.NewTextTest(expr.Unquoted(c), isNegated)
	}
	return &Comparison{Column: c.Column, cell: t}, nil
}

// HasDate reports whether one of the Columns is compared with a date that has separators. Only then is [Cell.Time] needed.
func (f *CellFilter) HasDate(column string) bool {
	return slices.ContainsFunc(f.predicate.Comparisons(), func(c *Comparison) bool { return c.Column == column && c.cell.typed.HasDate() })
}

// Meets takes a cell for each of the Columns. Where the answer would be a guess, it returns
// an error that names the comparison and the cell; the caller adds the row and the kind of error.
func (f *CellFilter) Meets(cells []Cell) (bool, error) {
	return f.predicate.Decide(func(c *Comparison) (bool, error) {
		cell := &cells[c.cell.index]
		isMet, err := c.cell.meets(cell)
		if err != nil {
			return false, expr.Misapplied(c.cell.condition, string(cell.Text), err)
		}
		return isMet, nil
	})
}

func (t *cellTest) meets(cell *Cell) (bool, error) {
	text := unsafe.String(unsafe.SliceData(cell.Text), len(cell.Text))
	switch {
	case cell.Kind == CellNull, cell.Kind == CellTextOrNull && text == "" && !t.asText.ListsText(""):
		return t.asText.Null, nil
	case cell.Kind == CellTextOrNull && t.condition.Operator == expr.IsNull && expr.IsNullWord(text):
		return false, ErrNullWord
	case cell.Time != nil && t.typed.HasDate():
		return t.typed.Meets(string(cell.Time))
	case cell.Kind == CellNested && len(t.condition.Values) > 0:
		return false, errNested
	case cell.Kind != CellTyped:
		return t.asText.Meets(text)
	}
	isMet, err := t.typed.Meets(text)
	if err != nil {
		return false, errTyped
	}
	return isMet, nil
}
