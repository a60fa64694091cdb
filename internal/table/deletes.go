package table

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/zeebo/xxh3"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// Deletes say which rows of one data file are gone.
type Deletes struct {
	Vector *Vector `json:"vector,omitempty"`
	// Positions are files of [Position]s that are searched for this data file alone.
	Positions []DeleteFile `json:"positions,omitempty"`
	// Common are sets of files that the data files of a partition have alike, so that each is loaded once.
	Common []*Common `json:"common,omitempty"`

	// Path is what positions call the data file, and Sequence says which of Common's files came after it.
	Path     string `json:"path,omitempty"`
	Sequence int64  `json:"sequence,omitempty"`
}

// A DeleteFile is in Parquet or Avro.
type DeleteFile struct {
	URL      string `json:"url"`
	Size     int64  `json:"size"`
	IsAvro   bool   `json:"avro,omitempty"`
	Sequence int64  `json:"sequence,omitempty"`
}

// Common files have keys, which delete the rows that equal them in some Fields, or else positions.
type Common struct {
	Fields []Field      `json:"fields,omitempty"`
	Files  []DeleteFile `json:"files"`

	digest sync.Once
	id     xxh3.Uint128
}

// key returns what the set is known by, once it is complete.
func (c *Common) key() xxh3.Uint128 {
	c.digest.Do(func() { c.id = xxh3.HashString128(JSON(c)) })
	return c.id
}

func (d *Deletes) hasPositions() bool {
	return d.Vector != nil || d.Positions != nil || slices.ContainsFunc(d.Common, func(c *Common) bool { return c.Fields == nil })
}

// count returns the number of files of positions and keys.
func (d *Deletes) count() int {
	n := len(d.Positions)
	for _, c := range d.Common {
		n += len(c.Files)
	}
	return n
}

// filesSize returns the stored bytes of those.
func (d *Deletes) filesSize() int64 {
	size := sizeOf(d.Positions)
	for _, c := range d.Common {
		size += sizeOf(c.Files)
	}
	return size
}

func sizeOf(files []DeleteFile) (size int64) {
	for _, f := range files {
		size += f.Size
	}
	return size
}

// deleting loads the deletes of one range.
type deleting struct {
	*Deletes
	kind   *Kind
	src    *inputformat.Source
	schema *Schema
	file   *File
}

func (d deleting) apply(view *tabular.View) error {
	for _, c := range d.Common {
		if c.Fields == nil {
			continue
		}
		keys, err := d.keys(c)
		if err != nil {
			return err
		}
		view.Keys = append(view.Keys, keys)
	}
	if !d.hasPositions() {
		return nil
	}
	all, err := d.positions()
	if err != nil {
		return err
	}
	view.Unmark = func(first int64, marks []bool) {
		for _, rows := range all {
			unmark(rows, uint64(first), marks)
		}
	}
	checkSize := view.CheckRows
	view.CheckRows = func(n int64) error { return cmp.Or(checkSize(n), checkPositions(all, n)) }
	if d.file.IsAvro { // which does not say how many rows it has
		return view.CheckRows(d.file.Rows)
	}
	return nil
}

// checkPositions refuses deletes that name a row which the file does not have. They are damaged, or
// those of another file, so the rows that they leave are in doubt.
func checkPositions(all []*roaring64.Bitmap, rows int64) error {
	for _, deleted := range all {
		if !deleted.IsEmpty() && deleted.Maximum() >= uint64(rows) {
			return fmt.Errorf("%w: its deletes name the row %d, and it has %d rows", inputformat.ErrCorrupt, int64(deleted.Maximum()), rows)
		}
	}
	return nil
}

func unmark(rows *roaring64.Bitmap, first uint64, marks []bool) {
	deleted := rows.Iterator()
	deleted.AdvanceIfNeeded(first)
	for deleted.HasNext() && deleted.PeekNext() < first+uint64(len(marks)) {
		marks[deleted.Next()-first] = false
	}
}

// eachRow calls use with the rows of some files and the file of each, whichever of the two formats they are in.
func eachRow[T any](src *inputformat.Source, files []DeleteFile, where inputformat.Selection, asParquet, asAvro inputformat.Format[T], use func(T, DeleteFile) error) error {
	var ofParquet, ofAvro []inputformat.Object
	byURL := map[string]DeleteFile{}
	for _, f := range files {
		o := inputformat.Object{URL: f.URL, Size: f.Size, ETag: inputformat.AnyETag, Where: where}
		if f.IsAvro {
			ofAvro = append(ofAvro, o)
		} else {
			ofParquet = append(ofParquet, o)
		}
		f.Sequence = max(f.Sequence, byURL[f.URL].Sequence)
		byURL[f.URL] = f
	}
	read := func(format inputformat.Format[T], objects []inputformat.Object) error {
		for row, err := range Read(src.Context(), lakeOf(src), format, objects...) {
			if err == nil {
				err = At(row.Object.URL, use(row.Record, byURL[row.Object.URL]))
			}
			if err != nil {
				return fmt.Errorf("its deletes: %w", err)
			}
		}
		return nil
	}
	if err := read(resizing[T]{asParquet}, ofParquet); err != nil {
		return err
	}
	return read(asAvro, ofAvro)
}

// resizing is for Parquet files of deletes. Tools that move a table rewrite the paths in them,
// and leave their old sizes in the manifests.
type resizing[T any] struct{ inputformat.Format[T] }

func (f resizing[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := f.Format.Layout(o, head)
	layout.Resizes = true
	return layout
}

// claimStep is how much is claimed at a time for what grows row by row.
const claimStep = 256 << 10

// reserveInSteps raises a claim to cover some size. It reports false if no claim can. The caller should
// then only go on to count, so that its error can name the memory that is enough.
func reserveInSteps(claim *inputformat.Claim, size int64) (fits bool, _ error) {
	if size > claim.MaxScratch() {
		return false, nil
	}
	return true, claim.Reserve(min(size+claimStep-size%claimStep, 2*size, claim.MaxScratch()))
}

// checkFit returns the error for deletes of a size that did not fit a claim, or nil.
func checkFit(claim *inputformat.Claim, size int64) error {
	if size <= claim.MaxScratch() {
		return nil
	}
	return tooLarge("its deletes", claim.MaxScratch(), 2*size)
}
