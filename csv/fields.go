package csv

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/jszwec/csvutil"

	"github.com/inputformat/inputformat/tabular"
)

// fieldsOf returns the fields that csvutil fills. It tells only their names.
func fieldsOf[T any]() (fields []tabular.Field, _ error) {
	var zero T
	names, err := csvutil.Header(zero, "")
	if err != nil {
		return nil, err
	}
	t := pointedAt(reflect.TypeFor[T]())
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%T is not a struct", zero)
	}
	all := candidatesIn(t, "", nil, nil)
	slices.SortStableFunc(all, func(a, b candidate) int { return a.rank() - b.rank() })
	for _, name := range names {
		i := slices.IndexFunc(all, func(c candidate) bool { return c.Name == name })
		if i >= 0 {
			fields = append(fields, all[i].Field)
		}
	}
	if len(fields) == 0 {
		return nil, fmt.Errorf("%T has no exported field", zero)
	}
	return fields, nil
}

// A candidate is a field that another of its name may hide.
type candidate struct {
	tabular.Field
	isTagged bool
}

// rank is lowest for the one that counts: the least deep, and then the one with a tag.
func (c candidate) rank() int {
	if c.isTagged {
		return 2 * len(c.Index)
	}
	return 2*len(c.Index) + 1
}

func candidatesIn(t reflect.Type, prefix string, path []int, outer []reflect.Type) (all []candidate) {
	if slices.Contains(outer, t) {
		return nil
	}
	for f := range t.Fields() {
		tag := f.Tag.Get("csv")
		parts := strings.Split(tag, ",")
		name, options := parts[0], parts[1:]
		index, inner := slices.Concat(path, f.Index), pointedAt(f.Type)
		isStruct := inner.Kind() == reflect.Struct
		isVisible := f.IsExported() || f.Anonymous && isStruct
		isFlattened := slices.Contains(options, "inline") || f.Anonymous && tag == ""
		switch {
		case !isVisible, name == "-":
		case isStruct && isFlattened:
			all = append(all, candidatesIn(inner, prefix+name, index, append(outer, t))...)
		case f.IsExported():
			field := tabular.Field{Name: prefix + cmp.Or(name, f.Name), Optional: slices.Contains(options, "allowmissing"), Type: f.Type, Index: index}
			all = append(all, candidate{field, tag != ""})
		}
	}
	return all
}

func pointedAt(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}
