package csv

import (
	"errors"
	"fmt"
	"io"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/textio"
)

// A reader is an object whose top has been read.
type reader struct {
	*stream
	fitter
	source     *textio.Reader // of the stream's text
	onlyTheTop bool           // the stream is not for the rows
	stored     bool           // offsets in the text are offsets in the object
}

// open reads up to the first row.
func (f Rows) open(src *inputformat.Source) (*reader, error) {
	isSplittable := f.Layout(src.Object, src.Head()).Access == inputformat.Splittable
	return f.openTable(src, isSplittable)
}

// decode goes on to the rows, which come from the stream that has read the top or, if
// the object can be split, from the range's lines.
func decode[T any](src *inputformat.Source, r *reader, k recordType[T]) (inputformat.Decoder[T], error) {
	switch {
	case r.width == 0:
		r.close()
		return nothing[T]{}, nil
	case r.onlyTheTop:
		r.close()
		return newLineDecoder(src, r, k)
	}
	return newBlockDecoder(src, r, k), nil
}

// openTable reads up to the first row. The width is 0 if there is no table.
func (f Rows) openTable(src *inputformat.Source, onlyTheTop bool) (*reader, error) {
	if name, ok := repeated(f.Names, f.Columns); ok {
		return nil, fmt.Errorf("the settings name the column %q twice", name)
	}
	open := textio.Open
	if onlyTheTop {
		open = textio.OpenTop
	}
	in, err := open(src, f.Codecs)
	if err != nil {
		return nil, err
	}
	in = in.From(f.Encoding)
	r := &reader{fitter: fitter{format: &f}, stream: &stream{in: textio.NewWindow(in), claim: src.NewClaim(), maxLength: f.MaxLength, nextLine: 1}}
	r.source, r.onlyTheTop = in, onlyTheTop
	r.stored = !in.Whole && f.Codecs.Detect(src.Object.URL, src.Head()) == codec.None
	if r.maxLength <= 0 {
		r.maxLength = src.MaxRecord()
	}
	r.table, err = f.readTop(r.stream, f.namedSeparator(src.Object))
	if err == io.EOF {
		r.table = table{}
		return r, nil
	}
	if err == nil && src.Strict != "" && r.width == 1 && f.EmptyIsNull && f.EmptyRows == Skip {
		err = fmt.Errorf("%w: this rest has counted blank lines as nulls, and they would now be skipped", inputformat.ErrBadSplit)
	}
	if err == nil && f.guessesHeader() {
		err = inputformat.Shared[headers](src).add(src.Object.URL, r.table)
	}
	if err == nil {
		r.columns, err = f.columnsOf(src.Object, r.names)
	}
	if err == nil {
		r.where, err = f.newRowTest(src, r.names, r.syntax)
	}
	if err != nil {
		defer r.close()
		return nil, r.explain(err, r.text, r.line)
	}
	r.below, r.cut = nil, r.tokenizer
	r.second = f.secondReadingOf(src.Object.URL, r.syntax)
	return r, nil
}

// explain gives a fault in a row its kind, its line and its advice. The line is 0 if it is not known.
func (r *reader) explain(err error, row []byte, line int64) error {
	f, isFault := errors.AsType[*fault](err)
	if !isFault {
		return err
	}
	if r.format.Escape == 0 {
		f = f.blaming(r.backslashes.and(row, r.separator))
	}
	return f.on(line)
}

// expectOnlyBlanks returns io.EOF if a blank line is one of a few at the end of the
// object, as editors leave them. next cuts one more row.
func (r *reader) expectOnlyBlanks(next func() error) error {
	const few = 10
	for range few {
		err := next()
		if err != nil && !errors.As(err, new(*fault)) {
			return err
		}
		if err != nil || len(r.cells) > 0 {
			break
		}
	}
	return errBlankLine
}

// nothing is the decoder of an object with no table.
type nothing[T any] struct{}

func (nothing[T]) Next(*T) (int64, error) { return 0, io.EOF }
func (nothing[T]) Close() error           { return nil }
