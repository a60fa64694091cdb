package table

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/zeebo/xxh3"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// Deleted is how a split carries the deletes of a data file.
type Deleted struct {
	Deletes *Deletes `json:"deletes,omitempty"`
	// Reference stands in for Deletes where those are large, and then HasPositions says if any go by position.
	Reference    string `json:"reference,omitempty"`
	HasPositions bool   `json:"positions,omitempty"`
}

// carried returns either the deletes or their reference.
func (d Deleted) carried(isReferenced bool) Deleted {
	if isReferenced {
		return Deleted{Reference: d.Reference, HasPositions: d.Deletes.hasPositions()}
	}
	return Deleted{Deletes: d.Deletes}
}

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

// A DeleteFile has positions or keys.
type DeleteFile struct {
	URL      string     `json:"url"`
	Size     int64      `json:"size"`
	Format   FileFormat `json:"avro,omitempty"`
	Sequence int64      `json:"sequence,omitempty"`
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
}

// loadDeletes returns the rows of a range's object that some deletes name.
func (k *Kind) loadDeletes(src *inputformat.Source, schema *Schema, deleted Deleted) (rows rowSet, err error) {
	d := deleting{deleted.Deletes, k, src, schema}
	if deleted.Reference != "" {
		d.Deletes, err = k.Deletes(src, lakeOf(src), deleted.Reference)
	}
	if err != nil || d.Deletes == nil {
		return rows, err
	}
	for _, c := range d.Common {
		if c.Fields == nil {
			continue
		}
		keys, err := d.keys(c)
		if err != nil {
			return rows, err
		}
		rows.keys = append(rows.keys, keys)
	}
	if d.hasPositions() {
		rows.positions, err = d.positions()
	}
	return rows, err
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

// eachRow calls use with the rows of some files and the file of each, whatever format each is in.
func eachRow[T any](d deleting, files []DeleteFile, where inputformat.Selection, shape func(tabular.Files) inputformat.Format[T], use func(T, DeleteFile) error) error {
	byFormat, byURL := map[FileFormat][]inputformat.Object{}, map[string]DeleteFile{}
	for _, f := range files {
		byFormat[f.Format] = append(byFormat[f.Format], inputformat.Object{URL: f.URL, Size: f.Size, ETag: inputformat.AnyETag, Where: where})
		f.Sequence = max(f.Sequence, byURL[f.URL].Sequence)
		byURL[f.URL] = f
	}
	for _, name := range slices.Sorted(maps.Keys(byFormat)) {
		stored, err := d.kind.filesIn(name)
		if err != nil {
			return err
		}
		for row, err := range Read(d.src.Context(), lakeOf(d.src), shape(resizing{stored}), byFormat[name]...) {
			if err == nil {
				err = At(row.Object.URL, use(row.Record, byURL[row.Object.URL]))
			}
			if err != nil {
				return fmt.Errorf("its deletes: %w", err)
			}
		}
	}
	return nil
}

// resizing is for files of deletes. Tools that move a table rewrite the paths in them,
// and leave their old sizes in the manifests.
type resizing struct{ tabular.Files }

func (f resizing) Layout(o inputformat.Object, q tabular.Query) inputformat.Layout {
	layout := f.Files.Layout(o, q)
	layout.Table.MayResize = hasFooter(layout)
	return layout
}

// hasFooter tells a format such as Parquet, whose footer counts the file's rows, from one that is read from front to back.
func hasFooter(layout inputformat.Layout) bool { return layout.Access != inputformat.Splittable }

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
