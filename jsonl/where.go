package jsonl

import (
	"slices"

	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/untyped"
	"github.com/inputformat/inputformat/jsonl/internal/unmarshal"
)

// A finder finds the values of some names in records. Each goroutine has its own.
type finder struct {
	*unmarshal.Picker
	names   []string
	wasSlow bool // the last record was not plain, or had an array on the path to a name
}

func newFinder(names []string) finder {
	return finder{Picker: unmarshal.NewPicker(names), names: names}
}

// find sets the Values, and reports false for a text that is not JSON in UTF-8.
func (f *finder) find(record []byte) (isValid bool) {
	if record[0] != '{' && unmarshal.Valid(record) {
		record = asObject(record)
	}
	f.wasSlow = !f.Pick(record)
	if f.wasSlow && !isValidText(record) {
		return false
	}
	for i := 0; f.wasSlow && i < len(f.names); i++ {
		f.Values[i] = lookUp(record, bind.Field{Name: f.names[i]})
	}
	return true
}

// asObject gives a record that is no object its one column, "value".
func asObject(record []byte) []byte {
	if record[0] == '{' {
		return record
	}
	return slices.Concat([]byte(`{"value":`), record, []byte("}"))
}

// A recordTest applies an object's condition to its records. Each goroutine has its own.
type recordTest struct {
	finder
	filter *untyped.Filter
	cells  []untyped.Cell
}

// newRecordTest returns nil for a nil filter.
func newRecordTest(filter *untyped.Filter) *recordTest {
	if filter == nil {
		return nil
	}
	return &recordTest{newFinder(filter.Columns), filter, make([]untyped.Cell, len(filter.Columns))}
}

// rulesOut reports whether a record does not meet the condition. It leaves a broken record for the decoder to refuse.
func (t *recordTest) rulesOut(record []byte) (bool, error) {
	if t == nil || !t.find(record) {
		return false, nil
	}
	for i, value := range t.Values {
		t.cells[i] = cellOf(value)
	}
	isMet, err := t.filter.Meets(t.cells)
	return !isMet && err == nil, err
}

// cellOf takes a string for text of no type, since JSON has no other way to write a date or a long number.
func cellOf(value []byte) untyped.Cell {
	switch {
	case value == nil || value[0] == 'n':
		return untyped.Cell{Kind: untyped.Null}
	case value[0] == '"':
		return untyped.Cell{Text: unquote(value), Kind: untyped.Text}
	case value[0] == '{' || value[0] == '[':
		return untyped.Cell{Text: value, Kind: untyped.Nested}
	}
	return untyped.Cell{Text: value, Kind: untyped.Typed}
}
