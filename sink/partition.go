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
	keys    []string // escaped, and with the equals sign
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
		case c.Kind.IsNested(), c.Kind == tabular.KindBytes, c.Kind == column.KindJSON:
			return p, c.Blame(fmt.Errorf("a directory's name holds no value of kind %s", c.Kind))
		case strings.IndexAny(keys[i], "._") == 0:
			return p, c.Blame(errors.New("readers pass over a directory whose name starts with a dot or an underscore; rename the column"))
		}
		p.keys = append(p.keys, string(hive.AppendEscaped(nil, []byte(keys[i])))+"=")
	}
	return p, err
}

// appendDir appends a record's directory, such as "day=2026-03-01/kind=a%2Fb/". It uses scratch for the values.
func (p *partitioning) appendDir(dir []byte, scratch *[]byte, record reflect.Value) ([]byte, error) {
	record, err := p.record.Record(record)
	if err != nil {
		return dir, err
	}
	for i, c := range p.columns {
		text := (*scratch)[:0]
		v, err := c.Plain(c.Field(record))
		if err == nil && v.IsValid() {
			text, err = c.AppendText(text, v)
		}
		if err != nil {
			return dir, c.Blame(err)
		}
		if len(text) > 0 && (c.Kind == tabular.KindTimestamp || c.Kind == tabular.KindLocalTime) { // Hive knows only 2026-03-01 12:30:00
			text = bytes.TrimSuffix(text, []byte("Z"))
			text[len(time.DateOnly)] = ' '
		}
		dir, *scratch = append(hive.AppendValue(append(dir, p.keys[i]...), text), '/'), text
	}
	return dir, nil
}
