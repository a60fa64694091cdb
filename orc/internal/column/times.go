package column

import (
	"math"
	"time"

	"github.com/inputformat/inputformat/internal/batch"
	"github.com/inputformat/inputformat/orc/internal/meta"
	"github.com/inputformat/inputformat/orc/internal/stream"
	"github.com/inputformat/inputformat/tabular"
)

// timestamps reads seconds since 2015 began in the writer's time zone, and nanoseconds. The lowest three bits of the
// nanoseconds say how many zeros were dropped, less one: 1000 is stored as 1<<3 | 2.
type timestamps struct {
	seconds, nanos *stream.Runs[int64]
	clock          *clock

	whole, words, spreadWords []int64
	values, spreadValues      []any
}

var droppedZeros = [8]int64{1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// peek gives the vector the unit that holds all its values. ORC has nanoseconds in any year, which 64 bits do not.
func (d *timestamps) peek(v *tabular.Vector, n int, _ tabular.Projection, _ *Room) error {
	seconds, err := d.seconds.Peek(n)
	if err != nil {
		return err
	}
	storedNanos, err := d.nanos.Peek(n)
	if err != nil {
		return err
	}
	whole, words := batch.Resize(&d.whole, n), batch.Resize(&d.words, n) // for now, the words are the nanoseconds alone
	var farthest, greatestNanos uint64
	for i, stored := range storedNanos {
		second, nanos := seconds[i]+d.clock.epoch, stored>>3*droppedZeros[stored&7] // pyarrow stores negative nanoseconds before 1970
		// Java rounds the seconds of a time before 1970 upwards, unless the fraction is less than a millisecond. Other writers follow it.
		if second < 0 && nanos >= 1e6 {
			second--
		}
		whole[i], words[i] = second, nanos
		farthest, greatestNanos = max(farthest, uint64(second^second>>63)), max(greatestNanos, uint64(nanos^nanos>>63))
	}
	if greatestNanos >= 1e9 || farthest >= 1<<55 {
		return meta.Corrupt("a timestamp is out of range")
	}
	d.clock.toWallClock(whole, farthest)

	const margin = 366 * secondsPerDay // for what the clock may have added
	switch {
	case farthest < math.MaxInt64/uint64(1e9)-margin:
		for i, second := range whole {
			words[i] += second * 1e9
		}
	case farthest < math.MaxInt64/uint64(2e6) && areWholeMicros(words):
		for i, second := range whole {
			words[i] = second*1e6 + words[i]/1e3
		}
		v.Type.Unit = time.Microsecond
	default:
		v.Values = batch.Spread(&d.spreadValues, d.box(whole, words, v.Type.Kind), v.Valid)
		return nil
	}
	v.Words = batch.Spread(&d.spreadWords, words, v.Valid)
	return nil
}

func areWholeMicros(nanos []int64) bool {
	for _, n := range nanos {
		if n%1e3 != 0 {
			return false
		}
	}
	return true
}

func (d *timestamps) box(seconds, nanos []int64, kind tabular.Kind) []any {
	values := batch.Resize(&d.values, len(seconds))
	for i, second := range seconds {
		t := time.Unix(second, nanos[i]).UTC()
		values[i] = t
		if kind == tabular.KindLocalTime {
			values[i] = tabular.LocalTime(t)
		}
	}
	return values
}

func (d *timestamps) discard(n int64) error {
	d.seconds.Discard(n)
	d.nanos.Discard(n)
	return nil
}
