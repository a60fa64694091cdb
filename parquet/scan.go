package parquet

import (
	"cmp"
	"io"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/batch"
	"github.com/inputformat/inputformat/internal/footprint"
	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/parquet/internal/vectors"
	"github.com/inputformat/inputformat/parquet/internal/where"
	"github.com/inputformat/inputformat/tabular"
)

// A scanner goes through the wanted rows of a range. Rows stay in a column's queue until the column is
// asked for a later row, so a column that is both tested and output is decoded once.
type scanner struct {
	*plan
	scatter *inputformat.Scatter
	pages   *column.File
	step    int // the most rows that are read at once

	readers                      []*column.Reader // of the plan's leaves
	testedReaders, outputReaders []*column.Reader // of the assemblers' leaves

	group  *where.Group     // at hand; the plan keeps the groups that are yet to be begun
	wanted []where.Interval // its rows after the present run
}

// Scan implements [tabular.File].
func (f *file) Scan(r tabular.Request) (tabular.Scanner, error) {
	p, err := f.newPlan(r)
	if err != nil {
		return nil, err
	}
	s := &scanner{plan: p, step: batch.Rows(len(p.leaves))}
	memory := footprint.New(f.src, "page", p.pageSize(), func() int64 { return column.Need(f.src, f.Footer, p.leaves) })
	if p.filter != nil {
		p.groups, err = p.filter.ConsultIndexes(f.src, memory, p.groups, p.leaves)
		if err != nil {
			return nil, ofReading(err)
		}
	}
	s.scatter = f.src.Scatter(p.spans())
	s.pages = column.NewFile(f.src, f.Footer, s.scatter, memory)
	for _, l := range p.leaves {
		s.readers = append(s.readers, s.pages.NewReader(l))
	}
	s.testedReaders, s.outputReaders = s.readersOf(p.tested), s.readersOf(p.output)
	err = memory.Await(s.scatter.Need())
	if err == nil && f.src.Early && len(s.groups) > 0 { // so that its bytes are there when its turn comes
		err = ofReading(s.beginGroup())
	}
	if err != nil {
		return nil, cmp.Or(err, s.Close())
	}
	return s, nil
}

func (s *scanner) readersOf(a *vectors.Assembler) (readers []*column.Reader) {
	for _, l := range a.Leaves {
		i, _ := slices.BinarySearchFunc(s.leaves, l.Leaf, byIndex)
		readers = append(readers, s.readers[i])
	}
	return readers
}

// Next implements [tabular.Scanner]. A run is rows of one row group that no index has ruled out.
func (s *scanner) Next() (tabular.Run, error) {
	if len(s.wanted) == 0 {
		if len(s.groups) == 0 {
			return tabular.Run{Anchor: -1}, io.EOF
		}
		if err := s.beginGroup(); err != nil {
			return tabular.Run{Anchor: -1}, ofReading(err)
		}
	}
	g, rows := s.group, s.wanted[0]
	s.wanted = s.wanted[1:]
	return tabular.Run{Anchor: g.Anchor, First: g.FirstRow + rows.First, End: g.FirstRow + rows.End, IsLast: len(s.wanted) == 0}, nil
}

func (s *scanner) beginGroup() error {
	s.group, s.wanted, s.groups = s.groups[0], s.groups[0].Wanted, s.groups[1:]
	err := s.scatter.NextGroup()
	for i := 0; err == nil && i < len(s.readers); i++ {
		err = s.readers[i].Start(s.group.Part(s.leaves[i]), s.group.Rows)
	}
	return err
}

// ReadTested implements [tabular.Scanner].
func (s *scanner) ReadTested(first int64, most int) (*tabular.Vector, error) {
	return s.read(s.tested, s.testedReaders, first, most)
}

// ReadOutput implements [tabular.Scanner].
func (s *scanner) ReadOutput(first int64, most int) (*tabular.Vector, error) {
	return s.read(s.output, s.outputReaders, first, most)
}

// PickOutput implements [tabular.PickingScanner].
func (s *scanner) PickOutput(first int64, rows []uint32) (*tabular.Vector, error) {
	ready, err := s.decode(s.outputReaders, first-s.group.FirstRow, min(int(rows[len(rows)-1])+1, s.step), true)
	if err != nil {
		return nil, ofReading(err)
	}
	n, _ := slices.BinarySearch(rows, uint32(ready))
	return assemble(s.output, n, func(leaf, n int) column.Stored { return s.outputReaders[leaf].Pick(rows[:n]) })
}

func (s *scanner) read(a *vectors.Assembler, readers []*column.Reader, first int64, most int) (*tabular.Vector, error) {
	n, err := s.decode(readers, first-s.group.FirstRow, min(most, s.step), false)
	if err != nil {
		return nil, ofReading(err)
	}
	return assemble(a, n, func(leaf, n int) column.Stored { return readers[leaf].Peek(n) })
}

// assemble returns up to n rows. stored returns the first n rows of one of the assembler's leaves.
func assemble(a *vectors.Assembler, n int, stored func(leaf, n int) column.Stored) (*tabular.Vector, error) {
	for ; ; n /= 2 { // until the rows end before the one at fault
		for i, leaf := range a.Leaves {
			leaf.Stored = stored(i, n)
		}
		if v, err := a.Assemble(n); err == nil || n == 1 {
			return v, ofReading(err)
		}
	}
}

// decode has some columns decode up to n rows from a row of the group on, and returns how many rows all of them have.
func (s *scanner) decode(readers []*column.Reader, row int64, n int, keepsFew bool) (_ int, err error) {
	for _, r := range readers {
		if err := r.SkipTo(row); err != nil {
			return 0, err
		}
	}
	err = s.pages.LoadTogether(readers)
	for i := 0; i < len(readers) && err == nil; i++ {
		n, err = readers[i].Fill(n, keepsFew)
	}
	return n, err
}

// Close implements [tabular.Scanner].
func (s *scanner) Close() error {
	s.scatter.Close()
	s.pages.Close()
	return nil
}
