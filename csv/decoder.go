package csv

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/plaintext"
	"github.com/inputformat/inputformat/text"
)

// decoder fits rows to their table. They come from the stream that read the
// header or, if the object can be split, from the range's lines.
type decoder struct {
	format Rows
	table
	*stream
	lines  inputformat.Decoder[text.View]
	stored bool  // offsets in the text are offsets in the object
	offset int64 // of the last row, or -1

	columns []string
	places  []int // of the columns; nil if they are the table's
	picked  [][]byte
}

func (f Rows) open(src *inputformat.Source) (_ *decoder, err error) {
	if name, ok := repeated(f.Names, f.Columns); ok {
		return nil, fmt.Errorf("the settings name the column %q twice", name)
	}
	splittable := f.Layout(src.Object, src.Head()).Access == inputformat.Splittable
	openTop := plaintext.Open
	if splittable {
		openTop = plaintext.OpenTop
	}
	in, err := openTop(src, f.Codecs)
	if err != nil {
		return nil, err
	}
	in = in.From(f.Encoding)
	d := &decoder{format: f, stream: &stream{in: plaintext.NewWindow(in), maxLength: f.MaxLength, nextLine: 1}}
	d.stored = !in.Whole && f.Codecs.Detect(src.Object.URL, src.Head()) == codec.None
	if d.maxLength <= 0 {
		d.maxLength = src.MaxRecord()
	}
	if d.table, err = f.readTop(d.stream, namedSeparator(f.Codecs.InnerExtension(src.Object.URL))); errors.Is(err, io.EOF) { // there is no table
		return d, nil
	}
	if d.columns, err = d.names, d.locate(err); err == nil && len(f.Columns) > 0 {
		d.columns = f.Columns
		d.places, err = d.pick(f.Columns)
	}
	if err == nil && splittable {
		d.lines, err = text.Views{Header: d.table.lines, MaxLength: f.MaxLength, Codecs: f.Codecs}.Open(src)
	}
	if err != nil || splittable {
		d.in.Close()
	} else if src.Object.Size >= minParallel {
		d.ahead = newAhead(src, d.stream)
	}
	return d, err
}

func (d *decoder) Next(view *View) (anchor int64, err error) {
	for d.width > 0 {
		var row []byte
		d.offset = -1
		if d.lines != nil {
			row, anchor, d.offset, err = d.cutLine()
		} else {
			if d.stored {
				d.offset = d.in.Offset()
			}
			if row, err = d.next(); d.format.SingleLine && d.tokenizer.lines > 0 {
				err = errMultiline
			} else if err == nil {
				err = d.checkRow(row)
			}
		}
		if err == nil && (len(d.cells) <= 1 || row[0] == d.separator) {
			var skip bool
			if skip, err = d.isNoRecord(row); skip {
				continue
			}
		}
		if err == nil && (len(d.cells) != len(d.names) || d.width != len(d.names)) {
			err = d.fit()
		}
		if err != nil {
			return d.offset, d.explain(err)
		}
		if view.Names, view.Cells = d.columns, d.cells; d.places != nil {
			d.picked = d.picked[:0]
			for _, i := range d.places {
				d.picked = append(d.picked, d.cells[i])
			}
			view.Cells = d.picked
		}
		return anchor, nil
	}
	return 0, io.EOF
}

func (d *decoder) cutLine() (row []byte, anchor, offset int64, err error) {
	var line text.View
	if anchor, err = d.lines.Next(&line); err != nil {
		return nil, 0, anchor, err
	}
	if offset = anchor; d.stored {
		offset = line.Offset
	}
	if _, err = d.row(line.Bytes, true); errors.Is(err, errOpenQuote) || errors.Is(err, errOpenEscape) {
		err = errMultiline
	} else if err == nil {
		err = checkEncoding(line.Bytes)
	}
	return line.Bytes, anchor, offset, err
}

// isNoRecord tells blank lines, and applies the choice for rows of only separators.
func (d *decoder) isNoRecord(row []byte) (bool, error) {
	switch {
	case len(d.cells) <= 1:
		if len(d.cells) == 0 && d.width == 1 && d.format.EmptyRows == Keep {
			d.cells = append(d.cells, []byte{})
		}
		return len(d.cells) == 0 || d.width > 1 && isBlank(row), nil
	case len(bytes.TrimRight(row, "\r\n")) >= len(d.cells) || d.format.EmptyRows == Keep:
		return false, nil
	case d.format.EmptyRows == Skip:
		return true, nil
	}
	return false, fault("a row holds only separators; set EmptyRows (--empty-rows) to skip if that is a blank line, or to keep if it is a record")
}

// fit gives a row one cell for each name.
func (d *decoder) fit() error {
	named := len(d.names)
	switch {
	case d.format.Ragged:
		for len(d.cells) < named {
			d.cells = append(d.cells, nil)
		}
	case len(d.cells) < named || len(d.cells) > d.width:
		return fault(fmt.Sprintf("a row has %d cells, not %d; %s. To accept any row, set Ragged (--ragged)", len(d.cells), d.width, titleAdvice))
	case !allEmpty(d.cells[named:]):
		return fault("a cell lies in a column with no name; " + titleAdvice + ". To drop such cells, set Ragged (--ragged)")
	}
	d.cells = d.cells[:named]
	return nil
}

func (d *decoder) explain(err error) error {
	if d.lines == nil {
		return d.locate(err)
	}
	if errors.As(err, new(fault)) {
		return fmt.Errorf("%w: %w", inputformat.ErrCorrupt, err)
	}
	return err
}

func (d *decoder) Close() error {
	if d.lines != nil {
		return d.lines.Close()
	}
	d.ahead.stop()
	d.in.Close()
	return nil
}
