package orc

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/batch"
	"github.com/inputformat/inputformat/internal/footprint"
	"github.com/inputformat/inputformat/orc/internal/column"
	"github.com/inputformat/inputformat/orc/internal/meta"
	"github.com/inputformat/inputformat/orc/internal/stream"
	"github.com/inputformat/inputformat/orc/internal/where"
	"github.com/inputformat/inputformat/tabular"
)

// usualRoom bounds the vectors of one read, unless a single row is larger.
const usualRoom = 2 << 20

// A scanner goes through the wanted rows of a range. Its columns are in two trees. The tested columns move on
// as the rows are tested, and the others only once some row is wanted. So each column is decoded once.
type scanner struct {
	*plan
	scatter *inputformat.Scatter
	streams *stream.File
	maxStep int // the most rows that are read at once

	tested, others tree
	testStep       int // how many rows of the tested columns are likely to fit the room
	outputStep     int // likewise
	merged         tabular.Vector

	stripe  *where.Stripe  // at hand; the plan keeps the stripes that are yet to be begun
	columns *column.Stripe // nil before the first stripe
	runs    []where.Run    // of the stripe, after the present run
}

// A tree is some of the file's columns, under its root.
type tree struct {
	wanted tabular.Projection
	root   *column.Column // nil if nothing is wanted
	row    int64          // of the file; the columns stand before it
	err    error
}

// Scan implements [tabular.File].
func (f *file) Scan(r tabular.Request) (tabular.Scanner, error) {
	p, err := f.newPlan(r)
	if err == nil {
		err = p.filter.Narrow(f.src, p.stripes, p.nodes)
	}
	if err != nil {
		return nil, err
	}
	p.stripes = slices.DeleteFunc(p.stripes, func(s *where.Stripe) bool { return len(s.Runs) == 0 })

	s := &scanner{plan: p, maxStep: batch.Rows(len(p.nodes)), tested: tree{wanted: tabular.Projection{}}, others: tree{wanted: tabular.Projection{}}}
	s.testStep, s.outputStep = s.maxStep, s.maxStep
	s.merged = tabular.Vector{Type: f.Root.Type, Children: make([]*tabular.Vector, len(f.Root.Children))}
	for field, within := range p.wanted {
		if p.Tested[field] != nil {
			s.tested.wanted[field] = within
		} else {
			s.others.wanted[field] = within
		}
	}
	memory := footprint.New(f.src, "chunk and a dictionary", p.likelySize(), s.need)
	s.scatter = f.src.Scatter(p.spans())
	s.streams = stream.NewFile(f.src, f.Postscript, s.scatter, memory)
	err = memory.Await(s.scatter.Need())
	if err == nil && f.src.Early && len(s.stripes) > 0 { // so that its bytes are there when its turn comes
		err = s.beginStripe()
	}
	if err != nil {
		return nil, cmp.Or(err, s.Close())
	}
	return s, nil
}

// need works out the memory that the present stripe takes. It is for the error of a budget that has proved too small, so it may fetch the dictionaries again.
func (s *scanner) need() int64 {
	const perStream = 64 << 10
	need := 2*s.ChunkSize + 4*usualRoom
	for id, stored := range s.stripe.StripeFooter.Streams {
		if id.Kind == meta.DictionaryData {
			need += stream.Measure(s.src, s.Postscript, stored) + column.PerEntry*s.stripe.Encodings[id.Node].DictionarySize
		}
		if id.Kind < meta.RowIndex {
			need += perStream + s.ChunkSize*5/4
		}
	}
	return need
}

// Next implements [tabular.Scanner]. A run is row groups of one stripe that no index has ruled out.
func (s *scanner) Next() (tabular.Run, error) {
	if len(s.runs) == 0 {
		if len(s.stripes) == 0 {
			return tabular.Run{Anchor: -1}, io.EOF
		}
		if err := s.beginStripe(); err != nil {
			return tabular.Run{Anchor: s.stripe.Stripe.Streams.Start}, err
		}
	}
	run, top := s.runs[0], s.stripe.FirstRow
	s.runs = s.runs[1:]
	if run.Parts != nil {
		s.columns.Seek(run.Parts)
		s.tested.row, s.others.row = top+run.First, top+run.First
	}
	return tabular.Run{Anchor: s.stripe.Stripe.Streams.Start, First: top + run.First, End: top + run.End, IsLast: len(s.runs) == 0}, nil
}

func (s *scanner) beginStripe() error {
	s.stripe, s.runs, s.stripes = s.stripes[0], s.stripes[0].Runs, s.stripes[1:]
	if s.columns != nil {
		s.columns.Close()
	}
	s.columns = column.NewStripe(s.streams, s.Footer, s.stripe.StripeFooter)
	err := s.scatter.NextGroup()
	for _, t := range [...]*tree{&s.tested, &s.others} {
		t.row = s.stripe.FirstRow
		if len(t.wanted) > 0 && err == nil {
			t.root, err = s.columns.Open(s.Root, t.wanted)
		}
	}
	return err
}

// ReadTested implements [tabular.Scanner].
func (s *scanner) ReadTested(first int64, most int) (*tabular.Vector, error) {
	return s.read(s.Tested, first, most, &s.testStep)
}

// ReadOutput implements [tabular.Scanner].
func (s *scanner) ReadOutput(first int64, most int) (*tabular.Vector, error) {
	return s.read(s.Output, first, most, &s.outputStep)
}

// read tries ever fewer rows, until they fit the room and end before any fault. It keeps in step how many to try the next time.
func (s *scanner) read(wanted tabular.Projection, first int64, most int, step *int) (*tabular.Vector, error) {
	for n := min(most, *step); ; n /= 2 {
		room := column.Room(usualRoom)
		if n == 1 {
			room = column.Room(s.src.MaxRecord())
		}
		before := room
		err := s.peek(wanted, first, n, &room)
		switch isFull := errors.Is(err, column.ErrNoRoom); {
		case err == nil:
			if n == *step && before-room < usualRoom/4 {
				*step = min(2*n, s.maxStep)
			}
			return &s.merged, nil
		case isFull && n == 1:
			return nil, s.src.TooLong("a row")
		case isFull:
			*step = n / 2
		case n == 1 || !errors.Is(err, inputformat.ErrCorrupt):
			return nil, err
		}
	}
}

// peek sets the merged vector to n rows of the wanted columns. A row whose top struct is null has null in each column.
func (s *scanner) peek(wanted tabular.Projection, first int64, n int, room *column.Room) error {
	clear(s.merged.Children)
	s.merged.Len = n
	for _, t := range [...]*tree{&s.tested, &s.others} {
		if !t.hasAny(wanted) {
			continue
		}
		if err := t.moveTo(first); err != nil {
			return err
		}
		v, err := t.root.Peek(n, wanted, room)
		if err != nil {
			return err
		}
		for field, child := range v.Children {
			s.merged.Children[field] = cmp.Or(child, s.merged.Children[field])
		}
	}
	return nil
}

func (t *tree) hasAny(wanted tabular.Projection) bool {
	for field := range t.wanted {
		if wanted[field] != nil {
			return true
		}
	}
	return false
}

// moveTo passes over the rows before some row. After a fault the columns stand at different rows, so the tree fails from then on.
func (t *tree) moveTo(row int64) error {
	if t.err == nil && row > t.row {
		t.row, t.err = row, t.root.Discard(row-t.row)
	}
	return t.err
}

// Close implements [tabular.Scanner].
func (s *scanner) Close() error {
	s.streams.CloseStreams()
	s.scatter.Close()
	return nil
}
