package column

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/parquet/internal/meta"
)

const (
	secondsPerDay = 24 * 60 * 60
	julianEpoch   = 2_440_588 // the Julian day of 1970-01-01
	gregorianDay  = -141_427  // 1582-10-15, in days since 1970

	// Before 1900, Spark's legacy timestamps are also off by what Java's two libraries
	// of time zones disagree on.
	settledSecond = -2_208_988_800
)

// A Clock reads the values of a column of dates or timestamps.
type Clock struct {
	leaf    *meta.Leaf
	zone    string
	offset  time.Duration // of that
	isFixed bool          // for all time
	// IsLegacy says that old values are in the Julian calendar.
	IsLegacy bool

	times []time.Time
}

// NewClock returns that of a leaf in a file with some calendar.
func NewClock(l *meta.Leaf, c meta.Calendar) *Clock {
	isLegacy := c.IsLegacy && (l.Kind == meta.Date || l.Kind == meta.Timestamp) || c.IsLegacyInt96 && l.Kind == meta.Int96
	clock := &Clock{leaf: l, zone: c.Zone, IsLegacy: isLegacy}
	if isLegacy {
		clock.offset, clock.isFixed = fixedOffset(c.Zone)
	}
	return clock
}

// IsSettled reports whether a time is the same in both of Spark's calendars.
func IsSettled(t time.Time) bool { return t.Unix() >= settledSecond }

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
func (c *Clock) rebase(times []time.Time) error {
	for i, t := range times {
		switch {
		case IsSettled(t):
		case c.leaf.Kind == meta.Date:
			times[i] = fromJulian(t)
		case c.isFixed:
			times[i] = fromJulian(t.Add(c.offset)).Add(-c.offset)
		default:
			return c.errZone()
		}
	}
	return nil
}

func (c *Clock) errZone() error {
	zone := "a time zone that the file does not name"
	if c.zone != "" {
		zone = fmt.Sprintf("the time zone %q", c.zone)
	}
	err := fmt.Errorf("%w: %q has a timestamp before 1900 in Spark's legacy calendar and %s, which only Spark can convert; have it write the file in the mode CORRECTED",
		inputformat.ErrUnsupported, c.leaf.Path(), zone)
	return inputformat.Advise(err, inputformat.Remedy{When: "to read the other columns", Field: "Columns"})
}

var fixedZone = regexp.MustCompile(`^(?:Z|(?:Etc/)?(?:UTC|UT|UCT|GMT0?|Zulu|Universal|Greenwich)|(?:UTC|UT|GMT)?([-+]\d\d):(\d\d))$`)

// fixedOffset reports false for a zone that has a history.
func fixedOffset(zone string) (time.Duration, bool) {
	m := fixedZone.FindStringSubmatch(zone)
	if m == nil || m[1] == "" {
		return 0, m != nil
	}
	offset, err := time.ParseDuration(m[1] + "h" + m[2] + "m")
	return offset, err == nil
}

// fromJulian returns the time whose date is written as t's is in the Julian calendar.
// A 29th of February that only that one has becomes the 1st of March, as in Spark.
func fromJulian(t time.Time) time.Time {
	day := floorDiv(t.Unix(), secondsPerDay)
	if day >= gregorianDay {
		return t
	}
	const daysBefore1970, daysIn4Years = 719_470, 1461 // from the 1st of March of the year 0
	year := floorDiv(4*(day+daysBefore1970)+3, daysIn4Years)
	inYear := day + daysBefore1970 - floorDiv(daysIn4Years*year, 4)
	month := (5*inYear + 2) / 153 // from March
	inMonth := inYear - (153*month+2)/5
	return time.Date(int(year), time.March+time.Month(month), 1+int(inMonth), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), time.UTC)
}

func floorDiv(a, b int64) int64 { return (a - (a%b+b)%b) / b }
