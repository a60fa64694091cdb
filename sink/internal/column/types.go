package column

import (
	"bytes"
	"database/sql"
	"database/sql/driver"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/inputformat/inputformat/internal/structs"
	"github.com/inputformat/inputformat/tabular"
)

var kindsByType = map[reflect.Type]tabular.Kind{
	reflect.TypeFor[time.Time](): tabular.KindTimestamp, reflect.TypeFor[tabular.LocalTime](): tabular.KindLocalTime,
	reflect.TypeFor[tabular.Date](): tabular.KindDate, reflect.TypeFor[tabular.TimeOfDay](): tabular.KindTimeOfDay,
}

// csvMarshaler is the counterpart of the method UnmarshalCSV, which package csv reads with.
type csvMarshaler interface{ MarshalCSV() ([]byte, error) }

// setType finds the column's kind, and the steps that lead to its plain values. outer are the types that hold t.
func (c *Column) setType(t reflect.Type, tag string, outer []reflect.Type) error {
	holdsItself := slices.Contains(outer, t)
	outer = append(outer, t)
	switch kind := t.Kind(); {
	case holdsItself && tag != "json":
		return fmt.Errorf("%v holds itself, so its columns have no end", t)
	case kindsByType[t] != "":
		c.Kind, c.Bits = kindsByType[t], 64
	case kind == reflect.Pointer && !holdsItself:
		c.addNullable(func(v Value) (Value, error) { return *(*Value)(v), nil })
		return c.setType(t.Elem(), tag, outer)
	case structs.IsSQLNull(t):
		valid := t.Field(1).Offset
		c.addNullable(func(v Value) (Value, error) { return orNull(v, *(*bool)(unsafe.Add(v, valid))), nil })
		return c.setType(t.Field(0).Type, tag, outer)
	case t == reflect.TypeFor[tabular.Decimal]():
		c.Kind = tabular.KindDecimal
		c.addNullable(checkDecimal)
	case t == reflect.TypeFor[time.Duration](): // a plain number would not say its unit
		c.setText(tabular.KindString, byMethod(t, func(d *time.Duration) ([]byte, error) { return []byte(d.String()), nil }))
	case tag == "json" && (holdsItself || isOwnJSON(t)), tag == "parquet" && t == reflect.TypeFor[json.RawMessage]():
		if kind == reflect.Slice {
			c.addNullable(unlessNil)
		}
		c.setText(KindJSON, byMethod(t, marshalJSON))
	case tag == "csv" && structs.Has[csvMarshaler](t):
		c.setText(tabular.KindString, byMethod(t, csvMarshaler.MarshalCSV))
	case structs.Has[encoding.TextMarshaler](t) && (kind == reflect.Struct || structs.Has[encoding.TextUnmarshaler](t)):
		c.setText(tabular.KindString, byMethod(t, encoding.TextMarshaler.MarshalText))
	case structs.Has[driver.Valuer](t) && (kind == reflect.Struct || structs.Has[sql.Scanner](t)):
		stored := typeOfValues(t)
		if structs.IsBytes(stored) && tag != "parquet" { // the type's Scan would get base64
			stored = reflect.TypeFor[string]()
		}
		c.addNullable(valueAs(t, stored))
		return c.setType(stored, tag, outer)
	case structs.IsTime(t):
		c.Kind = tabular.KindTimestamp
	case tag == "csv" && kind != reflect.String && structs.Has[encoding.TextUnmarshaler](t):
		return fmt.Errorf("%v reads a cell by UnmarshalText; give it a MarshalText to write one", t)
	default:
		return c.setPlainType(t, tag, outer)
	}
	return nil
}

func (c *Column) setPlainType(t reflect.Type, tag string, outer []reflect.Type) error {
	kind, zero := t.Kind(), reflect.Zero(t)
	c.plain, c.Bits = t, 8*int(t.Size())
	if kind == reflect.Slice || kind == reflect.Map {
		c.addNullable(unlessNil)
	}
	switch isList := kind == reflect.Slice || kind == reflect.Array; {
	case kind == reflect.Bool:
		c.Kind = tabular.KindBool
	case zero.CanInt():
		c.Kind = tabular.KindInt
	case zero.CanUint():
		c.Kind = tabular.KindUint
	case kind == reflect.Float32:
		c.Kind = tabular.KindFloat32
	case kind == reflect.Float64:
		c.Kind = tabular.KindFloat64
	case kind == reflect.String:
		c.Kind, c.steps = tabular.KindString, append(c.steps, checkUTF8)
	case isList && t.Elem().Kind() == reflect.Uint8 && (kind == reflect.Slice || tag == "parquet"):
		c.Kind = tabular.KindBytes
	case isList:
		c.Kind, c.Fields = tabular.KindList, []*Column{{Options: c.Options}}
		return c.Fields[0].setType(t.Elem(), tag, outer)
	case kind == reflect.Map:
		key, value := new(Column), &Column{Options: c.Options}
		c.Kind, c.Fields = tabular.KindMap, []*Column{key, value}
		err := errors.Join(key.setType(t.Key(), tag, outer), value.setType(t.Elem(), tag, outer))
		if err == nil && (key.IsNullable || key.Kind.IsNested() || key.Kind.IsFloat()) {
			return fmt.Errorf("%v is no type for the keys of a map", t.Key())
		}
		return err
	case kind == reflect.Struct:
		c.Kind = tabular.KindStruct
		return c.setFields(t, tag, outer)
	default:
		return fmt.Errorf("no column has the type %v; give the field a concrete type, or leave it out with the tag %s:\"-\"", t, tag)
	}
	return nil
}

func (c *Column) addNullable(s step) { c.IsNullable, c.steps = true, append(c.steps, s) }

func (c *Column) setText(kind tabular.Kind, toText step) {
	c.Kind, c.steps = kind, append(c.steps, toText, checkUTF8)
}

func orNull(v Value, isPresent bool) Value {
	if !isPresent {
		return nil
	}
	return v
}

// unlessNil is for a slice or a map, whose first word is nil if it is.
func unlessNil(v Value) (Value, error) { return orNull(v, *(*Value)(v) != nil), nil }

// checkUTF8 refuses what makes other readers give up on a whole file.
func checkUTF8(v Value) (Value, error) {
	if !utf8.ValidString(Text(v)) {
		return v, fmt.Errorf("%.100q is not UTF-8; make the field a []byte, or mend the text with strings.ToValidUTF8", Text(v))
	}
	return v, nil
}

func checkDecimal(v Value) (Value, error) {
	var d tabular.Decimal
	if err := d.UnmarshalText([]byte(Text(v))); err != nil {
		return v, fmt.Errorf("%.100q: %w", Text(v), err)
	}
	return orNull(Value(&d), d != ""), nil
}

// byMethod returns the step to the text that a function gives for a pointer to t, which is an I.
func byMethod[I any](t reflect.Type, method func(I) ([]byte, error)) step {
	return func(v Value) (Value, error) {
		text, err := method(reflect.NewAt(t, v).Interface().(I))
		return Value(new(string(text))), err
	}
}

// isOwnJSON holds for the types that only encoding/json can write.
func isOwnJSON(t reflect.Type) bool {
	return t.Kind() == reflect.Interface || t == reflect.TypeFor[struct{}]() || t == reflect.TypeFor[json.Number]() || structs.Has[json.Marshaler](t)
}

func marshalJSON(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

// typeOfValues returns the type in which a [driver.Valuer] gives its zero value, or string if it gives none.
func typeOfValues(t reflect.Type) (stored reflect.Type) {
	defer func() { _ = recover() }() // the zero value may not be a valid one
	stored = reflect.TypeFor[string]()
	if value, err := reflect.New(t).Interface().(driver.Valuer).Value(); err == nil && value != nil {
		return reflect.TypeOf(value)
	}
	return stored
}

func valueAs(t, stored reflect.Type) step {
	return func(v Value) (Value, error) {
		value, err := reflect.NewAt(t, v).Interface().(driver.Valuer).Value()
		if err != nil || value == nil {
			return nil, err
		}
		variable := reflect.New(stored)
		return variable.UnsafePointer(), tabular.Assign(variable.Elem(), value)
	}
}
