package parquet

import (
	"cmp"
	"io"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/parquet/internal/where"
)

// A scan goes through the wanted rows of a range, and sets the vectors of some columns to
// one batch of them after another. A batch stays in the columns' queues until they are
// asked to skip to a later row, so a column that is both tested and output is decoded
// once, and a batch can be read again.
type scan struct {
	*plan
	memory  *column.Memory
	scatter *inputformat.Scatter
	pages   *column.File
	step    int // the most rows in a batch

	columns []*scanned // in the order of the file
	tested  []*scanned // those that the filter reads
	output  []*scanned
	readers []*column.Reader // of either, just now

	anchor int64            // of the group at hand; the plan keeps those that are yet to be begun
	wanted []where.Interval // its rows from the last batch on
	before int64            // how many rows the file has before that group
	first  int64            // the first row of the last batch
	row    int64            // the next
}

type scanned struct {
	*column.Reader
	leaf           *meta.Leaf
	tested, output *column.Vector // either may be nil
	filtered       column.Vector
}

func newScan(r reading, src *inputformat.Source) (_ *scan, err error) {
	defer contain(&err)
	p, err := newPlan(r, src)
	if err != nil {
		return nil, err
	}
	// A batch of vectors should stay in the processor's cache.
	const entries, leastStep, mostStep = 1 << 15, 64, 1024
	need := func() int64 { return column.Need(src, p.Footer, p.leaves) }
	s := &scan{plan: p, memory: column.NewMemory(src, p.pageSize(), need), step: entries}
	if len(p.leaves) > 0 {
		s.step = max(leastStep, min(entries/len(p.leaves), mostStep))
	}
	if p.filter != nil {
		p.groups, err = p.filter.ConsultIndexes(src, s.memory, p.groups, p.leaves)
		if err != nil {
			return nil, ofReading(err)
		}
	}
	s.scatter = src.Scatter(p.spans())
	s.pages = column.NewFile(src, p.Footer, s.scatter, s.memory)
	for _, l := range p.leaves {
		s.add(l)
	}
	if err := s.memory.Await(s.scatter.Need()); err != nil {
		return nil, cmp.Or(err, s.Close())
	}
	return s, nil
}

func (s *scan) add(l *meta.Leaf) {
	c := &scanned{Reader: s.pages.NewReader(l), leaf: l, output: s.wantedColumns.Lookup(l)}
	if s.filter != nil {
		c.tested = s.filter.Columns.Lookup(l)
	}
	s.columns = append(s.columns, c)
	if c.tested != nil {
		s.tested = append(s.tested, c)
	}
	if c.output != nil {
		s.output = append(s.output, c)
	}
}

// next readies a batch of up to so many rows, and returns how many it has, or io.EOF.
func (s *scan) next(most int) (int, error) {
	for {
		if n, err := s.nextInGroup(most); err != io.EOF {
			return n, err
		}
		if len(s.groups) == 0 {
			return 0, io.EOF
		}
		if err := s.beginGroup(); err != nil {
			return 0, ofReading(err)
		}
	}
}

func (s *scan) beginGroup() error {
	g := s.groups[0]
	s.groups, s.anchor, s.before, s.wanted, s.row = s.groups[1:], g.Anchor, g.FirstRow, g.Wanted, 0
	err := s.scatter.NextGroup()
	for i := 0; err == nil && i < len(s.columns); i++ {
		err = s.columns[i].Start(g.Part(s.columns[i].leaf), g.Rows)
	}
	return err
}

// nextInGroup is next, but ends with the row group.
func (s *scan) nextInGroup(most int) (int, error) {
	for len(s.wanted) > 0 {
		s.row = max(s.row, s.wanted[0].First)
		if s.row >= s.wanted[0].End {
			s.wanted = s.wanted[1:]
			continue
		}
		n, err := s.read(int(min(int64(s.step), s.wanted[0].End-s.row)), most)
		if n > 0 || err != nil {
			return n, ofReading(err)
		}
		if err := s.src.Context().Err(); err != nil { // no record has come to be stopped at
			return 0, err
		}
	}
	return 0, io.EOF
}

// read goes through up to n rows, and returns how many of them make the batch, which has room for most.
func (s *scan) read(n, most int) (_ int, err error) {
	s.first = s.row
	var marks []bool
	if s.filter == nil {
		n = min(n, most)
	} else {
		marks, err = s.mark(n)
		if err != nil {
			return 0, err
		}
		if !slices.Contains(marks, true) { // so the other columns need not be decoded
			s.row += int64(len(marks))
			return 0, nil
		}
		n = lengthWith(marks, most)
	}
	n, err = s.ready(s.output, n)
	if err != nil {
		return 0, err
	}
	marked := n
	if marks != nil {
		marks, marked = marks[:n], countOf(marks[:n])
	}
	for _, c := range s.output {
		*c.output = c.Peek(n)
		if marked < n {
			c.filtered.Filter(c.output, c.leaf, marks, marked)
			*c.output = c.filtered
		}
	}
	s.row += int64(n)
	return marked, nil
}

func (s *scan) mark(n int) ([]bool, error) {
	n, err := s.ready(s.tested, n)
	if err != nil {
		return nil, err
	}
	for _, c := range s.tested {
		*c.tested = c.Peek(n)
	}
	return s.filter.Mark(s.before+s.row, n)
}

// ready has some columns decode up to n rows, and returns how many all of them have.
func (s *scan) ready(columns []*scanned, n int) (_ int, err error) {
	s.readers = s.readers[:0]
	for _, c := range columns {
		if err := c.SkipTo(s.row); err != nil {
			return 0, err
		}
		s.readers = append(s.readers, c.Reader)
	}
	if err := s.pages.LoadTogether(s.readers); err != nil {
		return 0, err
	}
	for _, c := range columns {
		n, err = c.Fill(n)
		if err != nil {
			return 0, err
		}
	}
	return n, nil
}

func countOf(marks []bool) (n int) {
	for _, isMet := range marks {
		if isMet {
			n++
		}
	}
	return n
}

// lengthWith returns the length of the longest start of marks that has at most n set.
func lengthWith(marks []bool, n int) int {
	if n >= len(marks) {
		return len(marks)
	}
	for i, isMet := range marks {
		if isMet && n == 0 {
			return i
		} else if isMet {
			n--
		}
	}
	return len(marks)
}

// back returns to the start of the last batch.
func (s *scan) back() { s.row = s.first }

// bytes returns about the size of what the last batch holds besides its rows.
func (s *scan) bytes() (size int64) {
	for _, c := range s.output {
		if c.leaf.MaxRep > 0 {
			size += 16 * int64(c.output.Len)
		}
		for _, value := range c.output.Strings {
			size += int64(len(value))
		}
	}
	return size
}

// Close implements [inputformat.Decoder].
func (s *scan) Close() error {
	s.scatter.Close()
	s.pages.Close()
	return nil
}
