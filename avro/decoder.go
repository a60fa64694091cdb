package avro

import (
	"bytes"
	"io"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro/internal/values"
	"github.com/inputformat/inputformat/internal/syncmark"
)

const (
	// A run, which is decoded in its turn, ends after so many records or bytes.
	runRecords, runBytes = 128, 64 << 10
	// A block's values are taken to weigh at least so many times its decompressed bytes.
	leastCopies = 3
	// unshared is the weight of a block that no spare core is to take.
	unshared = math.MaxInt64 / 2
)

// A decoder has spare cores decode whole blocks. It does the others itself, a run at a time.
type decoder[T any] struct {
	blocks
	plan     values.Plan[T]
	tests    []values.Plan[bool]
	pipeline *inputformat.Pipeline[[]T]
	gain     atomic.Int64 // the most that a block has grown by, in percent
	copies   atomic.Int64 // the most that a record has weighed for each byte
	lastCut  block

	own    *records[T]
	stored io.Reader // of the block that own is in; nil between blocks
	block  block     // the one at hand
	row    int64     // its first in the file, where a table deletes by position

	run, buf []T
	taken    int   // of the run
	err      error // that follows the run
}

func newDecoder[T any](f *file, plan values.Plan[T], tests []values.Plan[bool]) (inputformat.Decoder[T], error) {
	if err := f.checkCodec(); err != nil {
		return nil, err
	}
	d := &decoder[T]{blocks: blocks{file: f, in: syncmark.NewCursor(f.src, f.src.Reader())}, plan: plan, tests: tests}
	if err := d.enter(); err != nil {
		return nil, err
	}
	d.own = d.newRecords()
	d.own.budget, d.own.grow, d.own.hold = &needed{src: f.src}, f.src.NewClaim().Reserve, f.src.NewClaim().Reserve
	d.copies.Store(leastCopies)
	d.pipeline = inputformat.NewPipeline(f.src, d.cut, d.newDecode)
	return d, nil
}

func (d *decoder[T]) newRecords() *records[T] {
	r := &records[T]{file: d.file, plan: d.plan, decode: d.plan.NewDecode(), several: sync.OnceValue(d.plan.NewDecodeOfSeveral), inflate: inflaters[d.codec]()}
	for _, test := range d.tests {
		r.tests = append(r.tests, test.NewDecode())
	}
	if d.countsRows() {
		r.skip = values.Skip(d.schema).NewDecode()
	}
	return r
}

// cut gives a frame the block's count for its Offset.
func (d *decoder[T]) cut(frame *inputformat.Frame) (err error) {
	d.lastCut, err = d.next()
	b := d.lastCut
	*frame = inputformat.Frame{Bytes: b.stored, Anchor: b.anchor, Offset: b.count, Weight: unshared}
	if !d.countsRows() && b.stored != nil && b.count <= maxEmpty {
		frame.Weight = b.count*d.plan.Size + d.copies.Load()*d.room(b)
	}
	return err
}

// room returns the most that a block may grow to on a spare core.
func (d *decoder[T]) room(b block) int64 { return b.size * d.gain.Load() / 100 * 3 / 2 }

func blockOf(frame inputformat.Frame) block {
	return block{anchor: frame.Anchor, count: frame.Offset, size: int64(len(frame.Bytes)), stored: frame.Bytes}
}

// newDecode leaves a block that is damaged, or grows past its weight.
func (d *decoder[T]) newDecode() func([]inputformat.Piece[[]T]) {
	r, claims := d.newRecords(), []*inputformat.Claim{d.src.NewClaim(), d.src.NewClaim(), d.src.NewClaim()}
	r.budget, r.grow, r.hold = spare{claims[0]}, spare{claims[1]}.Reserve, spare{claims[2]}.Reserve
	var all []T
	return func(pieces []inputformat.Piece[[]T]) {
		defer r.close()
		for _, claim := range claims {
			defer claim.Release()
		}
		all = all[:0]
		for i := range pieces {
			piece, b := &pieces[i], blockOf(pieces[i].Frame)
			room, first := d.room(b), len(all)
			all = slices.Grow(all, int(b.count))
			err := r.begin(b, bytes.NewReader(b.stored))
			for err == nil && r.left > 0 && r.inflated <= room {
				all, err = r.appendSome(all, int(r.left), nil)
			}
			piece.Record, piece.Done = all[first:], err == nil && r.left == 0 && r.end() == nil
		}
	}
}

func (d *decoder[T]) Next(record *T) (int64, error) {
	for d.taken == len(d.run) {
		if d.err != nil {
			return d.block.anchor, d.err
		}
		d.run, d.taken = nil, 0
		d.err = d.src.Context().Err() // no record may come to be stopped at
		switch {
		case d.err != nil:
		case d.stored == nil:
			d.err = d.nextBlock()
		default:
			d.err = d.nextRun()
		}
	}
	*record = d.run[d.taken]
	d.taken++
	return d.block.anchor, nil
}

// Run implements [inputformat.RunDecoder].
func (d *decoder[T]) Run() []T {
	run := d.run[d.taken-1:]
	d.taken = len(d.run)
	return run
}

func (d *decoder[T]) nextBlock() error {
	piece, err := d.pipeline.Next()
	d.block = blockOf(piece.Frame)
	switch {
	case err != nil:
		return err
	case piece.Done:
		d.run = piece.Record
		return nil
	case piece.Weight == unshared: // so it has come alone, and nothing is cut after it
		d.block = d.lastCut
	}
	d.stored = d.open(d.block)
	return d.own.begin(d.block, d.stored)
}

func (d *decoder[T]) nextRun() (err error) {
	r := d.own
	if r.left == 0 {
		return d.endBlock()
	}
	n := int(min(r.left, runRecords))
	if r.position() == 0 { // a block's first record stands for the others
		weight, size := d.plan.Weigh(r.window, d.src.MaxScratch())
		d.copies.Store(max(d.copies.Load(), (weight-d.plan.Size)/int64(max(size, 1))))
	}
	var marks []bool
	if d.countsRows() {
		marks = slices.Repeat([]bool{true}, n)
		d.view.Unmark(d.row+d.block.count-r.left, marks)
	}
	d.buf, err = r.appendSome(slices.Grow(d.buf[:0], n), n, marks)
	d.run = d.buf
	return err
}

func (d *decoder[T]) endBlock() error {
	stored := d.stored
	d.stored, d.row = nil, d.row+d.block.count
	if err := d.own.end(); err != nil {
		return err
	}
	d.gain.Store(max(d.gain.Load(), 100*d.own.inflated/max(1, d.block.size)+1))
	if d.block.stored != nil {
		return nil
	}
	if _, err := io.Copy(io.Discard, stored); err != nil {
		return err
	}
	return d.finish()
}

func (d *decoder[T]) Close() error {
	d.pipeline.Stop()
	d.own.close()
	return nil
}
