package orc

import (
	"bytes"
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/orc/internal/meta"
	"github.com/inputformat/inputformat/orc/internal/stream"
	"github.com/inputformat/inputformat/sidefile"
	"github.com/inputformat/inputformat/tabular"
)

// A file is read in stages, each a package under internal/:
//
//	footers ──▶ stripes and row groups ──▶ chunks and runs ──▶ vectors
//	 meta               where                  stream          column
//
// The tests are in internal/orctest. They read files from Spark and pyarrow.

const (
	// tailSize holds most footers with their stripes' statistics, which spares a second request.
	tailSize = 32 << 10
	// Below this size, choosing columns costs more in requests than it saves in bytes.
	minSparse = 128 << 10
)

// Files implements [tabular.Files] for ORC. Pass it to toarrow.Batches or to a function of package tabular, such as
// [tabular.Print]. [Structs] and the other formats of this package are built on it.
type Files struct{}

// Layout implements [tabular.Files].
func (Files) Layout(o inputformat.Object, q tabular.Query) inputformat.Layout {
	access := inputformat.Random
	if (q.IsPartial() || o.Where != "") && o.Size >= minSparse {
		access = inputformat.Sparse
	}
	return inputformat.Layout{Access: access, Settings: "orc", Screen: sidefile.Screen, Foresee: q.Foresee}
}

// A file is a range of an object whose footer has been read.
type file struct {
	*tail // shared by all the object's ranges
	src   *inputformat.Source
}

// A tail is what the end of a file says.
type tail struct {
	*meta.Footer
	stored *tailBytes
}

// Schema implements [tabular.File].
func (f *file) Schema() tabular.Schema { return f.Root.Type.Fields }

// NumRows implements [tabular.File].
func (f *file) NumRows() int64 { return f.Rows }

// Open implements [tabular.Files].
func (Files) Open(src *inputformat.Source) (tabular.File, error) {
	head := src.Head()
	if n := min(len(head), len(meta.Magic)); string(head[:n]) != meta.Magic[:n] {
		err := fmt.Errorf("%w: this is not an ORC file: it starts with %.8q", inputformat.ErrUnsupported, head)
		return nil, inputformat.Advise(err, inputformat.Remedy{When: "to leave it out", Field: "Filters"})
	}
	t, err := inputformat.Once(src, func(kept *inputformat.Claim) (*tail, error) { return readTail(src, kept) })
	if err != nil {
		return nil, err
	}
	return &file{tail: t, src: src}, nil
}

func readTail(src *inputformat.Source, kept *inputformat.Claim) (*tail, error) {
	size := src.Object.Size
	last := &tailBytes{start: max(0, size-tailSize), bytes: make([]byte, min(size, tailSize))}
	if _, err := src.ReadAt(last.bytes, last.start); err != nil {
		return nil, err
	}
	script, err := meta.ParsePostscript(last.bytes, size)
	t := &tail{stored: last}
	if err == nil {
		t.Footer, err = readFooter(src, last, script, kept)
	}
	if err != nil && !script.HasMagic {
		return nil, meta.ErrTruncated
	}
	return t, err
}

func readFooter(src *inputformat.Source, last *tailBytes, script meta.Postscript, kept *inputformat.Claim) (*meta.Footer, error) {
	claim := src.NewClaim()
	defer claim.Release()
	data, err := stream.ReadWhole(last.of(src), script, script.Footer, claim)
	if err != nil {
		return nil, err
	}
	last.keep(script.Statistics)
	return meta.ParseFooter(data, script, func(size int64) error { return kept.Reserve(size + int64(len(last.bytes))) })
}

// stripeStatistics returns [meta.StripeStatistics]. They are only read under a condition.
func (f *file) stripeStatistics() ([][]byte, error) {
	return inputformat.Once(f.src, func(kept *inputformat.Claim) ([][]byte, error) {
		data, err := stream.ReadWhole(f.stored.of(f.src), f.Postscript, f.Statistics, kept)
		return meta.StripeStatistics(data), err
	})
}

// tailBytes are some of a file's last bytes, which need no second request.
type tailBytes struct {
	start int64
	bytes []byte
}

// keep lets go of the bytes outside an extent.
func (t *tailBytes) keep(e meta.Extent) {
	start := max(e.Start, t.start)
	t.start, t.bytes = start, bytes.Clone(t.bytes[start-t.start:max(start, e.End)-t.start])
}

// of returns the reader that goes to a source only for other bytes.
func (t *tailBytes) of(src *inputformat.Source) readerAt {
	return func(p []byte, offset int64) (int, error) {
		if at := offset - t.start; at >= 0 && at+int64(len(p)) <= int64(len(t.bytes)) {
			return copy(p, t.bytes[at:]), nil
		}
		return src.ReadAt(p, offset)
	}
}

type readerAt func(p []byte, offset int64) (int, error)

func (r readerAt) ReadAt(p []byte, offset int64) (int, error) { return r(p, offset) }
