package incremental

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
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
	strict := json.NewDecoder(bytes.NewReader(text))
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(V)); err != nil && !adopts {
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

// replaced is how encoding/json writes a byte that is not UTF-8. It does not escape a true U+FFFD.
var replaced = regexp.MustCompile(`(^|[^\\])(\\\\)*\\ufffd`)

// encode refuses a value that would not come back as it is.
func encode[V any](value *V) (json.RawMessage, error) {
	text, err := json.Marshal(value)
	switch {
	case err != nil:
	case bytes.Contains(text, []byte(`\ufffd`)) && replaced.Match(text):
		err = errors.New("it has a string that is not UTF-8; keep such text in a []byte, or mend it with strings.ToValidUTF8")
	default:
		_, err = decode[V](text, false)
	}
	if err != nil {
		return nil, fmt.Errorf("the job's value cannot be stored: %s", err.Error())
	}
	return text, nil
}

// checkType refuses a type of which JSON would silently lose a part.
func checkType[V any]() error {
	t := reflect.TypeFor[V]()
	if lost := lostPart(t, t.String(), map[reflect.Type]bool{}); lost != "" {
		return fmt.Errorf("the job's value is stored as JSON, and would not come back as it is: %s", lost)
	}
	return nil
}

func lostPart(t reflect.Type, name string, seen map[reflect.Type]bool) string {
	pointer := reflect.PointerTo(t)
	if seen[t] || pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) || pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return ""
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Interface:
		return name + " has an interface, which hides its type"
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		return lostPart(t.Elem(), name, seen)
	case reflect.Struct:
		for f := range t.Fields() {
			isPromoted := f.Anonymous && f.Type.Kind() == reflect.Struct
			if f.Tag.Get("json") == "-" || f.Name == "_" {
				continue
			} else if !f.IsExported() && !isPromoted {
				return name + "." + f.Name + ` is not exported; if it need not be kept, tag it json:"-"`
			}
			if lost := lostPart(f.Type, name+"."+f.Name, seen); lost != "" {
				return lost
			}
		}
	}
	return ""
}
