package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/parquet/internal/fill"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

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

// A file is a range of an object whose footer has been read.
type file struct {
	*meta.Footer // shared by all its ranges
	src          *inputformat.Source

	// The rows have the columns of root, and these partitions. In a table, its view has both.
	view       *tabular.View
	root       *meta.Node
	partitions []inputformat.Partition
}

// openFor returns the file as a format sees it.
func openFor(r reading, src *inputformat.Source) (*file, error) {
	seen, isInTable := r.(viewed)
	if !isInTable {
		return open(src)
	}
	view, err := seen.viewer(src)
	if err != nil {
		return nil, err
	}
	f, err := open(src)
	if err != nil {
		return nil, err
	}
	if view.CheckRows != nil {
		if err := view.CheckRows(f.Rows); err != nil {
			return nil, err
		}
	}
	f.view, f.partitions = view, nil
	f.root, err = f.Root.Project(view, view.Columns)
	return f, err
}

func (f *file) hasDeletes() bool {
	return f.view != nil && (f.view.Unmark != nil || len(f.view.Keys) > 0)
}

func open(src *inputformat.Source) (*file, error) { return openWithin(src, src.MaxRecord()) }

// openWithin fetches no footer of more than so many bytes.
func openWithin(src *inputformat.Source, limit int64) (*file, error) {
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
	return &file{Footer: footer, src: src, root: footer.Root, partitions: src.Object.Partitions()}, nil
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

func (f *file) header() bind.Header {
	return bind.Header{Columns: f.root.Names(), Partitions: f.partitions}
}

func (f *file) newBuilder(allowMissing bool) *fill.Builder {
	return &fill.Builder{Calendar: f.Calendar, Binder: bind.Binder{AllowMissing: allowMissing, Key: fill.TagKey, IsUniform: f.view != nil}}
}

var readOthers = inputformat.Remedy{When: "to read the others", Field: "Columns"}

func (f *file) checkEncryption(leaves []*meta.Leaf) error {
	for _, l := range leaves {
		if len(f.Groups) > 0 && f.Groups[0].Chunks[l.Index].IsEncrypted {
			return inputformat.Advise(fmt.Errorf("%w: the column %q is encrypted", inputformat.ErrUnsupported, l.Path()), readOthers)
		}
	}
	return nil
}
