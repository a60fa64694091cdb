package jsonl

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/untyped"
	"github.com/inputformat/inputformat/jsonl/internal/unmarshal"
	"github.com/inputformat/inputformat/text"
	"github.com/inputformat/inputformat/textio"
)

// A framer finds the text of each record. A frame's Offset is that in the decoded text, or -1.
type framer interface {
	next(*inputformat.Frame) error
	// Enter goes on from the Offset of a frame.
	Enter(inputformat.Midway) error
	io.Closer
}

// A decoder takes records from its pipeline. A frame is a line of JSON Lines, or in the other
// shapes a value that is found by counting brackets and quotes. Helpers check and decode the frames
// on spare cores, but make only the records that are plainly good. The decoder handles every other
// frame in its turn, as a read on one core would. So errors, rejects and checkpoints have only one
// implementation.
type decoder[T any] struct {
	*maker[T]
	format   Views
	src      *inputformat.Source
	text     *textio.Reader
	pipeline *inputformat.Pipeline[T]
	hasBegun bool
	stored   bool // offsets in the text are offsets in the object

	// Finding the shape can take megabytes, which an entry spares. So these are set only
	// by Enter, or else by the first Next.
	top    top
	framer framer // closes the text
	glued  *glued // nil unless the shape is Lines
}

func open[T any](f Views, src *inputformat.Source, k kind[T]) (inputformat.Decoder[T], error) {
	if src.Former != "" {
		f.Shape = Auto
	}
	filter, err := untyped.FilterOf(src)
	if err != nil {
		return nil, err
	}
	in, err := textio.Open(src, f.Codecs)
	if err != nil {
		return nil, err
	}
	d := &decoder[T]{maker: newMaker(f, src, k, filter), format: f, src: src, text: in}
	isPlain := f.Codecs.Detect(src.Object.URL, src.Head()) == codec.None
	d.stored = isPlain && textio.Layout(f.Codecs, src.Object, src.Head()).Access != inputformat.Whole
	weigh := d.weigher()
	cut := func(frame *inputformat.Frame) error {
		err := d.framer.next(frame)
		frame.Weight = weigh(len(frame.Bytes))
		return err
	}
	d.pipeline = inputformat.NewPipeline(src, cut, d.newHelper)
	return d, nil
}

// start opens the framer, once. known is the zero top unless an entry has brought it.
func (d *decoder[T]) start(known top) {
	if d.framer != nil {
		return
	}
	d.top, d.framer = d.format.openFramer(d.src, d.text, known)
	if lines, ok := d.framer.(*lineFramer); ok {
		d.glued, d.mayBeGlued = &glued{batch: lines.batch}, true
	}
}

// openFramer returns one that closes the text, and leaves any error for that to give.
func (f Views) openFramer(src *inputformat.Source, in *textio.Reader, t top) (top, framer) {
	var err error
	t.shape = cmp.Or(t.shape, f.shape())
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
		if err != nil {
			return t, nothing{err}
		}
		return t, &lineFramer{Decoder: lines, batch: batch{findTop: findTop}, refusesOpeners: f.Reject != nil && f.shape() == Auto}
	case err == nil && src.Start == 0:
		return t, newStream(src, textio.NewWindow(in), f, t)
	}
	in.Close()
	return t, nothing{cmp.Or(err, io.EOF)}
}

// Enter implements [inputformat.MidwayDecoder]. The state is the text's, and a byte for the top.
func (d *decoder[T]) Enter(m inputformat.Midway) error {
	if d.hasBegun {
		return errors.ErrUnsupported
	}
	var known top
	if m.From != nil && len(m.From.State) > 0 {
		from, last := *m.From, len(m.From.State)-1
		known, from.State = unpackTop(from.State[last]), from.State[:last]
		m.From = &from
	}
	d.start(known)
	mark := m.Mark
	m.Mark = func(e inputformat.Entry) {
		e.State = append(e.State, d.top.pack())
		mark(e)
	}
	err := d.framer.Enter(m)
	d.skims = err == nil && m.Skim && d.format.Reject == nil && d.filter == nil // or else only decoding can tell what is a record
	return err
}

func (d *decoder[T]) Next(record *T) (int64, error) {
	if !d.hasBegun {
		d.start(top{})
		d.hasBegun = true
	}
	for {
		var piece *inputformat.Piece[T]
		var err error
		if d.glued != nil && d.glued.hasMore() {
			piece, err = d.nextGlued()
		} else {
			piece, err = d.pipeline.Next()
		}
		switch {
		case err != nil && errors.As(err, new(fault)):
			return piece.Anchor, d.locate(piece.Frame, err)
		case err != nil:
			return piece.Anchor, err
		case piece.Offset > due(d.text):
			d.text.Mark(piece.Offset, nil)
		}
		if piece.Done {
			*record = piece.Record
			return piece.Anchor, nil
		}
		if piece.IsUnwanted {
			continue
		}
		bad, err := d.make(piece.Bytes, record)
		if bad == nil {
			return piece.Anchor, err
		}
		if errors.Is(bad, errUnwanted) {
			continue
		}
		if offset, err := d.pass(piece.Frame, bad); err != nil {
			return offset, err
		}
	}
}

// Generic code is compiled in the package that uses it, where this is inlined only by way of ours.
func due(text *textio.Reader) int64 { return text.Due() }

func (d *decoder[T]) nextGlued() (*inputformat.Piece[T], error) {
	for d.glued.hasMore() {
		frame, err := d.glued.next()
		if err != nil || len(frame.Bytes) > 0 {
			return &inputformat.Piece[T]{Frame: frame}, err
		}
	}
	return d.pipeline.Next()
}

// pass takes a bad record apart or gives it to Reject, or else returns the fault and its offset.
func (d *decoder[T]) pass(frame inputformat.Frame, bad error) (int64, error) {
	text := frame.Bytes
	switch isSound := unmarshal.Valid(text); {
	case isSound:
	case d.glued == nil: // there is no telling where the next record begins
		return frame.Anchor, d.locate(frame, explainValue(text))
	case !errors.As(bad, new(*json.SyntaxError)):
	case d.glued.open(frame):
		return frame.Anchor, nil
	default:
		bad = explainLine(text, bad)
	}
	switch {
	case d.format.Reject == nil && errors.As(bad, new(unfit)):
		return frame.Anchor, d.locate(frame, inputformat.Advise(bad, inputformat.Remedy{When: "to leave out such records", Field: "Reject"}))
	case d.format.Reject == nil:
		return frame.Anchor, d.locate(frame, bad)
	}
	why := d.locate(frame, bad)
	return why.Offset, d.src.Reject(frame.Anchor, text, why, d.format.Reject)
}

func (d *decoder[T]) locate(frame inputformat.Frame, err error) *inputformat.Error {
	offset := frame.Anchor
	if d.stored {
		offset = frame.Offset
	} else if frame.Offset >= 0 {
		err = fmt.Errorf("at byte %d of the decoded text: %w", frame.Offset, err)
	}
	switch {
	case errors.Is(err, inputformat.ErrCorrupt): // as an Unmarshaler may say
	case errors.As(err, new(unfit)):
		err = fmt.Errorf("%w: %w", inputformat.ErrUnsupported, err)
	default:
		err = fmt.Errorf("%w: %w", inputformat.ErrCorrupt, err)
	}
	return &inputformat.Error{URL: d.src.Object.URL, Offset: offset, Err: err}
}

func (d *decoder[T]) Close() error {
	d.pipeline.Stop()
	d.idle.Put(d.quick)
	if d.framer == nil {
		d.text.Close()
		return nil
	}
	return d.framer.Close()
}

// nothing is the framer of a range that owns no record, or cannot be read.
type nothing struct{ err error }

func (n nothing) next(frame *inputformat.Frame) error {
	*frame = inputformat.Frame{Anchor: -1, Offset: -1}
	return n.err
}

func (nothing) Enter(inputformat.Midway) error { return errors.ErrUnsupported }
func (nothing) Close() error                   { return nil }
