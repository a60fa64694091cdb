package main

import (
	"bufio"
	"fmt"
	"regexp"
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
	cells  []any // nil until the header is printed
}

func (s *sheet) print(out *bufio.Writer, rows []tabular.Row) error {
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
	for i, cell := range s.cells {
		if i > 0 {
			_ = out.WriteByte(',')
		}
		switch text, isNull := cellText(cell); {
		case !isNull:
			_, _ = out.WriteString(s.escape(text))
		case len(s.cells) == 1: // readers pass over a blank line
			_, _ = out.WriteString(`""`)
		}
	}
	_ = out.WriteByte('\n')
}

var (
	// A spreadsheet computes a cell that starts so, also after spaces and in full-width letters.
	formula = regexp.MustCompile(`^(?:[\t\r]|[\s\p{Z}\p{C}]*[-=+@－＝＋＠])`)
	// It has nothing to compute in these.
	harmless = regexp.MustCompile(`^[-+](\d+\.?\d*([eE][-+]?\d+)?)?$`)
)

func (s *sheet) escape(text string) string {
	isPlain := text != "" && '0' <= text[0] && text[0] <= 'z' && text[0] != '=' && text[0] != '@'
	if !s.isRaw && !isPlain && formula.MatchString(text) && !harmless.MatchString(text) {
		text = "'" + text
	}
	if s.isOnTerminal {
		text = inputformat.Printable(text)
	}
	if text == "" || strings.ContainsAny(text, "\",;\t\r\n") {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}
