// Package variant reads columns of the type variant, whose values are as free as those of JSON.
// Parquet stores such a column as a struct, and may shred the usual parts of the values into columns of their own:
//
//	metadata      the names of the keys
//	value         the value in the binary encoding, as far as it is not shredded
//	typed_value   a scalar, a list of {value, typed_value}, or a struct with a {value, typed_value} for each key
//
// So {"id": 7, "tag": "x"} may be typed_value.id.typed_value = 7, with {"tag": "x"} in value.
package variant

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	lib "github.com/parquet-go/parquet-go/variant"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// A Reader turns the structs of one column into variants.
type Reader struct {
	name     string
	root     *part
	metadata int // its place in the struct

	keys     map[string]lib.Metadata // by the metadata of some recent rows
	keysSize int
	values   []any
}

// A part is a struct {value, typed_value}, of which either field may be left out.
type part struct {
	valueAt, typedAt int // places in the struct, or -1
	kind             tabular.Kind
	parts            []*part // of a typed list's item, or of a typed struct's fields

	// These are of the vector at hand.
	value, typed *tabular.Vector
	scalars      []any
}

// NewReader takes the type that the column is stored as.
func NewReader(name string, stored tabular.Type) (_ *Reader, err error) {
	r := &Reader{name: name, metadata: slices.Index(stored.Names(), "metadata"), keys: map[string]lib.Metadata{}}
	r.root, err = newPart(stored)
	if err == nil && !isBinary(stored, r.metadata) {
		err = errors.New("it has no metadata")
	}
	if err != nil {
		return nil, fmt.Errorf("%w: the variant %q is stored in a way that is not valid: %w", inputformat.ErrUnsupported, name, err)
	}
	return r, nil
}

func isBinary(t tabular.Type, place int) bool {
	return place >= 0 && (t.Fields[place].Type.Kind == tabular.KindBytes || t.Fields[place].Type.Kind == tabular.KindString)
}

func newPart(t tabular.Type) (*part, error) {
	p := &part{valueAt: slices.Index(t.Names(), "value"), typedAt: slices.Index(t.Names(), "typed_value")}
	switch {
	case t.Kind != tabular.KindStruct, p.valueAt < 0 && p.typedAt < 0, p.valueAt >= 0 && !isBinary(t, p.valueAt):
		return nil, fmt.Errorf("%.200v is no struct of a value and a typed_value", t)
	case p.typedAt < 0:
		return p, nil
	}
	typed := t.Fields[p.typedAt].Type
	p.kind = typed.Kind
	if slices.Contains([]tabular.Kind{tabular.KindMap, tabular.KindUint, tabular.KindInterval}, p.kind) {
		return nil, fmt.Errorf("a typed_value is %.200v", typed)
	}
	for _, field := range typed.Fields {
		inner, err := newPart(field.Type)
		if err != nil {
			return nil, err
		}
		p.parts = append(p.parts, inner)
	}
	return p, nil
}

// Read returns the value of each row, as a [tabular.Row] holds it. The slice is valid until the next call.
func (r *Reader) Read(stored *tabular.Vector) ([]any, error) {
	r.values = slices.Grow(r.values[:0], stored.Len)[:stored.Len]
	clear(r.values)
	if stored.Len == 0 {
		return nil, nil
	}
	r.root.point(stored)
	for row := range r.values {
		if isNull(stored, row) {
			continue
		}
		keys, err := r.keysOf(bytesAt(stored.Children[r.metadata], row))
		if err == nil {
			r.values[row], _, err = r.root.read(keys, row)
		}
		if err != nil {
			return nil, fmt.Errorf("%w: the column %q has an invalid variant: %.300s", inputformat.ErrCorrupt, r.name, err.Error())
		}
	}
	return r.values, nil
}

func (r *Reader) keysOf(metadata string) (keys lib.Metadata, err error) {
	const mostKept = 64 << 10
	keys, isKnown := r.keys[metadata]
	if isKnown {
		return keys, nil
	}
	r.keysSize += len(metadata)
	if r.keysSize > mostKept {
		clear(r.keys)
		r.keysSize = len(metadata)
	}
	if keys, err = lib.DecodeMetadata([]byte(metadata)); err == nil {
		r.keys[strings.Clone(metadata)] = keys
	}
	return keys, err
}

func isNull(v *tabular.Vector, row int) bool { return v == nil || len(v.Valid) > 0 && !v.Valid[row] }

func bytesAt(v *tabular.Vector, row int) string {
	switch {
	case isNull(v, row):
		return ""
	case len(v.Index) > 0:
		return v.Strings[v.Index[row]]
	}
	return v.Strings[row]
}

// point has the part and the parts within it read from a vector.
func (p *part) point(v *tabular.Vector) {
	if p.valueAt >= 0 {
		p.value = v.Children[p.valueAt]
	}
	if p.typedAt < 0 {
		return
	}
	p.typed = v.Children[p.typedAt]
	if !p.kind.IsNested() {
		p.scalars = p.typed.AppendValues(p.scalars[:0])
	}
	for i, inner := range p.parts {
		inner.point(p.typed.Children[i])
	}
}

// read returns a row's value. Where both fields are null, an object lacks the key, and anything else is null.
func (p *part) read(keys lib.Metadata, row int) (value any, isPresent bool, err error) {
	hasValue := !isNull(p.value, row)
	if hasValue {
		value, err = decode(keys, bytesAt(p.value, row))
	}
	switch {
	case err != nil, isNull(p.typed, row), p.kind == tabular.KindNull:
		return value, hasValue, err
	case p.kind == tabular.KindStruct:
		object, isObject := value.(map[string]any)
		if hasValue && !isObject {
			return nil, false, errors.New("it has shredded fields, and is no object")
		}
		return p.readObject(keys, row, object)
	case hasValue:
		return nil, false, errors.New("it has both a value and a typed_value")
	case p.kind == tabular.KindList:
		first := int(p.typed.Offsets[row])
		items := make([]any, int(p.typed.Offsets[row+1])-first)
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], _, err = p.parts[0].read(keys, first+i)
		}
		return items, true, err
	}
	return p.scalars[row], true, nil
}

// readObject adds the shredded fields to the other fields of an object, which may be nil.
func (p *part) readObject(keys lib.Metadata, row int, object map[string]any) (any, bool, error) {
	if object == nil {
		object = make(map[string]any, len(p.parts))
	}
	for i, field := range p.parts {
		name := p.typed.Type.Fields[i].Name
		if _, isTwice := object[name]; isTwice {
			return nil, false, fmt.Errorf("its key %q is shredded, and is in its value too", name)
		}
		value, isPresent, err := field.read(keys, row)
		if err != nil {
			return nil, false, err
		}
		if isPresent {
			object[name] = value
		}
	}
	return object, true, nil
}
