package dates

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// A Span is the time from the start of one date to the end of another.
type Span struct{ start, end time.Time }

// NewSpan takes an empty text for no bound.
func NewSpan(first, last string) (Span, error) {
	s := Span{end: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)}
	if first != "" {
		m, err := parseBound(first)
		if err != nil {
			return s, err
		}
		s.start = m.Time
	}
	if last != "" {
		m, err := parseBound(last)
		if err != nil {
			return s, err
		}
		s.end = m.End()
	}
	if !s.start.Before(s.end) {
		return s, fmt.Errorf("the first date, %s, is after the last, %s", first, last)
	}
	return s, nil
}

func parseBound(text string) (Moment, error) {
	m, ok := Parse(strings.TrimSuffix(text, "/"))
	if !ok || m.Precision > Hour || m.Time.Year() < firstYear || m.Time.Year() > lastYear {
		return m, fmt.Errorf("%q is no date such as 2026-03-01, 2026-03-01T07 or 2026-03", text)
	}
	return m, nil
}

func (s Span) covers(d date) bool { return !d.start().Before(s.start) && !d.end().After(s.end) }
func (s Span) misses(d date) bool { return !d.start().Before(s.end) || !d.end().After(s.start) }

// Dir says whether all or none of what lies in a directory may be wanted. base is the length of
// the part that the input's path spells. A year alone rules out nothing, since it may be
// a port or a tenant with the dates below it.
func (s Span) Dir(key string, base int) (all, none bool) {
	d, outer := find(key, base)
	if d.n == 0 {
		return outer.isCut, false // most likely a day, whose hours are not worth a request each
	}
	return s.covers(d), d.isSure() && s.misses(d)
}

func (d date) isSure() bool { return d.n >= day || d.n == month && d.isPlain }

var errNoHour = errors.New("only some hours of its day are wanted, and it lies in no directory of an hour; ask for whole days")

// Object reports whether an object is wanted.
func (s Span) Object(key string, base int) (bool, error) {
	d, outer := find(key, base)
	if d.n < day {
		d = outer
	}
	switch {
	case d.n == 0, s.misses(d):
		return false, nil
	case s.covers(d):
		return true, nil
	}
	return false, errNoHour
}
