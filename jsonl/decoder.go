package jsonl

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"sync"
	"unicode/utf8"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/text"
	"github.com/inputformat/inputformat/textio"
)

// Smaller records are not worth a claim on the budget.
const largeRecord = 32 << 10

// A framer finds the text of each record.
type framer interface {
	// next returns a record, its anchor, and its offset in the decoded text or -1.
	next() (record []byte, anchor, offset int64, err error)
	// divide takes the last record apart, if it is several.
	divide() bool
	io.Closer
}

type decoder[T any] struct {
	framer
	src         *inputformat.Source
	decode      func(text []byte, record *T) error
	copies      int64              // of a record's text, that decode makes
	claim       *inputformat.Claim // for those
	partitions  *partitions        // that are added to the text, or nil
	filler      *filler            // of a struct's fields with partitions, or nil
	onlyObjects bool               // may be records
	reject      func([]byte, *inputformat.Error) error
	sniffed     bool // the shape
	stored      bool // offsets in the text are offsets in the object
}

func open[T any](f Views, src *inputformat.Source, copies int64, decode func([]byte, *T) error) (_ inputformat.Decoder[T], err error) {
	if src.Former != "" {
		f.Shape = Auto
	}
	d := &decoder[T]{src: src, decode: decode, copies: copies, claim: src.NewClaim(), reject: f.Reject, sniffed: f.shape() == Auto}
	isPlain := f.Codecs.Detect(src.Object.URL, src.Head()) == codec.None
	d.stored = isPlain && textio.Layout(f.Codecs, src.Object, src.Head()).Access != inputformat.Whole
	t, partitions := reflect.TypeFor[T](), src.Object.Partitions()
	d.onlyObjects = f.Partitions && len(partitions) > 0
	if f.Partitions && !isPlainStruct(t) {
		d.partitions = newPartitions(src)
	} else {
		d.filler = newFiller(t, partitions, f.Partitions)
	}
	d.framer, err = f.openFramer(src)
	if err != nil {
		return nil, err
	}
	return d, nil
}

func (f Views) openFramer(src *inputformat.Source) (framer, error) {
	in, err := textio.Open(src, f.Codecs)
	if err != nil {
		return nil, err
	}
	t := top{shape: f.shape()}
	findTop := func() (top, error) { return t, nil }
	switch {
	case t.shape != Auto:
	case src.Start == 0:
		t, err = f.rulesFor(src).detectIn(in)
	case src.Examined: // no other shape lets a later range in
		t.shape = Lines
		findTop = sync.OnceValues(func() (top, error) { return f.detectTop(src) })
	default:
		t, err = f.detectTop(src)
	}
	switch {
	case err == nil && t.shape == Lines:
		lines, err := text.Views{MaxLength: f.MaxLength, Codecs: f.Codecs}.OpenText(src, in)
		return &lineFramer{Decoder: lines, findTop: findTop}, err
	case err == nil && src.Start == 0:
		return newStream(src, textio.NewWindow(in), f, t), nil
	}
	in.Close()
	return nothing{}, err
}

func (d *decoder[T]) Next(record *T) (int64, error) {
	for {
		text, anchor, offset, err := d.next()
		if err != nil {
			if errors.As(err, new(fault)) {
				err = d.locate(anchor, offset, err)
			}
			return anchor, err
		}
		completed, err := d.prepare(text)
		if err != nil {
			return anchor, err
		}
		err = errNotUTF8
		if utf8.Valid(text) { // or the decoder would replace the bytes in silence
			err = d.decode(completed, record)
		}
		if err == nil && d.filler != nil {
			return anchor, d.filler.fill(reflect.ValueOf(record), text)
		}
		if err == nil {
			return anchor, nil
		}
		if misfit := d.blamePartitions(text, completed, err); misfit != nil {
			return anchor, misfit
		}
		if errors.As(err, new(*json.SyntaxError)) && d.divide() {
			continue
		}
		if offset, err := d.pass(text, anchor, offset, err); err != nil {
			return offset, err
		}
	}
}

// prepare returns the text to decode, and claims the memory for that.
func (d *decoder[T]) prepare(text []byte) ([]byte, error) {
	if len(text) > largeRecord {
		if err := d.claim.Reserve(min(d.copies*int64(len(text)), d.claim.MaxScratch())); err != nil {
			return nil, err
		}
	}
	if d.onlyObjects && text[0] != '{' && json.Valid(text) {
		return nil, errNoObject
	}
	if d.partitions == nil {
		return text, nil
	}
	return d.partitions.addTo(text)
}

// blamePartitions returns an error if a record was sound until they were added to it.
func (d *decoder[T]) blamePartitions(text, completed []byte, why error) error {
	if len(completed) == len(text) || !utf8.Valid(text) || d.decode(text, new(T)) != nil {
		return nil
	}
	return fmt.Errorf("%w: %v cannot take the partitions %q: %s", inputformat.ErrUnsupported, reflect.TypeFor[T](), d.partitions.keys, why.Error())
}

// pass gives a bad record to Reject, or else returns the fault and its offset.
func (d *decoder[T]) pass(text []byte, anchor, offset int64, bad error) (int64, error) {
	if errors.As(bad, new(*json.SyntaxError)) && !json.Valid(text) {
		bad = explainLine(text, bad)
	}
	// The further lines of a pretty-printed value could pass for records.
	opensAlone := string(text) == "{" || string(text) == "["
	switch {
	case d.reject == nil:
		return anchor, d.locate(anchor, offset, bad)
	case d.sniffed && opensAlone:
		return anchor, d.locate(anchor, offset, inputformat.Advise(bad, shapeIf("to reject each such line", Lines)))
	case !d.src.Dropped(anchor):
		return anchor, nil
	}
	why := d.locate(anchor, offset, bad)
	if err := d.reject(text, why); err != nil {
		return why.Offset, fmt.Errorf("rejecting a record: %w", err) // wrapped, so that io.EOF ends nothing
	}
	return why.Offset, d.src.Context().Err()
}

func (d *decoder[T]) locate(anchor, offset int64, err error) *inputformat.Error {
	if d.stored {
		anchor = offset
	} else if offset >= 0 {
		err = fmt.Errorf("at byte %d of the decoded text: %w", offset, err)
	}
	return &inputformat.Error{URL: d.src.Object.URL, Offset: anchor, Err: fmt.Errorf("%w: %w", inputformat.ErrCorrupt, err)}
}

// nothing is the framer of a range that owns no record.
type nothing struct{}

func (nothing) next() (_ []byte, _, _ int64, _ error) { return nil, 0, 0, io.EOF }
func (nothing) divide() bool                          { return false }
func (nothing) Close() error                          { return nil }
