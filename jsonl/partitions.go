package jsonl

import (
	"bytes"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/jsonl/internal/unmarshal"
	"github.com/inputformat/inputformat/textio"
)

// partitions adds an object's partitions to the text of its records.
type partitions struct {
	keys   []string
	fields [][]byte // "key":"value"
	size   int      // of all fields, with commas
}

// newPartitions returns nil if there are none.
func newPartitions(all []inputformat.Partition) *partitions {
	p := &partitions{}
	for _, partition := range all {
		if hasName(p.keys, partition.Key) {
			continue
		}
		var field bytes.Buffer
		textio.WriteJSONString(&field, partition.Key)
		field.WriteByte(':')
		field.Write(jsonValue(partition))
		p.keys, p.fields = append(p.keys, partition.Key), append(p.fields, field.Bytes())
		p.size += field.Len() + len(",")
	}
	if len(p.keys) == 0 {
		return nil
	}
	return p
}

func jsonValue(p inputformat.Partition) []byte {
	if p.Null {
		return []byte("null")
	}
	var value bytes.Buffer
	textio.WriteJSONString(&value, p.Value)
	return value.Bytes()
}

// hasName ignores letter case, as encoding/json does when it fills a struct.
func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// appendWith appends a JSON object with the partitions that it lacks. A bad record is left as it is.
func (p *partitions) appendWith(buf, record []byte) []byte {
	if !unmarshal.Valid(record) {
		return append(buf, record...)
	}
	buf = append(buf, record[:len(record)-len("}")]...)
	isEmpty := skipSpace(record[1:])[0] == '}'
	has := make([]bool, len(p.keys))
	findFields(record, p.keys, has)
	for i, field := range p.fields {
		if has[i] {
			continue
		}
		if !isEmpty {
			buf = append(buf, ',')
		}
		buf, isEmpty = append(buf, field...), false
	}
	return append(buf, '}')
}
