package column

import (
	"encoding/binary"
	"math"

	"github.com/inputformat/inputformat/internal/batch"
	"github.com/inputformat/inputformat/internal/sparktime"
	"github.com/inputformat/inputformat/orc/internal/meta"
	"github.com/inputformat/inputformat/orc/internal/stream"
	"github.com/inputformat/inputformat/tabular"
)

// integers also reads dates, which are days since 1970.
type integers struct {
	numbers      *stream.Runs[int64]
	isJulian     bool
	days, spread []int64
}

func (d *integers) peek(v *tabular.Vector, n int, _ tabular.Projection, _ *Room) error {
	words, err := d.numbers.Peek(n)
	if err != nil {
		return err
	}
	if d.isJulian {
		days := batch.Resize(&d.days, n)
		for i, day := range words {
			if day < math.MinInt32 {
				return meta.Corrupt("a date has more than 32 bits")
			}
			days[i] = sparktime.RebaseDay(day)
		}
		words = days
	}
	v.Words = batch.Spread(&d.spread, words, v.Valid)
	return nil
}

func (d *integers) discard(n int64) error {
	d.numbers.Discard(n)
	return nil
}

type booleans struct {
	bits          *stream.Runs[bool]
	words, spread []int64
}

func (d *booleans) peek(v *tabular.Vector, n int, _ tabular.Projection, _ *Room) error {
	bits, err := d.bits.Peek(n)
	words := batch.Resize(&d.words, len(bits))
	for i, bit := range bits {
		words[i] = int64(batch.OneIf(bit))
	}
	v.Words = batch.Spread(&d.spread, words, v.Valid)
	return err
}

func (d *booleans) discard(n int64) error {
	d.bits.Discard(n)
	return nil
}

// floats reads the bits of IEEE 754, the lowest byte first.
type floats struct {
	bytes         *stream.Bytes
	size          int // of a value
	words, spread []int64
}

func (d *floats) peek(v *tabular.Vector, n int, _ tabular.Projection, _ *Room) error {
	stored, err := d.bytes.Peek(n * d.size)
	if err != nil {
		return err
	}
	words := batch.Resize(&d.words, n)
	if d.size == 4 {
		for i := range words {
			words[i] = int64(binary.LittleEndian.Uint32(stored[4*i : 4*i+4]))
		}
	} else {
		for i := range words {
			words[i] = int64(binary.LittleEndian.Uint64(stored[8*i : 8*i+8]))
		}
	}
	v.Words = batch.Spread(&d.spread, words, v.Valid)
	return nil
}

func (d *floats) discard(n int64) error {
	d.bytes.Discard(n * int64(d.size))
	return nil
}
