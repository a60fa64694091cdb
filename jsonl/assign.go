package jsonl

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/structs"
	"github.com/inputformat/inputformat/jsonl/internal/unmarshal"
	"github.com/inputformat/inputformat/tabular"
)

// assign is the slow way of [Structs], which the quick decoder must agree with. It stores a valid value in a variable that is zero.
func assign(to reflect.Value, value []byte) error {
	t, first := to.Type(), value[0]
	switch kind := t.Kind(); {
	case isLeftToJSON(t):
		return new(unmarshal.Exact).Unmarshal(value, to.Addr().Interface())
	case first == 'n':
		return nil
	case kind == reflect.Pointer:
		to.Set(reflect.New(t.Elem()))
		return assign(to.Elem(), value)
	case structs.IsSQLNull(t) && first == '{' && structs.SetterFor(t, nil) != nil: // as encoding/json writes it
		return assignFields(to, value)
	case structs.IsSQLNull(t):
		to.Field(1).SetBool(true)
		return assign(to.Field(0), value)
	case first == '{' && isBoundByFields(t):
		return assignFields(to, value)
	case first == '{' && kind == reflect.Map:
		return assignEntries(to, value)
	case first == '[' && (kind == reflect.Slice || kind == reflect.Array):
		return assignItems(to, value)
	case first == '{':
		return structs.UnfitValue(t, fmt.Sprintf("%.100s", value), "struct or map", structs.ErrUnfit)
	case first == '[':
		return structs.UnfitValue(t, fmt.Sprintf("%.100s", value), "slice", structs.ErrUnfit)
	case first == '"':
		return tabular.Assign(to, string(unquote(value)))
	case first == 't', first == 'f':
		return tabular.Assign(to, first == 't')
	}
	return tabular.Assign(to, numberOf(value))
}

// isLeftToJSON holds for the types that only JSON has a meaning for.
var isLeftToJSON = structs.Cached(func(t reflect.Type) bool {
	readsJSON := structs.Has[json.Unmarshaler](t) && t != reflect.TypeFor[time.Time]()
	return readsJSON || structs.IsPlainBytes(t) || t.Kind() == reflect.Interface || t == reflect.TypeFor[json.Number]()
})

// isBoundByFields reports whether a JSON object fills a struct field by field. That is false for time.Time and netip.Addr.
func isBoundByFields(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && !isLeftToJSON(t) && !structs.IsTime(t) && !structs.Has[encoding.TextUnmarshaler](t)
}

// assignField implements [unmarshal.Binder].
func assignField(f bind.Field, to reflect.Value, value []byte) error {
	if slices.Contains(f.Options, "string") && value[0] == '"' && json.Valid(unquote(value)) { // the string holds JSON
		value = trimSpace(unquote(value))
	}
	return assign(to, value)
}

func assignFields(record reflect.Value, object []byte) error {
	for _, f := range bind.Fields(record.Type(), "json") {
		value := lookUp(object, f)
		if value == nil {
			continue
		}
		to, err := f.In(record)
		if err == nil {
			err = assignField(f, to, value)
		}
		if err != nil {
			return fmt.Errorf("field %s: %w", structs.Either(f.Names()), err)
		}
	}
	return nil
}

func assignEntries(to reflect.Value, object []byte) error {
	t := to.Type()
	to.Set(reflect.MakeMap(t))
	for text, entry := range members(object) {
		key, value := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
		if err := cmp.Or(tabular.Assign(key, strings.Clone(text)), assign(value, entry)); err != nil {
			return err
		}
		to.SetMapIndex(key, value)
	}
	return nil
}

func assignItems(to reflect.Value, array []byte) error {
	all := slices.Collect(items(array))
	if to.Kind() == reflect.Slice {
		to.Set(reflect.MakeSlice(to.Type(), len(all), len(all)))
	}
	if len(all) > to.Len() {
		return structs.UnfitValue(to.Type(), fmt.Sprint(len(all), " items"), "slice", structs.ErrUnfit)
	}
	for i, item := range all {
		if err := assign(to.Index(i), item); err != nil {
			return err
		}
	}
	return nil
}
