package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
)

// A picker is a format of JSON whose records have only the chosen columns. A record may lack
// any, so only the end of the read can tell a name that is mistyped.
type picker struct {
	inputformat.Format[json.RawMessage]
	bind.Choice
	isStrict bool // each record has all of its object's columns

	isSeen []atomic.Bool // for each column
	first  sync.Once
	header *bind.Header // of the first record
}

func newPicker(format inputformat.Format[json.RawMessage], choice bind.Choice, isStrict bool) *picker {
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
	if len(d.picker.Columns) == 0 && (*record)[0] != '{' {
		return anchor, nil
	}
	picked, err := d.pick(string(*record))
	d.out.Reset()
	picked.writeJSON(&d.out)
	*record = d.out.Bytes()
	return anchor, err
}

// headerOf has the paths of nested fields too.
func (d *picking) headerOf(record string) bind.Header {
	var t jsonType
	t.add(record, 0)
	header := bind.Header{Partitions: d.object.Partitions()}
	for _, column := range t.columns("") {
		header.Columns = append(header.Columns, column.Name)
	}
	return header
}

func (d *picking) pick(record string) (picked fields, _ error) {
	p, own := d.picker, fieldsOf(record)
	p.first.Do(func() { p.header = new(d.headerOf(record)) })
	for i, name := range p.Columns {
		value, isFound := own.at(name)
		if value == "" {
			value, isFound = d.partitions.named(name)
		}
		switch {
		case isFound && !p.isSeen[i].Load():
			p.isSeen[i].Store(true)
		case isFound:
		case p.isStrict && !p.IsOptional(name):
			return nil, p.Lacks(d.headerOf(record), name)
		}
		if !slices.Contains(p.Columns[:i], name) {
			picked = append(picked, field{name, cmp.Or(value, null)})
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
