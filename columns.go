package inputformat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"

	"github.com/inputformat/inputformat/internal/expr"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/hive"
	"github.com/inputformat/inputformat/internal/ordered"
)

// A columnSearch decides what a name in a condition means for an object whose path lacks that partition. For
// day=7 and the object misc/a.csv, "day" may be a column of a.csv, a partition of other paths, or a typing mistake.
// The search opens objects until one has the column. After that, each object's reader checks for the column itself.
type columnSearch struct {
	reading    *reading
	layoutOf   func(Object) Layout
	partitions *hive.Watch
	hasTables  bool // which know their own columns
	isBegun    bool // an earlier run has accepted the names

	// These go by column.
	found  map[string]bool
	lacked map[string][]searched // the objects that were left out for lacking it; one for each condition and set of answers
	unseen map[string]error      // the first ErrUnseen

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
		reading: in.newReading(ctx), layoutOf: in.layoutByName, partitions: partitions, isBegun: past.isBegun(),
		found: map[string]bool{}, lacked: map[string][]searched{}, unseen: map[string]error{},
	}
}

// over passes on the objects that may have rows which meet their conditions. At the end it
// calls atEnd. Unless that fails, it then fails for a name that is neither a partition nor a column.
//
// JSON has no header, and a field may first come in the last record. To read that far is dear, so it is done only
// in a second step, for the names that have not turned out to be partitions or columns in the meantime.
func (s *columnSearch) over(objects iter.Seq2[Object, error], h hold, atEnd func() error) iter.Seq2[Object, error] {
	tops := s.judged(ordered.Map(s.reading.ctx, objects, s.newWindow(), s.lookAtTop))
	waited := holdBack(tops, hold{most: maxHeldBack}, s.doubt, atEnd)
	wholes := s.judged(ordered.Map(s.reading.ctx, waited, s.newWindow(), s.lookThrough))
	return func(yield func(Object, error) bool) {
		for o, err := range holdBack(wholes, h, s.doubt, s.verdict) {
			isWanted := err != nil || o.answers == nil || s.narrow(&o, s.partitions.Has)
			if isWanted && !yield(o.Object, err) {
				return
			}
		}
	}
}

// newWindow returns how many objects to look into at once. The first mostly settles the matter, so the number grows slowly.
func (s *columnSearch) newWindow() func() int {
	looks := 0
	return func() int {
		looks++
		return min(looks, maxSurveys)
	}
}

func (s *columnSearch) lookAtTop(o Object) ordered.Task[searched] {
	if o.Where == "" || o.Table.isSet() {
		return ordered.Just(searched{Object: o})
	}
	if o.Where != s.parsed {
		s.rows, _ = o.Where.Condition() // the selector made it
		s.parsed = o.Where
	}
	columns := slices.DeleteFunc(s.rows.Columns(), func(column string) bool { return s.found[column] })
	return s.ask(searched{Object: o, rows: s.rows}, columns, 1)
}

func (s *columnSearch) lookThrough(o searched) ordered.Task[searched] {
	isSettled := func(column string) bool {
		return !errors.Is(o.answers[column], ErrUnseen) || s.found[column] || s.partitions.Has(column) || s.isBegun
	}
	return s.ask(o, slices.DeleteFunc(slices.Sorted(maps.Keys(o.answers)), isSettled), o.Size)
}

// ask adds the answers for some columns to an object. end is for [Source.End].
func (s *columnSearch) ask(o searched, columns []string, end int64) ordered.Task[searched] {
	if len(columns) == 0 {
		return ordered.Just(o)
	}
	if o.answers == nil {
		o.answers = map[string]error{}
	}
	testable := s.layoutOf(o.Object).Testable
	if testable == nil || o.Size == 0 {
		for _, column := range columns {
			o.answers[column] = ErrUntestable
			if o.Size == 0 {
				o.answers[column] = io.EOF
			}
		}
		return ordered.Just(o)
	}
	return ordered.Call(func(ctx context.Context) (searched, error) {
		var head []byte
		for _, column := range columns { // each gets a source of its own, since a format may read on to find it
			answer := s.reading.look(ctx, s.reading.group, o.Object, head, func(src *Source) error {
				head, src.End = src.Head(), end
				return testable(src, column)
			})
			if fault.IsPassing(answer) {
				return o, locate(o.URL, -1, answer)
			}
			if answer != nil && (head == nil || answer != io.EOF && !errors.Is(answer, ErrUnsupported)) {
				clear(o.answers)
				break
			}
			o.answers[column] = answer
		}
		return o, context.Cause(ctx)
	})
}

// judged notes the objects' answers. If no object so far has a column, it assumes that the name is a
// partition's. An object that lacks the column is then outside that partition, and meets no comparison of it.
func (s *columnSearch) judged(objects iter.Seq2[searched, error]) iter.Seq2[searched, error] {
	return func(yield func(searched, error) bool) {
		for o, err := range objects {
			err = cmp.Or(err, s.note(o))
			if err != nil {
				yield(searched{}, err)
				return
			}
			isWanted := o.answers == nil || s.narrow(&o, func(column string) bool { return !errors.Is(o.answers[column], ErrUnseen) })
			if isWanted && !yield(o, nil) {
				return
			}
		}
	}
}

// note fails if an object has a column that an earlier object was left out for lacking.
func (s *columnSearch) note(o searched) error {
	for _, column := range slices.Sorted(maps.Keys(o.answers)) {
		answer := o.answers[column]
		switch {
		case answer == nil:
			s.found[column] = true
			for _, earlier := range s.lacked[column] {
				if !expr.IsAlways(earlier.without(s.partitions.Has), false) {
					return locate(earlier.URL, -1, earlier.answers[column])
				}
			}
		case errors.Is(answer, ErrUnseen):
			s.unseen[column] = cmp.Or(s.unseen[column], locate(o.URL, -1, answer))
		case s.found[column]:
			delete(o.answers, column) // its reader will report that
		case answer != io.EOF && !slices.ContainsFunc(s.lacked[column], o.isLike):
			s.lacked[column] = append(s.lacked[column], o)
		}
	}
	return nil
}

func (o searched) isLike(other searched) bool {
	return o.Where == other.Where && maps.EqualFunc(o.answers, other.answers, func(a, b error) bool { return (a == nil) == (b == nil) })
}

// without returns the object's condition, if the object is outside the partitions of some of the names that it lacks.
func (o searched) without(isPartition func(column string) bool) Condition {
	return expr.Map(o.rows, func(c Condition, isNegated bool) Condition {
		if o.answers[c.Column] != nil && isPartition(c.Column) {
			return expr.Always(isNegated)
		}
		return c
	})
}

// narrow applies [searched.without] to an object, and reports whether any of its rows may still be wanted.
func (s *columnSearch) narrow(o *searched, isPartition func(column string) bool) (isWanted bool) {
	o.rows = o.without(isPartition)
	if expr.IsAlways(o.rows, false) {
		s.reading.shared.totals.leftOut.Add(1)
		return false
	}
	o.Where = selectionOf(o.rows)
	return true
}

// whyLacked returns the error of an object that lacks a column, or nil if there is none, or if another object has the column.
func (s *columnSearch) whyLacked(column string) error {
	lacking := s.lacked[column]
	switch {
	case s.found[column]:
		return nil
	case len(lacking) > 0:
		return locate(lacking[0].URL, -1, lacking[0].answers[column])
	}
	return s.unseen[column]
}

// doubt is an error while some name that an object lacks is neither a column nor a partition so far.
func (s *columnSearch) doubt() error {
	for _, column := range s.partitions.Keys() {
		if !s.partitions.Has(column) && s.whyLacked(column) != nil {
			return errUnknownName(column, s.whyLacked(column))
		}
	}
	return nil
}

// verdict is the error for a name that has proved to be neither. If other filters have left no
// object to look into, a name passes as long as the format has columns at all.
func (s *columnSearch) verdict() error {
	for _, column := range s.partitions.Unseen() {
		why, example := s.whyLacked(column), Object{URL: s.partitions.Example()}
		if why == nil && !s.found[column] && !s.hasTables && s.layoutOf(example).Testable == nil {
			why = locate(example.URL, -1, ErrUntestable)
		}
		isJustRare := s.isBegun && errors.Is(why, ErrUnseen) // what is new since the last run may well lack a field
		if why != nil && !isJustRare {
			return errUnknownName(column, why)
		}
	}
	return nil
}

// errUnknownName takes the error of an object that lacks the column.
func errUnknownName(column string, why error) error {
	at, _ := errors.AsType[*Error](why)
	switch {
	case errors.Is(why, ErrUntestable):
		return fmt.Errorf("no path has a partition called %q, and this format has no columns; one path is %q", column, at.URL)
	case errors.Is(why, ErrUnseen):
		return fmt.Errorf("no path has a partition called %q, and no object such a field: %w", column, why)
	}
	// The cause goes in as text, since its advice is for a column that some object has.
	return fmt.Errorf("no path has a partition called %q, and no object such a column: %s: %s", column, Printable(at.URL), withoutAdvice(at.Err))
}
