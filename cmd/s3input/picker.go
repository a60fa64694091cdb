package main

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// A picker is a format of JSON whose records have only the chosen columns. A record may lack
// any, so only the end of the read can tell a name that is mistyped.
type picker struct {
	inputformat.Format[json.RawMessage]
	tabular.Choice
	isStrict bool // each record has all of its object's columns

	isSeen []atomic.Bool // for each column
	first  sync.Once
	header *tabular.Header // of the first record
}

func newPicker(format inputformat.Format[json.RawMessage], choice tabular.Choice, isStrict bool) *picker {
	return &picker{Format: format, Choice: choice, isStrict: isStrict, isSeen: make([]atomic.Bool, len(choice.Columns))}
}

func (p *picker) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := p.Format.Layout(o, head)
	layout.Lends = true
	return layout
}

func (p *picker) Open(src *inputformat.Source) (inputformat.Decoder[json.RawMessage], error) {
	decoder, err := p.Format.Open(src)
	if err != nil {
		return nil, err
	}
	return &picking{Decoder: decoder, picker: p, object: src.Object, partitions: partitionsOf(src.Object)}, nil
}

// unseen returns the error for a column that no record so far has had.
func (p *picker) unseen() error {
	if p == nil {
		return nil
	}
	p.first.Do(func() {})
	for i, name := range p.Columns {
		if p.header != nil && !p.isSeen[i].Load() && !p.IsOptional(name) {
			return p.Lacks(*p.header, name)
		}
	}
	return nil
}

type picking struct {
	inputformat.Decoder[json.RawMessage]
	picker     *picker
	object     inputformat.Object
	partitions fields
	skims      bool
	out        bytes.Buffer
}

func (d *picking) Enter(m inputformat.Midway) error {
	err := m.Enter(d.Decoder)
	d.skims = err == nil && m.Skim
	return err
}

func (d *picking) Next(record *json.RawMessage) (int64, error) {
	anchor, err := d.Decoder.Next(record)
	if err != nil || d.skims {
		return anchor, err
	}
	own := fieldsOf(string(*record))
	if len(d.picker.Columns) == 0 && (*record)[0] != '{' {
		return anchor, nil
	}
	picked, err := d.pick(own)
	d.out.Reset()
	picked.writeJSON(&d.out)
	*record = d.out.Bytes()
	return anchor, err
}

func (d *picking) pick(own fields) (picked fields, _ error) {
	p := d.picker
	header := func() tabular.Header { return tabular.Header{Columns: own.names(), Partitions: d.object.Partitions()} }
	p.first.Do(func() { p.header = new(header()) })
	for i, name := range p.Columns {
		value, isFound := own.at(name)
		if !isFound {
			value, isFound = d.partitions.named(name)
		}
		switch {
		case isFound && !p.isSeen[i].Load():
			p.isSeen[i].Store(true)
		case isFound:
		case p.isStrict && !p.IsOptional(name):
			return nil, p.Lacks(header(), name)
		default:
			value = null
		}
		if !slices.Contains(p.Columns[:i], name) {
			picked = append(picked, field{name, value})
		}
	}
	if len(p.Columns) == 0 {
		picked = own
		for _, name := range p.Optional {
			if _, isFound := own.at(name); !isFound {
				picked = picked.with(d.partitionOrNull(name))
			}
		}
	}
	if p.Partitions {
		picked = picked.with(d.partitions)
	}
	return picked, nil
}

func (d *picking) partitionOrNull(name string) fields {
	if value, isFound := d.partitions.named(name); isFound {
		return fields{{name, value}}
	}
	return fields{{name, null}}
}
