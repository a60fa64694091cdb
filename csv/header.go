package csv

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"unicode/utf8"
)

var excelSeparator = regexp.MustCompile(`^"?(?i:sep)=([^"\r\n])"?(?:[\r\n]|$)`)

// table is what the top of an object says about its rows.
type table struct {
	separator byte
	width     int      // cells in a row
	names     []string // of its first cells. Any others have none, and must be empty.
	lines     int      // before the first row

	below       [][]string  // the first rows, while the header is being judged
	isProven    bool        // the header cannot be a row
	mayBeTitle  bool        // most of the first rows do not fit it
	backslashes backslashes // in the first row, which may be what is cut wrongly
}

// readTop reads up to the first row, and sets the stream's tokenizer.
func (f Rows) readTop(s *stream, named byte) (t table, err error) {
	skip := f.SkipLines
	t.separator = f.Separator
	top, _, err := s.in.Sample(16)
	if err != nil {
		return t, err
	}
	if m := excelSeparator.FindSubmatch(top); m != nil && len(m[1]) == 1 {
		t.separator, skip = cmp.Or(t.separator, m[1][0]), skip+1
	}
	for ; skip > 0; skip-- {
		if err := s.skipLine(); err != nil {
			return t, err
		}
	}
	if t.separator == 0 {
		t.separator, err = f.sniff(s, named)
		if err != nil {
			return t, err
		}
	}
	top, err = s.firstLine()
	if err != nil {
		return t, err
	}
	s.tokenizer = f.tokenizerAt(top, t.separator)
	switch {
	case f.hasHeader():
		err = t.read(s, f)
	case len(f.Names) > 0:
		t.names, t.width = f.Names, len(f.Names)
	default:
		err = t.count(s, f.blankLines())
	}
	t.lines = int(s.nextLine - 1)
	return t, err
}

// count names the cells of the first row, and leaves that to be read.
func (t *table) count(s *stream, blanks EmptyRows) error {
	first := s.nextLine
	for {
		text, err := s.peek()
		if err != nil {
			return err
		}
		if len(s.cells) > 0 || blanks == Keep {
			break
		}
		s.pass(text)
	}
	if len(s.cells) == 1 && s.line > first && blanks == Fail {
		s.line = first
		return errBlankLine
	}
	t.backslashes = t.backslashes.and(s.text, t.separator)
	for t.width < max(len(s.cells), 1) {
		t.width++
		t.names = append(t.names, "c"+strconv.Itoa(t.width))
	}
	return nil
}

// read reads the header.
func (t *table) read(s *stream, f Rows) error {
	var text []byte
	for err := error(nil); isBlank(text) || allEmpty(s.cells); {
		text, err = s.next()
		if err != nil {
			return err
		}
	}
	switch {
	case len(f.Names) > 0:
		t.names, t.width = f.Names, len(f.Names)
		return nil
	case bytes.IndexByte(text, 0) >= 0:
		return faultf([]remedy{{When: "if this is UTF-16LE or UTF-16BE", Field: "Encoding"}}, "the header holds NUL bytes")
	case len(s.cells) == 1 && bytes.IndexByte(text, 1) >= 0:
		return faultf([]remedy{{Field: "Format", Value: "csv.Hive"}}, `the header holds \x01, as Hive's rows do`)
	case !utf8.Valid(text):
		return errEncoding
	}
	t.names = asStrings(s.cells)
	t.width, t.backslashes = len(t.names), t.backslashes.and(text, t.separator)
	if err := t.judge(s, f); err != nil {
		return err
	}
	for t.names[len(t.names)-1] == "" { // spreadsheets write unused columns too
		t.names = t.names[:len(t.names)-1]
	}
	if len(t.names) == 1 && (t.width > 2 || t.width == 2 && t.mayBeTitle && !f.Ragged) {
		return faultf([]remedy{skipTitle, noHeader}, "only the first column has a name")
	}
	if name, ok := repeated(t.names); ok {
		return faultf([]remedy{
			{When: "to name them", Field: "Names"},
			{When: "and to pass over the header", Field: "Header", Value: true},
			noHeader,
		}, "two columns are called %.100q", name)
	}
	return nil
}

func asStrings(cells [][]byte) []string {
	all := make([]string, len(cells))
	for i, cell := range cells {
		all[i] = string(cell)
	}
	return all
}

// repeated finds a name that one of the lists has twice.
func repeated(lists ...[]string) (string, bool) {
	for _, names := range lists {
		seen := map[string]bool{}
		for _, name := range names {
			if seen[name] {
				return name, true
			}
			seen[name] = true
		}
	}
	return "", false
}
