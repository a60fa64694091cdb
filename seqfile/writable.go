package seqfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/inputformat/inputformat"
)

const hadoopIO = "org.apache.hadoop.io."

// A Writable ties a Java class to a Go type. Make your own for other classes.
type Writable[T any] struct {
	// Class is the Java class name. If it is empty, any class is read.
	Class string
	// Decode gets all the bytes of one key or value, and must not keep them.
	Decode func(data []byte) (T, error)
	// Encode appends the serialized form of v to b. It is needed only for writing.
	Encode func(b []byte, v T) []byte
}

// Hadoop's own Writables, with these Go types:
//
//	Text                     string
//	Bytes, Raw               []byte
//	Null                     struct{}
//	Boolean                  bool
//	Byte, Short, Int, Long   int8, int16, int32, int64
//	VInt, VLong              int32, int64
//	Float, Double            float32, float64
var (
	// Text passes bytes on unchanged, also those that are not UTF-8.
	Text = Writable[string]{
		Class: hadoopIO + "Text",
		Decode: func(data []byte) (string, error) {
			text, err := textBytes(data)
			return string(text), err
		},
		Encode: func(b []byte, s string) []byte { return append(appendVLong(b, int64(len(s))), s...) },
	}
	Bytes = Writable[[]byte]{
		Class: hadoopIO + "BytesWritable",
		Decode: func(data []byte) ([]byte, error) {
			payload, err := bytesPayload(data)
			return bytes.Clone(payload), err
		},
		Encode: func(b, v []byte) []byte { return append(binary.BigEndian.AppendUint32(b, uint32(len(v))), v...) },
	}
	Null    = fixed("NullWritable", 0, func(uint64) struct{} { return struct{}{} }, func(struct{}) uint64 { return 0 })
	Boolean = fixed("BooleanWritable", 1, func(n uint64) bool { return n != 0 }, bit)
	Byte    = integer[int8]("ByteWritable", 1)
	Short   = integer[int16]("ShortWritable", 2)
	Int     = integer[int32]("IntWritable", 4)
	Long    = integer[int64]("LongWritable", 8)
	VInt    = variable[int32]("VIntWritable")
	VLong   = variable[int64]("VLongWritable")
	Float   = fixed("FloatWritable", 4, func(n uint64) float32 { return math.Float32frombits(uint32(n)) }, func(f float32) uint64 { return uint64(math.Float32bits(f)) })
	Double  = fixed("DoubleWritable", 8, math.Float64frombits, math.Float64bits)

	// Raw is the serialized bytes of any class. To write with it, set Class in a copy.
	Raw = Writable[[]byte]{
		Decode: func(data []byte) ([]byte, error) { return bytes.Clone(data), nil },
		Encode: func(b, v []byte) []byte { return append(b, v...) },
	}
)

var errLength = errors.New("its length is wrong")

func (w Writable[T]) check(what, class string) error {
	switch {
	case w.Decode == nil:
		return fmt.Errorf("the format has no decoder for %s", what)
	case w.Class != "" && w.Class != class:
		return fmt.Errorf("%w: the file's %s are %q, not %q", inputformat.ErrUnsupported, what, class, w.Class)
	}
	return nil
}

func textBytes(data []byte) ([]byte, error) {
	length, size := vlong(data)
	if size == 0 || length != int64(len(data)-size) {
		return nil, errLength
	}
	return data[size:], nil
}

func bytesPayload(data []byte) ([]byte, error) {
	if len(data) < 4 || int64(binary.BigEndian.Uint32(data)) != int64(len(data)-4) {
		return nil, errLength
	}
	return data[4:], nil
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// fixed is a class that is stored as a big-endian number of size bytes.
func fixed[T any](class string, size int, from func(uint64) T, to func(T) uint64) Writable[T] {
	return Writable[T]{
		Class: hadoopIO + class,
		Decode: func(data []byte) (v T, _ error) {
			if len(data) != size {
				return v, errLength
			}
			return from(bigEndian(data)), nil
		},
		Encode: func(b []byte, v T) []byte { return appendBigEndian(b, to(v), size) },
	}
}

func integer[T int8 | int16 | int32 | int64](class string, size int) Writable[T] {
	return fixed(class, size, func(n uint64) T { return T(n) }, func(v T) uint64 { return uint64(v) })
}

func variable[T int32 | int64](class string) Writable[T] {
	return Writable[T]{
		Class: hadoopIO + class,
		Decode: func(data []byte) (T, error) {
			n, size := vlong(data)
			if size == 0 || size != len(data) || int64(T(n)) != n {
				return 0, errLength
			}
			return T(n), nil
		},
		Encode: func(b []byte, v T) []byte { return appendVLong(b, int64(v)) },
	}
}

func bigEndian(data []byte) (n uint64) {
	for _, b := range data {
		n = n<<8 | uint64(b)
	}
	return n
}

func appendBigEndian(b []byte, n uint64, size int) []byte {
	for i := size - 1; i >= 0; i-- {
		b = append(b, byte(n>>(8*i)))
	}
	return b
}

// A VLong's first byte is the number itself from -112 up. Below that it says how
// many bytes follow: -113 to -120 for 1 to 8 bytes of a number, and -121 to
// -128 for those of a negative number's complement.
const leastInline, leastPositive = -112, -120

func vlongSize(first byte) int {
	switch n := int(int8(first)); {
	case n >= leastInline:
		return 1
	case n >= leastPositive:
		return 1 + leastInline - n
	default:
		return 1 + leastPositive - n
	}
}

// vlong returns the number at the start of data and its size, or size 0 if it is cut.
func vlong(data []byte) (n int64, size int) {
	if len(data) > 0 && int8(data[0]) >= leastInline {
		return int64(int8(data[0])), 1
	}
	return longVLong(data)
}

func longVLong(data []byte) (n int64, size int) {
	if len(data) == 0 || len(data) < vlongSize(data[0]) {
		return 0, 0
	}
	size = vlongSize(data[0])
	n = int64(bigEndian(data[1:size]))
	if int8(data[0]) < leastPositive {
		n = ^n
	}
	return n, size
}

func readVLong(r byteReader) (_ int64, err error) {
	var data [9]byte
	for i := 0; i < vlongSize(data[0]) && err == nil; i++ {
		data[i], err = r.ReadByte()
	}
	n, _ := vlong(data[:])
	return n, err
}

func appendVLong(b []byte, n int64) []byte {
	if n >= leastInline && n <= math.MaxInt8 {
		return append(b, byte(n))
	}
	first := leastInline
	if n < 0 {
		first, n = leastPositive, ^n
	}
	size := (bits.Len64(uint64(n)) + 7) / 8
	return appendBigEndian(append(b, byte(first-size)), uint64(n), size)
}
