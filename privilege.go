package inputformat

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/inputformat/inputformat/internal/committed"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/hive"
	"github.com/inputformat/inputformat/internal/listing"
	"github.com/inputformat/inputformat/internal/privilege"
	"github.com/inputformat/inputformat/internal/tablehook"
)

// This file implements the operations that the root offers only to our own packages: incremental, sink, s3lambda and
// textio. They call them through internal/runner, and internal/privilege documents them.

func init() {
	privilege.Granted = privilege.Root[Object, Range, Split]{
		Input: func(in any) privilege.Input[Object, Range, Split] {
			return in.(interface {
				privileged() privilege.Input[Object, Range, Split]
			}).privileged()
		},
		Reader: func(r any) privilege.Reader[Range] {
			return r.(interface {
				privileged() privilege.Reader[Range]
			}).privileged()
		},
		Source:   func(src any) privilege.Source { return privilegedSource{src.(*Source)} },
		Notified: func(r *Range) *bool { return &r.isNotified },
	}
}

type privilegedSource struct{ *Source }

func (s privilegedSource) SetAside(decoder interface{ Close() }) {
	s.closeAside()
	s.aside, s.body = decoder, &RangeReader{reader: s.newReader(s.Start, s.End)}
}

func (s privilegedSource) TakeUp() interface{ Close() } { return s.takeAside() }

// The generic wrappers do not embed what they wrap. If they did, the compiler would repeat every method for each type of record.
type (
	privilegedReader[T any] struct{ reader *RecordReader[T] }
	privilegedInput[T any]  struct{ input *Input[T] }
)

func (r *RecordReader[T]) privileged() privilege.Reader[Range] { return privilegedReader[T]{r} }

func (p privilegedReader[T]) Pause() {
	p.reader.interrupt()
	p.reader.giveWay()
}

func (p privilegedReader[T]) OnProgress(fn func(bytes int64)) { p.reader.call.onProgress = fn }

func (p privilegedReader[T]) KeepRejects(letters privilege.DeadLetters) {
	p.reader.call.letters = letters
}

func (p privilegedReader[T]) Left() []Range {
	rest := p.reader.Rest().Ranges
	return slices.Concat(p.reader.call.passed, rest[:min(1, len(rest))])
}

func (in *Input[T]) privileged() privilege.Input[Object, Range, Split] { return privilegedInput[T]{in} }

func (p privilegedInput[T]) SplitsAfter(ctx context.Context, earlier privilege.Past[Object, Range]) iter.Seq2[Split, error] {
	in := p.input
	return splitsIn(in.plan(ctx, in.refuseArchived(in.list(ctx, (*past)(&earlier))), (*past)(&earlier)))
}

func (p privilegedInput[T]) Share(o Object) []Range { return p.input.share(o) }
func (p privilegedInput[T]) SplitSize() int64       { return p.input.splitSize() }
func (p privilegedInput[T]) Keep(n int64)           { p.input.resources().budget.Keep(n) }

func (p privilegedInput[T]) Lists(url string) (bool, error) {
	l, e := p.input.newListing(All()), entryOf(Object{URL: url, Size: 1})
	l.LeftOut = func() {}
	return l.Yields(p.input.Paths, &e)
}

// A past is what earlier reads of an input have done. It is nil for an ordinary read, and all its methods except left
// and unread accept nil.
type past privilege.Past[Object, Range]

// left returns the ranges of an object that are still to be read.
func (p *past) left(o Object) ([]Range, error) {
	ranges, err := p.Left(o)
	if err != nil {
		return nil, locateOnce(o.URL, err)
	}
	return ranges, nil
}

func (p *past) isBegun() bool { return p != nil && p.IsBegun }

func (p *past) hadPath(path string) bool { return p != nil && slices.Contains(p.Paths, path) }

// unread yields the entries that earlier reads have not finished.
func (p *past) unread(entries iter.Seq2[entry, error], leftOut func()) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		for e, err := range entries {
			var left []Range
			if err == nil {
				left, err = p.left(e.Object)
			}
			if err == nil && len(left) == 0 {
				leftOut()
			} else if !yield(e, err) || err != nil {
				return
			}
		}
	}
}

// listTable yields the objects of a table that are still to be read.
func (p *past) listTable(ctx context.Context, table tablehook.Table[Object, Store], req tableRequest) iter.Seq2[Object, error] {
	if p == nil {
		return table.List(ctx, req)
	}
	root := listing.TableRoot(req.URL)
	req.Since = func(snapshot string) (tablehook.Position, error) { return p.Table(root, snapshot) }
	req.Listed = func(snapshot string) { p.Listed(root, snapshot) }
	return table.Growth(ctx, req)
}

func (p privilegedInput[T]) Admit(ctx context.Context, o Object) (_ Object, isWanted bool, err error) {
	in := p.input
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
		err = p.refuseTables(ctx, o)
	}
	if isWanted && err == nil && in.layoutByName(o).Schema.IsCompared {
		err = p.compareEvent(ctx, o)
	}
	if isWanted && err == nil && o.Where != "" {
		o, isWanted, err = p.searchEvent(ctx, o, l.Keys)
	}
	if isWanted && err == nil {
		err = p.surveyEvent(ctx, o)
	}
	return o, isWanted && err == nil, err
}

// searchEvent finds out what the names in the condition mean for an event's object.
func (p privilegedInput[T]) searchEvent(ctx context.Context, event Object, partitions *hive.Watch) (_ Object, isWanted bool, _ error) {
	search := p.input.newChecker(ctx, nil).NewSearch(ctx, partitions)
	lookAround := func() error {
		if search.Doubt() == nil {
			return nil
		}
		return p.showNeighbours(ctx, event, partitions)
	}
	for admitted, err := range search.Over(only(event), lookAround) {
		if err != nil && search.Doubt() != nil {
			return event, false, Advise(err, Remedy{When: "if this object only lies outside the partitions, to leave out its like", Field: "Paths"})
		}
		return admitted, err == nil, err
	}
	return event, false, nil
}

// showNeighbours lists the directories around an event's object, and shows their paths to keys. That tells an object
// outside the partitions from a mistyped partition key. It does nothing if listing is denied.
func (p privilegedInput[T]) showNeighbours(ctx context.Context, o Object, keys *hive.Watch) error {
	for _, dir := range slices.Backward(o.Dirs()) {
		prefixes := []string{dir}
		for _, key := range keys.Unseen() {
			prefixes = append(prefixes, dir+key+"=")
		}
		for i := 0; i < len(prefixes) && len(keys.Unseen()) > 0; i++ {
			page, err := p.input.resources().store.List(ctx, ListRequest{Prefix: prefixes[i]})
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

func only(o Object) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) { yield(o, nil) }
}

// compareEvent compares the header of an event's object with those of the input's earlier events.
func (p privilegedInput[T]) compareEvent(ctx context.Context, o Object) error {
	kept := &p.input.resources().eventNotes
	return p.input.compareHeaders(ctx, []Object{o}, &past{Notes: *cmp.Or(kept.Load(), new([]string)), Noted: func(notes []string) { kept.Store(&notes) }})
}

// surveyEvent fails for a field that no record of an event's object has. It accepts a missing optional column, since
// another object may have that column and none is at hand to check.
func (p privilegedInput[T]) surveyEvent(ctx context.Context, o Object) error {
	for _, err := range p.input.newChecker(ctx, nil).Survey(ctx, only(o)) {
		if errors.Is(err, ErrUnseen) || fault.IsPassing(err) {
			return err
		}
	}
	return nil
}

// eventGuard is a guard that the calls of Admit share for a while.
type eventGuard struct {
	*committed.Guard
	expires time.Time
}

// refuseTables fails for an event's object that is part of a table. It remembers a directory for only a minute, since
// the first files of a new table are written before its marker.
func (p privilegedInput[T]) refuseTables(ctx context.Context, o Object) error {
	in := p.input
	if in.Raw {
		return nil
	}
	shared := &in.resources().eventGuard
	guard := shared.Load()
	if guard == nil || time.Now().After(guard.expires) {
		guard = &eventGuard{in.newGuard(), time.Now().Add(time.Minute)}
		shared.Store(guard)
	}
	found, err := guard.Look(ctx, o.URL, o.Dirs())
	if err != nil {
		shared.Store(nil) // or it would remember the failure
		return err
	}
	return guard.Report(found)
}
