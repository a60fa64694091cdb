package inputformat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"

	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/hive"
	"github.com/inputformat/inputformat/internal/ordered"
)

// ErrUntestable is the error for a condition on a column, of a format that has no [Layout.Testable].
var ErrUntestable = fmt.Errorf("%w: this format takes conditions only on partitions, and not on columns", ErrUnsupported)

// selector returns the listing's test of objects. It leaves in each what its path
// does not settle.
func (f Filter) selector() func(*Object, string) (bool, error) {
	var last Condition // most objects get the same, and share its text
	var text Selection
	return func(o *Object, rel string) (bool, error) {
		rows, err := f.rowsOf(*o, rel)
		if err != nil || rows.isAlways(true) || rows.isAlways(false) {
			return rows.isAlways(true), err
		}
		if !reflect.DeepEqual(rows, last) {
			last, text = rows, rows.selection()
		}
		o.Where = text
		return true, nil
	}
}

// columnSearch finds out whether the keys that some paths lack are columns. It looks
// into those objects until one has the column. From then on, readers see for themselves.
type columnSearch struct {
	reading *reading
	found   map[string]bool
	// The keys that objects were left out for, with the fault of the first that had rows.
	lacked map[string]error

	parsed Selection
	rows   Condition
}

// searched is an object, and why it cannot be tested on each of some keys.
type searched struct {
	Object
	rows   Condition
	faults map[string]error
}

func (in *Input[T]) newColumnSearch(ctx context.Context) *columnSearch {
	return &columnSearch{reading: in.newReading(ctx), found: map[string]bool{}, lacked: map[string]error{}}
}

// over passes on the objects that may have rows which meet their conditions.
func (s *columnSearch) over(objects iter.Seq2[Object, error], layoutOf func(Object) Layout) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		looked := 0
		taskFor := func(o Object) ordered.Task[searched] { return s.task(o, layoutOf) }
		window := func() int { return min(1+looked, maxSurveys) } // the first object mostly settles it
		for o, err := range ordered.Map(s.reading.ctx, objects, window, taskFor) {
			isWanted := true
			if err == nil && o.faults != nil {
				looked++
				isWanted, err = s.judge(&o)
			}
			if err != nil {
				yield(Object{}, err)
				return
			}
			if !isWanted {
				s.reading.shared.totals.leftOut.Add(1)
			} else if !yield(o.Object, nil) {
				return
			}
		}
	}
}

func (s *columnSearch) task(o Object, layoutOf func(Object) Layout) ordered.Task[searched] {
	if o.Where == "" {
		return ordered.Just(searched{Object: o})
	}
	if o.Where != s.parsed {
		s.rows, _ = o.Where.Condition() // the selector made it
		s.parsed = o.Where
	}
	result := searched{Object: o, rows: s.rows}
	keys := slices.DeleteFunc(s.rows.Columns(), func(key string) bool { return s.found[key] })
	if len(keys) == 0 {
		return ordered.Just(result)
	}
	blame := func(why func(key string) error) {
		result.faults = map[string]error{}
		for _, key := range keys {
			result.faults[key] = why(key)
		}
	}
	testable := layoutOf(o).Testable
	if testable == nil || o.Size == 0 {
		blame(func(string) error { return ErrUntestable })
		return ordered.Just(result)
	}
	return ordered.Call(func(ctx context.Context) (searched, error) {
		err := s.reading.look(ctx, s.reading.group, o, nil, func(src *Source) error {
			blame(func(key string) error { return testable(src, key) })
			return nil
		})
		if fault.IsPassing(err) {
			return result, locate(o.URL, -1, err)
		}
		if err != nil {
			blame(func(string) error { return err })
		}
		return result, context.Cause(ctx)
	})
}

// judge takes a key that neither an object nor any before it has for a partition
// that the object lies outside of.
func (s *columnSearch) judge(o *searched) (isWanted bool, _ error) {
	for _, key := range slices.Sorted(maps.Keys(o.faults)) {
		why := o.faults[key]
		switch {
		case s.found[key]:
		case why == nil && s.lacked[key] != nil:
			return false, s.lacked[key]
		case why == nil:
			s.found[key] = true
		case o.Size == 0:
			s.lacked[key] = cmp.Or(s.lacked[key]) // noted, with no fault
		case s.reading.skipper.skipsAnswer(locate(o.URL, -1, why)):
			return false, nil
		default:
			s.lacked[key] = cmp.Or(s.lacked[key], locate(o.URL, -1, why))
		}
	}
	rows := o.rows.simplified(func(key string) bool { return !s.found[key] })
	o.Where = rows.selection()
	return !rows.isAlways(false), nil
}

// verdict is an error if objects were left out for a key that is no partition either.
func (s *columnSearch) verdict(partitions *hive.Watch) error {
	for _, key := range partitions.Unseen() {
		why, wasLacked := s.lacked[key]
		switch {
		case !wasLacked, s.found[key]:
		case why == nil, errors.Is(why, ErrUntestable):
			return fmt.Errorf("no path has a partition called %q; one of them is %q", key, partitions.Example())
		default: // the cause goes in as text, since its advice is for a column that some object has
			at, _ := errors.AsType[*Error](why)
			return fmt.Errorf("no path has a partition called %q, and no object such a column: %s: %s",
				key, Printable(at.URL), withoutAdvice(at.Err))
		}
	}
	return nil
}
