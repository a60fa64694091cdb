package textio

import (
	"bytes"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/runner"
)

// Peek returns up to n bytes from the start of an object's text, for a format that chooses among
// other formats. The bytes are valid until the text is opened. In an object's first range, [Open]
// reuses Peek's decoder, so nothing is decompressed twice.
func Peek(src *inputformat.Source, codecs codec.Set, n int) ([]byte, error) {
	if src.Start > 0 {
		top, err := OpenTop(src, codecs)
		if err != nil {
			return nil, err
		}
		defer top.Close()
		sample, _, err := top.Sample(n)
		return bytes.Clone(sample), err
	}
	in, err := openFirst(src, codecs)
	if err != nil {
		return nil, err
	}
	runner.Source(src).SetAside(peeked{in, codecs.Detect(src.Object.URL, src.Head())})
	sample, _, err := in.Sample(n)
	return sample, err
}

type peeked struct {
	*Reader
	codec *codec.Codec
}

// openFirst returns the text of the range that starts at 0.
func openFirst(src *inputformat.Source, codecs codec.Set) (*Reader, error) {
	aside := runner.Source(src).TakeUp()
	if p, ok := aside.(peeked); ok && p.codec == codecs.Detect(src.Object.URL, src.Head()) {
		return p.Reader, nil
	}
	if aside != nil {
		runner.Source(src).SetAside(aside) // to be closed with the range
	}
	c := codecs.Detect(src.Object.URL, src.Head())
	way, in, err := openWay(src, c)
	if err != nil {
		return nil, err
	}
	return (&Reader{src: src, in: in, way: way}).asText(codecs, c)
}
