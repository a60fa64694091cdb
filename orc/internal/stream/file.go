package stream

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/footprint"
	"github.com/inputformat/inputformat/internal/recycle"
	"github.com/inputformat/inputformat/orc/internal/meta"
)

// A File holds the fetched bytes, the memory and the spare cores that a range's streams share. It is not safe for concurrent use.
type File struct {
	src     *inputformat.Source
	script  meta.Postscript
	stored  *inputformat.Scatter
	Memory  *footprint.Memory
	joined  footprint.Buffer // for a chunk that came in several requests
	inTurn  int64            // the memory of the chunk that is being decompressed
	streams []*Bytes         // of the present stripe

	tasks     *inputformat.Tasks[*earlyChunk]
	forEarly  *inputformat.Claim
	earlySize int64 // of the chunks that are decompressed before their turn
}

// NewFile reads the streams that a scatter fetches.
func NewFile(src *inputformat.Source, script meta.Postscript, stored *inputformat.Scatter, memory *footprint.Memory) *File {
	return &File{src: src, script: script, stored: stored, Memory: memory, tasks: inputformat.NewTasks[*earlyChunk](src), forEarly: src.NewClaim()}
}

// Open returns a reader that stands at the start of a stream. It is valid until [File.CloseStreams].
func (f *File) Open(stream meta.Extent) *Bytes {
	b := &Bytes{file: f, end: stream.End, next: stream.Start, goal: stream.End}
	f.streams = append(f.streams, b)
	return b
}

// CloseStreams ends the file's tasks, and frees the memory of its streams. Others may then be opened.
func (f *File) CloseStreams() {
	f.tasks.Stop()
	for _, b := range f.streams {
		b.free()
	}
	f.joined.Free(f.Memory)
	f.streams, f.earlySize = nil, 0
}

// A chunk is where some bytes of a stream are stored.
type chunk struct {
	meta.Extent // after its header
	codec       meta.Codec
}

// chunkAt reads the header at an offset, in a stream that has some end.
func (f *File) chunkAt(offset, end int64) (chunk, error) {
	if f.script.Codec == meta.None {
		atHand, err := f.stored.Peek(offset)
		if len(atHand) > 0 { // so that no byte is asked for that was not to be fetched
			end = min(end, offset+int64(len(atHand)))
		}
		return chunk{Extent: meta.Extent{Start: offset, End: min(offset+f.script.ChunkSize, end)}}, err
	}
	if offset+headerSize > end {
		return chunk{}, errOverrun
	}
	header, err := f.view(meta.Extent{Start: offset, End: offset + headerSize})
	if err != nil {
		return chunk{}, err
	}
	length, codec := parseHeader(header, f.script.Codec)
	c := chunk{meta.Extent{Start: offset + headerSize, End: offset + headerSize + length}, codec}
	if c.End > end {
		return chunk{}, errOverrun
	}
	return c, nil
}

// view returns stored bytes, which are valid until the next call.
func (f *File) view(e meta.Extent) ([]byte, error) {
	return f.joined.View(f.Memory, f.stored, e.Start, int(e.Size()))
}

// read gives a chunk's bytes to a function, which must not keep them.
func (f *File) read(c chunk, use func([]byte) error) error {
	data, err := f.view(c.Extent)
	if err == nil && c.codec != meta.None {
		if err := f.Memory.Resize(&f.inTurn, f.script.ChunkSize); err != nil {
			return err
		}
		data, err = decompress(c.codec, data, f.script.ChunkSize)
		defer recycle.Put(data)
	}
	if err != nil {
		return err
	}
	return use(data)
}
