package inputformat

import (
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
	reading  *reading
	layoutOf func(Object) Layout

	hasTables bool // which know their own columns

	found  map[string]bool
	asked  map[string]bool  // of some object, if only of an empty one
	lacked map[string]error // why the first object with rows was left out for it

	parsed Selection
	rows   Condition
}

// searched is an object, and why it cannot be tested on each of some keys. It has no
// entry for a key that it could not be asked about; its reader will say why.
type searched struct {
	Object
	rows  Condition
	lacks map[string]error
}

func (in *Input[T]) newColumnSearch(ctx context.Context) *columnSearch {
	return &columnSearch{
		reading: in.newReading(ctx), layoutOf: in.layoutByName,
		found: map[string]bool{}, asked: map[string]bool{}, lacked: map[string]error{},
	}
}

// over passes on the objects that may have rows which meet their conditions.
func (s *columnSearch) over(objects iter.Seq2[Object, error]) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		looked := 0
		window := func() int { return min(1+looked, maxSurveys) } // the first object mostly settles it
		for o, err := range ordered.Map(s.reading.ctx, objects, window, s.task) {
			isWanted := true
			if err == nil && o.lacks != nil {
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

func (s *columnSearch) task(o Object) ordered.Task[searched] {
	if o.Where == "" || o.Table.isSet() {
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
	result.lacks = map[string]error{}
	testable := s.layoutOf(o).Testable
	if testable == nil || o.Size == 0 {
		for _, key := range keys {
			result.lacks[key] = ErrUntestable
		}
		return ordered.Just(result)
	}
	return ordered.Call(func(ctx context.Context) (searched, error) {
		err := s.reading.look(ctx, s.reading.group, o, nil, func(src *Source) error {
			for _, key := range keys {
				why := testable(src, key)
				if why != nil && !errors.Is(why, ErrUnsupported) {
					return why
				}
				result.lacks[key] = why
			}
			return nil
		})
		if fault.IsPassing(err) {
			return result, locate(o.URL, -1, err)
		}
		if err != nil {
			clear(result.lacks)
		}
		return result, context.Cause(ctx)
	})
}

// judge takes a key that neither an object nor any before it has for a partition
// that the object lies outside of.
func (s *columnSearch) judge(o *searched) (isWanted bool, _ error) {
	for _, key := range slices.Sorted(maps.Keys(o.lacks)) {
		why := o.lacks[key]
		s.asked[key] = true
		switch {
		case s.found[key]:
		case why == nil && s.lacked[key] != nil:
			return false, s.lacked[key]
		case why == nil:
			s.found[key] = true
		case o.Size > 0 && s.lacked[key] == nil:
			s.lacked[key] = locate(o.URL, -1, why)
		}
	}
	rows := o.rows.simplified(func(key string) bool { return o.lacks[key] != nil && !s.found[key] })
	o.Where = rows.selection()
	return !rows.isAlways(false), nil
}

// verdict is an error for a key that is neither a partition nor a column. If no object was
// asked about it, the key changed nothing, and may be a column if the format has those.
func (s *columnSearch) verdict(partitions *hive.Watch) error {
	for _, key := range partitions.Unseen() {
		why, example := s.lacked[key], partitions.Example()
		switch {
		case s.hasTables && s.lacked[key] == nil:
		case s.found[key], !s.asked[key] && s.layoutOf(Object{URL: example}).Testable != nil:
		case why == nil, errors.Is(why, ErrUntestable):
			return fmt.Errorf("no path has a partition called %q, and only Parquet, Avro and tables take conditions on columns; one path is %q", key, example)
		default: // the cause goes in as text, since its advice is for a column that some object has
			at, _ := errors.AsType[*Error](why)
			return fmt.Errorf("no path has a partition called %q, and no object such a column: %s: %s", key, Printable(at.URL), withoutAdvice(at.Err))
		}
	}
	return nil
}
