package main

import (
	"bufio"
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// A sheet prints rows as CSV. A null is an empty cell, and an empty text is "".
type sheet struct {
	isRaw        bool // it is for a program, and not for a spreadsheet
	isOnTerminal bool
	asked        []string // the header, if there is no row

	header header
	cells  []any    // nil until the header is printed
	taken  []string // the last names that were those of the header
}

func (s *sheet) takes(names []string) bool {
	if len(names) == 0 || len(names) != len(s.cells) {
		return false
	}
	if len(s.taken) > 0 && &s.taken[0] == &names[0] { // as most rows share their names
		return true
	}
	if !slices.Equal(names, s.header.names) {
		return false
	}
	s.taken = names
	return true
}

func (s *sheet) print(out *bufio.Writer, lines []byte, rows []tabular.Row) error {
	s.header.learn(rows)
	names := s.header.names
	switch {
	case s.cells != nil && len(names) > len(s.cells):
		err := fmt.Errorf("a row has the column %.100q, and the header was printed without it", names[len(s.cells)])
		return inputformat.Advise(err, inputformat.Remedy{When: "to name all that you want", Field: "Columns"})
	case s.cells != nil:
	case len(rows) > 0 && len(names) == 0:
		return inputformat.Advise(fmt.Errorf("the first %d rows have no column", len(rows)), inputformat.Remedy{When: "to name some", Field: "Columns"})
	case len(rows) > 0:
		s.printHeader(out, names)
	case len(s.asked) > 0:
		s.printHeader(out, s.asked)
	}
	_, _ = out.Write(lines)
	for _, row := range rows {
		s.header.arrange(row, s.cells)
		s.printRow(out)
	}
	return nil
}

func (s *sheet) printHeader(out *bufio.Writer, names []string) {
	for _, name := range names {
		s.cells = append(s.cells, name)
	}
	s.printRow(out)
}

func (s *sheet) printRow(out *bufio.Writer) {
	_, _ = out.Write(append(s.appendValues(out.AvailableBuffer(), s.cells), '\n'))
}

func (s *sheet) appendValues(b []byte, values []any) []byte {
	return s.appendRow(b, len(values), func(b []byte, i int) ([]byte, bool) {
		text, isNull := cellText(values[i])
		if isNull {
			return b, true
		}
		return append(b, text...), false
	})
}

// appendRow appends a row without its line end. It is safe for concurrent use.
func (s *sheet) appendRow(b []byte, width int, appendCell func(b []byte, column int) (_ []byte, isNull bool)) []byte {
	for column := range width {
		if column > 0 {
			b = append(b, ',')
		}
		start, isNull := len(b), false
		b, isNull = appendCell(b, column)
		switch {
		case isNull && width == 1: // readers pass over a blank line
			b = append(b, `""`...)
		case !isNull && !isPlainCell(b[start:]):
			b = s.appendEscaped(b[:start], validText(string(b[start:])))
		}
	}
	return b
}

// isPlainCell holds for most cells that need no escape. It spares them the work of finding that out.
func isPlainCell(cell []byte) bool {
	var classes byte
	for _, c := range cell {
		classes |= classOf[c]
	}
	if len(cell) == 0 || classes&special != 0 {
		return false
	}
	isNegativeNumber := cell[0] == '-' && classes == minus|digit|classes&point && bytes.LastIndexByte(cell, '-') == 0 &&
		cell[1] != '.' && bytes.Count(cell, []byte(".")) <= 1
	return startsPlainly(cell[0]) || isNegativeNumber
}

// The classes of the bytes in a cell.
const (
	digit = 1 << iota
	minus
	point
	ordinary
	special // it may need quotes or an escape
)

var classOf = func() (table [256]byte) {
	for c := range table {
		switch {
		case c < ' ' || c > '~' || strings.ContainsRune(needQuotes, rune(c)):
			table[c] = special
		case '0' <= c && c <= '9':
			table[c] = digit
		default:
			table[c] = ordinary
		}
	}
	table['-'], table['.'] = minus, point
	return table
}()

const needQuotes = "\",;\t\r\n"

func startsPlainly(first byte) bool {
	return '0' <= first && first <= 'z' && first != '=' && first != '@'
}

var (
	// A spreadsheet computes a cell that starts so, also after spaces and in full-width letters.
	formula = regexp.MustCompile(`^(?:[\t\r]|[\s\p{Z}\p{C}]*[-=+@－＝＋＠])`)
	// It has nothing to compute in these.
	harmless = regexp.MustCompile(`^[-+](\d+\.?\d*([eE][-+]?\d+)?)?$`)
)

func (s *sheet) appendEscaped(b []byte, text string) []byte {
	if !s.isRaw && text != "" && !startsPlainly(text[0]) && formula.MatchString(text) && !harmless.MatchString(text) {
		text = "'" + text
	}
	if s.isOnTerminal {
		text = inputformat.Printable(text)
	}
	if text != "" && !strings.ContainsAny(text, needQuotes) {
		return append(b, text...)
	}
	return append(append(append(b, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}
