package jsonl

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/jsonl/internal/unmarshal"
	"github.com/inputformat/inputformat/tabular"
)

// A Picker turns JSON records into rows, and leaves each value as raw JSON. For decoded values, use
// [Rows]. A Picker is not safe for concurrent use.
type Picker struct {
	choice bind.Choice
	header bind.Header // which has only the partitions
	finder finder      // of the Columns
	names  []string    // of the last row
}

// NewPicker returns a picker of the columns in choice. partitions are the partitions of the object
// that the records come from.
func NewPicker(choice tabular.Choice, partitions []inputformat.Partition) *Picker {
	p := &Picker{choice: bind.Choice(choice), header: bind.Header{Partitions: partitions}}
	p.finder = newFinder(choice.Columns)
	return p
}

// A Pick is the chosen columns of a record. It is valid as long as the record's text.
type Pick struct {
	JSON json.RawMessage // the whole record
	// Row has a value for each column: a [json.RawMessage] that points into the record, a
	// partition's string, or nil if the record lacks the column. A record that is not a JSON object
	// has the one column "value".
	Row tabular.Row
	// Lacks holds the indexes of the chosen Columns that are not Optional, and that neither the
	// record nor a partition has.
	Lacks []int
}

// Pick returns the chosen columns of a record. isValid is false if the record is not valid JSON in
// UTF-8.
func (p *Picker) Pick(record json.RawMessage) (pick Pick, isValid bool) {
	record = trimSpace(record)
	if len(record) == 0 || !p.check(record) {
		return Pick{}, false
	}
	pick.JSON, record = record, asObject(record)
	row := tabular.Row{Values: make([]any, 0, len(p.names))}
	if len(p.choice.Columns) > 0 {
		pick.Lacks = p.addChosen(&row, record)
	} else {
		p.addAll(&row, record)
	}
	for i := 0; p.choice.Partitions && i < len(p.header.Partitions); i++ {
		if partition := &p.header.Partitions[i]; bind.Find(row.Names, partition.Key) < 0 {
			p.add(&row, partition.Key, valueOfPartition(partition))
		}
	}
	p.names, pick.Row = row.Names, row
	return pick, true
}

// check also finds the values of the Columns, so that the text is parsed once.
func (p *Picker) check(record []byte) bool {
	if len(p.choice.Columns) > 0 {
		return p.finder.find(record)
	}
	return isValidText(record)
}

// isValidText holds for JSON in UTF-8.
func isValidText(text []byte) bool {
	return unmarshal.IsPlain(text) || json.Valid(text) && utf8.Valid(text)
}

// add appends a column. Rows share their names for as long as those are the same.
func (p *Picker) add(row *tabular.Row, name string, value any) {
	n := len(row.Names)
	isShared := n == 0 || &row.Names[0] == unsafe.SliceData(p.names)
	if isShared && n < len(p.names) && p.names[n] == name {
		row.Names = p.names[: n+1 : n+1]
	} else {
		row.Names = append(row.Names, strings.Clone(name))
	}
	row.Values = append(row.Values, value)
}

func (p *Picker) addChosen(row *tabular.Row, record []byte) (lacks []int) {
	for i, name := range p.choice.Columns {
		written, isFound := p.finder.Values[i], p.finder.Values[i] != nil
		if !isFound && p.finder.wasSlow {
			written, _ = findName(record, bind.Field{Name: name}, maxArrayDepth) // a path through an array gives an array all the same
		}
		var value any
		if written != nil {
			value = json.RawMessage(written)
		} else if partition := p.header.Bind(name).Partition; partition != nil {
			value, isFound = valueOfPartition(partition), true
		}
		if !isFound && !p.choice.IsOptional(name) {
			lacks = append(lacks, i)
		}
		if !slices.Contains(p.choice.Columns[:i], name) {
			p.add(row, name, value)
		}
	}
	return lacks
}

func (p *Picker) addAll(row *tabular.Row, record []byte) {
	for name, value := range members(record) {
		p.add(row, name, json.RawMessage(value))
	}
	for _, name := range p.choice.Optional {
		if lookUp(record, bind.Field{Name: name}) == nil && bind.Find(row.Names, name) < 0 {
			p.add(row, name, valueOfPartition(p.header.Bind(name).Partition))
		}
	}
}

// valueOfPartition returns nil for a partition that is null, or is nil itself.
func valueOfPartition(p *inputformat.Partition) any {
	if p == nil || p.Null {
		return nil
	}
	return p.Value
}
