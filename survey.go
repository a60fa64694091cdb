package inputformat

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/ordered"
)

// maxSurveys objects are looked into at once.
const maxSurveys = 32

// survey is the state of [Layout.Survey] over one listing.
type survey struct {
	done    int
	lacking map[string]error // in every object so far; nil before the first
	settled bool             // nothing is lacking
}

// surveyed passes objects on, and ends with an error if all of them lack something.
func (in *Input[T]) surveyed(ctx context.Context, objects iter.Seq2[Object, error], h hold) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		var s survey
		reading := in.newReading(ctx)
		taskFor := func(o Object) ordered.Task[Object] {
			if s.settled || o.Size == 0 {
				return ordered.Just(o)
			}
			return s.task(reading, o, in.layoutByName(o).Survey)
		}
		// The first object mostly settles it, so the window opens slowly.
		window := func() int { return min(1+s.done, maxSurveys) }
		holdBack(ordered.Map(ctx, objects, window, taskFor), h, s.verdict, s.verdict)(yield)
	}
}

func (s *survey) task(reading *reading, o Object, look func(*Source) (map[string]error, error)) ordered.Task[Object] {
	if look == nil { // for all we know, this object has everything
		s.settled = true
		return ordered.Just(o)
	}
	var lacks map[string]error
	var err error
	return ordered.Task[Object]{
		Work: func(ctx context.Context) error {
			err = reading.look(ctx, reading.group, o, nil, func(src *Source) (err error) {
				lacks, err = look(src)
				return err
			})
			return context.Cause(ctx)
		},
		Then: func() ([]ordered.Task[Object], error) {
			s.done++
			switch {
			case fault.IsPassing(err):
				return nil, locate(o.URL, -1, err)
			case err == nil: // any other fault is lasting, and the object's reader reports it in its turn
				s.note(o, lacks)
			}
			return []ordered.Task[Object]{ordered.Just(o)}, nil
		},
	}
}

func (s *survey) note(o Object, lacks map[string]error) {
	if s.lacking == nil {
		s.lacking = map[string]error{}
		for name, why := range lacks {
			s.lacking[name] = locate(o.URL, -1, why)
		}
	}
	maps.DeleteFunc(s.lacking, func(name string, _ error) bool { return lacks[name] == nil })
	s.settled = s.settled || len(s.lacking) == 0
}

func (s *survey) verdict() error {
	if s.settled || s.lacking == nil {
		return nil
	}
	name := slices.Min(slices.Collect(maps.Keys(s.lacking)))
	return fmt.Errorf("no object of the input has %q: %w", name, s.lacking[name])
}
