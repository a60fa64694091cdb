package jsonl

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"unsafe"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/tabular"
)

// A Picker makes rows of JSON records, with each value as it is written. [Rows] decodes the values too.
// A Picker belongs to one goroutine.
type Picker struct {
	choice bind.Choice
	header bind.Header // which has only the partitions
	finder finder      // of the Columns
	lacks  []bool
	names  []string // of the last row
}

// NewPicker returns the picker of some columns, for the records of an object that has some partitions.
func NewPicker(choice tabular.Choice, partitions []inputformat.Partition) *Picker {
	p := &Picker{choice: bind.Choice(choice), header: bind.Header{Partitions: partitions}, lacks: make([]bool, len(choice.Columns))}
	p.finder = newFinder(choice.Columns)
	return p
}

// Pick returns the chosen columns of a record, which must be valid JSON. A record that is no
// object has the one column "value". The row's values are parts of the record as [json.RawMessage], the strings of
// partitions, and nil for the names that the record lacks.
//
// lacks is true for each of the Columns that is not Optional and that neither the record nor a partition has. It is valid until the next call.
func (p *Picker) Pick(record json.RawMessage) (row tabular.Row, lacks []bool) {
	record = asObject(bytes.TrimSpace(record))
	row = tabular.Row{Values: make([]any, 0, len(p.names))}
	if len(p.choice.Columns) > 0 {
		p.addChosen(&row, record)
	} else {
		p.addAll(&row, record)
	}
	for i := 0; p.choice.Partitions && i < len(p.header.Partitions); i++ {
		if partition := &p.header.Partitions[i]; bind.Find(row.Names, partition.Key) < 0 {
			p.add(&row, partition.Key, valueOfPartition(partition))
		}
	}
	p.names = row.Names
	return row, p.lacks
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

func (p *Picker) addChosen(row *tabular.Row, record []byte) {
	p.finder.find(record)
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
		p.lacks[i] = !isFound && !p.choice.IsOptional(name)
		if !slices.Contains(p.choice.Columns[:i], name) {
			p.add(row, name, value)
		}
	}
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
