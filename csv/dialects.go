package csv

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Hive returns the format of a Hive table that is STORED AS TEXTFILE: the separator is \x01, there
// are no quotes and no header, and \N is null. Any other backslash is ordinary text. For a table
// that is ESCAPED BY a byte, set Escape. That byte followed by n or r then stands for LF or CR. The
// dialect was checked against Hive 2.3's serializer.
func Hive(names ...string) Rows {
	return Rows{Separator: 1, NoQuotes: true, Null: `\N`, Names: names, NoHeader: true, EmptyRows: Keep, escaping: hiveEscapes}
}

// Postgres returns the text format of PostgreSQL's COPY: the separator is a tab, there are no
// quotes and no header, and \N is null. A backslash escapes as in C, as in \n, \t and \101. A line
// of just \. is not a row. The dialect was checked against PostgreSQL 18.
//
// For COPY's CSV format, use a [Rows] with only EmptyIsNull set.
func Postgres(names ...string) Rows {
	return Rows{Separator: '\t', NoQuotes: true, Escape: '\\', Null: `\N`, Names: names, NoHeader: true, EmptyRows: Keep, escaping: postgresEscapes}
}

// Redshift returns the format that Redshift's UNLOAD writes with ESCAPE: the separator is a pipe,
// there are no quotes and no header, and both \N and an empty cell are null. A backslash escapes a
// separator, a line end, a quote or a backslash. Before any other byte but the N of a null, it is
// an error. The dialect was checked against Redshift's documentation only.
//
// Redshift writes a null and an empty string alike, unless UNLOAD has NULL AS. In that case, set
// Null to that text and clear EmptyIsNull. For an UNLOAD without ESCAPE, clear Escape.
func Redshift(names ...string) Rows {
	return Rows{
		Separator: '|', NoQuotes: true, Escape: '\\', Null: `\N`, EmptyIsNull: true,
		Names: names, NoHeader: true, EmptyRows: Keep, escaping: redshiftEscapes,
	}
}

// Spark returns the format of Spark's CSV. The separator is recognised, and an empty cell is null.
// A backslash escapes only within a quoted cell, and only a quote or another backslash. Spark
// writes no header unless it is asked to. For files without a header, give names or set NoHeader.
// The dialect was checked against Spark 4.1.
func Spark(names ...string) Rows {
	return Rows{Escape: '\\', EmptyIsNull: true, Names: names, EmptyRows: Keep, escaping: sparkEscapes}
}

// escaping is what a writer means by its escape.
type escaping int

const (
	plainEscapes    escaping = iota // the next byte is part of the cell
	hiveEscapes                     // but n and r are line ends
	postgresEscapes                 // as in C
	redshiftEscapes                 // only before a byte that needs one
	sparkEscapes                    // the same, and only in quotes
)

// setting names the ways of escaping that move the ends of rows.
func (e escaping) setting() string {
	switch e {
	case postgresEscapes:
		return "postgres "
	case sparkEscapes:
		return "spark "
	}
	return ""
}

// unescape decodes what follows an escape, and returns how much of text that is.
func (t *tokenizer) unescape(text []byte) (b byte, n int, _ error) {
	b = text[0]
	isSpecial := int(b) == t.escape || int(b) == t.quote
	switch {
	case t.escaping == sparkEscapes && !isSpecial:
		return byte(t.escape), 0, nil
	case t.escaping == redshiftEscapes && !isSpecial && b != t.separator && strings.IndexByte("\r\n\"'", b) < 0:
		return 0, 0, errNeedlessEscape
	case t.escaping == hiveEscapes && b != t.separator:
		b = control(b, "nr", "\n\r")
	case t.escaping == postgresEscapes:
		return unescapeC(text)
	}
	if text[0] == '\n' || text[0] == '\r' {
		t.countLine(text)
	}
	return b, 1, nil
}

var numericEscape = regexp.MustCompile(`^(?:[0-7]{1,3}|x[[:xdigit:]]{1,2})`)

func unescapeC(text []byte) (b byte, n int, _ error) {
	b = text[0]
	if b == '\n' || b == '\r' { // COPY reads this but never writes it, so objects can be split
		return 0, 0, errOpenEscape
	}
	if mayBeNumber := b == 'x' || b >= '0' && b <= '7'; mayBeNumber {
		if digits := numericEscape.Find(text); digits != nil {
			value, _ := strconv.ParseUint("0"+string(digits), 0, 16) // it is well formed
			return byte(value), len(digits), nil
		}
	}
	return control(b, "bfnrtv", "\b\f\n\r\t\v"), 1, nil
}

func control(b byte, letters, controls string) byte {
	if i := strings.IndexByte(letters, b); i >= 0 {
		return controls[i]
	}
	return b
}

// isEndOfCopy tells the line with which a dump ends its rows.
func (t *tokenizer) isEndOfCopy(row []byte) bool {
	return t.escaping == postgresEscapes && string(bytes.TrimRight(row, "\r\n")) == `\.`
}

var sparksName = regexp.MustCompile(`/part-\d+-(tid-\d+-)?[[:xdigit:]]{8}(-[[:xdigit:]]+)+[-.]c\d{3}\.[^/]*$`)

// A secondReading is how Spark would read the rows of an object that is named as
// Spark names them. Its doubled backslashes break no rule of RFC 4180.
type secondReading struct{ *tokenizer }

func (f Rows) secondReadingOf(url string, s syntax) secondReading {
	if f.Escape != 0 || f.NoQuotes || !sparksName.MatchString(url) {
		return secondReading{}
	}
	s.escape, s.escaping = '\\', sparkEscapes
	return secondReading{&tokenizer{syntax: s}}
}

// check fails if the row is sound either way, with other cells.
func (r secondReading) check(row []byte, cells [][]byte) error {
	if !bytes.Contains(row, []byte(`\\`)) {
		return nil
	}
	if _, err := r.row(row, true); err != nil || slices.EqualFunc(cells, r.cells, bytes.Equal) {
		return nil
	}
	return doubtf([]remedy{ifSpark, {When: "if backslashes are ordinary text", Field: "Escape", Value: byte(r.quote)}},
		"a quoted cell holds two backslashes, as Spark writes one")
}
