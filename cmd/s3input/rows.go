package main

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/textio"
)

// A row is a record that has columns, as its format lends it. A [tabular.View] is one.
type row interface {
	WriteJSON(textio.Buffer)
	Names() []string
	// Row returns a copy that can be kept.
	Row() tabular.Row
}

// A style is how rows are printed ahead of their turn: as JSON, as the rows of a sheet, or not at all.
type style struct {
	isJSON bool
	sheet  *sheet
}

func (s style) ofVectors() func() textio.Printer[tabular.View] {
	newJSON := func() textio.Printer[tabular.View] {
		return func(b []byte, v tabular.View) []byte { return v.AppendJSON(b) }
	}
	return choose(s, newJSON, func(b []byte, v tabular.View) []byte { return s.sheet.appendRow(b, len(v.Names()), v.AppendCell) })
}

func (s style) ofCells() func() textio.Printer[csv.View] {
	return choose(s, newCellPrinter, func(b []byte, v csv.View) []byte {
		return s.sheet.appendRow(b, len(v.Cells), func(b []byte, i int) ([]byte, bool) { return append(b, v.Cells[i]...), v.Cells[i] == nil })
	})
}

func (s style) ofPicks() func() textio.Printer[jsonl.Pick] {
	newJSON := func() textio.Printer[jsonl.Pick] {
		return func(b []byte, p jsonl.Pick) []byte { return p.Row.AppendJSON(b) }
	}
	return choose(s, newJSON, func(b []byte, p jsonl.Pick) []byte { return s.sheet.appendValues(b, p.Row.Values) })
}

func choose[T any](s style, newJSON func() textio.Printer[T], inSheet textio.Printer[T]) func() textio.Printer[T] {
	switch {
	case s.isJSON:
		return newJSON
	case s.sheet != nil:
		return func() textio.Printer[T] { return inSheet }
	}
	return nil
}

// A cellRow is a row of CSV.
type cellRow struct{ view *csv.View }

func (r cellRow) Names() []string { return r.view.Names }

func (r cellRow) Row() tabular.Row { return r.with(func(cell []byte) any { return string(cell) }) }

func (r cellRow) WriteJSON(out textio.Buffer) {
	r.with(func(cell []byte) any { return cell }).WriteJSON(out)
}

func (r cellRow) with(valueOf func(cell []byte) any) tabular.Row {
	values := make([]any, len(r.view.Cells))
	for i, cell := range r.view.Cells {
		if cell != nil {
			values[i] = valueOf(cell)
		}
	}
	return tabular.Row{Names: r.view.Names, Values: values}
}

// newCellPrinter returns a printer of JSON for the rows of one table, which escapes the names once.
func newCellPrinter() textio.Printer[csv.View] {
	var leads []string // what comes before each cell
	return func(b []byte, v csv.View) []byte {
		for before := "{"; len(leads) < len(v.Names); before = "," {
			leads = append(leads, string(textio.AppendJSONString([]byte(before), v.Names[len(leads)]))+":")
		}
		for i, cell := range v.Cells {
			b = append(b, leads[i]...)
			if cell == nil {
				b = append(b, "null"...)
			} else {
				b = textio.AppendJSONString(b, cell)
			}
		}
		return append(b, '}')
	}
}

// A pickedRow is some columns of a JSON record.
type pickedRow struct{ row *tabular.Row }

func (r pickedRow) Names() []string             { return r.row.Names }
func (r pickedRow) WriteJSON(out textio.Buffer) { r.row.WriteJSON(out) }

func (r pickedRow) Row() tabular.Row {
	values := slices.Clone(r.row.Values)
	for i, value := range values {
		if written, isLent := value.(json.RawMessage); isLent {
			values[i] = json.RawMessage(bytes.Clone(written))
		}
	}
	return tabular.Row{Names: r.row.Names, Values: values}
}

// A writtenRow is a JSON record that is printed as it is. Only the output auto does so, which needs no columns.
type writtenRow json.RawMessage

func (r *writtenRow) Names() []string             { return nil }
func (r *writtenRow) Row() tabular.Row            { return tabular.Row{} }
func (r *writtenRow) WriteJSON(out textio.Buffer) { textio.WriteCompactJSON(out, *r) }

func newCompacter() textio.Printer[json.RawMessage] {
	return func(b []byte, record json.RawMessage) []byte { return textio.AppendCompactJSON(b, record) }
}
