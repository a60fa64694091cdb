package dates

import "fmt"

// What a key may show of an input's directories. Each outweighs those before it.
const (
	undatedObject = iota + 1
	aMonth        // which may have been pruned with its days
	objectInMonth // with no day; the other months were pruned, and may have none either
	aDay
)

// A Watch finds out if no path of a listing has a date. Its zero value is ready.
type Watch struct {
	evidence int
	key      string // that showed it
}

// See notes the key of a directory or an object.
func (w *Watch) See(key string, isObject bool) {
	if w.evidence == aDay {
		return
	}
	for d := range datesIn(key) {
		if evidence := evidenceOf(d, isObject); evidence > w.evidence {
			w.evidence, w.key = evidence, key
		}
	}
}

func evidenceOf(d date, isObject bool) int {
	switch {
	case d.n >= day:
		return aDay
	case d.isSure() && isObject:
		return objectInMonth
	case d.isSure():
		return aMonth
	case isObject:
		return undatedObject
	}
	return 0
}

// Err returns an error if the keys have shown no date. Call it when the listing has ended.
func (w *Watch) Err() error {
	switch w.evidence {
	case undatedObject:
		return fmt.Errorf("dates are asked for, but no path has directories such as 2026/03/01; one path is %q", w.key)
	case objectInMonth:
		return fmt.Errorf("dates are asked for, but no path in their months has directories such as 2026/03/01; one path is %q", w.key)
	}
	return nil
}
