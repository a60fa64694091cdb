package auto

import (
	"bytes"
	"io"
	"regexp"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/textio"
)

var startOfJSON = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)

// jsonShape reports whether an object's head starts as JSON records do, and their shape.
func jsonShape(codecs codec.Set, o inputformat.Object, head []byte) (_ jsonl.Shape, isJSON bool) {
	c := codecs.Detect(o.URL, head)
	// A first glance is far cheaper, where the codec allows one.
	glance := decode(c, head[:min(len(head), 256)], 64)
	if len(glance) >= 16 && !startOfJSON.Match(glance) {
		return 0, false
	}
	const most = 64 << 10
	text := decode(c, head, most)
	if !startOfJSON.Match(text) {
		return 0, false
	}
	isAll := int64(len(head)) == o.Size && len(text) < most-len(textio.BOM)
	return jsonl.Detect(text, isAll), true
}

// decode returns as much text as some first bytes hold. They are cut short, so an
// error is their usual end. If it is damage, the object's reader meets it.
func decode(c *codec.Codec, stored []byte, most int64) []byte {
	text := stored
	if c.NewReader != nil {
		decoder, err := c.NewReader(bytes.NewReader(stored), smallBudget{})
		if err != nil {
			return nil
		}
		defer decoder.Close()
		text, _ = io.ReadAll(io.LimitReader(decoder, most))
	}
	return bytes.TrimPrefix(text, []byte(textio.BOM))
}

// smallBudget is for a decoder that lives only while a layout is worked out.
type smallBudget struct{}

func (smallBudget) MaxScratch() int64   { return 8 << 20 }
func (smallBudget) Reserve(int64) error { return nil }
