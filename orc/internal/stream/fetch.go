package stream

import (
	"io"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/recycle"
	"github.com/inputformat/inputformat/orc/internal/meta"
)

// A Lookup is a stream of metadata, and what to do with it once it is decompressed. Use must not keep the bytes.
type Lookup struct {
	meta.Extent
	Use func(data []byte) error
}

// Fetch does the lookups in order, with their requests merged and side by side.
func Fetch(src *inputformat.Source, script meta.Postscript, lookups []Lookup) error {
	if len(lookups) == 0 {
		return nil
	}
	spans := make([][]inputformat.Span, len(lookups))
	for i, l := range lookups {
		spans[i] = []inputformat.Span{{Start: l.Start, End: l.End}}
	}
	scatter, claim := src.Scatter(spans), src.NewClaim()
	defer claim.Release()
	defer scatter.Close()
	for _, l := range lookups {
		if err := scatter.NextGroup(); err != nil {
			return err
		}
		data, err := ReadWhole(scatter, script, l.Extent, claim)
		if err == nil {
			err = l.Use(data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ReadWhole returns all of a stream of metadata, such as a footer. It raises a claim to twice their size, which leaves room to parse them.
func ReadWhole(r io.ReaderAt, script meta.Postscript, stream meta.Extent, claim *inputformat.Claim) (all []byte, _ error) {
	if err := claim.Reserve(2 * stream.Size()); err != nil {
		return nil, err
	}
	stored := make([]byte, stream.Size())
	if _, err := r.ReadAt(stored, stream.Start); err != nil || script.Codec == meta.None {
		return stored, err
	}
	for len(stored) > 0 {
		if len(stored) < headerSize {
			return nil, errOverrun
		}
		length, codec := parseHeader(stored, script.Codec)
		if length > int64(len(stored)-headerSize) {
			return nil, errOverrun
		}
		if err := claim.Reserve(stream.Size() + 2*int64(len(all)) + max(length, script.ChunkSize)); err != nil {
			return nil, err
		}
		chunk, err := decompress(codec, stored[headerSize:][:length], script.ChunkSize)
		if err != nil {
			return nil, err
		}
		all, stored = append(all, chunk...), stored[headerSize+length:]
		recycle.Put(chunk)
	}
	return all, nil
}
