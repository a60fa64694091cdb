package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/plaintext"
)

const (
	// The shape is judged by this much text, or by as much more as the first value needs.
	firstSample, maxSample = 8 << 10, 2 << 20

	defaultField = "Records"
	space        = " \t\r\n"
)

var (
	cloudTrail     = regexp.MustCompile(`^\{\s*"` + defaultField + `"\s*:\s*\[`)
	arrayOfObjects = regexp.MustCompile(`^\[\s*\{`)
)

func (f Views) namedLines(o inputformat.Object) bool {
	extension := f.Codecs.InnerExtension(o.URL)
	return extension == ".jsonl" || extension == ".ndjson"
}

// detectIn finds the shape of the text in a window, and leaves that unread.
func detectIn(in *plaintext.Window, namedLines bool) Shape {
	for size := firstSample; ; size *= 4 {
		sample, all, err := in.Sample(size) // the reader meets any error again
		if shape := detect(sample, all || err != nil, namedLines); shape != Auto {
			return shape
		}
		if size < maxSample {
			continue
		}
		if bytes.HasPrefix(bytes.TrimLeft(sample, space), []byte("[")) {
			return Array
		}
		return Concatenated // right for lines too, if not split
	}
}

// Detect returns the shape that Auto finds in a text. If that is not all of it,
// and too little to tell, it returns Auto.
func Detect(text []byte, all bool) Shape { return detect(text, all, false) }

// detect returns Auto if it needs a longer sample.
func detect(sample []byte, all, namedLines bool) Shape {
	sample = bytes.TrimLeft(sample, space)
	if cloudTrail.Match(sample) && !namedLines {
		return Field
	}
	values, rest, err := valuesIn(sample)
	isArray := bytes.HasPrefix(sample, []byte("["))
	isCut := errors.Is(err, io.ErrUnexpectedEOF)
	firstLine, _, _ := bytes.Cut(sample, []byte("\n"))
	opensAlone := len(bytes.TrimRight(firstLine, space)) == 1 // as pretty-printers do

	switch {
	case len(values) == 0 && isArray && (opensAlone || isCut && spansLines(rest) || all && !spansLines(rest)):
		return Array
	case len(values) == 0 && bytes.HasPrefix(sample, []byte("{")) && (opensAlone && !namedLines || isCut && spansLines(rest)):
		return Concatenated
	case len(values) <= 1 && !all && (isCut && len(values) == 0 || err == nil):
		return Auto
	case len(values) == 1 && err == nil && isArray && (!namedLines || spansLines(values[0]) || arrayOfObjects.Match(sample)):
		return Array
	case len(values) > 0 && len(firstLine) > len(values[0]) && bytes.IndexAny(bytes.TrimLeft(firstLine[len(values[0]):], " \t"), "{[") == 0:
		return Concatenated
	case slices.ContainsFunc(values, spansLines):
		return Concatenated
	}
	return Lines
}

func spansLines(text []byte) bool { return bytes.ContainsAny(bytes.TrimRight(text, space), "\r\n") }

// valuesIn returns the whole values at the start of text, and what stopped it before the end.
func valuesIn(text []byte) (values [][]byte, rest []byte, _ error) {
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; {
		var value json.RawMessage
		rest = text[decoder.InputOffset():]
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return values, nil, nil
		} else if err != nil {
			return values, rest, err
		}
		values = append(values, value)
	}
}
