package codec

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"github.com/inputformat/inputformat"
)

// MaxLayers is how many codecs may be nested. The object a.gz.gz has two layers. The limit bounds
// the memory of an object's decoders, and stops data that decodes to itself.
const MaxLayers = 4

// Decompress returns the bytes of a whole object, through all its layers of compression. r must be
// a reader of src at offset 0. Unlike package textio, Decompress does not require text, so a zip
// file or a picture is returned unchanged.
func (s Set) Decompress(src *inputformat.Source, r *inputformat.RangeReader) (io.ReadCloser, error) {
	c := s.Detect(src.Object.URL, src.Head())
	if c.NewReader == nil && len(c.Extensions) == 0 {
		c = None
	}
	chunks, err := c.Open(src, r)
	if err != nil {
		return nil, err
	}
	all := &layers{chunks: []Reader{chunks}}
	all.Reader = bufio.NewReader(&chunkBytes{chunks: chunks})
	for c != None && s.Force == nil {
		head, _ := all.Peek(all.Size()) // any error comes again
		c = s.Detect("", head)
		if c.NewReader == nil || len(head) == 0 {
			break
		}
		if len(all.chunks) == MaxLayers {
			err = fmt.Errorf("%w: at most %d layers of compression are read", inputformat.ErrUnsupported, MaxLayers)
		} else {
			chunks, err = c.OpenStream(src, all.Reader)
		}
		if err != nil {
			_ = all.Close() // never fails
			return nil, err
		}
		all.Reader, all.chunks = bufio.NewReader(&chunkBytes{chunks: chunks}), append(all.chunks, chunks)
	}
	return all, nil
}

// layers reads the innermost of some decoders.
type layers struct {
	*bufio.Reader
	chunks []Reader // the outermost first
}

func (l *layers) Close() error {
	for _, chunks := range slices.Backward(l.chunks) {
		chunks.Close()
	}
	l.chunks = nil
	return nil
}

// chunkBytes makes an [io.Reader] of a [Reader].
type chunkBytes struct {
	chunks Reader
	unread []byte
	err    error
}

func (b *chunkBytes) Read(p []byte) (int, error) {
	if len(b.unread) == 0 && b.err == nil {
		var chunk Chunk
		chunk, b.err = b.chunks.Next()
		b.unread = chunk.Bytes
	}
	if b.err != nil {
		return 0, b.err
	}
	n := copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}
