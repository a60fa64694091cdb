package seqfile

import (
	"bytes"
	"encoding/hex"
	"math"
	"strconv"
)

// AppendText appends the pair as "hadoop fs -text" prints it: key, tab, value.
// Classes that this package does not know are printed in hex, like BytesWritable.
func (v View) AppendText(b []byte) (_ []byte, err error) {
	h := v.Header
	key, value := h.keyText, h.valueText
	if key == nil { // the header is the caller's own
		key, value = textOf(h.KeyClass), textOf(h.ValueClass)
	}
	b, err = key(b, v.Key)
	if err != nil {
		return nil, malformed("key", h.KeyClass, err)
	}
	b, err = value(append(b, '\t'), v.Value)
	if err != nil {
		return nil, malformed("value", h.ValueClass, err)
	}
	return b, nil
}

// appendText appends a serialized key or value as its Java class's toString would.
type appendText func(b, data []byte) ([]byte, error)

func textOf(class string) appendText {
	switch class {
	case Text.Class:
		return printed(textBytes, func(b, text []byte) []byte { return append(b, text...) })
	case Bytes.Class:
		return printed(bytesPayload, appendHex)
	case Null.Class:
		return printed(Null.Decode, func(b []byte, _ struct{}) []byte { return append(b, "(null)"...) })
	case Boolean.Class:
		return printed(Boolean.Decode, strconv.AppendBool)
	case Byte.Class:
		return printed(Byte.Decode, appendInt)
	case Short.Class:
		return printed(Short.Decode, appendInt)
	case Int.Class:
		return printed(Int.Decode, appendInt)
	case Long.Class:
		return printed(Long.Decode, appendInt)
	case VInt.Class:
		return printed(VInt.Decode, appendInt)
	case VLong.Class:
		return printed(VLong.Decode, appendInt)
	case Float.Class:
		return printed(Float.Decode, func(b []byte, f float32) []byte { return appendFloat(b, float64(f), 32) })
	case Double.Class:
		return printed(Double.Decode, func(b []byte, f float64) []byte { return appendFloat(b, f, 64) })
	}
	return func(b, data []byte) ([]byte, error) { return appendHex(b, data), nil }
}

func printed[T any](decode func([]byte) (T, error), format func([]byte, T) []byte) appendText {
	return func(b, data []byte) ([]byte, error) {
		v, err := decode(data)
		return format(b, v), err
	}
}

func appendInt[T int8 | int16 | int32 | int64](b []byte, n T) []byte {
	return strconv.AppendInt(b, int64(n), 10)
}

func appendHex(b, data []byte) []byte {
	for i := range data {
		if i > 0 {
			b = append(b, ' ')
		}
		b = hex.AppendEncode(b, data[i:i+1])
	}
	return b
}

// appendFloat writes as Java does: at least one digit after the point, and an
// exponent outside [0.001, 10,000,000).
func appendFloat(b []byte, f float64, bitSize int) []byte {
	switch abs := math.Abs(f); {
	case math.IsNaN(f):
		return append(b, "NaN"...)
	case math.IsInf(f, 1):
		return append(b, "Infinity"...)
	case math.IsInf(f, -1):
		return append(b, "-Infinity"...)
	case f == math.Trunc(f) && abs < 1e7:
		return strconv.AppendFloat(b, f, 'f', 1, bitSize)
	case abs >= 1e-3 && abs < 1e7:
		return strconv.AppendFloat(b, f, 'f', -1, bitSize)
	}
	text := strconv.AppendFloat(make([]byte, 0, 32), f, 'E', -1, bitSize)
	if !bytes.ContainsRune(text, '.') {
		text = strconv.AppendFloat(text[:0], f, 'E', 1, bitSize)
	}
	digits, exponent, _ := bytes.Cut(text, []byte("E"))
	b = append(append(b, digits...), 'E')
	if exponent[0] == '-' {
		b = append(b, '-')
	}
	return append(b, bytes.TrimLeft(exponent, "+-0")...)
}
