package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/sidefile"
	"github.com/inputformat/inputformat/tabular"
)

// A file is read in stages, each a package under internal/:
//
//	footer ──▶ row groups and pages ──▶ pages ──▶ levels and values ──▶ vectors
//	 meta             where             column        encoding          vectors
//
// Package where only prunes. Package tabular tests the rows that remain.

const (
	// encryptedMagic stands for the usual one in a file whose footer is encrypted.
	encryptedMagic = "PARE"
	// tailSize holds most footers, which spares a second request.
	tailSize = 32 << 10
	// trailerSize is that of the footer's length and the magic.
	trailerSize = 8
	// parsedFactor is how many times its length a footer takes once it is parsed, at most.
	parsedFactor = 8
)

// Below this size, choosing columns costs more in requests than it saves in bytes.
const minSparse = 128 << 10

// Files implements [tabular.Files] for Parquet. Pass it to toarrow.Batches or to a function of package tabular, such
// as [tabular.Print]. [Structs] and the other formats of this package are built on it.
type Files struct{}

// Layout implements [tabular.Files].
func (Files) Layout(o inputformat.Object, q tabular.Query) inputformat.Layout {
	access := inputformat.Random
	if (q.IsPartial() || o.Where != "") && o.Size >= minSparse {
		access = inputformat.Sparse
	}
	foresee := func(src *inputformat.Source) ([][]inputformat.Span, error) {
		// No footer is fetched only to be found too large.
		if _, err := openWithin(src, src.MaxScratch()/parsedFactor); err != nil {
			return nil, err
		}
		return q.Foresee(src)
	}
	return inputformat.Layout{Access: access, Settings: "parquet", Screen: sidefile.Screen, Foresee: foresee}
}

// Open implements [tabular.Files].
func (Files) Open(src *inputformat.Source) (tabular.File, error) {
	return openWithin(src, src.MaxRecord())
}

// A file is a range of an object whose footer has been read.
type file struct {
	*meta.Footer // shared by all the object's ranges
	src          *inputformat.Source
}

// Schema implements [tabular.File].
func (f *file) Schema() tabular.Schema { return f.Root.Type.Fields }

// NumRows implements [tabular.File].
func (f *file) NumRows() int64 { return f.Rows }

// openWithin fetches no footer of more than so many bytes.
func openWithin(src *inputformat.Source, limit int64) (tabular.File, error) {
	head := src.Head()
	if n := min(len(head), 3); string(head[:n]) != meta.Magic[:n] {
		err := fmt.Errorf("%w: this is not a Parquet file: it starts with %.8q", inputformat.ErrUnsupported, head)
		return nil, inputformat.Advise(err, inputformat.Remedy{When: "to leave it out", Field: "Filters"})
	}
	footer, err := inputformat.Once(src, func(kept *inputformat.Claim) (_ *meta.Footer, err error) {
		defer blameFile(&err)
		stored := src.NewClaim()
		defer stored.Release()
		data, err := fetchFooter(src, limit, stored)
		if err != nil {
			return nil, err
		}
		return meta.ParseFooter(data, src.Object.Size, func(total int64) error {
			if total > kept.MaxScratch() {
				return footerTooLarge(max(int64(len(data)), total/parsedFactor))
			}
			return kept.Reserve(total)
		})
	})
	if err != nil {
		return nil, err
	}
	return &file{Footer: footer, src: src}, nil
}

func fetchFooter(src *inputformat.Source, limit int64, claim *inputformat.Claim) ([]byte, error) {
	size := src.Object.Size
	tail := make([]byte, min(size, tailSize))
	if _, err := src.ReadAt(tail, size-int64(len(tail))); err != nil {
		return nil, err
	}
	switch end := string(tail[max(0, len(tail)-len(meta.Magic)):]); {
	case end == encryptedMagic:
		return nil, fmt.Errorf("%w: the Parquet file is encrypted", inputformat.ErrUnsupported)
	case end != meta.Magic || size < int64(len(meta.Magic))+trailerSize:
		return nil, errors.New("it has no footer, so it is truncated")
	}
	length := int64(binary.LittleEndian.Uint32(tail[len(tail)-trailerSize:]))
	tail = tail[:len(tail)-trailerSize]
	switch {
	case length > size-trailerSize:
		return nil, errors.New("its footer is longer than the file")
	case length <= int64(len(tail)):
		return tail[len(tail)-int(length):], nil
	case length > limit:
		return nil, footerTooLarge(length)
	}
	if err := claim.Reserve(length); err != nil {
		return nil, err
	}
	footer := make([]byte, length)
	unfetched := len(footer) - len(tail)
	copy(footer[unfetched:], tail)
	_, err := src.ReadAt(footer[:unfetched], size-trailerSize-length)
	return footer, err
}

func footerTooLarge(length int64) error {
	if length > inputformat.DefaultMaxRecord {
		return fmt.Errorf("%w: the Parquet footer has %d bytes, and the limit is %d", inputformat.ErrTooLarge, length, inputformat.DefaultMaxRecord)
	}
	err := fmt.Errorf("%w: the Parquet footer has %d bytes, which is more than the memory budget allows", inputformat.ErrTooLarge, length)
	return inputformat.Advise(err, inputformat.RaiseMemory(2*parsedFactor*length)) // one claim may take half of the budget
}
