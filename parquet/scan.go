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
// one batch of them after another.
type scan struct {
	src     *inputformat.Source
	memory  *column.Memory
	scatter *inputformat.Scatter
	pages   *column.File
	filter  *where.Filter // or nil
	step    int           // the most rows in a batch

	columns []*scanned // in the order of the file
	tested  []*scanned // those that the filter reads
	output  []*scanned

	groups []*where.Group   // that are yet to be begun
	anchor int64            // of the one at hand
	wanted []where.Interval // its rows from the last batch on
	first  int64            // the first row of the last batch
	row    int64            // the next
}

type scanned struct {
	*column.Reader
	leaf           *meta.Leaf
	tested, output *column.Vector // either may be nil
	filtered       column.Vector
}

func (f *file) newScan(output *column.Set, lacks lacker) (s *scan, err error) {
	defer blameFile(&err)
	s = &scan{src: f.src, memory: column.NewMemory(f.src), groups: f.ownGroups()}
	tested := new(column.Set)
	if selection := f.src.Object.Where; selection != "" {
		condition, err := selection.Condition()
		if err != nil {
			return nil, err
		}
		s.filter, err = where.New(condition, f.Footer, func(column string) error { return lacks(f.header(), column) })
		if err != nil {
			return nil, err
		}
		tested = &s.filter.Columns
	}
	leaves := slices.Concat(output.Leaves, tested.Leaves)
	slices.SortFunc(leaves, func(a, b *meta.Leaf) int { return cmp.Compare(a.Index, b.Index) })
	leaves = slices.Compact(leaves)
	if err := f.checkReadable(leaves); err != nil {
		return nil, err
	}
	if s.filter != nil {
		s.groups, err = s.filter.Prune(f.src, s.memory, s.groups, leaves)
		if err != nil {
			return nil, err
		}
	}
	if err := s.prepare(leaves); err != nil {
		return nil, err
	}

	s.pages = column.NewFile(f.src, s.scatter, s.memory)
	for _, l := range leaves {
		c := &scanned{Reader: s.pages.NewReader(l), leaf: l, tested: tested.Lookup(l), output: output.Lookup(l)}
		s.columns = append(s.columns, c)
		if c.tested != nil {
			s.tested = append(s.tested, c)
		}
		if c.output != nil {
			s.output = append(s.output, c)
		}
	}
	return s, nil
}

func (f *file) ownGroups() (own []*where.Group) {
	for i, g := range f.Groups {
		if g.Anchor >= f.src.Start && g.Anchor < f.src.End {
			own = append(own, where.Whole(&f.Groups[i]))
		}
	}
	return own
}

// prepare plans the requests, and waits for the memory that the range is likely to need.
// Were each worker to claim that a column at a time, all might get stuck halfway.
func (s *scan) prepare(leaves []*meta.Leaf) error {
	const entries, leastStep, mostStep, usualPage = 1 << 15, 64, 1024, 8 << 20
	s.step = max(leastStep, min(entries/max(1, len(leaves)), mostStep))
	if len(leaves) == 0 {
		s.step = entries
	}
	spans, pages := make([][]inputformat.Span, len(s.groups)), int64(0)
	for i, g := range s.groups {
		var size int64
		for _, l := range leaves {
			part := g.Part(l)
			if err := column.CheckCodec(part.Chunk.Codec()); err != nil {
				return err
			}
			spans[i], size = part.AppendSpans(spans[i]), size+min(part.Chunk.PageSize(), usualPage)
		}
		pages = max(pages, size)
	}
	s.scatter = s.src.Scatter(spans)
	likely := s.src.NewClaim()
	defer likely.Release() // it stays with this reader, for its next claims
	err := likely.Reserve(min(pages+s.scatter.Need(), s.src.MaxScratch()))
	if err != nil {
		s.scatter.Close()
	}
	return err
}

func (s *scan) largestGroup() (rows int64) {
	for _, g := range s.groups {
		rows = max(rows, g.Rows)
	}
	return max(rows, 1)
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
	s.groups, s.anchor, s.wanted, s.row = s.groups[1:], g.Anchor, g.Wanted, 0
	err := s.scatter.NextGroup()
	for i := 0; err == nil && i < len(s.columns); i++ {
		err = s.columns[i].Start(g.Part(s.columns[i].leaf), g.Rows, s.src.Object.Size)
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

// read takes up to n rows, and returns how many of them are in the batch: at most most.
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
	return s.filter.Mark(n)
}

// ready has some columns decode up to n rows, and returns how many all of them have.
func (s *scan) ready(columns []*scanned, n int) (_ int, err error) {
	for _, c := range columns {
		if err := c.SkipTo(s.row); err != nil {
			return 0, err
		}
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
