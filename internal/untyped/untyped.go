// Package untyped applies a condition to the values of formats that have no schema, such as CSV, JSON and logs.
package untyped

import (
	"cmp"
	"errors"
	"slices"
	"unsafe"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/expr"
	"github.com/inputformat/inputformat/internal/recent"
)

// A Cell is a value in a format that has no schema, such as CSV or JSON.
type Cell struct {
	Text []byte
	Kind Kind
	// Time, if set, is the value in RFC 3339, for a format that spells times in some other way. A comparison with a date takes that.
	Time []byte
}

// A Kind is what a format knows of a cell.
type Kind uint8

// The kinds of cell.
const (
	// Null is a null, or a field that the record lacks.
	Null Kind = iota
	// Text has no type, so the condition's value gives it one.
	Text
	// TextOrNull is Text in data that does not say how it writes a null. An empty cell is then
	// null, except to a comparison that names the empty text. IS NULL fails with [ErrNullWord] for a word such as NULL.
	TextOrNull
	// Typed is a number or a truth value, whether or not the condition's value is quoted.
	Typed
	// Nested is a list or an object, which only IS NULL can test.
	Nested
)

// ErrNullWord is for IS NULL on a cell that may be a null or a text.
var ErrNullWord = errors.New("it may be a null or a text")

var (
	errNested = errors.New("a condition needs a column of single values")
	errTyped  = errors.New("it has a type of its own; compare it with a value of that type")
)

// A Filter applies a condition to rows of cells. It is safe for concurrent use. A format that
// has one sets [inputformat.Schema.IsUntyped].
type Filter struct {
	// Columns are the names that the condition tests.
	Columns []string

	test    test
	hasDate map[string]bool // by column
}

// A test decides one part of the condition for a row.
type test func(cells []Cell) (bool, error)

// FilterOf returns the filter for the condition of a range's object, or nil if the object has no condition.
func FilterOf(src *inputformat.Source) (*Filter, error) {
	where := src.Object.Where
	if where == "" {
		return nil, nil
	}
	return recent.Get(src, where, func() (*Filter, error) {
		c, err := where.Condition()
		if err != nil {
			return nil, err
		}
		f := &Filter{Columns: c.Columns(), hasDate: map[string]bool{}}
		f.test, err = expr.Fold(c, f.newTest, join)
		return f, err
	})
}

// HasDate reports whether one of the Columns is compared with a date that has separators. Only then is [Cell.Time] needed.
func (f *Filter) HasDate(column string) bool { return f.hasDate[column] }

// Meets takes a cell for each of the Columns. Where the answer would be a guess, it returns
// an error that names the comparison and the cell; the caller adds the row and the kind of error.
func (f *Filter) Meets(cells []Cell) (bool, error) { return f.test(cells) }

// join returns the test that any or all of some terms hold. A term's error counts only if no other
// term decides the answer, so "n != 'unknown' and n > 5" is false for the text "unknown".
func join(terms []test, isAny bool) test {
	return func(cells []Cell) (_ bool, undecided error) {
		for _, term := range terms {
			holds, err := term(cells)
			if err == nil && holds == isAny {
				return holds, nil
			}
			undecided = cmp.Or(undecided, err)
		}
		return !isAny && undecided == nil, undecided
	}
}

// A cellTest is one comparison, ready for text and for a number or truth value.
type cellTest struct {
	condition     inputformat.Condition
	asText, typed *expr.TextTest
}

func (f *Filter) newTest(c inputformat.Condition, isNegated bool) (test, error) {
	asText := expr.NewTextTest(c, isNegated)
	t, index := &cellTest{condition: c, asText: asText, typed: asText}, slices.Index(f.Columns, c.Column)
	if c.Quoted {
		t.typed = expr.NewTextTest(expr.Unquoted(c), isNegated)
	}
	f.hasDate[c.Column] = f.hasDate[c.Column] || t.typed.HasDate()
	return func(cells []Cell) (bool, error) {
		isMet, err := t.meets(&cells[index])
		if err != nil {
			return false, expr.Misapplied(c, string(cells[index].Text), err)
		}
		return isMet, nil
	}, nil
}

func (t *cellTest) meets(cell *Cell) (bool, error) {
	text := unsafe.String(unsafe.SliceData(cell.Text), len(cell.Text))
	switch {
	case cell.Kind == Null, cell.Kind == TextOrNull && text == "" && !t.asText.ListsText(""):
		return t.asText.Null, nil
	case cell.Kind == TextOrNull && t.condition.Operator == expr.IsNull && expr.IsNullWord(text):
		return false, ErrNullWord
	case cell.Time != nil && t.typed.HasDate():
		return t.typed.Meets(string(cell.Time))
	case cell.Kind == Nested && len(t.condition.Values) > 0:
		return false, errNested
	case cell.Kind != Typed:
		return t.asText.Meets(text)
	}
	isMet, err := t.typed.Meets(text)
	if err != nil {
		return false, errTyped
	}
	return isMet, nil
}
