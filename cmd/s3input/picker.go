package main

import (
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/tabular"
)

// A picker makes rows of JSON records, with only the chosen columns if there are any. A record may lack
// a column, so only the end of the read can tell a name that is mistyped.
type picker struct {
	records  inputformat.Format[json.RawMessage]
	choice   tabular.Choice
	isStrict bool // each record has all of its object's columns

	isSeen []atomic.Bool // for each of the Columns
	first  sync.Once
	names  []string // that the first record has, or nil if there was none
}

func newPicker(records inputformat.Format[json.RawMessage], choice tabular.Choice, isStrict bool) *picker {
	return &picker{records: records, choice: choice, isStrict: isStrict, isSeen: make([]atomic.Bool, len(choice.Columns))}
}

func (p *picker) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := p.records.Layout(o, head)
	layout.Lends = true
	return layout
}

func (p *picker) Open(src *inputformat.Source) (inputformat.Decoder[tabular.Row], error) {
	records, err := p.records.Open(src)
	if err != nil {
		return nil, err
	}
	partitions := src.Object.Partitions()
	return &picking{Decoder: records, picker: p, partitions: partitions, columns: jsonl.NewPicker(p.choice, partitions)}, nil
}

// picking is a picker's decoder.
type picking struct {
	inputformat.Decoder[json.RawMessage]
	*picker
	partitions []inputformat.Partition
	columns    *jsonl.Picker
	record     json.RawMessage
	skims      bool // the records are only counted, and need not be set
}

func (p *picking) Enter(m inputformat.Midway) error {
	err := m.Enter(p.Decoder)
	p.skims = err == nil && m.Skim
	return err
}

func (p *picking) Next(row *tabular.Row) (int64, error) {
	anchor, err := p.Decoder.Next(&p.record)
	if err != nil || p.skims {
		return anchor, err
	}
	var lacks []bool
	*row, lacks = p.columns.Pick(p.record)
	p.first.Do(func() { p.names = namesIn(p.record, p.partitions) })
	for i, isLacking := range lacks {
		if isLacking && p.isStrict {
			return anchor, errNoColumn(p.choice.Columns[i], namesIn(p.record, p.partitions))
		}
		if !isLacking && !p.isSeen[i].Load() {
			p.isSeen[i].Store(true)
		}
	}
	return anchor, nil
}

// unseen returns the error for a column that no record so far has had.
func (p *picker) unseen() error {
	if p == nil {
		return nil
	}
	p.first.Do(func() {})
	for i, name := range p.choice.Columns {
		if p.names != nil && !p.isSeen[i].Load() {
			return errNoColumn(name, p.names)
		}
	}
	return nil
}

// namesIn returns the names that --columns can take of a record: its fields, the paths into them, and its partitions.
func namesIn(record []byte, partitions []inputformat.Partition) []string {
	var t jsonType
	t.add(gjson.ParseBytes(record), 0)
	names := []string{}
	for _, c := range t.columns("") {
		names = append(names, c.Name)
	}
	for _, p := range partitions {
		names = append(names, p.Key)
	}
	return names
}

func errNoColumn(name string, present []string) error {
	err := fmt.Errorf("%w: there is no column %q, only %.1000s", inputformat.ErrUnsupported, name, fmt.Sprintf("%q", present))
	return inputformat.Advise(err, inputformat.Remedy{When: "if some objects may lack it", Field: "Optional", Value: name})
}
