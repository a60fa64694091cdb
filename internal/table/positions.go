package table

import (
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/parquet"
)

// A Position is a row of a file of position deletes.
type Position struct {
	Path string `parquet:"file_path" avro:"file_path"`
	Pos  int64
}

// positions returns the rows that are deleted by their position. A vector has all of them.
func (d deleting) positions() (all []*roaring64.Bitmap, _ error) {
	if d.Vector != nil || d.Positions != nil {
		own := JSON(Deletes{Vector: d.Vector, Positions: d.Positions, Path: d.Path})
		rows, err := inputformat.OnceFor(d.src, own, d.loadOwn)
		if err != nil {
			return nil, err
		}
		all = append(all, rows)
	}
	for _, c := range d.Common {
		if c.Fields != nil {
			continue
		}
		set, err := inputformat.OnceFor(d.src, c.key(), func(claim *inputformat.Claim) (positionSet, error) { return d.load(c.Files, "", claim) })
		if err != nil {
			return nil, err
		}
		all = append(all, set.of(d.Path, d.Sequence))
	}
	return all, nil
}

func (d deleting) loadOwn(claim *inputformat.Claim) (*roaring64.Bitmap, error) {
	if d.Vector != nil {
		return d.Vector.load(d.src, claim)
	}
	where := JSON(inputformat.Condition{Operator: "=", Column: "file_path", Values: []string{d.Path}})
	set, err := d.load(d.Positions, inputformat.Selection(where), claim)
	return set.of(d.Path, d.Sequence), err
}

// A positionSet has the deleted rows by their data file, and then by the sequence number of their deletion.
type positionSet map[string]map[int64]*roaring64.Bitmap

func (s positionSet) of(path string, since int64) *roaring64.Bitmap {
	all := roaring64.New()
	for sequence, rows := range s[path] {
		if sequence >= since {
			all.Or(rows)
		}
	}
	return all
}

func (d deleting) load(files []DeleteFile, where inputformat.Selection, claim *inputformat.Claim) (positionSet, error) {
	const perBitmap, perRow = 512, 2 // at most, unless the rows are very far apart
	set, size := positionSet{}, int64(0)
	return set, eachRow(d.src, files, where, parquet.Structs[Position]{}, d.kind.Avro.Positions, func(p Position, sequence int64) error {
		rows := set[p.Path][sequence]
		if rows == nil {
			if set[p.Path] == nil {
				set[strings.Clone(p.Path)] = map[int64]*roaring64.Bitmap{}
			}
			rows, size = roaring64.New(), size+perBitmap+int64(len(p.Path))
			set[p.Path][sequence] = rows
		}
		rows.Add(uint64(p.Pos))
		size += perRow
		return reserveInSteps(claim, size)
	})
}
