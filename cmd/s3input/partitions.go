package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/jsontext"
	"github.com/inputformat/inputformat/internal/printable"
)

// partitioner adds an object's partitions to its rows: as fields to JSON, and
// after tabs to anything else.
type partitioner struct {
	url    string
	fields []field
	line   []byte
}

type field struct {
	inputformat.Partition
	key, value []byte // as JSON
}

func (p *partitioner) add(r row, o inputformat.Object) ([]byte, error) {
	if o.URL != p.url {
		p.url, p.fields = o.URL, nil
		for _, partition := range o.Partitions() {
			f := field{partition, jsontext.AppendString(nil, partition.Key), []byte("null")}
			if !partition.Null {
				f.value = jsontext.AppendString(nil, partition.Value)
			}
			p.fields = append(p.fields, f)
		}
	}
	p.line = append(p.line[:0], r.line...)
	for _, f := range p.fields {
		switch {
		case r.isJSON:
			if err := p.addField(f); err != nil {
				return nil, &inputformat.Error{URL: o.URL, Offset: -1, Err: err}
			}
		case f.Null:
			p.line = append(p.line, "\t\\N"...)
		default:
			p.line = append(append(p.line, '\t'), printable.String(f.Value)...)
		}
	}
	return p.line, nil
}

func (p *partitioner) addField(f field) error {
	if p.line[0] != '{' {
		return errors.New("--with-partitions needs records that are JSON objects")
	}
	if bytes.Contains(p.line, f.key) {
		var fields map[string]json.RawMessage
		_ = json.Unmarshal(p.line, &fields) // it is valid
		if own, ok := fields[f.Key]; ok && bytes.Equal(bytes.Trim(own, `"`), bytes.Trim(f.value, `"`)) {
			return nil
		} else if ok {
			return fmt.Errorf("--with-partitions: a row has %s:%.100s, but lies in the partition %s", f.key, own, f.value)
		}
	}
	if p.line = p.line[:len(p.line)-1]; len(p.line) > 1 {
		p.line = append(p.line, ',')
	}
	p.line = append(append(append(append(p.line, f.key...), ':'), f.value...), '}')
	return nil
}
