package avro

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"sync/atomic"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro/internal/columns"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/syncmark"
	"github.com/inputformat/inputformat/tabular"
)

const (
	// A run that the reader's own goroutine decodes ends at this many records, or at this weight in bytes.
	runRecords, runWeight = 1024, 512 << 10
	// leastSwelling is the least that a block's values are assumed to weigh for each decompressed byte.
	leastSwelling = 2
	// unshared is the weight of a block that no spare core is to take.
	unshared = math.MaxInt64 / 2
)

// A scanner has spare cores decode whole blocks. It decodes the other blocks itself, a run at a time.
type scanner struct {
	blocks
	request     tabular.Request
	wanted      tabular.Projection
	pipeline    *inputformat.Pipeline[decoded]
	compression atomic.Int64 // the highest ratio so far of a block's decompressed size to its stored size, in percent
	swelling    atomic.Int64 // the last run's weight for each decompressed byte, not counting weightOfRows
	lastCut     block

	own    *records           // decodes on the reader's own goroutine
	held   *inputformat.Claim // for the values of a heavy record
	stored io.Reader          // of the block that own is in; nil between blocks
	block  block              // the one at hand

	run   tabular.Run
	rows  decoded // of the run
	err   error   // that follows the run
	slice tabular.Vector
}

// decoded is the rows of a vector from start up to end.
type decoded struct {
	vector     *tabular.Vector
	start, end int
	refusals   []columns.Refusal
}

// Scan implements [tabular.File].
func (f *file) Scan(r tabular.Request) (tabular.Scanner, error) {
	if err := f.checkCodec(); err != nil {
		return nil, err
	}
	s := &scanner{request: r, wanted: tabular.Projection{}, held: f.src.NewClaim()}
	s.blocks = blocks{file: f, in: syncmark.NewCursor(f.src, f.src.Reader()), countsRows: r.NeedsRowNumbers}
	if err := s.enter(); err != nil {
		return nil, err
	}
	s.wanted.Add(r.Tested)
	if !r.CountOnly {
		s.wanted.Add(r.Output)
	}
	s.own = s.newRecords(&needed{src: f.src}, f.src.NewClaim().Reserve, s.allowOwn)
	s.swelling.Store(leastSwelling)
	s.pipeline = inputformat.NewPipeline(f.src, s.cut, s.newDecode)
	return s, nil
}

func (s *scanner) newRecords(budget codec.Budget, grow func(int64) error, allow columns.Allow) *records {
	decoder := columns.NewDecoder(s.schema, s.wanted, s.calendar, allow)
	return &records{file: s.file, columns: decoder, inflate: inflaters[s.codec](), budget: budget, grow: grow}
}

// allowOwn implements [columns.Allow]. It claims memory only for a record that is far heavier than a usual run.
func (s *scanner) allowOwn(weight int64) (int64, error) {
	const usual, most = 2 * runWeight, 8 << 30 // most keeps the items of a list within 32 bits
	limit := min(s.src.MaxScratch(), most)
	switch {
	case weight <= usual:
		return usual, nil
	case weight > limit:
		err := fmt.Errorf("%w: the values of a record take more than the %d bytes that the memory budget allows", inputformat.ErrTooLarge, limit)
		return 0, inputformat.Advise(err, inputformat.Remedy{When: "to allow more", Field: "Memory"})
	}
	allowed := min(weight+weight/4, limit)
	return allowed, s.held.Reserve(allowed)
}

// cut sets a frame to the next block. The frame's Offset carries the block's number of records.
func (s *scanner) cut(frame *inputformat.Frame) (err error) {
	s.lastCut, err = s.next()
	b := s.lastCut
	*frame = inputformat.Frame{Bytes: b.stored, Anchor: b.anchor, Offset: b.count, Weight: unshared}
	if b.stored != nil && b.count <= maxEmpty {
		frame.Weight = s.weightOfRows(b.count) + s.swelling.Load()*s.mostInflated(b)
	}
	return err
}

func (s *scanner) weightOfRows(n int64) int64 { return n * int64(len(s.wanted)) * columns.ValueWeight }

// mostInflated returns the most that a block may grow to on a spare core.
func (s *scanner) mostInflated(b block) int64 { return b.size * s.compression.Load() / 100 * 3 / 2 }

func blockOf(frame inputformat.Frame) block {
	return block{anchor: frame.Anchor, count: frame.Offset, size: int64(len(frame.Bytes)), stored: frame.Bytes}
}

// newDecode returns the work of a spare core, which decodes some blocks into one vector. It stops at a block
// that is damaged, has a refusal, or takes the blocks past their weight.
func (s *scanner) newDecode() func([]inputformat.Piece[decoded]) {
	var allowed int64
	inflating, window := s.src.NewClaim(), s.src.NewClaim()
	r := s.newRecords(codec.Spare{Claim: inflating}, codec.Spare{Claim: window}.Reserve, func(weight int64) (int64, error) {
		if weight > allowed {
			return 0, errNoRoom
		}
		return allowed, nil
	})
	return func(pieces []inputformat.Piece[decoded]) {
		defer inflating.Release()
		defer window.Release()
		defer r.close()
		r.columns.Reset()
		allowed = 0
		for _, piece := range pieces {
			allowed += piece.Weight
		}
		sound := 0
		for sound < len(pieces) && s.decodeWhole(r, &pieces[sound]) {
			sound++
		}
		vector := r.columns.Finish()
		for i := range pieces[:sound] {
			pieces[i].Record.vector, pieces[i].Done = vector, true
		}
	}
}

func (s *scanner) decodeWhole(r *records, piece *inputformat.Piece[decoded]) bool {
	b, start := blockOf(piece.Frame), r.columns.Len()
	err := r.begin(b, bytes.NewReader(b.stored))
	for err == nil && r.left > 0 && r.inflated <= s.mostInflated(b) {
		err = r.decode(runRecords, math.MaxInt64)
	}
	piece.Record = decoded{start: start, end: r.columns.Len()}
	return err == nil && r.left == 0 && r.end() == nil && len(r.columns.Refusals) == 0
}

// Next implements [tabular.Scanner]. A group is a block.
func (s *scanner) Next() (tabular.Run, error) {
	for s.rows = (decoded{}); s.rows.start == s.rows.end; {
		if s.err != nil {
			return tabular.Run{Anchor: s.block.anchor}, s.err
		}
		s.err = s.src.Context().Err() // no record may come at which the reader would stop
		switch {
		case s.err != nil:
		case s.stored == nil:
			s.err = s.nextBlock()
		default:
			s.err = s.nextRun()
		}
	}
	end := s.run.End + int64(s.rows.end-s.rows.start)
	s.run = tabular.Run{Anchor: s.block.anchor, First: s.run.End, End: end, IsLast: s.stored == nil || s.own.left == 0}
	return s.run, nil
}

func (s *scanner) nextBlock() error {
	piece, err := s.pipeline.Next()
	s.block = blockOf(piece.Frame)
	switch {
	case err != nil:
		return err
	case piece.Done:
		s.rows = piece.Record
		return nil
	case piece.Weight == unshared: // so it has come alone, and nothing is cut after it
		s.block = s.lastCut
	}
	s.stored = s.open(s.block)
	return s.own.begin(s.block, s.stored)
}

func (s *scanner) nextRun() error {
	r := s.own
	if r.left == 0 {
		return s.endBlock()
	}
	r.columns.Reset()
	from := r.position()
	err := r.decode(runRecords, runWeight)
	n := r.columns.Len()
	s.swelling.Store(leastSwelling + (r.columns.Weight()-s.weightOfRows(int64(n)))/max(r.position()-from, 1))
	s.rows = decoded{vector: r.columns.Finish(), end: n, refusals: r.columns.Refusals}
	return err
}

func (s *scanner) endBlock() error {
	stored := s.stored
	s.stored = nil
	if err := s.own.end(); err != nil {
		return err
	}
	s.compression.Store(max(s.compression.Load(), 100*s.own.inflated/max(1, s.block.size)+1))
	if s.block.stored != nil {
		return nil
	}
	if _, err := io.Copy(io.Discard, stored); err != nil {
		return err
	}
	return s.finish()
}

// ReadTested implements [tabular.Scanner].
func (s *scanner) ReadTested(first int64, most int) (*tabular.Vector, error) {
	return s.read(s.request.Tested, first, most)
}

// ReadOutput implements [tabular.Scanner].
func (s *scanner) ReadOutput(first int64, most int) (*tabular.Vector, error) {
	return s.read(s.request.Output, first, most)
}

// read gives all the columns that were decoded, and ends before a row that is refused in a wanted one.
func (s *scanner) read(wanted tabular.Projection, first int64, most int) (*tabular.Vector, error) {
	start := s.rows.start + int(first-s.run.First)
	end := min(start+most, s.rows.end)
	for _, refusal := range s.rows.refusals {
		switch {
		case refusal.Row < start || wanted[refusal.Field] == nil:
		case refusal.Row == start:
			return nil, refusal.Err
		default:
			end = min(end, refusal.Row)
		}
	}
	if len(wanted) == 0 {
		return &tabular.Vector{Len: end - start}, nil
	}
	s.slice.Slice(s.rows.vector, start, end)
	return &s.slice, nil
}

// Close implements [tabular.Scanner].
func (s *scanner) Close() error {
	s.pipeline.Stop()
	s.own.close()
	return nil
}
