package jsonl

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/structs"
	"github.com/inputformat/inputformat/jsonl/internal/unmarshal"
	"github.com/inputformat/inputformat/tabular"
)

// Rows is the format of JSON as rows of any schema. Its zero value is ready to use.
//
// A JSON object becomes a [tabular.Row] with its keys in their order, and an array becomes a []any.
// A number is an int64 if it is written as an integer, and otherwise a [tabular.Decimal] with all
// its digits. A record that is not a JSON object has the one column "value".
type Rows struct {
	Views
	// Columns, if set, picks the columns and their order, as [tabular.Choice] says. A column is
	// null in a record that lacks it. But a name that no record of the input has is an error,
	// unless the name is in Optional.
	Columns []string
}

// Layout implements [inputformat.Format].
func (f Rows) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := f.Views.Layout(o, head)
	layout.Lends = false
	if len(f.Columns) > 0 {
		layout.Schema = withFields(layout.Schema, f.survey)
	}
	return layout
}

func (f Rows) survey(src *inputformat.Source) (map[string]error, error) {
	var columns []*sought
	for _, name := range f.Columns {
		columns = append(columns, &sought{Field: bind.Field{Name: name, Type: reflect.TypeFor[any]()}, paths: []string{name}})
	}
	return f.seek(src, reflect.TypeFor[struct{}](), columns, makeOptional)
}

// Open implements [inputformat.Format].
func (f Rows) Open(src *inputformat.Source) (inputformat.Decoder[tabular.Row], error) {
	choice := tabular.Choice{Columns: f.Columns, Optional: f.Optional, Partitions: f.Partitions}
	newMaker := func() quick[tabular.Row] { return &rowMaker{picker: NewPicker(choice, src.Object.Partitions())} }
	f.Partitions = false // the picker adds them
	return open(f.Views, src, kind[tabular.Row]{
		newQuick: newMaker, idle: new(sync.Pool),
		exactly: func(text []byte, _ *tabular.Row) error { return unmarshal.Check(text) }, // a rowMaker takes all that is valid
	})
}

// A rowMaker is the quick decoder of [Rows].
type rowMaker struct {
	picker  *Picker
	strings structs.Arena
	allowance
	names [][]string // the keys of the last object at each depth, which the next is likely to share
}

func (m *rowMaker) Decode(text []byte, record *tabular.Row) bool {
	if m.IsFull() {
		return false
	}
	pick, isValid := m.picker.Pick(text)
	if !isValid {
		return false
	}
	row := pick.Row
	for i, value := range row.Values {
		if written, isWritten := value.(json.RawMessage); isWritten {
			row.Values[i], _ = m.cutValue(written, 1)
		}
	}
	*record = m.shareNames(row, 0)
	return true
}

// cutValue decodes the value that a text of valid JSON starts with, and returns the text from the next token on.
func (m *rowMaker) cutValue(text []byte, depth int) (value any, rest []byte) {
	m.spent += perValue
	if text[0] == '[' || text[0] == '{' {
		return m.cutNested(text, depth)
	}
	n := cmp.Or(valueLength(text), len(text)) // a number may end with the text
	switch text[0] {
	case '"':
		value = m.strings.String(unquote(text[:n]))
	case 't', 'f':
		value = text[0] == 't'
	case 'n':
	default:
		value = numberOf(text[:n])
	}
	return value, skipSpace(text[n:])
}

func (m *rowMaker) cutNested(text []byte, depth int) (_ any, rest []byte) {
	row, isObject := tabular.Row{Values: []any{}}, text[0] == '{'
	for rest = skipSpace(text[1:]); rest[0] != ']' && rest[0] != '}'; {
		if isObject {
			n := valueLength(rest)
			key := unquote(rest[:n])
			row.Names, rest = append(row.Names, unsafe.String(unsafe.SliceData(key), len(key))), skipSpace(skipSpace(rest[n:])[len(":"):])
		}
		var value any
		value, rest = m.cutValue(rest, depth+1)
		row.Values, rest = append(row.Values, value), skipSpace(bytes.TrimPrefix(rest, []byte(",")))
	}
	if isObject {
		return m.shareNames(row, depth), skipSpace(rest[1:])
	}
	return row.Values, skipSpace(rest[1:])
}

// shareNames returns a row whose names do not point into the text. Of two equal keys the last counts, as for encoding/json.
func (m *rowMaker) shareNames(row tabular.Row, depth int) tabular.Row {
	for len(m.names) <= depth {
		m.names = append(m.names, nil)
	}
	if slices.Equal(row.Names, m.names[depth]) {
		return tabular.Row{Names: m.names[depth], Values: row.Values}
	}
	distinct, places := tabular.Row{Values: row.Values[:0]}, make(map[string]int, len(row.Names))
	for i, name := range row.Names {
		if place, isRepeated := places[name]; isRepeated {
			distinct.Values[place] = row.Values[i]
			continue
		}
		places[name] = len(distinct.Names)
		distinct.Names, distinct.Values = append(distinct.Names, strings.Clone(name)), append(distinct.Values, row.Values[i])
	}
	m.names[depth] = distinct.Names
	return distinct
}

// numberOf returns a JSON number as a [tabular.Row] holds it.
func numberOf(text []byte) any {
	if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		return n
	}
	return tabular.Decimal(text)
}
