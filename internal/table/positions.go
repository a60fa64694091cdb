package table

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/zeebo/xxh3"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// A Position is a row of a file of position deletes.
type Position struct {
	Path string `parquet:"file_path"`
	Pos  int64
}

func positionsIn(files tabular.Files) inputformat.Format[Position] {
	return tabular.Structs[Position](files, StructOptions)
}

// positions returns the rows that are deleted by their position. A vector has all of them.
func (d deleting) positions() (all []*roaring64.Bitmap, _ error) {
	searched := slices.Clone(d.Positions)
	for _, c := range d.Common {
		if c.Fields != nil {
			continue
		}
		common, err := inputformat.OnceFor(d.src, c.key(), func(claim *inputformat.Claim) (commonPositions, error) { return d.loadCommon(c, claim) })
		if err != nil {
			return nil, err
		}
		all, searched = append(all, common.of(d.Path, d.Sequence)), append(searched, common.unloaded...)
	}
	searched = slices.DeleteFunc(searched, func(f DeleteFile) bool { return f.Sequence < d.Sequence })
	if d.Vector == nil && len(searched) == 0 {
		return all, nil
	}
	own := xxh3.HashString128(JSON(Deletes{Vector: d.Vector, Positions: searched, Path: d.Path, Sequence: d.Sequence}))
	rows, err := inputformat.OnceFor(d.src, own, func(claim *inputformat.Claim) (*roaring64.Bitmap, error) {
		if d.Vector != nil {
			return d.Vector.load(d.src, claim)
		}
		return d.search(searched, claim)
	})
	return append(all, rows), err
}

// commonPositions are the positions for all data files of a partition, as far as they fit in memory.
type commonPositions struct {
	*positionSet
	unloaded []DeleteFile // which have to be searched for each data file
}

var errFull = errors.New("no more positions fit")

func (d deleting) loadCommon(c *Common, claim *inputformat.Claim) (commonPositions, error) {
	common, room := commonPositions{positionSet: newPositionSet()}, lakeOf(d.src).Room()
	isLoaded, last := map[string]bool{}, ""
	err := eachRow(d, c.Files, "", positionsIn, func(p Position, f DeleteFile) error {
		if f.URL != last {
			isLoaded[last], last = true, f.URL
		}
		if common.size > room {
			return errFull
		}
		return common.add(p, f.Sequence, claim)
	})
	if errors.Is(err, errFull) {
		common.unloaded, err = slices.DeleteFunc(slices.Clone(c.Files), func(f DeleteFile) bool { return isLoaded[f.URL] }), nil
	}
	return common, cmp.Or(err, checkFit(claim, common.size))
}

// search reads only the data file's own positions, as far as statistics and indexes allow.
func (d deleting) search(files []DeleteFile, claim *inputformat.Claim) (*roaring64.Bitmap, error) {
	set := newPositionSet()
	where := inputformat.Selection(JSON(inputformat.Condition{Operator: "=", Column: "file_path", Values: []string{d.Path}}))
	err := eachRow(d, files, where, positionsIn, func(p Position, f DeleteFile) error {
		return set.add(p, f.Sequence, claim)
	})
	return set.of(d.Path, d.Sequence), cmp.Or(err, checkFit(claim, set.size))
}

// A positionSet has the deleted rows by their data file, and then by the sequence number of their deletion.
type positionSet struct {
	byPath map[string]map[int64]*roaring64.Bitmap
	size   int64
}

// PositionsSize returns the most memory that some rows take in so many bitmaps, unless they are very far apart.
func PositionsSize(bitmaps, rows int64) int64 { return 512*bitmaps + 2*rows }

func newPositionSet() *positionSet {
	return &positionSet{byPath: map[string]map[int64]*roaring64.Bitmap{}}
}

func (s *positionSet) add(p Position, sequence int64, claim *inputformat.Claim) error {
	rows := s.byPath[p.Path][sequence]
	if rows == nil {
		if s.byPath[p.Path] == nil {
			s.byPath[strings.Clone(p.Path)] = map[int64]*roaring64.Bitmap{}
		}
		rows, s.size = roaring64.New(), s.size+PositionsSize(1, 0)+int64(len(p.Path))
		s.byPath[p.Path][sequence] = rows
	}
	s.size += PositionsSize(0, 1)
	fits, err := reserveInSteps(claim, s.size)
	if fits {
		rows.Add(uint64(p.Pos))
	}
	return err
}

// of returns the rows of a data file that were deleted with some sequence number or a later one.
func (s *positionSet) of(path string, since int64) *roaring64.Bitmap {
	all := roaring64.New()
	for sequence, rows := range s.byPath[path] {
		if sequence >= since {
			all.Or(rows)
		}
	}
	return all
}
