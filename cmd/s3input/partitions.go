package main

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/jsontext"
	"github.com/inputformat/inputformat/internal/printable"
)

// A style is a way to add a partition to a row.
type style func(line []byte, p inputformat.Partition) ([]byte, error)

// asText adds a tab and the value.
func asText(line []byte, p inputformat.Partition) ([]byte, error) {
	if p.Null {
		return append(line, "\t\\N"...), nil
	}
	return append(append(line, '\t'), printable.String(p.Value)...), nil
}

// asJSON adds a field, unless the row has one of that name.
func asJSON(line []byte, p inputformat.Partition) ([]byte, error) {
	if line[0] != '{' {
		return nil, errors.New("--with-partitions needs records that are JSON objects")
	}
	key, value := jsontext.AppendString(make([]byte, 0, 64), p.Key), []byte("null")
	if !p.Null {
		value = jsontext.AppendString(make([]byte, 0, 64), p.Value)
	}
	if bytes.Contains(line, key) {
		var fields map[string]json.RawMessage
		_ = json.Unmarshal(line, &fields) // it is valid
		if fields[p.Key] != nil {
			return line, nil
		}
	}
	if line = line[:len(line)-1]; len(line) > 1 {
		line = append(line, ',')
	}
	return append(append(append(append(line, key...), ':'), value...), '}'), nil
}
