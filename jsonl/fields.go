package jsonl

import (
	"cmp"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/inputformat/inputformat/tabular"
)

// A field is one of a struct's, as encoding/json sees it.
type field struct {
	tabular.Field
	options     string // of the tag
	isNamed     bool   // by the tag
	isReachable bool   // not behind an unexported pointer, which cannot be set
}

// rank is lowest for the one that counts among fields of one name: the least deep,
// and then the one whose tag names it.
func (f field) rank() int {
	if f.isNamed {
		return 2 * len(f.Index)
	}
	return 2*len(f.Index) + 1
}

// fieldsOf returns those that encoding/json can fill. Two of one name and rank hide each other.
func fieldsOf(t reflect.Type) (fields []field) {
	all := fieldsIn(t, nil, true, nil)
	for _, f := range all {
		hides := func(other field) bool {
			return other.Name == f.Name && other.rank() <= f.rank() && !slices.Equal(other.Index, f.Index)
		}
		if f.isReachable && !slices.ContainsFunc(all, hides) {
			fields = append(fields, f)
		}
	}
	return fields
}

// validName is what encoding/json accepts in a tag.
var validName = regexp.MustCompile(`^[-\pL\p{Nd}!#$%&()*+./:;<=>?@\[\]^_{|}~ ]+$`)

func fieldsIn(t reflect.Type, path []int, isReachable bool, outer []reflect.Type) (all []field) {
	if slices.Contains(outer, t) {
		return nil
	}
	for f := range t.Fields() {
		tag := f.Tag.Get("json")
		name, options, _ := strings.Cut(tag, ",")
		if !validName.MatchString(name) {
			name = ""
		}
		index, inner := slices.Concat(path, f.Index), pointedAt(f.Type)
		switch {
		case tag == "-":
		case f.Anonymous && name == "" && inner.Kind() == reflect.Struct:
			canEnter := f.IsExported() || f.Type == inner
			all = append(all, fieldsIn(inner, index, isReachable && canEnter, append(outer, t))...)
		case f.IsExported():
			all = append(all, field{tabular.Field{Name: cmp.Or(name, f.Name), Type: f.Type, Index: index}, options, name != "", isReachable})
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

// implements reports whether a variable of a type, or what it points to, has the methods of I.
func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(pointedAt(t)).Implements(reflect.TypeFor[I]())
}

// isPlainStruct holds for a struct, or a pointer to one, that encoding/json fills field by field.
func isPlainStruct(t reflect.Type) bool {
	return pointedAt(t).Kind() == reflect.Struct && !implements[json.Unmarshaler](t)
}
