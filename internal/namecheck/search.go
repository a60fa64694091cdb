package namecheck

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

// A Search decides what a name in a condition means for an object whose path lacks that partition. For
// day=7 and the object misc/a.csv, "day" may be a column of a.csv, a partition of other paths, or a typing mistake.
// The search opens objects until one has the column. After that, each object's reader checks for the column itself.
type Search[O any] struct {
	*Checker[O]
	// HasTables says that some path is a table, which knows its own columns.
	HasTables bool

	ctx        context.Context
	partitions *hive.Watch

	// These go by column.
	found  map[string]bool
	lacked map[string][]searched[O] // the objects that were left out for lacking it; one for each condition and set of answers
	unseen map[string]searched[O]   // the first object that answered ErrUnseen

	parsed string
	rows   expr.Condition // of parsed
}

// searched is an object, with why it lacks each column that it was asked about, or nil if it has the column. There
// are no answers if the object could not be looked into; its reader will say why.
type searched[O any] struct {
	Object
	value   O
	rows    expr.Condition
	answers map[string]error
}

// NewSearch returns a search that learns of the paths' partitions from a watch.
func (c *Checker[O]) NewSearch(ctx context.Context, partitions *hive.Watch) *Search[O] {
	return &Search[O]{
		Checker: c, ctx: ctx, partitions: partitions,
		found: map[string]bool{}, lacked: map[string][]searched[O]{}, unseen: map[string]searched[O]{},
	}
}

// Over passes on the objects that may have rows which meet their conditions. At the end it
// calls atEnd. Unless that fails, it then fails for a name that is neither a partition nor a column.
//
// JSON has no header, and a field may first come in the last record. To read that far is dear, so it is done only
// in a second step, for the names that have not turned out to be partitions or columns in the meantime.
func (s *Search[O]) Over(objects iter.Seq2[O, error], atEnd func() error) iter.Seq2[O, error] {
	tops := s.judged(ordered.Map(s.ctx, objects, s.newWindow(), s.lookAtTop))
	waited := holdBack(tops, Briefly(), s.Doubt, atEnd)
	wholes := s.judged(ordered.Map(s.ctx, waited, s.newWindow(), s.lookThrough))
	return func(yield func(O, error) bool) {
		for o, err := range holdBack(wholes, s.Hold, s.Doubt, s.verdict) {
			isWanted := err != nil || o.answers == nil || s.narrow(&o, s.partitions.Has)
			if isWanted && !yield(o.value, err) {
				return
			}
		}
	}
}

// newWindow returns how many objects to look into at once. The first mostly settles the matter, so the number grows slowly.
func (s *Search[O]) newWindow() func() int {
	looks := 0
	return func() int {
		looks++
		return min(looks, maxLooks)
	}
}

func (s *Search[O]) lookAtTop(value O) ordered.Task[searched[O]] {
	o := searched[O]{Object: s.Describe(value), value: value}
	if o.Where == "" || o.IsInTable {
		return ordered.Just(o)
	}
	if o.Where != s.parsed {
		s.rows, _ = expr.FromJSON(o.Where) // the listing made it
		s.parsed = o.Where
	}
	columns := slices.DeleteFunc(s.rows.Columns(), func(column string) bool { return s.found[column] })
	o.rows = s.rows
	return s.ask(o, columns, false)
}

func (s *Search[O]) lookThrough(o searched[O]) ordered.Task[searched[O]] {
	isSettled := func(column string) bool {
		return !errors.Is(o.answers[column], fault.ErrUnseen) || s.found[column] || s.partitions.Has(column) || s.IsBegun
	}
	return s.ask(o, slices.DeleteFunc(slices.Sorted(maps.Keys(o.answers)), isSettled), true)
}

// ask adds the answers for some columns to an object.
func (s *Search[O]) ask(o searched[O], columns []string, isThorough bool) ordered.Task[searched[O]] {
	if len(columns) == 0 {
		return ordered.Just(o)
	}
	if o.answers == nil {
		o.answers = map[string]error{}
	}
	answer := func(lacks map[string]error, forAll error) searched[O] {
		for _, column := range columns {
			o.answers[column] = cmp.Or(forAll, lacks[column])
		}
		return o
	}
	switch {
	case o.Size == 0:
		return ordered.Just(answer(nil, io.EOF))
	case !s.SchemaOf(o.value).HasColumns:
		return ordered.Just(answer(nil, fault.ErrUntestable))
	}
	return ordered.Call(func(ctx context.Context) (searched[O], error) {
		lacks, err := s.Lacks(ctx, o.value, columns, isThorough)
		switch {
		case fault.IsPassing(err):
			return o, s.Locate(o.URL, err)
		case err == nil, err == io.EOF, errors.Is(err, fault.ErrUnsupported):
			answer(lacks, err)
		default:
			clear(o.answers)
		}
		return o, context.Cause(ctx)
	})
}

// judged notes the objects' answers. If no object so far has a column, it assumes that the name is a
// partition's. An object that lacks the column is then outside that partition, and meets no comparison of it.
func (s *Search[O]) judged(objects iter.Seq2[searched[O], error]) iter.Seq2[searched[O], error] {
	return func(yield func(searched[O], error) bool) {
		for o, err := range objects {
			err = cmp.Or(err, s.note(o))
			if err != nil {
				yield(searched[O]{}, err)
				return
			}
			isWanted := o.answers == nil || s.narrow(&o, func(column string) bool { return !errors.Is(o.answers[column], fault.ErrUnseen) })
			if isWanted && !yield(o, nil) {
				return
			}
		}
	}
}

// note fails if an object has a column that an earlier object was left out for lacking.
func (s *Search[O]) note(o searched[O]) error {
	for _, column := range slices.Sorted(maps.Keys(o.answers)) {
		answer := o.answers[column]
		switch {
		case answer == nil:
			s.found[column] = true
			for _, earlier := range s.lacked[column] {
				if !expr.IsAlways(earlier.without(s.partitions.Has), false) {
					return s.Locate(earlier.URL, earlier.answers[column])
				}
			}
		case errors.Is(answer, fault.ErrUnseen):
			if _, isKnown := s.unseen[column]; !isKnown {
				s.unseen[column] = searched[O]{Object: o.Object, answers: map[string]error{column: answer}}
			}
		case s.found[column]:
			delete(o.answers, column) // its reader will report that
		case answer != io.EOF && !slices.ContainsFunc(s.lacked[column], o.isLike):
			s.lacked[column] = append(s.lacked[column], o)
		}
	}
	return nil
}

func (o searched[O]) isLike(other searched[O]) bool {
	return o.Where == other.Where && maps.EqualFunc(o.answers, other.answers, func(a, b error) bool { return (a == nil) == (b == nil) })
}

// without returns the object's condition, if the object is outside the partitions of some of the names that it lacks.
func (o searched[O]) without(isPartition func(column string) bool) expr.Condition {
	return expr.Map(o.rows, func(c expr.Condition, isNegated bool) expr.Condition {
		if o.answers[c.Column] != nil && isPartition(c.Column) {
			return expr.Always(isNegated)
		}
		return c
	})
}

// narrow applies without to an object, and reports whether any of its rows may still be wanted.
func (s *Search[O]) narrow(o *searched[O], isPartition func(column string) bool) (isWanted bool) {
	o.rows = o.without(isPartition)
	if expr.IsAlways(o.rows, false) {
		s.LeftOut()
		return false
	}
	o.Where = expr.JSON(o.rows)
	o.value = s.Make(o.value, o.URL, o.Where)
	return true
}

// whyLacked returns an object that lacks a column, and why. The error is nil if there is none, or if another object has the column.
func (s *Search[O]) whyLacked(column string) (url string, why error) {
	o := s.unseen[column]
	if lacking := s.lacked[column]; len(lacking) > 0 {
		o = lacking[0]
	}
	if s.found[column] {
		return "", nil
	}
	return o.URL, o.answers[column]
}

// Doubt is an error while some name that an object lacks is neither a column nor a partition so far.
func (s *Search[O]) Doubt() error {
	for _, column := range s.partitions.Keys() {
		if url, why := s.whyLacked(column); why != nil && !s.partitions.Has(column) {
			return s.errUnknownName(column, url, why)
		}
	}
	return nil
}

// verdict is the error for a name that has proved to be neither. If other filters have left no
// object to look into, a name passes as long as the format has columns at all.
func (s *Search[O]) verdict() error {
	for _, column := range s.partitions.Unseen() {
		url, why := s.whyLacked(column)
		example := s.partitions.Example()
		if why == nil && !s.found[column] && !s.HasTables && !s.SchemaOf(s.Make(*new(O), example, "")).HasColumns {
			url, why = example, fault.ErrUntestable
		}
		isJustRare := s.IsBegun && errors.Is(why, fault.ErrUnseen) // what is new since the last run may well lack a field
		if why != nil && !isJustRare {
			return s.errUnknownName(column, url, why)
		}
	}
	return nil
}

// errUnknownName takes an object that lacks the column, and why.
func (s *Search[O]) errUnknownName(column, url string, why error) error {
	switch {
	case errors.Is(why, fault.ErrUntestable):
		return fmt.Errorf("no path has a partition called %q, and this format has no columns; one path is %q", column, url)
	case errors.Is(why, fault.ErrUnseen):
		return fmt.Errorf("no path has a partition called %q, and no object such a field: %w", column, s.Locate(url, why))
	}
	// The cause goes in as text, since its advice is for a column that some object has.
	return fmt.Errorf("no path has a partition called %q, and no object such a column: %s", column, fault.WithoutAdvice(s.Locate(url, why)))
}
