package csv

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/text"
	"github.com/inputformat/inputformat/textio"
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

	columns columns
}

func (f Rows) open(src *inputformat.Source) (*decoder, error) {
	splittable := f.Layout(src.Object, src.Head()).Access == inputformat.Splittable
	d, err := f.openTable(src, splittable)
	switch {
	case err != nil:
		return nil, err
	case d.width == 0:
	case splittable:
		d.close()
		d.lines, err = text.Views{Header: d.table.lines, MaxLength: f.MaxLength, Codecs: f.Codecs}.Open(src)
	case src.Object.Size >= minParallel:
		d.ahead = newAhead(src, d.stream)
	}
	return d, err
}

// openTable reads up to the first row. The width is 0 if there is no table.
func (f Rows) openTable(src *inputformat.Source, onlyTheTop bool) (*decoder, error) {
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
	d := &decoder{format: f, stream: &stream{in: textio.NewWindow(in), claim: src.NewClaim(), maxLength: f.MaxLength, nextLine: 1}}
	d.stored = !in.Whole && f.Codecs.Detect(src.Object.URL, src.Head()) == codec.None
	if d.maxLength <= 0 {
		d.maxLength = src.MaxRecord()
	}
	d.table, err = f.readTop(d.stream, namedSeparator(f.Codecs.InnerExtension(src.Object.URL)))
	if err == io.EOF {
		return d, nil
	}
	if err == nil {
		d.columns, err = f.columnsOf(src.Object, d.names)
	}
	if err != nil {
		d.close()
		return nil, d.locate(err)
	}
	return d, nil
}

func (d *decoder) Next(view *View) (anchor int64, err error) {
	for d.width > 0 {
		var row []byte
		if d.lines != nil {
			row, anchor, d.offset, err = d.cutLine()
		} else {
			row, err = d.cutRow()
		}
		if err == nil && (len(d.cells) <= 1 || row[0] == d.separator) {
			var skip bool
			skip, err = d.isNoRecord(row)
			if skip {
				continue
			}
		}
		if err == nil && (len(d.cells) != len(d.names) || d.width != len(d.names)) {
			err = d.fit()
		}
		if err != nil {
			return d.offset, d.explain(err)
		}
		view.Names, view.Cells = d.columns.names, d.columns.pick(d.cells)
		return anchor, nil
	}
	return 0, io.EOF
}

func (d *decoder) cutRow() ([]byte, error) {
	d.offset = -1
	if d.stored {
		d.offset = d.in.Offset()
	}
	row, err := d.next()
	switch {
	case d.format.SingleLine && d.tokenizer.lines > 0:
		return nil, errMultiline
	case err != nil:
		return nil, err
	}
	return row, d.checkRow(row)
}

func (d *decoder) cutLine() (row []byte, anchor, offset int64, err error) {
	var line text.View
	anchor, err = d.lines.Next(&line)
	if err != nil {
		return nil, 0, anchor, err
	}
	offset = anchor
	if d.stored {
		offset = line.Offset
	}
	_, err = d.row(line.Bytes, true)
	if errors.Is(err, errOpenQuote) || errors.Is(err, errOpenEscape) {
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
	return false, errEmptyRow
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
		return faultf([]remedy{skipTitle, {When: "to accept any row", Field: "Ragged", Value: true}}, "a row has %d cells, not %d", len(d.cells), d.width)
	case !allEmpty(d.cells[named:]):
		return faultf([]remedy{skipTitle, {When: "to drop such cells", Field: "Ragged", Value: true}}, "a cell lies in a column with no name")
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
	d.close()
	return nil
}
