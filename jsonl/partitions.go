package jsonl

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/textio"
)

// partitions adds an object's partitions to its records.
type partitions struct {
	keys   []string
	fields [][]byte // "key":"value"
	size   int      // of all fields, with commas
	claim  *inputformat.Claim
	buf    []byte
}

// newPartitions returns nil if there are none.
func newPartitions(src *inputformat.Source) *partitions {
	p := &partitions{claim: src.NewClaim()}
	for _, partition := range src.Object.Partitions() {
		if hasName(p.keys, partition.Key) {
			continue
		}
		var field bytes.Buffer
		textio.WriteJSONString(&field, partition.Key)
		if partition.Null {
			field.WriteString(":null")
		} else {
			field.WriteByte(':')
			textio.WriteJSONString(&field, partition.Value)
		}
		p.keys, p.fields = append(p.keys, partition.Key), append(p.fields, field.Bytes())
		p.size += field.Len() + len(",")
	}
	if len(p.keys) == 0 {
		return nil
	}
	return p
}

// hasName ignores letter case, as encoding/json does when it fills a struct.
func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// unread takes any value, and keeps nothing of it.
type unread struct{}

func (*unread) UnmarshalJSON([]byte) error { return nil }

// addTo returns a record that is valid until the next call. A bad one is left as it is.
func (p *partitions) addTo(record []byte) ([]byte, error) {
	switch {
	case !json.Valid(record):
		return record, nil
	case record[0] != '{':
		return nil, fmt.Errorf("%w: partitions can be added only to records that are JSON objects", inputformat.ErrUnsupported)
	}
	size := int64(len(record) + p.size)
	buf, err := p.claim.Grow(p.buf[:0], size, size+largeRecord)
	if err != nil {
		return nil, err
	}
	buf = append(buf, record[:len(record)-len("}")]...)
	taken, isEmpty := p.namesAtStake(record), len(bytes.TrimRight(buf, space)) == len("{")
	for i, key := range p.keys {
		if hasName(taken, key) {
			continue
		}
		if !isEmpty {
			buf = append(buf, ',')
		}
		buf, isEmpty = append(buf, p.fields[i]...), false
	}
	buf = append(buf, '}')
	p.buf = buf
	return buf, nil
}

// namesAtStake returns the names of a record's fields, unless a glance shows that
// none is a partition's.
func (p *partitions) namesAtStake(record []byte) []string {
	if len(record) <= largeRecord && !p.mayBeNamedIn(record) {
		return nil
	}
	var fields map[string]unread
	_ = json.Unmarshal(record, &fields) // it is a valid object
	return slices.Collect(maps.Keys(fields))
}

func (p *partitions) mayBeNamedIn(record []byte) bool {
	lower := bytes.ToLower(record)
	isMentioned := func(key string) bool { return bytes.Contains(lower, []byte(strings.ToLower(key))) }
	return slices.ContainsFunc(p.keys, isMentioned) || bytes.ContainsRune(record, '\\')
}
