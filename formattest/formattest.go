// Package formattest checks that an [inputformat.Format] delivers every record exactly once,
// however its input is cut, fetched or resumed. It also checks that a record which is the caller's
// to keep does not change afterwards.
//
//	if err := formattest.Check(myFormat{}, "sample.dat", data); err != nil {
//		t.Fatal(err)
//	}
package formattest

import (
	"context"
	"fmt"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
)

// maxWork bounds the bytes decoded for each kind of trial, and minTrials is the
// number of trials that larger data gets all the same.
const maxWork, minTrials = 1 << 20, 24

// Check reads data from end to end, as an object called name. It then reads data again in each of
// these ways, and returns an error unless all give the same records at the same positions:
//
//   - two ranges, cut at any byte;
//   - ranges of any one size;
//   - requests of any one size;
//   - stopping after any record, and going on from [inputformat.RecordReader.Rest];
//   - for an [inputformat.MidwayDecoder], the splits of [inputformat.Job.Index], cut at any restart point.
//
// For up to 1 KiB of data, Check tries every cut, size and record. For more data, it tries an
// evenly spaced sample, and the cuts around a sample of the anchors. Compressed data has restart
// points only where a block or a member ends, so use data with several blocks or members.
//
// Unless the format sets [inputformat.Layout.Lends], Check also keeps the records
// of a read, overwrites the buffers that the read has given back, and returns an
// error if a record has changed.
//
// Records are compared field by field, and pointers by what they point to. A
// value that has a String, Error or Format method is compared by that method's text.
func Check[T any](format inputformat.Format[T], name string, data []byte) error {
	c := newChecker(format, name, data)
	head := data[:min(len(data), inputformat.HeadSize)]
	if format.Layout(c.object(), head).Lends {
		return c.checkExactlyOnce()
	}
	return CheckKept(format, name, data)
}

// CheckKept is like [Check], but always checks that kept records do not change, even if the layout
// sets Lends. A wrapper inherits Lends from the format that it wraps. So use CheckKept for an
// [inputformat.Map] that copies the records of a Views format.
func CheckKept[T any](format inputformat.Format[T], name string, data []byte) error {
	c := newChecker(format, name, data)
	if err := c.checkExactlyOnce(); err != nil {
		return err
	}
	return c.checkKept()
}

func (c *checker[T]) checkExactlyOnce() error {
	size := int64(len(c.data))
	var err error
	c.want, _, err = c.read(c.cutAt(), 0, -1)
	if err != nil {
		return fmt.Errorf("a serial read: %w", err)
	}
	trials := max(minTrials, maxWork/max(size, 1))

	cuts := sample(size-1, trials)
	for _, i := range sample(int64(len(c.want)), trials/4) {
		anchor := c.want[i-1].anchor
		cuts = append(cuts, anchor-1, anchor, anchor+1)
	}
	slices.Sort(cuts)
	for _, cut := range slices.Compact(cuts) {
		if cut > 0 && cut < size {
			c.try(c.cutAt(cut), 0, -1, "cut at %d", cut)
		}
	}
	// Small pieces cost a request or a range each, so their number is bounded.
	for _, piece := range pieceSizes(size, trials) {
		if piece*min(trials, 1024) >= size {
			var every []int64
			for at := piece; at < size; at += piece {
				every = append(every, at)
			}
			c.try(c.cutAt(every...), 0, -1, "ranges of %d bytes", piece)
		}
		if piece*4096 >= size-inputformat.HeadSize {
			c.try(c.cutAt(size/2), piece, -1, "requests of %d bytes", piece)
		}
	}
	for _, stop := range sample(int64(len(c.want)), trials) {
		c.try(c.cutAt(size/2), 0, stop, "resumed after record %d", stop)
	}
	if c.err != nil {
		return c.err
	}
	return c.checkEntries(trials)
}

// sample returns 1 to n, or about most of those at even steps.
func sample(n, most int64) (numbers []int64) {
	for i := n; i > 0; i -= (n + most - 1) / most {
		numbers = append(numbers, i)
	}
	return numbers
}

func pieceSizes(size, trials int64) (sizes []int64) {
	for n := int64(1); n < size; n++ {
		sizes = append(sizes, n)
		if size > trials {
			n += n / 2
		}
	}
	return sizes
}

type record struct {
	anchor, ordinal int64
	value           string
}

type checker[T any] struct {
	format inputformat.Format[T]
	url    string
	data   []byte
	want   []record
	err    error
}

func newChecker[T any](format inputformat.Format[T], name string, data []byte) *checker[T] {
	return &checker[T]{format: format, url: "mem://sample/" + name, data: data}
}

func (c *checker[T]) object() inputformat.Object {
	return inputformat.Object{URL: c.url, Size: int64(len(c.data))}
}

func (c *checker[T]) cutAt(cuts ...int64) (split inputformat.Split) {
	o := c.object()
	var start int64
	for _, end := range append(cuts, o.Size) {
		split.Ranges, start = append(split.Ranges, o.Range(start, end)), end
	}
	return split
}

// read reads a split, or only its first stop records if that is not negative.
func (c *checker[T]) read(split inputformat.Split, chunkSize, stop int64) (records []record, rest inputformat.Split, err error) {
	in := &inputformat.Input[T]{Store: memstore.Store{c.url: c.data}, Format: c.format}
	in.ChunkSize = chunkSize
	r, err := in.Open(context.Background(), split)
	if err != nil {
		return nil, rest, err
	}
	defer r.Close()
	for int64(len(records)) != stop && r.Next() {
		at := r.Position()
		records = append(records, record{at.Anchor, at.Ordinal, show(r.Record())})
	}
	return records, r.Rest(), r.Err()
}

// readInTwo reads a split. If stop is not negative, it goes on from the rest after so many records.
func (c *checker[T]) readInTwo(split inputformat.Split, chunkSize, stop int64) ([]record, error) {
	got, rest, err := c.read(split, chunkSize, stop)
	if err != nil || stop < 0 {
		return got, err
	}
	more, _, err := c.read(rest, chunkSize, -1)
	return append(got, more...), err
}

// try runs one trial, unless an earlier one has failed.
func (c *checker[T]) try(split inputformat.Split, chunkSize, stop int64, trial string, n int64) {
	if c.err != nil {
		return
	}
	got, err := c.readInTwo(split, chunkSize, stop)
	if err == nil {
		err = compare(got, c.want, 0)
	}
	if err != nil {
		c.err = fmt.Errorf("%s: %w", fmt.Sprintf(trial, n), err)
	}
}

// compare expects the wanted records but for the first few.
func compare(got, want []record, skipped int) error {
	want = want[skipped:]
	describe := func(records []record, i int) string {
		if i == len(records) {
			return "the end"
		}
		return fmt.Sprintf("%.200s at anchor %d, ordinal %d", records[i].value, records[i].anchor, records[i].ordinal)
	}
	for i := range max(len(got), len(want)) {
		if i == min(len(got), len(want)) || got[i] != want[i] {
			return fmt.Errorf("record %d is %s, but a serial read has %s", skipped+i+1, describe(got, i), describe(want, i))
		}
	}
	return nil
}
