package structs

import (
	"bytes"
	"database/sql"
	"encoding"
	"errors"
	"reflect"
	"strconv"
	"time"
	"unsafe"

	"github.com/inputformat/inputformat/internal/dates"
)

// A Setter converts text into the variable at p, which is zero. It keeps nothing of the text.
type Setter func(a *Arena, text []byte, p unsafe.Pointer) error

// ErrUnfit is for a text that is no value of the variable's type. Any other error of a Setter is from the type's own method.
var ErrUnfit = errors.New("unfit")

var settersByKind = map[reflect.Kind]Setter{
	reflect.String: setString, reflect.Bool: setBool, reflect.Float32: setFloat[float32], reflect.Float64: setFloat[float64],
	reflect.Int: setInt[int], reflect.Int8: setInt[int8], reflect.Int16: setInt[int16], reflect.Int32: setInt[int32], reflect.Int64: setInt[int64],
	reflect.Uint: setInt[uint], reflect.Uint8: setInt[uint8], reflect.Uint16: setInt[uint16], reflect.Uint32: setInt[uint32], reflect.Uint64: setInt[uint64],
}

// SetterFor returns the one converter of text into a type: for a cell, a partition, a JSON string, and
// a string of Parquet or Avro. It returns nil for a type that no text can fill. own, unless it is nil,
// returns a format's own setter for a type, such as base64 for bytes in CSV, or else nil.
func SetterFor(t reflect.Type, own func(reflect.Type) Setter) Setter {
	if own != nil {
		if set := own(t); set != nil {
			return set
		}
	}
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return setTime
	case t == reflect.TypeFor[time.Duration]():
		return setDuration
	case IsSQLNull(t):
		return withValid(SetterFor(t.Field(0).Type, own), t.Field(1).Offset)
	case Has[encoding.TextUnmarshaler](t):
		return ByMethod(t, encoding.TextUnmarshaler.UnmarshalText)
	case Has[sql.Scanner](t):
		return ByMethod(t, func(scanner sql.Scanner, text []byte) error { return scanText(scanner, string(text), kind) })
	case IsTime(t):
		return setTime
	case t == reflect.TypeFor[*string]():
		return setStringPointer
	case kind == reflect.Pointer:
		return pointerTo(t.Elem(), SetterFor(t.Elem(), own))
	case IsBytes(t):
		return setBytes
	case kind == reflect.Interface && t.NumMethod() == 0:
		return setAny
	}
	return settersByKind[t.Kind()]
}

// ByMethod returns the setter that calls a method of the interface I, with a copy of the text.
func ByMethod[I any](t reflect.Type, method func(I, []byte) error) Setter {
	return func(a *Arena, text []byte, p unsafe.Pointer) error {
		return method(reflect.NewAt(t, p).Interface().(I), a.Bytes(text))
	}
}

// scanText passes text to a scanner as a database driver would. A scanner declared as "type Cents int64" gets
// "7" as an int64, and floats and bools likewise. Any other scanner is offered a string, then a time, and then bytes.
func scanText(scanner sql.Scanner, text string, kind reflect.Kind) error {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && reflect.Int <= kind && kind <= reflect.Uint64 {
		return scanner.Scan(n)
	}
	if x, err := strconv.ParseFloat(text, 64); err == nil && (kind == reflect.Float32 || kind == reflect.Float64) {
		return scanner.Scan(x)
	}
	if truth, err := strconv.ParseBool(text); err == nil && kind == reflect.Bool {
		return scanner.Scan(truth)
	}
	err := scanner.Scan(text)
	if err == nil {
		return nil
	}
	if m, isTime := dates.ParseKnown(text); isTime && scanner.Scan(m.Time) == nil || scanner.Scan([]byte(text)) == nil {
		return nil
	}
	return err
}

func withValid(set Setter, offset uintptr) Setter {
	if set == nil {
		return nil
	}
	return func(a *Arena, text []byte, p unsafe.Pointer) error {
		*(*bool)(unsafe.Add(p, offset)) = true
		return set(a, text, p)
	}
}

func pointerTo(t reflect.Type, set Setter) Setter {
	if set == nil {
		return nil
	}
	allocate := New(t)
	return func(a *Arena, text []byte, p unsafe.Pointer) error {
		variable := allocate(a)
		*(*unsafe.Pointer)(p) = variable
		return set(a, text, variable)
	}
}

func setString(a *Arena, text []byte, p unsafe.Pointer) error {
	*(*string)(p) = a.String(text)
	return nil
}

func setStringPointer(a *Arena, text []byte, p unsafe.Pointer) error {
	*(**string)(p) = &a.Strings(a.String(text))[0]
	return nil
}

func setAny(a *Arena, text []byte, p unsafe.Pointer) error {
	*(*any)(p) = a.String(text)
	return nil
}

func setBytes(a *Arena, text []byte, p unsafe.Pointer) error {
	*(*[]byte)(p) = a.Bytes(text)
	return nil
}

// store ends a conversion that reports only whether it has worked.
func store[V any](p unsafe.Pointer, value V, ok bool) error {
	if !ok {
		return ErrUnfit
	}
	*(*V)(p) = value
	return nil
}

func setTime(_ *Arena, text []byte, p unsafe.Pointer) error {
	if t, ok := dates.ParseUsual(text); ok {
		*(*time.Time)(p) = t
		return nil
	}
	m, ok := dates.ParseKnown(unsafe.String(unsafe.SliceData(text), len(text)))
	return store(p, m.Time, ok)
}

func setDuration(_ *Arena, text []byte, p unsafe.Pointer) error {
	duration, ok := dates.ParseDuration(string(bytes.TrimSpace(text)))
	return store(p, duration, ok)
}

func setBool(_ *Arena, text []byte, p unsafe.Pointer) error {
	truth, err := strconv.ParseBool(string(bytes.TrimSpace(text)))
	return store(p, truth, err == nil)
}

func setInt[N Integer](_ *Arena, text []byte, p unsafe.Pointer) error {
	n, length := LeadingInt[N](text)
	if length == 0 || length < len(text) {
		text = bareInteger(text)
		n, length = LeadingInt[N](text)
	}
	return store(p, n, length > 0 && length == len(text))
}

// bareInteger removes spaces, a plus sign and a fraction of zeros. pandas writes 7.0 in a column of integers that has a null.
func bareInteger(text []byte) []byte {
	text = bytes.TrimSpace(text)
	if len(text) > 1 && text[0] == '+' && text[1] != '-' {
		text = text[1:]
	}
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	mayBeThousands := len(fraction) == 3 && len(bytes.TrimPrefix(whole, []byte("-"))) <= 3 && !bytes.HasPrefix(whole, []byte("0")) // 7.000
	if len(bytes.Trim(fraction, "0")) > 0 || mayBeThousands {
		return text
	}
	return whole
}

func setFloat[F float32 | float64](_ *Arena, text []byte, p unsafe.Pointer) error {
	x, ok := ParseFloat[F](text)
	if !ok {
		x, ok = ParseFloat[F](bytes.TrimSpace(text))
	}
	return store(p, x, ok)
}
