package stream

import (
	"bytes"
	"cmp"
	"fmt"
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
	need := stream.Size() + script.ChunkSize
	err := eachChunk(bytes.NewReader(stored), script, func(chunk []byte) error {
		need += 2 * int64(len(chunk))
		if need > claim.MaxScratch() { // so the rest is only measured, for the error to name the whole need
			all = nil
			return checkSane(need)
		}
		err := claim.Reserve(need)
		all = append(all, chunk...)
		return err
	})
	return all, cmp.Or(err, claim.Reserve(need))
}

// checkSane ends the measuring of a stream that no budget is meant for.
func checkSane(size int64) error {
	const most = 2 << 30
	if size > most {
		return fmt.Errorf("%w: a footer or a dictionary of the ORC file takes more than %d bytes", inputformat.ErrTooLarge, int64(most))
	}
	return nil
}

// Measure returns the size of a stream once it is decompressed, as far as the stream can be read.
func Measure(src *inputformat.Source, script meta.Postscript, stream meta.Extent) (size int64) {
	if script.Codec == meta.None {
		return stream.Size()
	}
	stored := src.ReaderFrom(stream.Start, stream.End)
	defer stored.Close()
	_ = eachChunk(io.LimitReader(stored, stream.Size()), script, func(chunk []byte) error {
		size += int64(len(chunk))
		return checkSane(size)
	})
	return size
}

// eachChunk decompresses all the chunks of a stream. use must not keep their bytes.
func eachChunk(stream io.Reader, script meta.Postscript, use func([]byte) error) error {
	var stored bytes.Buffer
	for header := make([]byte, headerSize); ; stored.Reset() {
		if _, err := io.ReadFull(stream, header); err == io.EOF {
			return nil
		} else if err != nil {
			return errOverrun
		}
		length, codec := parseHeader(header, script.Codec)
		if _, err := io.CopyN(&stored, stream, length); err != nil {
			return errOverrun
		}
		chunk, err := decompress(codec, stored.Bytes(), script.ChunkSize)
		if err == nil {
			err = use(chunk)
		}
		recycle.Put(chunk)
		if err != nil {
			return err
		}
	}
}
