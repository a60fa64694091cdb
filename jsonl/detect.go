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
	batches        = regexp.MustCompile(`^\s*((\[\s*\]\s*)*\[\s*\{|(\[\s*\]\s*)+(\[\s*)?$)`)
)

func (f Views) namedLines(o inputformat.Object) bool {
	extension := f.Codecs.InnerExtension(o.URL)
	return extension == ".jsonl" || extension == ".ndjson"
}

// rules are what the shape is judged by, besides the text.
type rules struct {
	namedLines bool
	// former is for the first release's checkpoints, which must count the same
	// records. It took only a lone array for a batch, and did so under any name.
	former bool
}

func (f Views) rulesFor(src *inputformat.Source) rules {
	return rules{namedLines: f.namedLines(src.Object), former: src.Former != ""}
}

// top is what the start of a text shows.
type top struct {
	shape      Shape
	hasBatches bool // its values are arrays of the records
	mayBatch   bool // or some later ones may be
	isWhole    bool // it can only be read whole
}

const topHasBatches, topMayBatch = 0x10, 0x20

// pack returns what the framers need of t.
func (t top) pack() byte {
	packed := byte(t.shape)
	if t.hasBatches {
		packed |= topHasBatches
	}
	if t.mayBatch {
		packed |= topMayBatch
	}
	return packed
}

func unpackTop(packed byte) top {
	return top{shape: Shape(packed & 0x0f), hasBatches: packed&topHasBatches != 0, mayBatch: packed&topMayBatch != 0}
}

func (f Views) detectTop(src *inputformat.Source) (top, error) {
	in, err := textio.OpenTop(src, f.Codecs)
	if err != nil {
		return top{}, err
	}
	defer in.Close()
	return f.rulesFor(src).detectIn(in)
}

// detectIn leaves the text unread.
func (r rules) detectIn(in *textio.Reader) (top, error) {
	for size := firstSample; ; size *= 4 {
		sample, all, err := in.Sample(size)
		if err != nil {
			return top{}, err
		}
		t := top{shape: r.detect(sample, all || len(sample) < size), hasBatches: r.hasBatches(sample), isWhole: in.Whole}
		isArray := bytes.HasPrefix(bytes.TrimLeft(sample, space), []byte("["))
		t.mayBatch = t.hasBatches || !isArray && r.opensBatches()
		switch {
		case t.shape != Auto:
		case size < maxSample:
			continue
		case isArray && r.opensLoneArrays():
			t.shape = Array
		default:
			t.shape = Concatenated // right for lines too, if not split
		}
		return t, nil
	}
}

func (r rules) opensBatches() bool            { return !r.namedLines && !r.former }
func (r rules) hasBatches(sample []byte) bool { return r.opensBatches() && batches.Match(sample) }

// opensLoneArrays says whether the records may be the elements of an array on one line.
func (r rules) opensLoneArrays() bool { return !r.namedLines || r.former }

// detect returns Auto if it needs a longer sample.
func (r rules) detect(sample []byte, all bool) Shape {
	sample = bytes.TrimLeft(sample, space)
	if cloudTrail.Match(sample) && !r.namedLines {
		return Field
	}
	v := valuesIn(sample)
	isArray, isObject := bytes.HasPrefix(sample, []byte("[")), bytes.HasPrefix(sample, []byte("{"))
	isCut := errors.Is(v.err, io.ErrUnexpectedEOF)
	firstLine, _, _ := bytes.Cut(sample, []byte("\n"))
	opensAlone := len(bytes.TrimRight(firstLine, space)) == 1 // as pretty-printers do

	if v.count == 0 {
		goesOnOverLines := isCut && spansLines(v.rest)
		isBrokenLine := all && !spansLines(v.rest) && r.opensLoneArrays()
		switch {
		case isArray && (opensAlone || goesOnOverLines || isBrokenLine):
			return Array
		case isObject && (opensAlone && !r.namedLines || goesOnOverLines):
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
	case isAlone && isArray && (!r.namedLines || v.spanLines || r.former && arrayOfObjects.Match(sample)):
		return Array
	case !isGlued && !v.spanLines:
		return Lines
	case r.hasBatches(sample):
		return Array
	}
	return Concatenated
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
