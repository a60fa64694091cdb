package tabular

import (
	"math"
	"math/bits"
	"reflect"
	"time"
	"unsafe"

	"github.com/inputformat/inputformat/internal/batch"
	"github.com/inputformat/inputformat/internal/structs"
)

// A getter returns a Go value for each entry of a vector. The next call overwrites the slice, but the values stay valid.
type getter[V any] func(*Vector) ([]V, error)

// scalars returns the fast filler of a type from a column of single values, or nil if there is none.
func scalars(from Type, t reflect.Type) filler {
	isText := from.Kind == KindString || from.Kind == KindBytes
	isPrinted := from.Kind == KindDecimal || from.Kind == KindUUID || from.Kind == KindInterval
	switch kind := t.Kind(); {
	case needsAssign(from.Kind, t):
		return nil
	case from.Kind == KindBool && kind == reflect.Bool:
		return converting(converted(words, func(to []bool, from []int64) error {
			for i, word := range from {
				to[i] = word != 0
			}
			return nil
		}))
	case from.Kind.IsTime() && structs.IsTime(t):
		return times
	case isText && kind == reflect.String:
		return storing(texts)
	case isPrinted && kind == reflect.String:
		return converting(printed())
	case isText && structs.IsBytes(t):
		return expanding(0, storing(copied(texts)))
	case isPrinted && structs.IsBytes(t):
		return expanding(0, storing(copied(printed())))
	}
	return numbers(from, t.Kind())
}

func numbers(from Type, kind reflect.Kind) filler {
	switch {
	case from.Kind == KindInt && (kind == reflect.Int64 || kind == reflect.Int && bits.UintSize == 64):
		return storing(words)
	case from.Kind == KindFloat64 && kind == reflect.Float64:
		return storing(wordsAs[float64]())
	case from.Kind == KindInt:
		return integersAs(words, kind)
	case from.Kind == KindUint:
		return integersAs(wordsAs[uint64](), kind)
	case from.Kind == KindTimeOfDay:
		return integersAs(durations(), kind)
	case from.Kind == KindDecimal && from.Scale == 0:
		return integersAs(unscaled(), kind)
	case from.Kind == KindDecimal && kind == reflect.Float64:
		return converting(quotients(from.Scale))
	case from.Kind == KindDecimal:
		return floatsAs(quotients(from.Scale), kind)
	case from.Kind == KindFloat64:
		return floatsAs(wordsAs[float64](), kind)
	case from.Kind == KindFloat32:
		return floatsAs(each(words, float32Of), kind)
	}
	return nil
}

// storing returns the filler of slots that have the layout of V.
func storing[V any](get getter[V]) filler {
	return func(to structs.Slots, v *Vector) error {
		values, err := get(v)
		if err == nil {
			store(to, values, v.Index)
			zeroNulls[V](to, v)
		}
		return err
	}
}

// store writes a value to each slot: the one that an index names, or else the next.
func store[V any](to structs.Slots, values []V, index []uint32) {
	if len(index) == 0 {
		for i, value := range values[:to.Len] {
			*(*V)(to.At(i)) = value
		}
		return
	}
	i := 0
	for index = index[:to.Len]; len(index) >= 4; i, index = i+4, index[4:] {
		four := to.From(i)
		*(*V)(four.At(0)), *(*V)(four.At(1)), *(*V)(four.At(2)), *(*V)(four.At(3)) = values[index[0]], values[index[1]], values[index[2]], values[index[3]]
	}
	for j, entry := range index {
		*(*V)(to.At(i + j)) = values[entry]
	}
}

// zeroNulls first collects the null rows. They tend to be scattered, and a branch for each row would often be mispredicted.
func zeroNulls[V any](to structs.Slots, v *Vector) {
	var rows [256]int32
	var zero V
	for start := 0; start < min(len(v.Valid), to.Len); start += len(rows) {
		n := 0
		for i, isValid := range v.Valid[start:min(start+len(rows), to.Len)] {
			rows[uint8(n)] = int32(start + i)
			n += batch.OneIf(!isValid)
		}
		for _, row := range rows[:n] {
			*(*V)(to.At(int(row))) = zero
		}
	}
}

// converting is storing for values that take work. It converts the entries of a small dictionary, and the rows of a large one.
func converting[V any](get getter[V]) filler { return expanding(vectorRows/4, storing(get)) }

// expanding gives a filler one entry for each row, in place of a dictionary that has more than so many entries.
func expanding(most int, fill filler) filler {
	var expanded Vector
	return func(to structs.Slots, v *Vector) error {
		if !v.isDictionary() || v.entries() <= min(most, v.Len) {
			return fill(to, v)
		}
		expanded.expand(v)
		return fill(to, &expanded)
	}
}

func words(v *Vector) ([]int64, error)  { return v.Words, nil }
func texts(v *Vector) ([]string, error) { return v.Strings, nil }

// wordsAs returns the bits of the words as another type.
func wordsAs[V uint64 | float64]() getter[V] {
	return func(v *Vector) ([]V, error) {
		return unsafe.Slice((*V)(unsafe.Pointer(unsafe.SliceData(v.Words))), len(v.Words)), nil
	}
}

// converted applies a function to all values at once.
func converted[V, W any](get getter[V], convert func(to []W, from []V) error) getter[W] {
	var to []W
	return func(v *Vector) ([]W, error) {
		from, err := get(v)
		if err != nil {
			return nil, err
		}
		batch.Resize(&to, len(from))
		return to, convert(to, from)
	}
}

// each applies a function to one value after another.
func each[V, W any](get getter[V], convert func(V) W) getter[W] {
	return converted(get, func(to []W, from []V) error {
		for i, value := range from {
			to[i] = convert(value)
		}
		return nil
	})
}

// times writes straight to the slots, since a time is large.
func times(to structs.Slots, v *Vector) error {
	unit := v.Type.unit()
	for row := range to.Len {
		*(*time.Time)(to.At(row)) = timeOf(v.Words[v.entry(row)], unit)
	}
	zeroNulls[time.Time](to, v)
	return nil
}

func durations() getter[time.Duration] {
	var to []time.Duration
	return func(v *Vector) ([]time.Duration, error) {
		to := batch.Resize(&to, len(v.Words))
		for i, count := range v.Words {
			to[i] = time.Duration(count) * v.Type.unit()
		}
		return to, nil
	}
}

// printed returns the texts of decimals, UUIDs or intervals, which share one allocation.
func printed() getter[string] {
	var text []byte
	var ends []int
	var to []string
	return func(v *Vector) ([]string, error) {
		text, ends = text[:0], ends[:0]
		for entry := range v.entries() {
			text = v.appendText(text, entry)
			ends = append(ends, len(text))
		}
		to, all, start := batch.Resize(&to, len(ends)), string(text), 0
		for i, end := range ends {
			to[i], start = all[start:end], end
		}
		return to, nil
	}
}

// copied makes slices that share one allocation, and no byte.
func copied(get getter[string]) getter[[]byte] {
	return converted(get, func(to [][]byte, from []string) error {
		size := 0
		for _, s := range from {
			size += len(s)
		}
		all := make([]byte, size)
		for i, s := range from {
			n := copy(all, s)
			to[i], all = all[:n:n], all[n:]
		}
		return nil
	})
}

// unscaled returns decimals without their points, if they fit 64 bits.
func unscaled() getter[int64] {
	narrowed := converted(texts, func(to []int64, from []string) error {
		for i, stored := range from {
			n, fits := narrowDecimal(stored)
			if !fits {
				return errSlow
			}
			to[i] = n
		}
		return nil
	})
	return func(v *Vector) ([]int64, error) {
		if len(v.Words) > 0 {
			return v.Words, nil
		}
		return narrowed(v)
	}
}

// quotients returns decimals as the nearest floats, if one division gives those.
func quotients(scale int) getter[float64] {
	const exactPower, exactInteger = 22, 1 << 53
	divisor := math.Pow10(scale)
	return converted(unscaled(), func(to []float64, from []int64) error {
		for i, n := range from {
			if n > exactInteger || n < -exactInteger || scale > exactPower {
				return errSlow
			}
			to[i] = float64(n) / divisor
		}
		return nil
	})
}

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

type float interface{ float32 | float64 }

func integersAs[V integer](get getter[V], kind reflect.Kind) filler {
	as := [...]func(getter[V]) filler{
		reflect.Int: exactly[V, int], reflect.Int8: exactly[V, int8], reflect.Int16: exactly[V, int16],
		reflect.Int32: exactly[V, int32], reflect.Int64: exactly[V, int64],
		reflect.Uint: exactly[V, uint], reflect.Uint8: exactly[V, uint8], reflect.Uint16: exactly[V, uint16],
		reflect.Uint32: exactly[V, uint32], reflect.Uint64: exactly[V, uint64],
	}
	if int(kind) >= len(as) || as[kind] == nil {
		return floatsAs(get, kind)
	}
	return as[kind](get)
}

func floatsAs[V integer | float](get getter[V], kind reflect.Kind) filler {
	switch kind {
	case reflect.Float32:
		return rounded[V, float32](get)
	case reflect.Float64:
		return rounded[V, float64](get)
	}
	return nil
}

func exactly[V, W integer](get getter[V]) filler {
	return converting(converted(get, func(to []W, from []V) error {
		for i, v := range from {
			w := W(v)
			if V(w) != v || (w < 0) != (v < 0) {
				return errSlow
			}
			to[i] = w
		}
		return nil
	}))
}

func rounded[V integer | float, W float](get getter[V]) filler {
	return converting(converted(get, func(to []W, from []V) error {
		for i, v := range from {
			to[i] = W(float64(v))
			if math.Abs(float64(to[i])) >= math.MaxFloat32 && float64(to[i]) != float64(v) {
				return errSlow
			}
		}
		return nil
	}))
}
