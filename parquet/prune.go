package parquet

import (
	"reflect"
	"slices"

	"github.com/inputformat/inputformat"
)

// element looks through pointers and slices.
func element(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	return t
}

// prune drops what lies below n and has no place in t. path is n's, with a dot.
func (f *filler) prune(n *node, t reflect.Type, path string) (err error) {
	t = element(t)
	children := n.children
	switch {
	case n.kind == listKind, n.kind == wrapperKind:
		err = f.prune(children[0], t, path)
	case n.kind == mapKind && t.Kind() == reflect.Map:
		entry := children[0]
		err = f.prune(entry.children[1], t.Elem(), path)
		entry.adopt(entry.children)
	case n.kind == structKind && t.Kind() == reflect.Struct && t != reflect.TypeFor[Row]():
		children, err = f.pruneFields(n, t, path)
	}
	if len(children) > 0 { // one is needed to tell whether the struct is there
		n.adopt(children)
	}
	return err
}

var tagField = inputformat.Remedy{When: "if the column may be missing from all files", Field: "the option allowmissing in the field's tag"}

func (f *filler) pruneFields(n *node, t reflect.Type, path string) (wanted []*node, _ error) {
	for _, field := range f.fieldsOf(t) {
		child, fieldType := n.child(field.name), t.FieldByIndex(field.index).Type
		isPartition := path == "" && findName(f.partitions.Names, field.name) >= 0
		switch {
		case child != nil:
			wanted = appendNew(wanted, child)
			if err := f.prune(child, fieldType, path+field.name+"."); err != nil {
				return nil, err
			}
		case isPartition, field.optional:
		case f.allowMissing:
			f.noteLack(path+field.name, fieldType, inputformat.Advise(n.lacks(field.name), tagField), nil)
		default:
			allow := inputformat.Remedy{When: "if only some files lack it", Field: "AllowMissing", Value: true}
			return nil, inputformat.Advise(n.lacks(field.name), allow, tagField)
		}
	}
	return wanted, nil
}

// noteLack notes a field that has no column, and so the fields within it.
func (f *filler) noteLack(path string, t reflect.Type, why error, outer []reflect.Type) {
	f.lacks[path] = why
	t = element(t)
	if t.Kind() == reflect.Map {
		t = element(t.Elem())
	}
	if t.Kind() != reflect.Struct || slices.Contains(outer, t) {
		return
	}
	for _, field := range f.fieldsOf(t) {
		f.noteLack(path+"."+field.name, t.FieldByIndex(field.index).Type, why, append(outer, t))
	}
}
