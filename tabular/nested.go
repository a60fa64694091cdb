package tabular

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/structs"
)

// Assign is like the function [Assign], but also converts lists, maps and structs. The options say how the fields of
// a struct find their columns. The variable shares no memory with the value. Assign is safe for concurrent use.
func (o StructOptions) Assign(to reflect.Value, value any) error {
	return assigner{StructOptions: o}.assign(to, value)
}

// An assigner stores nested values.
type assigner struct {
	StructOptions
	// isVariant says that the value is part of a variant, and so fills a variable as a value of JSON would.
	isVariant bool
	json      *printer // lends its text to each such variable that takes JSON
}

func (o assigner) assign(to reflect.Value, value any) error {
	t := to.Type()
	if t.Kind() == reflect.Pointer && value != nil {
		to.Set(reflect.New(t.Elem()))
		return o.assign(to.Elem(), value)
	}
	if structs.IsSQLNull(t) && value != nil {
		to.Field(1).SetBool(true)
		return o.assign(to.Field(0), value)
	}
	if o.isVariant && takesJSON(t) {
		o.json.text = o.json.text[:0]
		o.json.value(value)
		return to.Addr().Interface().(json.Unmarshaler).UnmarshalJSON(o.json.text)
	}
	switch v := value.(type) {
	case Row:
		if t.Kind() == reflect.Struct && t != rowType && !structs.IsTime(t) {
			return o.assignFields(to, v)
		}
	case []any:
		if t.Kind() == reflect.Slice {
			return o.assignItems(to, v)
		}
	case map[string]any:
		if t.Kind() == reflect.Map {
			return o.assignEntries(to, v)
		}
		if o.isVariant && t.Kind() == reflect.Struct && !structs.IsTime(t) {
			return o.assign(to, rowOf(v))
		}
	}
	return Assign(to, clone(value))
}

func (o assigner) assignFields(to reflect.Value, row Row) error {
	for _, f := range bind.Fields(to.Type(), o.Tag) {
		value, isFound := row.lookUpField(f)
		if !isFound {
			if _, err := (&bind.Binder{AllowMissing: o.AllowMissing || o.isVariant}).Bind(bind.Header{Columns: row.Names}, "", f); err != nil {
				return err
			}
			continue
		}
		field, err := f.In(to)
		if err == nil {
			err = o.assign(field, value)
		}
		if err != nil {
			return fmt.Errorf("field %q: %w", f.Name, err)
		}
	}
	return nil
}

func (r Row) lookUpField(f bind.Field) (value any, isFound bool) {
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

func (o assigner) assignItems(to reflect.Value, items []any) error {
	to.Set(reflect.MakeSlice(to.Type(), len(items), len(items)))
	for i, item := range items {
		if err := o.assign(to.Index(i), item); err != nil {
			return err
		}
	}
	return nil
}

func (o assigner) assignEntries(to reflect.Value, entries map[string]any) error {
	t := to.Type()
	to.Set(reflect.MakeMapWithSize(t, len(entries)))
	for text, entry := range entries {
		key, value := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
		if err := Assign(key, text); err != nil {
			return err
		}
		if err := o.assign(value, entry); err != nil {
			return err
		}
		to.SetMapIndex(key, value)
	}
	return nil
}

// clone returns a value of a [Row] that shares nothing with it that can be changed.
func clone(value any) any {
	switch v := value.(type) {
	case []byte:
		return slices.Clone(v)
	case []any:
		v = slices.Clone(v)
		for i := range v {
			v[i] = clone(v[i])
		}
		return v
	case map[string]any:
		v = maps.Clone(v)
		for key := range v {
			v[key] = clone(v[key])
		}
		return v
	case Row:
		return Row{Names: v.Names, Values: clone(v.Values).([]any)}
	}
	return value
}
