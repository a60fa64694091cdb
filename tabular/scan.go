package tabular

import (
	"errors"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/batch"
)

const (
	// vectorRows is the most rows that are read at once, so that their vectors stay in the processor's cache.
	vectorRows = 1024
	// countedRows takes its place where only rows are counted.
	countedRows = 1 << 15
)

// A scan gives the wanted rows of a range as vectors. It tests a window of rows, and then reads the
// output columns from the window's first wanted row to its last.
type scan struct {
	src         *inputformat.Source
	scanner     Scanner
	match       matcher // nil if there is no condition
	isCountOnly bool

	isInGroup bool
	run       Run
	row       int64 // the next row to deliver or pass over
	end       int64 // of the window
	// matches say which rows from row to end are wanted. They are empty if all are.
	matches, buffer []bool
	// isSparse says that few rows of the window are wanted, and isVerySparse that a [PickingScanner] reads so few rows faster.
	isSparse, isVerySparse bool

	rows  []uint32 // the wanted rows of the last output
	taken Vector
}

func newScan(src *inputformat.Source, scanner Scanner, r Request) *scan {
	s := &scan{src: src, scanner: scanner, isCountOnly: r.CountOnly}
	if r.Predicate != nil {
		s.match = newMatcher(r.Predicate)
	}
	return s
}

// A part is the next wanted rows of a group, or else the end of the group.
type part struct {
	rows   *Vector // nil at the end of a group, and otherwise not empty
	anchor int64   // with an error, the offset of the fault or -1
	made   any     // the records of the rows, if a spare core has made them
}

// next returns up to so many rows, which are valid until the next call, or io.EOF.
func (s *scan) next(most int) (_ part, err error) {
	if !s.isInGroup {
		if err := s.nextRun(); err != nil {
			return part{anchor: s.run.Anchor}, err
		}
	}
	v, offset, err := s.nextInGroup(most)
	s.isInGroup = v != nil
	return part{rows: v, anchor: offset}, err
}

func (s *scan) nextRun() (err error) {
	s.run, err = s.scanner.Next()
	if err != nil {
		s.run = Run{Anchor: s.run.Anchor, IsLast: true}
	}
	s.row, s.end = s.run.First, s.run.First
	return err
}

// nextInGroup returns no vector at the end of the group.
func (s *scan) nextInGroup(most int) (_ *Vector, offset int64, _ error) {
	for s.row == s.end {
		if s.row == s.run.End && s.run.IsLast {
			return nil, s.run.Anchor, nil
		}
		if err := s.src.Context().Err(); err != nil { // no record may come at which the reader would stop
			return nil, -1, err
		}
		if s.row == s.run.End {
			if err := s.nextRun(); err != nil {
				return nil, s.run.Anchor, err
			}
		} else if err := s.testWindow(); err != nil {
			return nil, s.run.Anchor, err
		}
	}
	v, err := s.readOutput(most)
	return v, s.run.Anchor, err
}

// testWindow tests the next rows of the run.
func (s *scan) testWindow() error {
	most := int64(vectorRows)
	if s.isCountOnly {
		most = countedRows
	}
	tested, err := s.scanner.ReadTested(s.row, int(min(most, s.run.End-s.row)))
	if err != nil {
		return err
	}
	s.end, s.matches, s.isSparse, s.isVerySparse = s.row+int64(tested.Len), nil, false, false
	if s.match == nil && len(tested.Valid) == 0 {
		return nil
	}
	s.matches = batch.Resize(&s.buffer, tested.Len)
	if s.match == nil {
		copy(s.matches, tested.Valid)
	} else {
		s.match(s.matches, tested)
		setNulls(s.matches, tested, false)
	}
	wanted := batch.CountTrue(s.matches)
	s.isSparse, s.isVerySparse = wanted < tested.Len/8, wanted < tested.Len/32
	s.advance(0)
	return nil
}

// advance passes over n rows, and then over the rows that are not wanted.
func (s *scan) advance(n int) {
	if len(s.matches) > 0 {
		for n < len(s.matches) && !s.matches[n] {
			n++
		}
		s.matches = s.matches[n:]
	}
	s.row += int64(n)
}

// readOutput reads from the next row, which is wanted.
func (s *scan) readOutput(most int) (v *Vector, err error) {
	n := min(most, int(s.end-s.row))
	if len(s.matches) > 0 {
		s.rows = appendTrue(s.rows[:0], s.matches)
		s.rows = s.rows[:min(len(s.rows), most)]
		n = int(s.rows[len(s.rows)-1]) + 1
	}
	if picker, ok := s.scanner.(PickingScanner); ok && s.isVerySparse && !s.isCountOnly {
		if v, err = picker.PickOutput(s.row, s.rows); err == nil {
			s.advance(int(s.rows[v.Len-1]) + 1)
			s.taken.copy(v).cloneStrings()
			return &s.taken, nil
		} else if !errors.Is(err, errors.ErrUnsupported) {
			return nil, err
		}
	}
	if s.isCountOnly {
		v = &Vector{Len: n}
	} else if v, err = s.scanner.ReadOutput(s.row, n); err != nil {
		return nil, err
	}
	read := v.Len
	if len(s.matches) > 0 {
		v = s.keepWanted(v)
	}
	s.advance(read)
	return v, nil
}

// keepWanted returns the wanted rows of the output, which may have ended before the last of them.
func (s *scan) keepWanted(output *Vector) *Vector {
	wanted, _ := slices.BinarySearch(s.rows, uint32(output.Len))
	if wanted == output.Len && !s.isSparse {
		return output
	}
	s.taken.take(output, s.rows[:wanted])
	if s.isSparse {
		s.taken.cloneStrings()
	}
	return &s.taken
}

// appendTrue appends the places of the flags that are true. It has no branch that depends on a flag.
func appendTrue(places []uint32, flags []bool) []uint32 {
	n := len(places)
	places = slices.Grow(places, len(flags))[:n+len(flags)]
	for i, isSet := range flags {
		places[n] = uint32(i)
		n += batch.OneIf(isSet)
	}
	return places[:n]
}
