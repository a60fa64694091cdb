package table

import (
	"fmt"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/variant"
	"github.com/inputformat/inputformat/tabular"
)

// A mapping finds a table's columns in one file. Columns may have been renamed, added or widened since the
// file was written, and the values of partitions are only in the table's metadata.
type mapping struct {
	schema     *Schema
	partitions map[string]any // see [File.Values]
	needsAll   bool           // the file must have each column
}

// A mapper makes the vector of a table's column from the vector of the struct around it in the file.
type mapper struct {
	stored   int             // the column's place in that struct, or -1 for a constant
	convert  func(any) any   // gives a value the table's type, or is nil
	variants *variant.Reader // for a variant that the file calls a struct, or nil
	parts    []*mapper       // by the table's fields; nil for one that is not wanted

	vector   tabular.Vector
	children []*tabular.Vector
	values   []any
}

// newRoot returns the mapper of some of the table's fields, and what it needs of a file with some schema.
func (m mapping) newRoot(fields []Field, wanted tabular.Projection, schema tabular.Schema) (*mapper, tabular.Projection, error) {
	return m.newMapper(&Field{Kind: tabular.KindStruct, Fields: fields}, wanted, tabular.Type{Kind: tabular.KindStruct, Fields: schema})
}

func (m mapping) newMapper(f *Field, wanted tabular.Projection, stored tabular.Type) (_ *mapper, needed tabular.Projection, err error) {
	c := &mapper{vector: tabular.Vector{Type: f.Type()}, parts: make([]*mapper, len(f.Fields))}
	isPairs := f.Kind == tabular.KindMap && stored.Kind == tabular.KindList && stored.Fields[0].Type.Kind == tabular.KindStruct && len(stored.Fields[0].Type.Fields) == 2
	if isPairs { // Avro holds a map whose keys are not strings as a list of records
		stored = tabular.Type{Kind: tabular.KindMap, Fields: stored.Fields[0].Type.Fields}
	}
	if f.Kind == tabular.KindVariant && stored.Kind == tabular.KindStruct {
		c.variants, err = variant.NewReader(f.Name, stored)
		return c, stored.Whole(), err
	}
	if f.Kind != stored.Kind || !f.Kind.IsNested() || stored.Expand != nil {
		c.convert, err = conversion(f, stored)
		return c, tabular.Projection{}, err
	}
	places := []int{0, 1} // of a list's item, or a map's key and value
	if f.Kind == tabular.KindStruct {
		places, err = m.match(f.Fields, stored.Fields)
	}
	needed, c.children = tabular.Projection{}, make([]*tabular.Vector, len(f.Fields))
	for i := 0; i < len(f.Fields) && err == nil; i++ {
		if wanted[i] != nil {
			c.parts[i], err = m.newPart(&f.Fields[i], wanted[i], stored, places[i], needed)
		}
	}
	if isPairs {
		needed = tabular.Projection{0: needed}
	}
	return c, needed, err
}

// newPart returns the mapper of a field that lies at some place in a stored type, or at -1 if the file lacks it. It adds to needed.
func (m mapping) newPart(f *Field, wanted tabular.Projection, outer tabular.Type, place int, needed tabular.Projection) (*mapper, error) {
	if place < 0 {
		value, err := m.schema.defaultOf(f, m.partitions)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", inputformat.ErrBadSplit, err)
		}
		return newConstant(f, value), nil
	}
	stored := outer.Fields[place].Type
	if stored.Kind == tabular.KindNull || f.Kind == tabular.KindNull {
		if outer.Kind != tabular.KindStruct { // a list or a map needs its parts for their number
			needed[place] = stored.Whole()
		}
		return newConstant(f, nil), nil
	}
	c, within, err := m.newMapper(f, wanted, stored)
	c.stored = place
	needed.Add(tabular.Projection{place: within})
	return c, err
}

func newConstant(f *Field, value any) *mapper {
	return &mapper{stored: -1, vector: tabular.Vector{Type: f.Type(), Values: []any{value}}}
}

// apply returns the table's vector for a stored one. It is valid until the next call.
func (c *mapper) apply(stored *tabular.Vector) (v *tabular.Vector, err error) {
	v = &c.vector
	if c.variants != nil {
		v.Len, v.Valid = stored.Len, stored.Valid
		v.Values, err = c.variants.Read(stored)
		return v, err
	}
	if c.convert != nil {
		c.values = stored.AppendValues(c.values[:0])
		for i, value := range c.values {
			if value != nil {
				c.values[i] = c.convert(value)
			}
		}
		v.Len, v.Valid, v.Values = stored.Len, stored.Valid, c.values
		return v, nil
	}
	t, children := v.Type, c.children
	*v = *stored
	v.Type, v.Type.Unit, v.Type.SinceEpoch, v.Children = t, stored.Type.Unit, stored.Type.SinceEpoch, nil
	if len(stored.Values) > 0 { // a table's nested column comes boxed only if it is all null
		return v, nil
	}
	v.Children = children
	parts := stored.Children
	if t.Kind == tabular.KindMap && stored.Type.Kind == tabular.KindList && stored.Children[0].Len > 0 {
		parts = stored.Children[0].Children
	}
	for i, part := range c.parts {
		switch {
		case part == nil:
		case t.Kind == tabular.KindStruct && part.stored < 0:
			children[i] = part.constant(stored.Len, stored.Valid)
		case t.Kind != tabular.KindStruct && (part.stored < 0 || parts[0].Len == 0):
			children[i] = part.constant(parts[0].Len, nil)
		default:
			if children[i], err = part.apply(parts[part.stored]); err != nil {
				return nil, err
			}
		}
	}
	return v, nil
}

// constant returns so many rows of a constant, which is null where the struct around it is.
// For a stored column, rows must be 0.
func (c *mapper) constant(rows int, valid []bool) *tabular.Vector {
	if c.stored >= 0 {
		return &tabular.Vector{Type: c.vector.Type}
	}
	v := &c.vector
	v.Len, v.Valid, v.Index = rows, valid, slices.Grow(v.Index[:0], rows)[:rows]
	return v
}

// predicate turns a predicate on the table's columns into one on the file's: if a row meets p, it meets the result.
// A comparison of a constant is decided here, and a comparison of a converted column becomes true.
func (c *mapper) predicate(p *tabular.Predicate) *tabular.Predicate {
	stored := &tabular.Predicate{Comparison: p.Comparison, IsAny: p.IsAny}
	for _, term := range p.Terms {
		stored.Terms = append(stored.Terms, c.predicate(term))
	}
	for _, field := range p.Path {
		if c.vector.Type.Kind != tabular.KindStruct {
			return &tabular.Predicate{}
		}
		c = c.parts[field]
		switch {
		case c.stored < 0 && (len(p.Path) == 1 || c.vector.Values[0] == nil):
			return &tabular.Predicate{IsAny: !p.Comparison.Meets(c.vector.Values[0])}
		case c.stored < 0, c.convert != nil, c.variants != nil:
			return &tabular.Predicate{}
		}
		stored.Path = append(stored.Path, c.stored)
	}
	return stored
}
