package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"

	"github.com/inputformat/inputformat"
)

const (
	maxSample     = 1_000_000
	sampleObjects = 10_000 // that are kept of the listing, or one for each row
)

// A spacing says into how many places an input is cut, and from how many of those a sample is taken.
type spacing struct{ cut, taken int64 }

// A place in Parquet costs a page of each column, and readahead may fetch all of it.
var inText, inColumns = spacing{1024, 32}, spacing{64, 8}

// sampleRequest returns the size of the requests for so many rows.
func sampleRequest(rows int64) int64 {
	const perRow = 256
	return min(max(perRow*rows/inText.taken, 16<<10), 1<<20)
}

// A place is a part of an object whose first rows may be taken.
type place struct {
	inputformat.Range
	weight int64 // in stored bytes
}

// A sampler takes the same number of rows from evenly spaced places. If those have too few, it
// goes on to the places between them, and at last to what is left of all.
type sampler struct {
	in      *inputformat.Input[line]
	printer *printer
	print   inputformat.ScanFunc[line] // takes up to as many rows as the printer has left

	wanted, each int64
	fresh, begun []place
	opened       map[string]bool // by URL
}

func printSample(ctx context.Context, s *session[line], p *printer, printBatch inputformat.ScanFunc[line]) error {
	objects, err := someObjects(ctx, s.in, max(sampleObjects, int(s.sampleRows)))
	if err != nil || len(objects) == 0 {
		return err
	}
	access, spacing := accessOf(ctx, s.in, objects[0]), inText
	if access == inputformat.Random {
		spacing = inColumns
	}
	isWhole := func(o inputformat.Object) bool {
		isLikeFirst := path.Ext(o.URL) == path.Ext(objects[0].URL)
		return isLikeFirst && access == inputformat.Whole || s.in.Format.Layout(o, nil).Access == inputformat.Whole
	}
	share := divideUp(s.sampleRows, spacing.taken)
	all := sampler{in: s.in, printer: p, print: printBatch, wanted: s.sampleRows, each: share, opened: map[string]bool{}}
	defer func() { s.sampledObjects.Store(int64(len(all.opened))) }()
	all.fresh = placesIn(objects, isWhole, spacing.cut)
	for all.wanted > 0 && len(all.fresh)+len(all.begun) > 0 {
		if len(all.fresh) == 0 {
			all.fresh, all.begun, all.each = all.begun, nil, divideUp(all.wanted, min(int64(len(all.begun)), spacing.taken))
		}
		if err := all.takeRound(ctx, min(divideUp(all.wanted, all.each), spacing.taken)); err != nil {
			return err
		}
	}
	isAtTop := func(p place) bool { return p.Start == 0 && p.Delivered > share }
	if access != inputformat.Random && slices.ContainsFunc(all.begun, isAtTop) {
		fmt.Fprintln(s.stderr, "s3input: the sample has the first rows of objects that cannot be split, such as gzip, or CSV without --single-line")
	}
	return nil
}

// accessOf looks into an object, since Athena and Firehose give theirs no ending. It only guides
// the choice of places, so it leaves any error to the object's reader.
func accessOf(ctx context.Context, in *inputformat.Input[line], o inputformat.Object) inputformat.Access {
	r, head := inputformat.NewRangeReader(ctx, in.Store, o, in.Tuning), make([]byte, min(o.Size, inputformat.HeadSize))
	defer r.Close()
	if _, err := r.ReadAt(head, 0); err != nil {
		head = nil
	}
	return in.Format.Layout(o, head).Access
}

func divideUp(a, b int64) int64 { return (a + b - 1) / b }

// takeRound fetches n places side by side.
func (s *sampler) takeRound(ctx context.Context, n int64) error {
	var round []place
	round, s.fresh = spread(s.fresh, int(n))
	readers := make([]*inputformat.RecordReader[line], len(round))
	for i, p := range round {
		r, err := s.in.Open(ctx, inputformat.Split{Ranges: []inputformat.Range{p.Range}})
		if err != nil {
			return err
		}
		defer r.Close()
		readers[i], s.opened[p.URL] = r, true
	}
	for i, r := range readers {
		if err := s.take(ctx, r); err != nil {
			return err
		}
		if rest := r.Rest(); !rest.Empty() {
			s.begun = append(s.begun, place{rest.Ranges[0], round[i].weight})
		}
		_ = r.Close() // so that the next has its memory; it never fails
	}
	return nil
}

func (s *sampler) take(ctx context.Context, r *inputformat.RecordReader[line]) (err error) {
	p, share := s.printer, min(s.each, s.wanted)
	p.left = share
	for before := int64(-1); p.left > 0 && p.left != before && err == nil; {
		before = p.left
		err = cmp.Or(s.print(ctx, r), r.Err())
	}
	s.wanted -= share - p.left
	return err
}

// someObjects returns up to n, in the order of the listing. The same listing gives the same ones.
func someObjects[T any](ctx context.Context, in *inputformat.Input[T], n int) ([]inputformat.Object, error) {
	type ranked struct {
		inputformat.Object
		rank int
	}
	var kept []ranked
	seen, random := 0, rand.New(rand.NewPCG(1, 1))
	for o, err := range in.ListStatus(ctx) {
		if err != nil {
			return nil, err
		}
		if o.Size == 0 {
			continue
		}
		seen++
		if len(kept) < n {
			kept = append(kept, ranked{o, seen})
		} else if i := random.IntN(seen); i < n {
			kept[i] = ranked{o, seen}
		}
	}
	slices.SortFunc(kept, func(a, b ranked) int { return a.rank - b.rank })
	objects := make([]inputformat.Object, len(kept))
	for i := range kept {
		objects[i] = kept[i].Object
	}
	return objects, nil
}

// placesIn cuts objects into even parts, of about an nth of them all.
func placesIn(objects []inputformat.Object, isWhole func(inputformat.Object) bool, n int64) (places []place) {
	const smallest = 256
	var total int64
	for _, o := range objects {
		total += o.Size
	}
	for _, o := range objects {
		step := divideUp(o.Size, divideUp(o.Size, max(total/n, smallest)))
		if isWhole(o) {
			step = o.Size
		}
		for start := int64(0); start < o.Size; start += step {
			end := min(start+step, o.Size)
			places = append(places, place{o.Range(start, end), end - start})
		}
	}
	return places
}

// spread picks n places at even distances in bytes, or fewer where two of those fall in one.
func spread(places []place, n int) (picked, others []place) {
	var total, passed float64
	for _, p := range places {
		total += float64(p.weight)
	}
	step := total / float64(n)
	next := step / 2
	others = places[:0]
	for _, p := range places {
		passed += float64(p.weight)
		if passed > next {
			picked = append(picked, p)
		} else {
			others = append(others, p)
		}
		for next < passed {
			next += step
		}
	}
	return picked, others
}
