package inputformat

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/hive"
	"github.com/inputformat/inputformat/internal/listing"
)

// Admit reports whether [Input.ListStatus] would yield an object that came some other way,
// such as by a notification, and returns it as that would. If the input has no Paths, the
// object's bucket stands for them. A table's file is refused, as a [Manifest]'s would be.
func (in *Input[T]) Admit(ctx context.Context, o Object) (_ Object, isWanted bool, err error) {
	if err := All(in.Filters...).Err(); err != nil {
		return o, false, err
	}
	l, e, paths := in.newListing(All(in.Filters...)), entryOf(o), in.Paths
	if len(paths) == 0 {
		paths = []string{Escape(listing.Root(o.URL))}
	}
	isWanted, err = l.Yields(paths, &e)
	if !isWanted {
		return o, false, err
	}
	o, o.Named = e.Object, e.Named
	if test := in.testOf(&Screening{Store: in.resources().store}, o); test != nil {
		isWanted, err = test(ctx)
	}
	if isWanted && err == nil && !o.Named {
		err = in.refuseTables(ctx, o)
	}
	if isWanted && err == nil {
		err = in.compareEvent(ctx, o)
	}
	if isWanted && err == nil && o.Where != "" {
		o, isWanted, err = in.searchEvent(ctx, o, l.Keys)
	}
	if isWanted && err == nil {
		err = in.surveyEvent(ctx, o)
	}
	return o, isWanted && err == nil, err
}

// searchEvent is the [columnSearch] for an event's object.
func (in *Input[T]) searchEvent(ctx context.Context, event Object, partitions *hive.Watch) (_ Object, isWanted bool, _ error) {
	search := in.newColumnSearch(ctx, partitions, nil)
	lookAround := func() error {
		if search.doubt() == nil {
			return nil
		}
		return in.showNeighbours(ctx, event, partitions)
	}
	for admitted, err := range search.over(only(event), in.newHold(nil), lookAround) {
		if err != nil && search.doubt() != nil {
			return event, false, Advise(err, Remedy{When: "if this object only lies outside the partitions, to leave out its like", Field: "Paths"})
		}
		return admitted, err == nil, err
	}
	return event, false, nil
}

func only(o Object) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) { yield(o, nil) }
}

// surveyEvent refuses a field that no record of an event's object has. A column that
// may be missing from some objects passes, since no other object is at hand to have it.
func (in *Input[T]) surveyEvent(ctx context.Context, o Object) error {
	for _, err := range in.surveyed(ctx, only(o), in.newHold(nil)) {
		if errors.Is(err, ErrUnseen) || fault.IsPassing(err) {
			return err
		}
	}
	return nil
}

// showNeighbours tells a stray object outside the partitions from a key that is mistyped, if it may list.
func (in *Input[T]) showNeighbours(ctx context.Context, o Object, keys *hive.Watch) error {
	for _, dir := range slices.Backward(o.Dirs()) {
		prefixes := []string{dir}
		for _, key := range keys.Unseen() {
			prefixes = append(prefixes, dir+key+"=")
		}
		for i := 0; i < len(prefixes) && len(keys.Unseen()) > 0; i++ {
			page, err := in.resources().store.List(ctx, ListRequest{Prefix: prefixes[i]})
			if errors.Is(err, ErrDenied) {
				return nil
			} else if err != nil {
				return err
			}
			for _, neighbour := range page.Objects {
				keys.Dir(neighbour.URL)
			}
		}
	}
	return nil
}
