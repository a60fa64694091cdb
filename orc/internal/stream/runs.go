package stream

import (
	"slices"
	"unsafe"
)

// longestRun is the most values in a run of any kind: 130 bytes of 8 bits.
const longestRun = 130 * 8

// Runs reads the values of a stream that is run-length encoded.
type Runs[V any] struct {
	bytes     *Bytes
	appendRun func(*Bytes, []V) ([]V, error)
	values    []V
	at        int64 // in the values, or past their end if more were discarded than had been read
	err       error
}

// Peek returns the next n values. They must not be modified, and are valid until the next Peek.
func (r *Runs[V]) Peek(n int) ([]V, error) {
	if n == 0 {
		return nil, nil
	}
	for int64(len(r.values))-r.at < int64(n) {
		if r.err == nil {
			r.err = r.readRun(n)
		}
		if r.err != nil {
			return nil, r.err
		}
	}
	return r.values[r.at:][:n], nil
}

// readRun drops the values that were discarded, and adds those of the next run.
func (r *Runs[V]) readRun(wanted int) error {
	if dropped := min(r.at, int64(len(r.values))); dropped > 0 {
		r.values, r.at = append(r.values[:0], r.values[dropped:]...), r.at-dropped
	}
	if room := wanted + longestRun; room > cap(r.values) {
		const copies = 4 // a column makes its vector from these values
		if err := r.bytes.file.Memory.Resize(&r.bytes.values, copies*int64(room)*int64(unsafe.Sizeof(*new(V)))); err != nil {
			return err
		}
		r.values = slices.Grow(r.values, room-len(r.values))
	}
	values, err := r.appendRun(r.bytes, r.values)
	if err == nil {
		r.values = values
	}
	return err
}

// Discard passes over n values. If the stream has fewer, the next Peek fails.
func (r *Runs[V]) Discard(n int64) { r.at += n }

// Each discards n values, and first shows them to a function, some at a time.
func (r *Runs[V]) Each(n int64, see func([]V)) error {
	const step = 1024
	for ; n > 0; n -= step {
		values, err := r.Peek(int(min(n, step)))
		if err != nil {
			return err
		}
		see(values)
		r.Discard(int64(len(values)))
	}
	return nil
}

// Seek moves to a part of the stream.
func (r *Runs[V]) Seek(p Part) {
	r.bytes.Seek(p)
	r.values, r.at = r.values[:0], p.Values
}

// extend returns a slice with n more values, and those values.
func extend[V any](values []V, n int) (all, added []V) {
	all = slices.Grow(values, n)[:len(values)+n]
	return all, all[len(values):]
}

// byteRun reads a run of bytes. A first byte of 0 to 127 says that the next byte is repeated 3 to 130 times,
// and one of -1 to -128 says that 1 to 128 bytes follow as they are.
func byteRun(b *Bytes, room *[130]byte) ([]byte, error) {
	header, err := b.take(1)
	if err != nil {
		return nil, err
	}
	count := int(int8(header[0]))
	if count < 0 {
		return b.take(-count)
	}
	repeated, err := b.take(1)
	if err != nil {
		return nil, err
	}
	run := room[:count+3]
	for i := range run {
		run[i] = repeated[0]
	}
	return run, nil
}

// NewTiny reads signed bytes, such as the values of a TINYINT.
func NewTiny(b *Bytes) *Runs[int64] {
	var room [130]byte
	return &Runs[int64]{bytes: b, appendRun: func(b *Bytes, values []int64) ([]int64, error) {
		run, err := byteRun(b, &room)
		for _, value := range run {
			values = append(values, int64(int8(value)))
		}
		return values, err
	}}
}

// flagsOf has the bits of each byte, the highest first.
var flagsOf = func() (flags [256][8]bool) {
	for value := range flags {
		for i := range 8 {
			flags[value][i] = value<<i&0x80 != 0
		}
	}
	return flags
}()

// NewBits reads booleans, of which each byte in a run has eight.
func NewBits(b *Bytes) *Runs[bool] {
	var room [130]byte
	return &Runs[bool]{bytes: b, appendRun: func(b *Bytes, values []bool) ([]bool, error) {
		run, err := byteRun(b, &room)
		values, added := extend(values, 8*len(run))
		for i, value := range run {
			*(*[8]bool)(added[8*i:]) = flagsOf[value]
		}
		return values, err
	}}
}
