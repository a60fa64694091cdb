package main

import (
	"cmp"
	"context"
	"io"
	"iter"

	"github.com/inputformat/inputformat"
)

const notSplittable = ", not splittable without an index"

// description is a format whose one record says what the inner format makes of
// the object. describe gets the records at its top, as far as they are sound.
type description[T any] struct {
	inner    inputformat.Format[T]
	reach    *int64 // the records are those anchored in so many bytes, or at 0 if this is nil
	describe func(src *inputformat.Source, records iter.Seq[*T]) (sketch, error)
}

// Layout keeps the plan as it would be, but reads nothing ahead.
func (d description[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	if head == nil {
		layout := d.inner.Layout(o, nil)
		layout.Schema.IsCompared = false // objects that disagree are described all the same
		return layout
	}
	layout := d.inner.Layout(o, head)
	return inputformat.Layout{Access: inputformat.Sparse, Schema: layout.Schema, Table: layout.Table}
}

func (d description[T]) Open(src *inputformat.Source) (inputformat.Decoder[sketch], error) {
	if d.reach != nil {
		src.End = min(src.Object.Size, max(*d.reach, 1))
	}
	decoder, err := d.inner.Open(src)
	if err != nil {
		return nil, err
	}
	one, err := d.read(src, decoder)
	if err != nil {
		return nil, cmp.Or(err, decoder.Close())
	}
	return one, nil
}

func (d description[T]) read(src *inputformat.Source, decoder inputformat.Decoder[T]) (*oneRecord, error) {
	var record T
	_, end := decoder.Next(&record)
	if end != nil && end != io.EOF {
		return nil, end
	}
	what, err := d.describe(src, func(yield func(*T) bool) {
		for end == nil && yield(&record) {
			_, end = decoder.Next(&record)
		}
	})
	layout := d.inner.Layout(src.Object, src.Head())
	if err == nil && layout.Access == inputformat.Splittable && layout.Examine != nil {
		layout.Access, err = layout.Examine(src)
	}
	if layout.Access == inputformat.Whole {
		what.text += notSplittable
	}
	return &oneRecord{decoder, what, cmp.Or(end, io.EOF)}, err
}

// oneRecord decodes a sketch, and then fails if one of the sketch's records was not sound.
type oneRecord struct {
	io.Closer
	sketch sketch
	end    error
}

func (d *oneRecord) Next(record *sketch) (int64, error) {
	if d.sketch.text == "" {
		return 0, d.end
	}
	*record, d.sketch = d.sketch, sketch{}
	return 0, nil
}

// describe returns the sketch of a range's object, or the sketches of an archive's first n members.
// If a plain object's record after the first is not sound, describe returns both the sketch and the error.
func describe(ctx context.Context, in *inputformat.Input[sketch], r inputformat.Range, n int) ([]sketch, error) {
	r.Start, r.End = 0, min(r.Size, 1) // so that nothing is fetched ahead
	first, err := readSketches(ctx, in, r, n)
	if err != nil || len(first) == n || len(first) > 0 && first[0].member == "" {
		return first, err
	}
	r.End = r.Size // the members of a zip may lie anywhere
	return readSketches(ctx, in, r, n)
}

func readSketches(ctx context.Context, in *inputformat.Input[sketch], r inputformat.Range, n int) (all []sketch, _ error) {
	reader, err := in.Open(ctx, inputformat.Split{Ranges: []inputformat.Range{r}})
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	for (len(all) < n || all[0].member == "") && reader.Next() {
		what := reader.Record()
		what.member = reader.Position().Member
		all = append(all, what)
	}
	return all, reader.Err()
}
