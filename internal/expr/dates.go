package expr

import (
	"slices"

	"github.com/inputformat/inputformat/internal/dates"
)

// dateKeys are the values of a comparison that are dates.
type dateKeys struct {
	*Keys
	moments    []dates.Moment
	precisions []dates.Precision // of the moments, each once
	hasOffset  bool
}

func newDateKeys(moments []dates.Moment) *dateKeys {
	if len(moments) == 0 {
		return nil
	}
	d := &dateKeys{moments: moments}
	var keys []string
	for _, m := range moments {
		_, offset := m.Time.Zone()
		keys, d.hasOffset = append(keys, string(AppendTime(nil, m.Time))), d.hasOffset || offset != 0
		if !slices.Contains(d.precisions, m.Precision) {
			d.precisions = append(d.precisions, m.Precision)
		}
	}
	d.Keys = NewKeys(keys)
	return d
}

// compare takes a date for its start, as SQL does, and a time without a zone for UTC. But where the data
// is 2026-03-15, the condition <=2026-03 could mean the start of March or all of March, and is refused.
func (d *dateKeys) compare(have dates.Moment, a Admits) (int, error) {
	if d.hasOffset && !have.HasZone && have.Precision >= dates.Hour {
		return 0, errZones
	}
	var room [12]byte
	order := d.Compare(string(AppendTime(room[:0], have.Time)))
	mayBeInDoubt := slices.ContainsFunc(d.precisions, func(p dates.Precision) bool { return areSpans(p, have.Precision) })
	if order == 0 || !mayBeInDoubt {
		return order, nil
	}
	for _, want := range d.moments {
		if areSpans(want.Precision, have.Precision) && (holds(have, want) || holds(want, have) && !a.IsFromStart()) {
			return 0, errPrecision
		}
	}
	return order, nil
}

// areSpans reports whether the coarser of two precisions may mean all of its span. A day beside a time of day is its midnight.
func areSpans(a, b dates.Precision) bool {
	return a != b && (min(a, b) < dates.Day || max(a, b) < dates.Minute)
}

func holds(outer, inner dates.Moment) bool {
	return inner.Time.After(outer.Time) && inner.Time.Before(outer.End())
}
