package incremental

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/inputformat/inputformat/internal/structs"
)

// decode returns the value that a commit stored, or the first one if text is nil. A field
// that V lacks would be lost, so that takes adopting.
func decode[V any](text json.RawMessage, adopts bool) (value V, _ error) {
	defer makeMaps(reflect.ValueOf(&value).Elem())
	if text == nil {
		return value, nil
	}
	if err := json.Unmarshal(text, &value); err != nil {
		return *new(V), fmt.Errorf("%w: its value is no %T: %w", ErrOtherJob, value, err)
	}
	if adopts {
		return value, nil
	}
	strict := json.NewDecoder(bytes.NewReader(text))
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(V)); err != nil {
		return *new(V), otherJob("its value has more than a %T holds (%v)", value, err)
	}
	return value, nil
}

// makeMaps spares the user's function a test for nil.
func makeMaps(v reflect.Value) {
	switch {
	case !v.CanSet():
	case v.Kind() == reflect.Map && v.IsNil():
		v.Set(reflect.MakeMap(v.Type()))
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			makeMaps(field)
		}
	}
}

// encode refuses a value that would not come back as it is.
func encode[V any](value *V) (json.RawMessage, error) {
	var back V
	text, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(text, &back)
	}
	if err != nil {
		return nil, fmt.Errorf("the job's value cannot be stored: %w", err)
	}
	if path, isLost := lost(reflect.ValueOf(value).Elem(), reflect.ValueOf(&back).Elem()); isLost {
		return nil, fmt.Errorf("the job's value is stored as JSON, and %T%s would not come back as it is; "+
			`that takes exported fields of concrete types and text in UTF-8, or else the tag json:"-"`, back, path)
	}
	return text, nil
}

// lost returns the path to a part of v that back lacks. Unlike reflect.DeepEqual, it
// takes nil for empty, and trusts a type that decodes itself with all but its exported fields.
func lost(v, back reflect.Value) (path string, isLost bool) {
	switch kind := v.Kind(); {
	case !back.IsValid() || v.Type() != back.Type():
		return "", true
	case kind == reflect.Struct:
		return lostField(v, back)
	case decodesItself(v.Type()):
	case kind == reflect.Pointer, kind == reflect.Interface:
		if !v.IsNil() {
			return lost(v.Elem(), back.Elem())
		}
	case kind == reflect.Map:
		for key, element := range v.Seq2() {
			if path, isLost := lost(element, back.MapIndex(key)); isLost {
				return fmt.Sprintf("[%.100q]%s", fmt.Sprint(key), path), true
			}
		}
	case kind == reflect.Slice, kind == reflect.Array:
		if v.Len() != back.Len() {
			return "", true
		}
		for i := range v.Len() {
			if path, isLost := lost(v.Index(i), back.Index(i)); isLost {
				return fmt.Sprintf("[%d]%s", i, path), true
			}
		}
	default:
		return "", !v.Equal(back)
	}
	return "", false
}

func lostField(v, back reflect.Value) (path string, isLost bool) {
	for f, field := range v.Fields() {
		if f.Tag.Get("json") == "-" || !f.IsExported() && decodesItself(v.Type()) {
			continue
		}
		if path, isLost := lost(field, back.FieldByIndex(f.Index)); isLost {
			return "." + f.Name + path, true
		}
	}
	return "", false
}

func decodesItself(t reflect.Type) bool {
	return structs.Has[json.Unmarshaler](t) || structs.Has[encoding.TextUnmarshaler](t)
}
