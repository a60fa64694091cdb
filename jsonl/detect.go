package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/textio"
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

// detectTop finds the shape of an object, and whether its text can only be read whole.
func (f Views) detectTop(src *inputformat.Source) (_ Shape, whole bool, _ error) {
	top, err := textio.OpenTop(src, f.Codecs)
	if err != nil {
		return Auto, false, err
	}
	defer top.Close()
	shape, err := detectIn(top, f.namedLines(src.Object))
	return shape, top.Whole, err
}

// detectIn leaves the text unread.
func detectIn(in *textio.Reader, namedLines bool) (Shape, error) {
	for size := firstSample; ; size *= 4 {
		sample, all, err := in.Sample(size)
		if err != nil {
			return Auto, err
		}
		shape := detect(sample, all || len(sample) < size, namedLines)
		switch {
		case shape != Auto:
			return shape, nil
		case size < maxSample:
		case bytes.HasPrefix(bytes.TrimLeft(sample, space), []byte("[")):
			return Array, nil
		default:
			return Concatenated, nil // right for lines too, if not split
		}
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
	v := valuesIn(sample)
	isArray, isObject := bytes.HasPrefix(sample, []byte("[")), bytes.HasPrefix(sample, []byte("{"))
	isCut := errors.Is(v.err, io.ErrUnexpectedEOF)
	firstLine, _, _ := bytes.Cut(sample, []byte("\n"))
	opensAlone := len(bytes.TrimRight(firstLine, space)) == 1 // as pretty-printers do

	if v.count == 0 {
		goesOnOverLines := isCut && spansLines(v.rest)
		isBrokenLine := all && !spansLines(v.rest)
		switch {
		case isArray && (opensAlone || goesOnOverLines || isBrokenLine):
			return Array
		case isObject && (opensAlone && !namedLines || goesOnOverLines):
			return Concatenated
		case !all && (isCut || v.err == nil):
			return Auto
		}
		return Lines
	}
	isAlone := v.count == 1 && v.err == nil
	afterFirst := bytes.TrimLeft(firstLine[min(len(v.first), len(firstLine)):], " \t")
	isGlued := bytes.IndexAny(afterFirst, "{[") == 0
	switch {
	case isAlone && !all:
		return Auto
	case isAlone && isArray && (!namedLines || v.spanLines || arrayOfObjects.Match(sample)):
		return Array
	case isGlued || v.spanLines:
		return Concatenated
	}
	return Lines
}

func spansLines(text []byte) bool { return bytes.ContainsAny(bytes.TrimRight(text, space), "\r\n") }

// values describes the whole values at the start of a text.
type values struct {
	count     int
	first     []byte
	spanLines bool   // some of them do
	rest      []byte // that is no whole value
	err       error  // and why
}

func valuesIn(text []byte) (v values) {
	var value json.RawMessage
	for decoder := json.NewDecoder(bytes.NewReader(text)); ; v.count++ {
		rest := text[decoder.InputOffset():]
		err := decoder.Decode(&value)
		if err == io.EOF {
			return v
		}
		if err != nil {
			v.rest, v.err = rest, err
			return v
		}
		if v.count == 0 {
			v.first = text[:len(value)]
		}
		v.spanLines = v.spanLines || spansLines(value)
	}
}
