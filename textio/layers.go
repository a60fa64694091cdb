package textio

import (
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
)

// signatureSize holds any codec's. A first chunk is mostly far longer, and all of it is shown.
const signatureSize = 16

// unwrap returns the text inside r, which outer has decoded and which may be
// compressed again. The result owns r. If it fails, it closes r.
func (r *Reader) unwrap(codecs codec.Set, outer *codec.Codec) (*Reader, error) {
	name := r.src.Object.URL
	for depth := 1; ; depth++ {
		name = withoutCodec(codecs, name)
		inner, err := r.innerCodec(codecs, name, outer)
		if inner == codec.None {
			return r, nil
		}
		if err == nil && depth == codec.MaxLayers {
			err = fmt.Errorf("%w: this is %s inside %s, and at most %d layers of compression are read", inputformat.ErrUnsupported, inner, outer, codec.MaxLayers)
		}
		if err != nil {
			r.Close()
			return nil, err
		}
		r, err = r.decodeAgain(inner, outer)
		if err != nil {
			return nil, err
		}
		outer = &codec.Codec{Name: inner.Name + " inside " + outer.Name}
	}
}

// withoutCodec drops the last ending of a name, if that is a codec's.
func withoutCodec(codecs codec.Set, name string) string {
	if codecs.Detect(name, nil) == codec.None {
		return name
	}
	return strings.TrimSuffix(name, path.Ext(name))
}

// innerCodec returns the codec of r's bytes, or else an error.
func (r *Reader) innerCodec(codecs codec.Set, name string, outer *codec.Codec) (*codec.Codec, error) {
	decoded, err := r.peek(signatureSize)
	head, _, err := sampleOf(decoded, inputformat.HeadSize, err)
	if err != nil {
		return nil, err
	}
	if len(head) == 0 {
		return codec.None, nil
	}
	inner := codecs.Detect(name, head)
	isContainer := inner != codec.None && inner.NewReader == nil
	if isContainer {
		err = codecs.Nested(outer, head)
	}
	return inner, err
}

func (r *Reader) decodeAgain(inner, outer *codec.Codec) (*Reader, error) {
	l := &layer{encoded: NewWindow(r), outer: outer}
	decoder, err := inner.OpenStream(r.src, l.encoded)
	if err != nil {
		l.encoded.Close()
		return nil, l.blame(err)
	}
	l.decoder = decoder
	return &Reader{Whole: true, src: r.src, in: l}, nil
}

// A layer is a codec.Reader over what an outer codec has decoded.
type layer struct {
	decoder codec.Reader
	encoded *Window
	outer   *codec.Codec
}

func (l *layer) Next() (codec.Chunk, error) {
	chunk, err := l.decoder.Next()
	if err != nil {
		err = l.blame(err)
	}
	return chunk, err
}

// blame prefers a fault of the outer layers to what the decoder made of it.
func (l *layer) blame(err error) error {
	switch {
	case l.encoded.err != nil && l.encoded.err != io.EOF:
		return l.encoded.err
	case err == io.EOF:
		return err
	}
	return fmt.Errorf("inside %s: %w", l.outer, err)
}

func (l *layer) Close() {
	l.decoder.Close()
	l.encoded.Close()
}
