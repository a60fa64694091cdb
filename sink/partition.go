package sink

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/inputformat/inputformat/internal/hive"
	"github.com/inputformat/inputformat/sink/internal/column"
	"github.com/inputformat/inputformat/tabular"
)

// A partitioning finds the directory of each record. Its zero value has no partitions.
type partitioning struct {
	record  *column.Column
	columns []*column.Column
	keys    []string
}

func newPartitioning(t reflect.Type, tag string, keys []string) (p partitioning, err error) {
	switch {
	case len(keys) == 0:
		return p, nil
	case tag == "":
		return p, errors.New("this format has no columns to partition by")
	}
	p.record, p.columns, err = column.OfStruct(t, tag, keys)
	for i, c := range p.columns {
		switch {
		case c.Kind.IsNested(), c.Kind == tabular.KindBytes:
			return p, c.Blame(fmt.Errorf("a directory's name holds no value of kind %s", c.Kind))
		case strings.IndexAny(keys[i], "._") == 0:
			return p, c.Blame(errors.New("readers pass over a directory whose name starts with a dot or an underscore; rename the column"))
		}
	}
	p.keys = keys
	return p, err
}

// appendKey appends bytes that stand for a record's directory, and are quicker to make. It sets values to those of the partitions.
func (p *partitioning) appendKey(key []byte, values []column.Value, record column.Value) ([]byte, error) {
	record, err := p.record.Record(record)
	if err != nil {
		return key, err
	}
	for i, c := range p.columns {
		values[i], err = c.Plain(c.Field(record))
		switch {
		case err != nil:
			return key, c.Blame(err)
		case values[i] == nil:
			key = append(key, 0)
		default:
			key = c.AppendKey(append(key, 1), values[i])
		}
	}
	return key, nil
}

// dirOf returns the directory for some values, such as "day=2026-03-01/kind=a%2Fb/".
func (p *partitioning) dirOf(values []column.Value) (dir string, err error) {
	for i, c := range p.columns {
		var text []byte
		if values[i] != nil {
			text, err = c.AppendText(nil, values[i])
		}
		if err != nil {
			return "", c.Blame(err)
		}
		if len(text) > 0 && (c.Kind == tabular.KindTimestamp || c.Kind == tabular.KindLocalTime) { // Hive knows only 2026-03-01 12:30:00
			text = bytes.TrimSuffix(text, []byte("Z"))
			text[len(time.DateOnly)] = ' '
		}
		dir += hive.Dir(p.keys[i], string(text))
	}
	return dir, nil
}
