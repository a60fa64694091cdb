package column

import (
	"encoding/binary"
	"time"

	"github.com/inputformat/inputformat/internal/sparktime"
	"github.com/inputformat/inputformat/parquet/internal/meta"
)

const (
	secondsPerDay = 24 * 60 * 60
	julianEpoch   = 2_440_588 // the Julian day of 1970-01-01
)

// A Clock reads the values of a column of dates or timestamps.
type Clock struct {
	leaf     *meta.Leaf
	calendar sparktime.Calendar
	// IsLegacy says that old values are in the Julian calendar.
	IsLegacy bool

	times []time.Time
}

// NewClock returns that of a leaf in a file with some calendar.
func NewClock(l *meta.Leaf, c sparktime.Calendar) *Clock {
	isLegacy := c.IsLegacy && (l.Kind == meta.Date || l.Kind == meta.Timestamp) || c.IsLegacyInt96 && l.Kind == meta.Int96
	return &Clock{leaf: l, calendar: c, IsLegacy: isLegacy}
}

// Times returns a vector's values in UTC. They are valid until the next call.
func (c *Clock) Times(v *Vector) ([]time.Time, error) {
	c.times = c.times[:0]
	times := extend(&c.times, v.Values())
	switch {
	case c.leaf.Kind == meta.Int96:
		for i, s := range v.Strings {
			times[i] = int96(s)
		}
	case c.leaf.Kind == meta.Date:
		for i, days := range v.Words {
			times[i] = time.Unix(days*secondsPerDay, 0).UTC()
		}
	case c.leaf.Unit == time.Millisecond:
		for i, n := range v.Words {
			times[i] = time.UnixMilli(n).UTC()
		}
	case c.leaf.Unit == time.Microsecond:
		for i, n := range v.Words {
			times[i] = time.UnixMicro(n).UTC()
		}
	default:
		for i, n := range v.Words {
			times[i] = time.Unix(0, n).UTC()
		}
	}
	if c.IsLegacy {
		return times, c.rebase(times)
	}
	return times, nil
}

// int96 is nanoseconds in the day, and then the Julian day. Spark works that out in
// microseconds, which wrap around in the far future, and so must wrap back here.
func int96(s string) time.Time {
	nanos, day := int64(binary.LittleEndian.Uint64([]byte(s[:8]))), int64(int32(binary.LittleEndian.Uint32([]byte(s[8:12]))))
	t := time.UnixMicro((day-julianEpoch)*secondsPerDay*1e6 + nanos/1000).UTC()
	if rest := nanos % 1000; rest != 0 {
		return t.Add(time.Duration(rest))
	}
	return t
}

// rebase gives each time the day that its writer meant.
func (c *Clock) rebase(times []time.Time) (err error) {
	column := c.leaf.Path()
	for i := 0; i < len(times) && err == nil; i++ {
		switch t := times[i]; {
		case sparktime.IsSettled(t):
		case c.leaf.Kind == meta.Date:
			times[i] = sparktime.Date(t)
		default:
			times[i], err = c.calendar.Timestamp(t, column)
		}
	}
	return err
}
