package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/inputformat/inputformat"
)

const (
	// A sample takes its rows from so many places at once, of so many objects.
	samplePlaces, sampleObjects = 32, 10_000
	// sampleRequest is the size of its requests, and about what each place costs.
	sampleRequest = 16 << 10
	maxSample     = 1_000_000
)

// A place is a part of an object whose first rows may be taken.
type place struct {
	inputformat.Range
	weight int64 // in stored bytes
}

// printSample goes round evenly spaced places until it has enough rows, or they have no more.
// print takes up to as many rows as the printer has left.
func printSample(ctx context.Context, s *session[row], p *printer, print inputformat.ScanFunc[row]) error {
	objects, err := someObjects(ctx, s.in, max(sampleObjects, int(s.sampleRows)))
	if err != nil {
		return err
	}
	wanted := s.sampleRows
	places, isFromTops := placesIn(objects, s.in.Format, min(wanted, samplePlaces)), true
	for wanted > 0 && len(places) > 0 {
		round := spread(places, int(min(wanted, samplePlaces)))
		readers, err := openAll(ctx, s.in, round)
		for i, r := range readers {
			share := (wanted + int64(len(round)-i) - 1) / int64(len(round)-i)
			if err == nil {
				p.left = share
				err = take(ctx, r, p, print)
				wanted, isFromTops = wanted-(share-p.left), isFromTops && (p.left == share || round[i].Start == 0)
			}
			round[i].moveTo(r.Rest())
			err = cmp.Or(err, r.Close())
		}
		if err != nil {
			return err
		}
		places = slices.DeleteFunc(places, func(p place) bool { return p.URL == "" })
	}
	if isFromTops && wanted == 0 && s.sampleRows > int64(len(objects)) && len(places) > 0 {
		fmt.Fprintln(s.stderr, "s3input: these are the first rows of each object, which could not be entered midway")
	}
	return nil
}

// someObjects returns up to n, in the order of the listing. The same listing gives the same ones.
func someObjects(ctx context.Context, in *inputformat.Input[row], n int) ([]inputformat.Object, error) {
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

// placesIn cuts objects into even parts, of at most an nth of them all.
func placesIn(objects []inputformat.Object, format inputformat.Format[row], n int64) (places []place) {
	var total int64
	for _, o := range objects {
		total += o.Size
	}
	size := total/n + 1
	for _, o := range objects {
		parts := (o.Size + size - 1) / size
		if format.Layout(o, nil).Access == inputformat.Whole {
			parts = 1
		}
		step := (o.Size + parts - 1) / parts
		for start := int64(0); start < o.Size; start += step {
			end := min(start+step, o.Size)
			places = append(places, place{o.Range(start, end), end - start})
		}
	}
	return places
}

// spread returns n places at even distances in bytes, or fewer where two of those fall in one.
func spread(places []place, n int) (some []*place) {
	var total, passed float64
	for _, p := range places {
		total += float64(p.weight)
	}
	step := total / float64(n)
	next := step / 2
	for i := range places {
		passed += float64(places[i].weight)
		if passed > next || len(places) <= n {
			some = append(some, &places[i])
		}
		for next < passed {
			next += step
		}
	}
	return some
}

// openAll starts to fetch them side by side. It returns the readers to close, also with an error.
func openAll(ctx context.Context, in *inputformat.Input[row], places []*place) (readers []*inputformat.RecordReader[row], _ error) {
	for _, p := range places {
		r, err := in.Open(ctx, inputformat.Split{Ranges: []inputformat.Range{p.Range}})
		if err != nil {
			return readers, err
		}
		readers = append(readers, r)
	}
	return readers, nil
}

func take(ctx context.Context, r *inputformat.RecordReader[row], p *printer, print inputformat.ScanFunc[row]) error {
	for before := int64(-1); p.left > 0 && p.left != before; {
		before = p.left
		if err := cmp.Or(print(ctx, r), r.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (p *place) moveTo(rest inputformat.Split) {
	p.Range = inputformat.Range{}
	if !rest.Empty() {
		p.Range = rest.Ranges[0]
	}
}
