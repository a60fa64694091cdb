package csv

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Hive returns the format of a Hive table that is STORED AS TEXTFILE. For one that
// is ESCAPED BY a byte, set Escape: before n and r, that then stands for a line end.
func Hive(names ...string) Rows {
	return Rows{Separator: 1, NoQuotes: true, Null: `\N`, Names: names, NoHeader: true, EmptyRows: Keep, escaping: hiveEscapes}
}

// Postgres returns the text format of PostgreSQL's COPY. For its CSV, the zero
// [Rows] with EmptyIsNull is right.
func Postgres(names ...string) Rows {
	return Rows{Separator: '\t', NoQuotes: true, Escape: '\\', Null: `\N`, Names: names, NoHeader: true, EmptyRows: Keep, escaping: postgresEscapes}
}

// Redshift returns the format that Redshift's UNLOAD writes with ESCAPE. An empty
// cell is null, as is \N. If NULL AS tells nulls apart, clear EmptyIsNull.
func Redshift(names ...string) Rows {
	return Rows{
		Separator: '|', NoQuotes: true, Escape: '\\', Null: `\N`, EmptyIsNull: true,
		Names: names, NoHeader: true, EmptyRows: Keep, escaping: redshiftEscapes,
	}
}

// Spark returns the format of Spark's CSV, which has backslashes only in quoted
// cells, before a quote or another. Spark writes no header unless it is asked to:
// give names then, or set NoHeader.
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
