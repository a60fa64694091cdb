package namecheck

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/ordered"
)

// A survey looks for the fields that each object may lack, until each is found in some object.
type survey[O any] struct {
	*Checker[O]
	done      int
	lacking   map[string]error // in every object so far; nil before the first
	isSettled bool             // nothing is lacking
}

// Survey passes objects on, and ends with an error if all of them lack some field.
func (c *Checker[O]) Survey(ctx context.Context, objects iter.Seq2[O, error]) iter.Seq2[O, error] {
	return func(yield func(O, error) bool) {
		s := &survey[O]{Checker: c}
		// The first object mostly settles it, so the window opens slowly.
		window := func() int { return min(1+s.done, maxLooks) }
		holdBack(ordered.Map(ctx, objects, window, s.task), c.Hold, s.verdict, s.verdict)(yield)
	}
}

func (s *survey[O]) task(o O) ordered.Task[O] {
	if s.isSettled || s.Describe(o).Size == 0 {
		return ordered.Just(o)
	}
	if !s.SchemaOf(o).HasOptional { // for all we know, this object has everything
		s.isSettled = true
		return ordered.Just(o)
	}
	var lacks map[string]error
	var err error
	return ordered.Task[O]{
		Work: func(ctx context.Context) error {
			lacks, err = s.Lacks(ctx, o, nil, false)
			return context.Cause(ctx)
		},
		Then: func() ([]ordered.Task[O], error) {
			s.done++
			switch url := s.Describe(o).URL; {
			case fault.IsPassing(err):
				return nil, s.Locate(url, err)
			case err == nil: // any other fault is lasting, and the object's reader reports it in its turn
				s.note(url, lacks)
			}
			return []ordered.Task[O]{ordered.Just(o)}, nil
		},
	}
}

func (s *survey[O]) note(url string, lacks map[string]error) {
	if s.lacking == nil {
		s.lacking = map[string]error{}
		for name, why := range lacks {
			s.lacking[name] = s.Locate(url, why)
		}
	}
	maps.DeleteFunc(s.lacking, func(name string, _ error) bool { return lacks[name] == nil })
	s.isSettled = s.isSettled || len(s.lacking) == 0
}

func (s *survey[O]) verdict() error {
	if s.isSettled || s.lacking == nil {
		return nil
	}
	name := slices.Min(slices.Collect(maps.Keys(s.lacking)))
	return fmt.Errorf("no object of the input has %q: %w", name, s.lacking[name])
}
