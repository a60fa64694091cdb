package jsonl

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/textio"
)

// partitions adds an object's partitions to the text of its records.
type partitions struct {
	keys   []string
	fields [][]byte // "key":"value"
	has    []bool   // which of them the last record has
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
		field.WriteByte(':')
		field.Write(jsonValue(partition))
		p.keys, p.fields = append(p.keys, partition.Key), append(p.fields, field.Bytes())
		p.size += field.Len() + len(",")
	}
	if len(p.keys) == 0 {
		return nil
	}
	p.has = make([]bool, len(p.keys))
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

// addTo takes a JSON object, and returns one that is valid until the next call.
// A bad record is left as it is.
func (p *partitions) addTo(record []byte) ([]byte, error) {
	if !json.Valid(record) {
		return record, nil
	}
	size := int64(len(record) + p.size)
	buf, err := p.claim.Grow(p.buf[:0], size, size+largeRecord)
	if err != nil {
		return nil, err
	}
	buf = append(buf, record[:len(record)-len("}")]...)
	isEmpty := len(bytes.TrimRight(buf, space)) == len("{")
	findFields(record, p.keys, p.has)
	for i, field := range p.fields {
		if p.has[i] {
			continue
		}
		if !isEmpty {
			buf = append(buf, ',')
		}
		buf, isEmpty = append(buf, field...), false
	}
	buf = append(buf, '}')
	p.buf = buf
	return buf, nil
}

// findFields notes in has which names a valid JSON object has fields of, in any
// letter case. It only skims the text, which costs far less than decoding it.
func findFields(object []byte, names []string, has []bool) {
	clear(has)
	depth, last := 0, []byte(nil) // the last string, with its quotes
	for i := 0; i < len(object); i++ {
		switch object[i] {
		case '"':
			last = firstString(object[i:])
			i += len(last) - 1
		case '{':
			depth++
		case '}':
			depth--
		case ':':
			if depth == 1 {
				noteField(last, names, has)
			}
		}
	}
}

// firstString returns the JSON string that valid text starts with.
func firstString(text []byte) []byte {
	for end := 0; ; {
		end += 1 + bytes.IndexByte(text[end+1:], '"')
		backslashes := 0
		for text[end-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return text[:end+1]
		}
	}
}

func noteField(quoted []byte, names []string, has []bool) {
	field := quoted[1 : len(quoted)-1]
	if slices.Contains(field, '\\') {
		var unescaped string
		_ = json.Unmarshal(quoted, &unescaped) // it is a valid string
		field = []byte(unescaped)
	}
	for i, name := range names {
		has[i] = has[i] || bytes.EqualFold(field, []byte(name))
	}
}
