package values

import (
	"fmt"
	"reflect"

	"github.com/inputformat/inputformat/tabular"
)

var anyType = reflect.TypeFor[any]()

// A wireStruct is a wire type that is being made.
type wireStruct []reflect.StructField

// add returns the index of a new field, which takes the stored one with a key.
func (w *wireStruct) add(t reflect.Type, key string) int {
	*w = append(*w, wireField(len(*w), t, key))
	return len(*w) - 1
}

// skipped is the key of a field that takes nothing.
const skipped = "-"

func wireField(i int, t reflect.Type, key string) reflect.StructField {
	return reflect.StructField{Name: fmt.Sprint("F", i), Type: t, Tag: reflect.StructTag(`avro:"` + key + `"`)}
}

// wire returns the type from which [Node.inRow] makes a node's values.
func (n *Node) wire() reflect.Type {
	switch n.shape {
	case scalar:
		return n.held
	case converted:
		return n.item.wire()
	case array:
		return reflect.SliceOf(n.item.wire())
	case mapping:
		return reflect.MapOf(reflect.TypeFor[string](), n.item.wire())
	case optional:
		if item := n.item.wire(); item != anyType {
			return reflect.PointerTo(item)
		}
	case record:
		if !n.isLoose {
			var w wireStruct
			for _, f := range n.fields {
				w.add(f.node.wire(), f.key)
			}
			return reflect.StructOf(w)
		}
	}
	return anyType
}

// inRow returns a value as a row holds it. v has the node's wire type, or is what the
// library puts in an interface, where a record is a map and a union a map of one entry.
func (n *Node) inRow(v reflect.Value) (_ any, err error) {
	if n.shape == constant {
		return tabular.Clone(n.value), nil
	}
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	switch {
	case !v.IsValid():
		return nil, nil
	case n.shape == scalar:
		return n.leaf.inRow(v)
	case n.shape == converted:
		value, err := n.item.inRow(v)
		if value == nil {
			return nil, err
		}
		return n.convert(value), err
	case v.Kind() == reflect.Pointer:
		return n.item.inRow(v.Elem())
	case n.shape == record:
		return n.row(v)
	case n.shape == array:
		items := make([]any, v.Len())
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = n.item.inRow(v.Index(i))
		}
		return items, err
	case n.shape == mapping:
		return n.entries(v)
	}
	for name, value := range v.Interface().(map[string]any) {
		branch := n.item
		if n.shape == union {
			branch = n.branches[name]
		}
		return branch.inRow(reflect.ValueOf(value))
	}
	return nil, nil
}

func (n *Node) row(v reflect.Value) (_ any, err error) {
	row := tabular.Row{Names: n.names, Values: make([]any, len(n.fields))}
	byKey, isLoose := reflect.TypeAssert[map[string]any](v)
	for i := 0; i < len(n.fields) && err == nil; i++ {
		if f := &n.fields[i]; isLoose {
			row.Values[i], err = f.node.inRow(reflect.ValueOf(byKey[f.key]))
		} else {
			row.Values[i], err = f.node.inRow(v.Field(i))
		}
	}
	return row, err
}

func (n *Node) entries(v reflect.Value) (_ any, err error) {
	entries := make(map[string]any, v.Len())
	if v.Len() == 0 {
		return entries, nil
	}
	key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
	for at := v.MapRange(); err == nil && at.Next(); {
		key.SetIterKey(at)
		value.SetIterValue(at)
		entries[key.String()], err = n.item.inRow(value)
	}
	return entries, err
}
