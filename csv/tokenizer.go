package csv

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/inputformat/inputformat/internal/simd"
)

const maxColumns = 100_000

// syntax is how rows are written.
type syntax struct {
	separator     byte
	quote, escape int // -1 for none
	escaping      escaping
	null          string
	emptyIsNull   bool
	isSpaced      bool // a space follows each separator, and is no part of the next cell
}

// tokenizer cuts rows into cells. LF, CRLF and CR each end a row.
type tokenizer struct {
	syntax
	cells     [][]byte // of the last row; in its text, or else in unescaped
	lines     int      // line ends within its cells
	unescaped []byte
	stops     *simd.Set // that may end a cell or need a closer look; made on first use
}

func (f Rows) tokenizer(separator byte) *tokenizer {
	s := syntax{separator: separator, quote: f.quote(), escape: -1, escaping: f.escaping, null: f.Null, emptyIsNull: f.EmptyIsNull}
	if f.Escape != 0 && int(f.Escape) != s.quote { // a doubled quote needs no setting
		s.escape = int(f.Escape)
	}
	return &tokenizer{syntax: s}
}

// tokenizerAt is [Rows.tokenizer] for the table that a sample starts with. If the header has a space after
// every separator, as in "id, name, city", then a space there is no part of a cell in any row.
func (f Rows) tokenizerAt(sample []byte, separator byte) *tokenizer {
	t := f.tokenizer(separator)
	if !f.hasHeader() || separator == ' ' {
		return t
	}
	header := bytes.TrimLeft(sample, " \r\n"+string(rune(separator)))
	t.isSpaced = true
	n, err := t.row(header, true)
	spaces, named := bytes.Count(header[:n], []byte{separator, ' '})-inCells(t.cells, separator), len(t.cells)
	for named > 0 && len(t.cells[named-1]) == 0 {
		named--
	}
	t.isSpaced = err == nil && named > 1 && spaces >= named-1
	return t
}

// inCells counts the separators with a space after them that lie within quoted cells.
func inCells(cells [][]byte, separator byte) (n int) {
	for _, cell := range cells {
		n += bytes.Count(cell, []byte{separator, ' '})
	}
	return n
}

// bareEscape returns the escape outside quotes, or -1.
func (s *syntax) bareEscape() int {
	if s.escaping == sparkEscapes {
		return -1
	}
	return s.escape
}

func (s *syntax) hasNulls() bool { return s.null != "" || s.emptyIsNull }

func (s *syntax) isNull(bare []byte) bool {
	if len(bare) == 0 {
		return s.emptyIsNull
	}
	return string(bare) == s.null
}

// row cuts the row at the start of text, and returns its length with its line
// end. A blank line has no cells. Unless text is all there is, a row that
// reaches its end is errIncomplete.
func (t *tokenizer) row(text []byte, all bool) (n int, err error) {
	cells := t.cells[:0]
	t.lines, t.unescaped = 0, t.unescaped[:0]
	separator, escape := t.separator, t.separator
	if t.bareEscape() >= 0 {
		escape = byte(t.escape)
	}
	hasNulls := t.hasNulls()
	for {
		var cell []byte
		if !t.isSpaced {
			var isLast bool
			cells, n, isLast = t.simpleCells(cells, text, n)
			if isLast {
				t.cells = cells
				return afterLineEnd(text, n, all)
			}
		}
		start := n
		if n < len(text) && int(text[n]) == t.quote {
			cell, n, err = t.quoted(text, n+1)
		} else {
			n = findStop(text, n, separator, escape)
			cell = text[start:n:n]
			if n < len(text) && text[n] != separator && text[n] != '\n' && text[n] != '\r' {
				cell, n, err = t.plain(text, start)
			}
			if hasNulls && t.isNull(text[start:n]) {
				cell = nil
			}
		}
		if n == len(text) && !all {
			return 0, errIncomplete
		} else if err != nil {
			return 0, err
		}
		cells = append(cells, cell)
		if n < len(text) && text[n] == separator {
			n++
			if t.isSpaced && n < len(text) && text[n] == ' ' {
				n++
			}
			if len(cells) == maxColumns {
				return 0, errWide
			}
			continue
		}
		t.cells = cells
		if n == 0 {
			t.cells = cells[:0]
		}
		return afterLineEnd(text, n, all)
	}
}

// simpleCells is a short way through row, for cells that hold nothing special. It returns the start of the
// first cell that does, or else the line end after the row's last cell.
func (t *tokenizer) simpleCells(cells [][]byte, text []byte, start int) (_ [][]byte, n int, isLast bool) {
	separator, first := t.separator, len(cells)
	if t.stops == nil {
		t.stops = simd.NewSet(separator, byte(max(t.quote, 0)), byte(max(t.bareEscape(), 0)), '\r'+1, false)
	}
scanning:
	for from := start; from <= len(text)-simd.Width && len(cells) < maxColumns-simd.Width; from += simd.Width {
		for stops := t.stops.Find(text[from:]); stops != 0; stops &= stops - 1 {
			end := from + bits.TrailingZeros64(stops)
			if c := text[end]; c != separator {
				isLast = (c == '\n' || c == '\r') && end > 0
				if isLast {
					cells, start = append(cells, text[start:end:end]), end
				}
				break scanning
			}
			cells, start = append(cells, text[start:end:end]), end+1
		}
	}
	for i := first; i < len(cells) && t.hasNulls(); i++ {
		if t.isNull(cells[i]) {
			cells[i] = nil
		}
	}
	return cells, start, isLast
}

func afterLineEnd(text []byte, n int, all bool) (int, error) {
	switch {
	case n == len(text):
		return n, nil
	case text[n] == '\n':
		return n + 1, nil
	case text[n] != '\r':
		return 0, errAfterQuote
	case n+1 < len(text) && text[n+1] == '\n':
		return n + 2, nil
	case n+1 == len(text) && !all:
		return 0, errIncomplete
	}
	return n + 1, nil
}

// findStop returns the place of the first a, b, or control character up to CR. It takes eight bytes at a time.
func findStop(text []byte, n int, a, b byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for as, bs := ones*uint64(a), ones*uint64(b); n <= len(text)-8; n += 8 {
		word := binary.LittleEndian.Uint64(text[n : n+8])
		x, y := word^as, word^bs
		if stops := ((x-ones)&^x | (y-ones)&^y | (word-ones*('\r'+1))&^word) & highs; stops != 0 {
			return n + bits.TrailingZeros64(stops)>>3
		}
	}
	for n < len(text) && text[n] != a && text[n] != b && text[n] > '\r' {
		n++
	}
	return n
}

// plain reads a cell that is not quoted, but has escapes or control characters.
func (t *tokenizer) plain(text []byte, start int) (cell []byte, n int, err error) {
	from, escape := len(t.unescaped), t.bareEscape()
	for n = start; n < len(text) && !t.endsCell(text[n]); {
		b := text[n]
		n++
		if int(b) == escape {
			if n == len(text) {
				return nil, n, errOpenEscape
			}
			isN := n == start+1 && text[n] == 'N' && (n+1 == len(text) || t.endsCell(text[n+1]))
			if isN {
				return nil, n + 1, t.judgeN(text[start : n+1])
			}
			var length int
			b, length, err = t.unescape(text[n:])
			if err != nil {
				return nil, n, err
			}
			n += length
		}
		t.unescaped = append(t.unescaped, b)
	}
	return t.since(from), n, nil
}

func (t *tokenizer) endsCell(b byte) bool { return b == t.separator || b == '\n' || b == '\r' }

// judgeN keeps the usual mark of a null from turning into the letter N.
func (t *tokenizer) judgeN(bare []byte) error {
	if t.isNull(bare) {
		return nil
	}
	return doubtf([]remedy{{When: "if that is a null", Field: "Null", Value: string(bare)}}, "a cell is %s", bare)
}

// quoted reads a cell from after its opening quote to after its closing one.
func (t *tokenizer) quoted(text []byte, start int) (cell []byte, end int, _ error) {
	quote, escape := byte(t.quote), byte(t.quote)
	if t.escape >= 0 {
		escape = byte(t.escape)
	}
	from, copied := len(t.unescaped), start // text before copied is in unescaped
	for n := start; ; {
		n = findStop(text, n, quote, escape)
		switch {
		case n == len(text), text[n] != quote && text[n] == escape && n+1 == len(text):
			return nil, len(text), errOpenQuote
		case text[n] != quote && text[n] != escape:
			if text[n] == '\r' || text[n] == '\n' {
				t.countLine(text[n:])
			}
			n++
		case text[n] != quote:
			b, length, err := t.unescape(text[n+1:])
			if err != nil {
				return nil, n, err
			}
			t.unescaped = append(append(t.unescaped, text[copied:n]...), b)
			n += 1 + length
			copied = n
		case n+1 < len(text) && text[n+1] == quote:
			t.unescaped = append(t.unescaped, text[copied:n]...)
			copied, n = n+1, n+2
		case copied == start:
			return text[start:n:n], n + 1, nil
		default:
			t.unescaped = append(t.unescaped, text[copied:n]...)
			return t.since(from), n + 1, nil
		}
	}
}

// keepUnescaped lets the cells of the last row outlive the next.
func (t *tokenizer) keepUnescaped() {
	if len(t.unescaped) == 0 {
		return
	}
	t.unescaped = t.unescaped[len(t.unescaped):]
	if cap(t.unescaped) < 256 {
		t.unescaped = make([]byte, 0, 8<<10)
	}
}

// since returns the cell that begins at a place in unescaped.
func (t *tokenizer) since(from int) []byte { return slices.Clip(t.unescaped[from:]) }

// countLine counts the line end that text starts with. A CRLF counts at its LF.
func (t *tokenizer) countLine(text []byte) {
	isHalf := bytes.HasPrefix(text, []byte("\r\n")) || len(text) > 2 && text[0] == '\r' && int(text[1]) == t.escape && text[2] == '\n'
	if !isHalf {
		t.lines++
	}
}
