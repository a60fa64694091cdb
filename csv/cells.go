package csv

import (
	"encoding"
	"encoding/base64"
	"errors"
	"reflect"
	"strconv"
	"time"
	"unsafe"

	"github.com/inputformat/inputformat/internal/structs"
)

// An Unmarshaler is a field of [Structs] that reads a cell by itself. The bytes are its to keep.
type Unmarshaler interface {
	UnmarshalCSV(cell []byte) error
}

// A setter converts a cell into the variable at p, which is zero.
type setter func(a *structs.Arena, cell []byte, p unsafe.Pointer) error

// errUnfit is for a cell that is no value of the variable's type.
var errUnfit = errors.New("unfit")

var setters = map[reflect.Kind]setter{
	reflect.String: setString, reflect.Bool: setBool, reflect.Float32: setFloat[float32], reflect.Float64: setFloat[float64],
	reflect.Int: setInt[int], reflect.Int8: setInt[int8], reflect.Int16: setInt[int16], reflect.Int32: setInt[int32], reflect.Int64: setInt[int64],
	reflect.Uint: setInt[uint], reflect.Uint8: setInt[uint8], reflect.Uint16: setInt[uint16], reflect.Uint32: setInt[uint32], reflect.Uint64: setInt[uint64],
}

// setterFor returns nil for a type that no cell can fill.
func setterFor(t reflect.Type) setter {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Time]():
		return setTime
	case structs.Has[Unmarshaler](t):
		return byMethod(t, Unmarshaler.UnmarshalCSV)
	case structs.Has[encoding.TextUnmarshaler](t):
		return byMethod(t, encoding.TextUnmarshaler.UnmarshalText)
	case t == reflect.TypeFor[*string]():
		return setStringPointer
	case kind == reflect.Pointer:
		return pointerTo(t.Elem())
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return setBase64
	case kind == reflect.Interface && t.NumMethod() == 0:
		return setAny
	}
	return setters[t.Kind()]
}

func byMethod[I any](t reflect.Type, method func(I, []byte) error) setter {
	return func(a *structs.Arena, cell []byte, p unsafe.Pointer) error {
		return method(reflect.NewAt(t, p).Interface().(I), a.Bytes(cell))
	}
}

func pointerTo(t reflect.Type) setter {
	set, allocate := setterFor(t), structs.New(t)
	if set == nil {
		return nil
	}
	return func(a *structs.Arena, cell []byte, p unsafe.Pointer) error {
		variable := allocate(a)
		*(*unsafe.Pointer)(p) = variable
		return set(a, cell, variable)
	}
}

func setString(a *structs.Arena, cell []byte, p unsafe.Pointer) error {
	*(*string)(p) = a.String(cell)
	return nil
}

func setStringPointer(a *structs.Arena, cell []byte, p unsafe.Pointer) error {
	*(**string)(p) = &a.Strings(a.String(cell))[0]
	return nil
}

func setAny(a *structs.Arena, cell []byte, p unsafe.Pointer) error {
	*(*any)(p) = a.String(cell)
	return nil
}

func setBase64(a *structs.Arena, cell []byte, p unsafe.Pointer) (err error) {
	room := a.Bytes(cell) // is more than enough
	*(*[]byte)(p), err = base64.StdEncoding.AppendDecode(room[:0], cell)
	return err
}

// timeLayouts are how databases and data frames write a time. Any may have a fraction of a second.
var timeLayouts = []string{time.DateTime, "2006-01-02 15:04:05Z07", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z0700", "2006-01-02T15:04:05"}

func setTime(_ *structs.Arena, cell []byte, p unsafe.Pointer) (err error) {
	to := (*time.Time)(p)
	if len(cell) == len(time.DateOnly) {
		*to, err = time.Parse(time.DateOnly, string(cell))
		return err
	}
	hasSpace := len(cell) > len(time.DateOnly) && cell[len(time.DateOnly)] == ' '
	if !hasSpace && to.UnmarshalText(cell) == nil {
		return nil
	}
	for _, layout := range timeLayouts {
		*to, err = time.Parse(layout, string(cell))
		if err == nil {
			return nil
		}
	}
	return errUnfit
}

func setBool(_ *structs.Arena, cell []byte, p unsafe.Pointer) error {
	value, err := strconv.ParseBool(string(cell))
	if err != nil {
		return errUnfit
	}
	*(*bool)(p) = value
	return nil
}

func setInt[N structs.Integer](_ *structs.Arena, cell []byte, p unsafe.Pointer) error {
	isSigned := ^N(0) < 0
	if isSigned && len(cell) > 1 && cell[0] == '+' && cell[1] != '-' {
		cell = cell[1:]
	}
	n, length := structs.LeadingInt[N](cell)
	if length == 0 || length < len(cell) {
		return errUnfit
	}
	*(*N)(p) = n
	return nil
}

func setFloat[F float32 | float64](_ *structs.Arena, cell []byte, p unsafe.Pointer) error {
	x, ok := structs.ParseFloat[F](cell)
	if !ok {
		return errUnfit
	}
	*(*F)(p) = x
	return nil
}
