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

	"github.com/inputformat/inputformat/internal/expr"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/hive"
	"github.com/inputformat/inputformat/internal/ordered"
)

// newSelector returns the listing's test of objects. The test sets Object.Where to the part
// of the condition that the object's path does not settle.
func newSelector(rowsOf func(Object, string) (Condition, error), layoutOf func(Object) Layout) func(*Object, string) (bool, error) {
	var last Condition // most objects get the same condition, and share its text
	var quoted, unquoted Selection
	return func(o *Object, rel string) (bool, error) {
		rows, err := rowsOf(*o, rel)
		if err != nil || expr.IsAlways(rows, true) || expr.IsAlways(rows, false) {
			return expr.IsAlways(rows, true), err
		}
		if !reflect.DeepEqual(rows, last) {
			last, quoted, unquoted = rows, selectionOf(rows), selectionOf(expr.Unquoted(rows))
		}
		o.Where = unquoted
		if len(quoted) > len(unquoted) && layoutOf(*o).Untyped {
			o.Where = quoted
		}
		return true, nil
	}
}

// A columnSearch finds out whether the names that some paths have no partition for are columns. It
// looks into those objects until one has the column. From then on, readers see for themselves.
type columnSearch struct {
	reading    *reading
	layoutOf   func(Object) Layout
	partitions *hive.Watch
	past       *Past // or nil
	hasTables  bool  // which know their own columns

	found  map[string]bool
	lacked map[string]error // by column: why the first object with rows was left out for lacking it
	unseen map[string]error // by column: the first ErrUnseen

	parsed Selection
	rows   Condition // of parsed
}

// searched is an object, with the answers of [Layout.Testable] by column. There is no
// answer if the object could not be looked into; its reader will say why.
type searched struct {
	Object
	rows    Condition
	answers map[string]error
}

func (in *Input[T]) newColumnSearch(ctx context.Context, partitions *hive.Watch, past *Past) *columnSearch {
	return &columnSearch{
		reading: in.newReading(ctx), layoutOf: in.layoutByName, partitions: partitions, past: past,
		found: map[string]bool{}, lacked: map[string]error{}, unseen: map[string]error{},
	}
}

// over passes on the objects that may have rows which meet their conditions. It ends with an error
// for a name that is neither a partition nor a column, unless firstErr has an error that explains that.
func (s *columnSearch) over(objects iter.Seq2[Object, error], h hold, firstErr func() error) iter.Seq2[Object, error] {
	return s.settled(holdBack(s.judged(objects), h, s.doubt, func() error { return cmp.Or(firstErr(), s.verdict()) }))
}

// judged looks into the objects, and leaves out those that lie outside the partitions.
func (s *columnSearch) judged(objects iter.Seq2[Object, error]) iter.Seq2[searched, error] {
	looked := 0
	window := func() int { return min(1+looked, maxSurveys) } // the first object mostly settles it
	return s.narrowed(ordered.Map(s.reading.ctx, objects, window, s.task), func(o *searched) (Condition, error) {
		looked++
		return s.judge(o)
	})
}

// settled takes a field that no record of an object has for null there. An incremental job reads such an object
// all the same, or every later run would look into it again. That is, unless the name has proved to be a partition's.
func (s *columnSearch) settled(objects iter.Seq2[searched, error]) iter.Seq2[Object, error] {
	withNulls := s.narrowed(objects, func(o *searched) (Condition, error) {
		return expr.Map(o.rows, func(c Condition, isNegated bool) Condition {
			if !errors.Is(o.answers[c.Column], ErrUnseen) || s.past != nil && !s.partitions.Has(c.Column) {
				return c
			}
			admits, _ := expr.AdmitsOf(c, isNegated, false)
			return expr.Always(admits.Null != isNegated)
		}), nil
	})
	return func(yield func(Object, error) bool) {
		withNulls(func(o searched, err error) bool { return yield(o.Object, err) })
	}
}

// narrowed gives each object that was looked into the condition that narrow returns, and leaves it out if no row can meet that.
func (s *columnSearch) narrowed(objects iter.Seq2[searched, error], narrow func(*searched) (Condition, error)) iter.Seq2[searched, error] {
	return func(yield func(searched, error) bool) {
		for o, err := range objects {
			if err == nil && o.answers != nil {
				o.rows, err = narrow(&o)
				o.Where = selectionOf(o.rows)
			}
			if err != nil {
				yield(searched{}, err)
				return
			}
			if expr.IsAlways(o.rows, false) {
				s.reading.shared.totals.leftOut.Add(1)
			} else if !yield(o, nil) {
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
	columns := slices.DeleteFunc(s.rows.Columns(), func(column string) bool { return s.found[column] })
	if len(columns) == 0 {
		return ordered.Just(result)
	}
	result.answers = map[string]error{}
	testable := s.layoutOf(o).Testable
	if testable == nil || o.Size == 0 {
		for _, column := range columns {
			result.answers[column] = ErrUntestable
		}
		return ordered.Just(result)
	}
	return ordered.Call(func(ctx context.Context) (searched, error) {
		var head []byte
		for _, column := range columns { // each gets a source of its own, since a format may read on to find it
			answer := s.reading.look(ctx, s.reading.group, o, head, func(src *Source) error {
				head = src.Head()
				return testable(src, column)
			})
			if fault.IsPassing(answer) {
				return result, locate(o.URL, -1, answer)
			}
			if answer != nil && (head == nil || !errors.Is(answer, ErrUnsupported)) {
				clear(result.answers)
				break
			}
			result.answers[column] = answer
		}
		return result, context.Cause(ctx)
	})
}

// judge notes an object's answers. If no object so far has a column, it assumes that the name is
// a partition's. This object is not under that partition, so it meets no comparison of it.
func (s *columnSearch) judge(o *searched) (Condition, error) {
	for _, column := range slices.Sorted(maps.Keys(o.answers)) {
		answer := o.answers[column]
		switch {
		case s.found[column]:
			delete(o.answers, column) // so the plan does not depend on how far ahead objects were looked into
		case answer == nil && s.lacked[column] != nil:
			return o.rows, s.lacked[column]
		case answer == nil:
			s.found[column] = true
		case errors.Is(answer, ErrUnseen):
			s.unseen[column] = cmp.Or(s.unseen[column], locate(o.URL, -1, answer))
		case o.Size > 0:
			s.lacked[column] = cmp.Or(s.lacked[column], locate(o.URL, -1, answer))
		}
	}
	return expr.Map(o.rows, func(c Condition, isNegated bool) Condition {
		if answer := o.answers[c.Column]; answer != nil && !errors.Is(answer, ErrUnseen) {
			return expr.Always(isNegated)
		}
		return c
	}), nil
}

// doubt is an error while some name that an object lacks is neither a column nor a partition so far.
func (s *columnSearch) doubt() error {
	for _, reasons := range []map[string]error{s.lacked, s.unseen} {
		for column, why := range reasons {
			if !s.found[column] && !s.partitions.Has(column) {
				return s.errUnknown(column, why)
			}
		}
	}
	return nil
}

// verdict is the error for a name that has proved to be neither. If no object was
// asked about the name, it has changed nothing, and may be a column if the format has those.
func (s *columnSearch) verdict() error {
	for _, column := range s.partitions.Unseen() {
		why := s.lacked[column]
		if !s.past.isBegun() { // a rare field may well be missing from what is new
			why = cmp.Or(why, s.unseen[column])
		}
		if why == nil && !s.hasTables && s.layoutOf(Object{URL: s.partitions.Example()}).Testable == nil {
			why = ErrUntestable
		}
		if why != nil && !s.found[column] {
			return s.errUnknown(column, why)
		}
	}
	return nil
}

func (s *columnSearch) errUnknown(column string, why error) error {
	if errors.Is(why, ErrUntestable) {
		return fmt.Errorf("no path has a partition called %q, and this format has no columns; one path is %q", column, s.partitions.Example())
	}
	if errors.Is(why, ErrUnseen) {
		return fmt.Errorf("no path has a partition called %q, and no object such a field: %w", column, why)
	}
	// The cause goes in as text, since its advice is for a column that some object has.
	at, _ := errors.AsType[*Error](why)
	return fmt.Errorf("no path has a partition called %q, and no object such a column: %s: %s", column, Printable(at.URL), withoutAdvice(at.Err))
}
