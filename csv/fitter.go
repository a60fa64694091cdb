package csv

import (
	"bytes"
	"errors"
)

// A fitter fits rows to their table. Each goroutine has its own.
type fitter struct {
	format *Rows
	table
	cut     *tokenizer // holds the cells of the row
	second  secondReading
	where   rowTest
	columns columns
}

func (f *fitter) clone() *fitter {
	c := *f
	c.cut, c.columns.picked, c.where = &tokenizer{syntax: f.cut.syntax}, nil, f.where.clone()
	if f.second.tokenizer != nil {
		c.second.tokenizer = &tokenizer{syntax: f.second.syntax}
	}
	return &c
}

// cutLine cuts a row that must be all of a line.
func (f *fitter) cutLine(line []byte) error {
	_, err := f.cut.row(line, true)
	switch {
	case err == nil:
		return checkEncoding(line)
	case f.format.SingleLine && (errors.Is(err, errOpenQuote) || errors.Is(err, errOpenEscape)):
		return errMultiline
	}
	return err
}

// accept returns the wanted cells of the row that was cut last. They are valid until the next
// row is cut. A row that does not meet the object's condition is no record.
func (f *fitter) accept(row []byte) (cells [][]byte, isRecord bool, err error) {
	cells, isRecord, err = f.cellsOf(row)
	if isRecord && f.where.filter != nil {
		isRecord, err = f.where.meets(row, cells)
	}
	if !isRecord {
		return nil, false, err
	}
	return f.columns.pick(cells), true, nil
}

// cellsOf returns a cell for each name in the header.
func (f *fitter) cellsOf(row []byte) (cells [][]byte, isRecord bool, err error) {
	if len(f.cut.cells) <= 1 || row[0] == f.separator {
		if skip, err := f.isNoRecord(row); skip || err != nil {
			return nil, false, err
		}
	}
	cells = f.cut.cells
	if len(cells) != len(f.names) || f.width != len(f.names) {
		cells, err = f.fit(cells)
	}
	if err == nil && f.second.tokenizer != nil {
		err = f.second.check(row, cells)
	}
	return cells, err == nil, err
}

// isNoRecord tells blank lines, and applies the choice for rows of only separators.
// errBlankLine stands only if a row follows.
func (f *fitter) isNoRecord(row []byte) (bool, error) {
	cells, choice := len(f.cut.cells), f.format.EmptyRows
	if cells == 0 {
		choice = f.format.blankLines()
	}
	switch {
	case cells == 1:
		return f.width > 1 && isBlank(row) || f.cut.isEndOfCopy(row), nil
	case cells == 0 && (f.width > 1 || choice == Skip):
		return true, nil
	case cells == 0 && choice == Keep:
		f.cut.cells = [][]byte{{}}
		if f.cut.emptyIsNull {
			f.cut.cells[0] = nil
		}
		return false, nil
	case cells == 0:
		return false, errBlankLine
	case len(bytes.TrimRight(row, "\r\n")) >= cells || choice == Keep:
		return false, nil
	case choice == Skip:
		return true, nil
	}
	return false, errEmptyRow
}

// fit gives a row one cell for each name.
func (f *fitter) fit(cells [][]byte) ([][]byte, error) {
	named := len(f.names)
	switch {
	case f.format.Ragged:
		for len(cells) < named {
			cells = append(cells, nil)
		}
	case len(cells) < named || len(cells) > f.width:
		return nil, miscutf(f.remediesForMisfit("to accept any row"), "a row has %d cells, not %d", len(cells), f.width)
	case !allEmpty(cells[named:]):
		return nil, miscutf(f.remediesForMisfit("to drop such cells"), "a cell lies in a column with no name")
	}
	return cells[:named], nil
}

func (f *fitter) remediesForMisfit(ragged string) (remedies []remedy) {
	if f.mayBeTitle {
		remedies = append(remedies, skipTitle)
	}
	return append(remedies, remedy{When: ragged, Field: "Ragged", Value: true})
}
