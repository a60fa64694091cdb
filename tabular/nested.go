package tabular

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/inputformat/inputformat/internal/structs"
)

// Assign is the function [Assign], but also looks into lists, maps and structs, whose fields it
// binds. The variable shares no memory with the value. It is safe for concurrent use.
func (b Binder) Assign(to reflect.Value, value any) error {
	b.Lacks = nil // a copy, so nothing is noted
	return b.assign(to, value)
}

func (b *Binder) assign(to reflect.Value, value any) error {
	t := to.Type()
	if t.Kind() == reflect.Pointer && value != nil {
		to.Set(reflect.New(t.Elem()))
		return b.assign(to.Elem(), value)
	}
	switch v := value.(type) {
	case Row:
		if t.Kind() == reflect.Struct && t != reflect.TypeFor[Row]() && !structs.IsTime(t) {
			return b.assignFields(to, v)
		}
	case []any:
		if t.Kind() == reflect.Slice {
			return b.assignItems(to, v)
		}
	case map[string]any:
		if t.Kind() == reflect.Map {
			return b.assignEntries(to, v)
		}
	}
	return Assign(to, Clone(value))
}

func (b *Binder) assignFields(to reflect.Value, row Row) error {
	for _, f := range knownFields(tagged{to.Type(), b.Key}) {
		value, isFound := row.lookUpField(f)
		if !isFound {
			if _, err := b.Bind(Header{Columns: row.Names}, "", f); err != nil {
				return err
			}
			continue
		}
		field, err := f.In(to)
		if err == nil {
			err = b.assign(field, value)
		}
		if err != nil {
			return fmt.Errorf("field %q: %w", f.Name, err)
		}
	}
	return nil
}

func (r Row) lookUpField(f Field) (value any, isFound bool) {
	if i := f.Find(r.Names); i >= 0 {
		return r.Values[i], true
	}
	for _, name := range f.Names() {
		if !isFound && strings.Contains(name, ".") {
			value, isFound = r.lookUp(name)
		}
	}
	return value, isFound
}

func (b *Binder) assignItems(to reflect.Value, items []any) error {
	to.Set(reflect.MakeSlice(to.Type(), len(items), len(items)))
	for i, item := range items {
		if err := b.assign(to.Index(i), item); err != nil {
			return err
		}
	}
	return nil
}

func (b *Binder) assignEntries(to reflect.Value, entries map[string]any) error {
	t := to.Type()
	to.Set(reflect.MakeMapWithSize(t, len(entries)))
	for text, entry := range entries {
		key, value := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
		if err := Assign(key, text); err != nil {
			return err
		}
		if err := b.assign(value, entry); err != nil {
			return err
		}
		to.SetMapIndex(key, value)
	}
	return nil
}

// Clone returns a value of a [Row] that shares nothing with it that can be changed.
func Clone(value any) any {
	switch v := value.(type) {
	case []byte:
		return slices.Clone(v)
	case []any:
		v = slices.Clone(v)
		for i := range v {
			v[i] = Clone(v[i])
		}
		return v
	case map[string]any:
		v = maps.Clone(v)
		for key := range v {
			v[key] = Clone(v[key])
		}
		return v
	case Row:
		return Row{Names: v.Names, Values: Clone(v.Values).([]any)}
	}
	return value
}
