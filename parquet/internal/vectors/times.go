package vectors

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/inputformat/inputformat/internal/batch"
	"github.com/inputformat/inputformat/internal/sparktime"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

// IsLegacy reports whether a leaf's old values are in Spark's legacy calendar.
func IsLegacy(l *meta.Leaf, c sparktime.Calendar) bool {
	return c.IsLegacy && (l.Kind == meta.Date || l.Kind == meta.Timestamp) || c.IsLegacyInt96 && l.Kind == meta.Int96
}

func (s *scalar) convertLegacy(v *tabular.Vector) error {
	s.converted = append(s.converted[:0], v.Words...)
	v.Words = s.converted
	return s.calendar.Rebase(v.Words, cmp.Or(s.leaf.Unit, sparktime.Day), s.leaf.Path())
}

// convertInt96 gives the vector the unit that holds all its values. An INT96 has nanoseconds in any year, which
// 64 bits do not. But Spark writes whole microseconds, and the writers of nanoseconds seldom leave the years 1678 to 2261.
func (s *scalar) convertInt96(v *tabular.Vector) error {
	stored, micros, hasNanos := v.Strings, batch.Resize(&s.converted, len(v.Strings)), false
	for i, value := range stored {
		var nanos int64
		micros[i], nanos = int96(value)
		hasNanos = hasNanos || nanos != 0
	}
	v.Words, v.Strings, v.Type.Unit = micros, nil, time.Microsecond
	if s.isLegacy {
		if err := s.calendar.Rebase(micros, time.Microsecond, s.leaf.Path()); err != nil {
			return err
		}
	}
	if !hasNanos {
		return nil
	}
	const mostMicros = math.MaxInt64/1000 - 1
	fitsNanos := slices.Min(micros) >= -mostMicros && slices.Max(micros) <= mostMicros
	for i, value := range stored {
		if _, nanos := int96(value); fitsNanos {
			v.Words[i], v.Type.Unit = micros[i]*1000+nanos, time.Nanosecond
		} else {
			v.Words, v.Values = nil, append(v.Values, time.UnixMicro(micros[i]).Add(time.Duration(nanos)).UTC())
		}
	}
	return nil
}

// int96 returns the microseconds since 1970, and the nanoseconds after those. An INT96 is nanoseconds in the day, and then the
// Julian day. Spark works those out in microseconds, which wrap around in the far future, and so must wrap back here.
func int96(s string) (micros, nanos int64) {
	const julianEpoch = 2_440_588 // the Julian day of 1970-01-01
	inDay, day := int64(binary.LittleEndian.Uint64([]byte(s[:8]))), int64(int32(binary.LittleEndian.Uint32([]byte(s[8:12]))))
	return (day-julianEpoch)*sparktime.Day.Microseconds() + inDay/1000, inDay % 1000
}
