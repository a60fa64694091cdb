package inputformat

import (
	"cmp"
	"context"
	"iter"
	"reflect"
	"slices"

	"github.com/inputformat/inputformat/internal/fault"
)

// maxCompared objects are enough to show a setting that is wrong for all.
const maxCompared = 4

// compared passes objects on, once [Layout.Compare] has accepted the first few. past may be nil.
func (in *Input[T]) compared(ctx context.Context, objects iter.Seq2[Object, error], past *Past) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		var held, chosen []Object
		holding := true
		release := func() bool {
			holding = false
			if err := in.compareAfter(ctx, chosen, past); err != nil {
				yield(Object{}, err)
				return false
			}
			return yieldAll(held, yield)
		}
		for o, err := range objects {
			if holding && err == nil && o.Size > 0 && in.layoutByName(o).Compare != nil {
				chosen = append(chosen, o)
			}
			wantsMore := len(chosen) > 0 && len(chosen) < maxCompared && len(held) < maxHeldBack
			if holding && err == nil && wantsMore {
				held = append(held, o)
				continue
			}
			if holding && len(chosen) > 0 && !release() {
				return
			}
			if !yield(o, err) {
				return
			}
		}
		if holding {
			release()
		}
	}
}

// compareAfter also compares the objects with those of a past, and leaves its notes there.
func (in *Input[T]) compareAfter(ctx context.Context, objects []Object, past *Past) error {
	switch {
	case past == nil && len(objects) < 2, len(objects) == 0:
		return nil
	case past == nil:
		return in.compare(ctx, objects, new(Notes))
	}
	notes := slices.Clone(past.Notes)
	err := in.compare(ctx, objects, &notes)
	if err == nil && past.Noted != nil {
		past.Noted(notes)
	}
	return err
}

// compareEvent compares an event's object with those of the input's earlier events.
func (in *Input[T]) compareEvent(ctx context.Context, o Object) error {
	if in.layoutByName(o).Compare == nil {
		return nil
	}
	kept := &in.resources().eventNotes
	return in.compareAfter(ctx, []Object{o}, &Past{Notes: *cmp.Or(kept.Load(), new(Notes)), Noted: func(notes Notes) { kept.Store(&notes) }})
}

// compare fetches the heads at once, and compares them in order.
func (in *Input[T]) compare(ctx context.Context, objects []Object, notes *Notes) error {
	reading := in.newReading(ctx)
	reading.common.Store(reflect.TypeFor[Notes](), notes)
	defer reading.probes.Wait()
	var tops []*top
	for _, o := range objects {
		tops = append(tops, reading.probe(o, false))
	}
	for _, t := range tops {
		<-t.known
		var verdict error
		err := t.err
		if err == nil {
			err = reading.look(ctx, reading.group, t.object, t.head, func(src *Source) error {
				verdict = in.layoutByName(t.object).Compare(src)
				return nil
			})
		}
		if !fault.IsPassing(err) { // a lasting fault is for the object's reader to report
			err = cmp.Or(verdict, context.Cause(ctx))
		}
		if err != nil {
			return locate(t.object.URL, -1, err)
		}
	}
	return nil
}
