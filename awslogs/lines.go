package awslogs

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/untyped"
	"github.com/inputformat/inputformat/text"
	"github.com/inputformat/inputformat/textio"
)

// A lineLog is one whose records are lines.
type lineLog interface {
	// name stands for it in settings, and so in checkpoints.
	name() string
	// grammar may ask for the top of the object's text.
	grammar(top func() (string, error)) (grammar, error)
}

// A grammar reads the lines of one object. It is safe for concurrent use.
type grammar interface {
	// isRecord tells a record from a header, which is an error if the lines cannot be read under it.
	isRecord(line []byte) (bool, error)
	// cut appends the cells of a record. There may be more or fewer of them than names.
	cut(line string, cells []string) (*schema, []string, error)
}

// A schema is the names of a line's cells.
type schema struct{ names []string }

// name gives the cells that AWS has added since a name too.
func (s *schema) name(i int) string {
	if i < len(s.names) {
		return s.names[i]
	}
	return fmt.Sprint("field_", i+1)
}

// null is the cell of a field that has no value.
const null = "-"

// A builder makes records on one goroutine.
type builder[T any] func(s *schema, cells []string, record *T) error

// lines is the format of a lineLog.
type lines[T any] struct {
	settings
	log        lineLog
	fields     map[string]*field // that the log is known to have
	newBuilder func() builder[T]
}

func (f lines[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := textio.Layout(f.Codecs, o, head)
	layout.Settings = f.log.name() + " " + layout.Settings
	layout.Schema = inputformat.Schema{Lacks: f.lacking, AppliesWhere: true, IsUntyped: true}
	if strict := layout.Settings; f.Reject != nil { // a struct rejects values that JSON takes as text
		layout.Settings += " reject " + reflect.TypeFor[T]().Name()
		layout.Strict = map[string][]string{layout.Settings: {strict}}
	}
	return layout
}

func (f lines[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	filter, err := untyped.FilterOf(src)
	if err != nil {
		return nil, err
	}
	in, err := textio.Open(src, f.Codecs)
	if err != nil {
		return nil, err
	}
	d := &lineDecoder[T]{src: src, reject: f.Reject, text: in, newBuilder: f.newBuilder, where: lineTest{filter: filter, fields: f.fields}}
	d.grammar, err = f.log.grammar(func() (string, error) { return f.top(src, in) })
	if err != nil {
		in.Close()
		return nil, err
	}
	d.lines, err = text.Views{MaxLength: f.MaxLength, Codecs: f.Codecs}.OpenText(src, in)
	if err != nil {
		return nil, err
	}
	d.parse, d.pipeline = d.newParser(), inputformat.NewPipeline(src, d.cut, d.newHelper)
	return d, nil
}

// topSize has room for a header, whose hundred names would take a quarter of it.
const topSize = 8 << 10

func (f lines[T]) top(src *inputformat.Source, in *textio.Reader) (_ string, err error) {
	if src.Start > 0 {
		in, err = textio.OpenTop(src, f.Codecs)
		if err != nil {
			return "", err
		}
		defer in.Close()
	}
	top, _, err := in.Sample(topSize)
	return string(top), err
}

// A lineDecoder parses lines on spare cores. A line that fails there, or that no spare core took,
// is parsed in its turn.
type lineDecoder[T any] struct {
	src        *inputformat.Source
	reject     func([]byte, *inputformat.Error) error
	text       *textio.Reader
	lines      text.Decoder
	grammar    grammar
	newBuilder func() builder[T]
	where      lineTest // which each parser copies
	pipeline   *inputformat.Pipeline[T]
	parse      func(line []byte, record *T) error
}

func (d *lineDecoder[T]) cut(frame *inputformat.Frame) (err error) {
	// A record keeps its line, and JSON adds the names.
	const perRecord = 1 << 10
	var line text.View
	for isRecord := false; !isRecord; {
		frame.Anchor, err = d.lines.Next(&line)
		if err != nil {
			return err
		}
		frame.Bytes, frame.Offset, frame.Weight = line.Bytes, line.Offset, perRecord+2*int64(len(line.Bytes))
		if len(bytes.TrimSpace(line.Bytes)) > 0 {
			isRecord, err = d.grammar.isRecord(line.Bytes)
		}
		if err != nil {
			return d.explain(*frame, err)
		}
	}
	return nil
}

func (d *lineDecoder[T]) newParser() func([]byte, *T) error {
	var cells []string
	build, where := d.newBuilder(), d.where
	return func(line []byte, record *T) (err error) {
		var s *schema
		s, cells, err = d.grammar.cut(string(line), cells[:0])
		if err == nil && where.filter != nil {
			err = where.check(s, cells)
		}
		if err != nil {
			return err
		}
		return build(s, cells, record)
	}
}

func (d *lineDecoder[T]) newHelper() func([]inputformat.Piece[T]) {
	parse := d.newParser()
	return func(pieces []inputformat.Piece[T]) {
		for i := range pieces {
			err := parse(pieces[i].Bytes, &pieces[i].Record)
			pieces[i].Done, pieces[i].IsUnwanted = err == nil, errors.Is(err, errUnwanted)
		}
	}
}

func (d *lineDecoder[T]) Enter(m inputformat.Midway) error { return d.lines.Enter(m) }

func (d *lineDecoder[T]) Next(record *T) (int64, error) {
	for {
		piece, err := d.pipeline.Next()
		if err != nil {
			return piece.Anchor, err
		}
		d.text.Mark(piece.Offset, nil)
		if piece.Done {
			*record = piece.Record
			return piece.Anchor, nil
		}
		if piece.IsUnwanted {
			continue
		}
		bad := d.parse(piece.Bytes, record)
		if bad == nil {
			return piece.Anchor, nil
		}
		if errors.Is(bad, errUnwanted) {
			continue
		}
		if err := d.passOver(piece.Frame, d.explain(piece.Frame, bad)); err != nil {
			return piece.Anchor, err
		}
	}
}

// passOver gives a bad line to Reject, unless an earlier read has. Without Reject, the line is an error.
func (d *lineDecoder[T]) passOver(line inputformat.Frame, bad error) error {
	if d.reject == nil {
		return inputformat.Advise(bad, inputformat.Remedy{When: "to leave out such lines", Field: "Reject"})
	}
	return d.src.Reject(line.Anchor, line.Bytes, &inputformat.Error{URL: d.src.Object.URL, Offset: line.Anchor, Err: bad}, d.reject)
}

// explain does not quote the line, which may hold a signed URL.
func (d *lineDecoder[T]) explain(line inputformat.Frame, err error) error {
	if d.text.Whole && line.Offset >= 0 {
		err = fmt.Errorf("at byte %d of the decoded text: %w", line.Offset, err)
	}
	if errors.Is(err, inputformat.ErrUnsupported) { // the condition's error, about a sound line
		return err
	}
	return fmt.Errorf("%w: %w", inputformat.ErrCorrupt, err)
}

func (d *lineDecoder[T]) Close() error {
	d.pipeline.Stop()
	return d.lines.Close()
}
