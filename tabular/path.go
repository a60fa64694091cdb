package tabular

import (
	"fmt"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
)

// A path leads from a struct to a column within it, by places in [Type.Fields]. Through a list, a path gives
// a list: with items list<struct<sku, price>>, the name items.price is the path {0, 0, 1} to a list of prices.
type path []int

// fields returns the fields of a struct, also if the struct holds itself.
func (t *Type) fields() []Column {
	if t.Expand != nil {
		return t.Expand()
	}
	return t.Fields
}

// find returns the path that a name means, or nil. A name that is no field of the struct may have dots, as in addr.city.
func (t *Type) find(name string) path {
	if t.Kind == KindList {
		return t.through(0, name)
	}
	if t.Kind != KindStruct {
		return nil
	}
	names := Type{Fields: t.fields()}.Names()
	if i := bind.Find(names, name); i >= 0 {
		return path{i}
	}
	for dot := range len(name) {
		if name[dot] != '.' {
			continue
		}
		if found := t.through(bind.Find(names, name[:dot]), name[dot+1:]); found != nil {
			return found
		}
	}
	return nil
}

// through is find for a name within one field, which may be -1 for none.
func (t *Type) through(field int, name string) path {
	if field < 0 {
		return nil
	}
	if rest := t.fields()[field].Type.find(name); rest != nil {
		return append(path{field}, rest...)
	}
	return nil
}

// header returns the names that a struct has values for, with the path of each: the struct's fields, and
// those of some wanted names that lead into the fields.
func (t *Type) header(partitions []inputformat.Partition, wanted []string) (bind.Header, []path) {
	names, paths := t.Names(), make([]path, len(t.Fields))
	for i := range paths {
		paths[i] = path{i}
	}
	for _, name := range wanted {
		if !strings.Contains(name, ".") || bind.Find(names, name) >= 0 {
			continue
		}
		if p := t.find(name); p != nil {
			names, paths = append(names, name), append(paths, p)
		}
	}
	return bind.Header{Columns: names, Partitions: partitions}, paths
}

// checkOutsideVariants refuses a name that leads into a variant. Taken for a missing column, it would be null in every row.
func (t *Type) checkOutsideVariants(names []string) error {
	for _, name := range names {
		for dot := range len(name) {
			if name[dot] != '.' || t.find(name) != nil {
				continue
			}
			if p := t.find(name[:dot]); p != nil && p.typeIn(*t).Kind == KindVariant {
				return fmt.Errorf("%w: %q leads into the variant %q, which is only read whole", inputformat.ErrUnsupported, name, name[:dot])
			}
		}
	}
	return nil
}

// typeIn returns the type that the path leads to.
func (p path) typeIn(t Type) Type {
	if len(p) == 0 {
		return t
	}
	inner := p[1:].typeIn(t.fields()[p[0]].Type)
	if t.Kind == KindList {
		return listOf(inner)
	}
	return inner
}

func listOf(item Type) Type { return Type{Kind: KindList, Fields: []Column{{Type: item}}} }

// projectionIn returns what is wanted of a type, given what is wanted of the column that the path leads to.
func (p path) projectionIn(t Type, wanted Projection) Projection {
	switch {
	case len(p) == 0:
		return wanted
	case t.Expand != nil: // which is read whole
		return Projection{}
	case t.Kind == KindList:
		wanted = wanted[0]
	}
	return Projection{p[0]: p[1:].projectionIn(t.Fields[p[0]].Type, wanted)}
}

// vectorIn returns the column that the path leads to.
func (p path) vectorIn(v *Vector) *Vector {
	switch {
	case len(p) == 0:
		return v
	case v.isBoxed() || v.Len == 0:
		values := make([]any, len(v.Values))
		for i, value := range v.Values {
			values[i] = p.valueIn(value)
		}
		return &Vector{Type: p.typeIn(v.Type), Len: v.Len, Valid: v.Valid, Values: values, Index: v.Index}
	case v.Type.Kind == KindList:
		items := p[1:].vectorIn(v.Children[0])
		return &Vector{Type: listOf(items.Type), Len: v.Len, Valid: v.Valid, Offsets: v.Offsets, Children: []*Vector{items}}
	}
	return p[1:].vectorIn(v.Children[p[0]])
}

// valueIn is vectorIn for a value of a [Row].
func (p path) valueIn(value any) any {
	if len(p) == 0 {
		return value
	}
	switch v := value.(type) {
	case Row:
		return p[1:].valueIn(v.Values[p[0]])
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = p[1:].valueIn(item)
		}
		return items
	}
	return nil
}

// Whole returns the projection that wants every field of the type, at every depth.
func (t Type) Whole() Projection {
	whole := Projection{}
	for i := range t.Fields {
		whole[i] = t.Fields[i].Type.Whole()
	}
	return whole
}

// nulls returns the least projection that shows where a column of the type is null.
func (t *Type) nulls() Projection {
	least := Projection{}
	for i := 0; i < len(t.Fields) && t.Kind != KindStruct; i++ {
		least[i] = t.Fields[i].Type.nulls()
	}
	return least
}
