package formattest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
)

// checkEntries returns an error unless the splits of an index give the records of a serial read.
func (c *checker[T]) checkEntries(trials int64) error {
	size := max(1, int64(len(c.data))/trials)
	ranges, err := c.index(c.cutAt(), size, inputformat.Tuning{})
	if err != nil {
		return fmt.Errorf("indexing: %w", err)
	}
	if len(ranges) == 1 {
		return nil
	}
	for _, r := range ranges {
		if err := c.tryEntry(r); err != nil {
			return fmt.Errorf("entered at byte %d: %w", r.Hint.Start, err)
		}
	}
	later := ranges[len(ranges)/2:]
	rest := later[0]
	rest.Until, rest.Hint.End = 0, 0
	again, err := c.index(inputformat.Split{Ranges: []inputformat.Range{rest}}, size, inputformat.Tuning{Workers: 1, ChunkSize: 1 + size*trials/7})
	if err == nil && !slices.Equal(again, later) {
		err = errors.New("it has other cuts: where entries lie must depend on the data alone")
	}
	if err != nil {
		return fmt.Errorf("indexing on from byte %d: %w", rest.Hint.Start, err)
	}
	return nil
}

func (c *checker[T]) index(split inputformat.Split, size int64, tuning inputformat.Tuning) (ranges []inputformat.Range, _ error) {
	in := &inputformat.Input[T]{Store: memstore.Store{c.url: c.data}, Format: c.format, SplitSize: size, Tuning: tuning}
	job := in.Resume(func(yield func(inputformat.Split, error) bool) { yield(split, nil) })
	defer job.Close()
	err := job.Index(context.Background(), func(s inputformat.Split) error {
		ranges = append(ranges, s.Ranges...)
		return nil
	})
	return ranges, err
}

// tryEntry reads a range of an index with a stop after its first record.
func (c *checker[T]) tryEntry(r inputformat.Range) error {
	end := int64(len(c.want))
	if max(r.Delivered, r.Until) > end {
		return fmt.Errorf("the index counts %d records, but a serial read has %d", max(r.Delivered, r.Until), end)
	}
	want := c.want[:cmp.Or(r.Until, end)]
	got, err := c.readInTwo(inputformat.Split{Ranges: []inputformat.Range{r}}, 0, 1)
	if err != nil {
		return err
	}
	return compare(got, want, int(r.Delivered))
}
