package csv

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inputformat/inputformat/internal/bind"
)

// judge holds the header against the rows below it, which it leaves to be read.
func (t *table) judge(s *stream, f Rows) error {
	s.text = nil // the window is about to move
	below, err := s.sampleRows()
	if err != nil {
		return err
	}
	// Where files were joined, the header comes again.
	below = slices.DeleteFunc(below, func(row []string) bool { return slices.Equal(row, t.names) })
	t.mayBeTitle = mostly(below, func(row []string) bool { return !t.isAsWideAs(row) })
	t.below = below
	isExpected := func(name string) bool { return bind.Find(t.names, name) >= 0 }
	if f.Header || slices.ContainsFunc(slices.Concat(f.Columns, f.Optional, f.fields), isExpected) {
		t.isProven = true
		return nil
	}
	if name, ok := secondHeader(t.names, below); ok {
		return doubtf([]remedy{skipTitle, {When: "if that is a value", Field: "Header", Value: true}, noHeader}, "%.100q, below this line, looks like the header of the one column", name)
	}
	isRow, isHeader := weigh(t.names, below)
	t.isProven = isHeader
	if !isRow {
		return nil
	}
	remedies := headerOrNot
	hasBackslash := func(row []string) bool { return strings.Contains(strings.Join(row, ""), `\`) }
	if t.separator == '\t' && f.Escape == 0 && (hasBackslash(t.names) || slices.ContainsFunc(below, hasBackslash)) {
		remedies = append([]remedy{ifPostgres}, remedies...)
	}
	if mostly(below, func(row []string) bool { return len(row) > t.width }) && !t.backslashes.beforeSeparator {
		remedies = append([]remedy{skipTitle}, remedies...)
	}
	return doubtf(remedies, "the header looks like a row: %.200s", fmt.Sprintf("%q", t.names))
}

// isAsWideAs holds for a row of the header's width, unless its last cell is under no name.
func (t *table) isAsWideAs(row []string) bool {
	return len(row) == t.width && (t.names[t.width-1] != "" || row[t.width-1] == "")
}

// maxWeighed columns are evidence enough.
const maxWeighed = 256

// weigh says whether the first row of a table looks like those below it, or is
// plainly their header. For a table that is all text, it mostly says neither.
func weigh(first []string, below [][]string) (isRow, isHeader bool) {
	first = first[:min(len(first), maxWeighed)]
	var alike, unlike, mayBeLabels int
	var others []int
	for i, cell := range first {
		column := columnOf(below, i)
		switch {
		case !isAlike(cell, column):
			others = append(others, i)
		case isUnlike(cell, column), isLabel(first, below, i):
			unlike++
		case isYear(cell) && !mostly(column, isYear), isInSeries(first, i):
			mayBeLabels++
		default:
			alike++
		}
	}
	// To be unlike, every cell of a column must be looked at, so stop once it is settled.
	for _, i := range others {
		if unlike <= alike && (isUnlike(first[i], columnOf(below, i)) || isLabel(first, below, i)) {
			unlike++
		}
	}
	if unlike == 0 {
		alike += mayBeLabels
	}
	return alike > 0 && alike >= unlike, unlike > alike
}

// columnOf leaves out the cells that are absent.
func columnOf(rows [][]string, i int) (column []string) {
	for _, row := range rows {
		if i < len(row) && !isAbsent(row[i]) {
			column = append(column, row[i])
		}
	}
	return column
}

func mostly[T any](items []T, is func(T) bool) bool { return 2*count(items, is) > len(items) }

func count[T any](items []T, is func(T) bool) (n int) {
	for _, item := range items {
		if is(item) {
			n++
		}
	}
	return n
}

// secondHeader finds a title above one column, which no count of cells can show:
// more words come first, and then only values.
func secondHeader(first []string, below [][]string) (name string, ok bool) {
	const longestTitle, enough = 5, 3
	if len(first) > 1 {
		return "", false
	}
	values := 0
	for i, row := range below {
		switch k := kindOf(row[0]); {
		case k == word && (values > 0 || i >= longestTitle):
			return "", false
		case k == word:
			name = row[0]
		case k != absent:
			values++
		}
	}
	return name, name != "" && !digits.MatchString(name) && values >= enough
}

// A kind is what a cell looks like.
type kind int

const (
	absent kind = iota // empty, or a word for null
	word
	number
	figure // other digits and punctuation, such as a date
	truth
	identifier // a UUID, a digest, an address
)

var (
	numberSyntax     = regexp.MustCompile(`^[-+]?[$€£]?[.,]?\d[\d.,]*([eE][-+]?\d+)?%?$`)
	figureSyntax     = regexp.MustCompile(`^[-+(]?\d[-+\d.,:/() TZ]*( ?(UTC|AM|PM))?$`)
	identifierSyntax = regexp.MustCompile(`^([[:xdigit:]][-[:xdigit:]]{15,}|\w+://\S+|\S+@\S+\.\w+)$`)
	month            = regexp.MustCompile(`(?i)\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|tember|ober|ember)?\b`)
	digits           = regexp.MustCompile(`\d+`)
)

func isAbsent(cell string) bool {
	switch strings.ToLower(strings.TrimSpace(cell)) {
	case "", "null", `\n`, `\\n`, "nan", "na", "n/a", "none", "-", "nat", "<na>", "__null__":
		return true
	}
	return false
}

func kindOf(cell string) kind {
	cell = strings.TrimSpace(cell)
	switch strings.ToLower(cell) {
	case "true", "false":
		return truth
	case "inf", "-inf", "infinity", "-infinity":
		return number
	}
	switch {
	case isAbsent(cell):
		return absent
	case !strings.ContainsAny(cell, "0123456789@/"):
		return word
	case numberSyntax.MatchString(cell):
		return number
	case figureSyntax.MatchString(cell), figureSyntax.MatchString(month.ReplaceAllString(cell, "1")):
		return figure
	case identifierSyntax.MatchString(cell):
		return identifier
	}
	return word
}

// isUnlike holds for a cell above values that are all of other kinds.
func isUnlike(cell string, column []string) bool {
	own := kindOf(cell)
	return own != absent && len(column) > 0 && !slices.ContainsFunc(column, func(other string) bool {
		k := kindOf(other)
		return k == own || k == word
	})
}

func isAlike(cell string, column []string) bool {
	switch own := kindOf(cell); {
	case own == absent:
		return false
	case own != word:
		return len(column) == 0 || slices.ContainsFunc(column, func(other string) bool { return kindOf(other) == own })
	}
	// Most of the column repeats it, as with a bucket's name, or all but its digits, as with ORD-1001.
	pattern := digits.ReplaceAllString(cell, "0")
	return mostly(column, func(other string) bool {
		return other == cell || len(cell)-len(pattern) >= 2 && digits.ReplaceAllString(other, "0") == pattern
	})
}

// isLabel tells a number that names its column: a year, or one of a series, above measures.
func isLabel(first []string, below [][]string, i int) bool {
	if !isYear(first[i]) && !isInSeries(first, i) {
		return false
	}
	column := columnOf(below, i)
	hasFraction := func(cell string) bool { return kindOf(cell) == number && strings.ContainsAny(cell, ".,") }
	isAboveFractions := len(column) > 0 && !hasFraction(first[i]) && count(column, hasFraction) == len(column)
	if isYear(first[i]) && !mostly(column, isYear) {
		return count(first, isYear) > 1 || isAboveFractions
	}
	isWord := func(cell string) bool { return kindOf(cell) == word }
	hasSeriesToo := func(row []string) bool { return isInSeries(row, i) }
	standsOut := isAboveFractions || len(column) > 0 && !mostly(below, hasSeriesToo)
	return standsOut && isInSeries(first, i) && slices.ContainsFunc(first, isWord)
}

func isYear(cell string) bool {
	year, _ := strconv.Atoi(cell)
	return year >= 1800 && year <= 2200
}

// isInSeries holds for one of three numbers or more that count in even steps.
func isInSeries(row []string, i int) bool {
	at := func(j int) float64 {
		if j < 0 || j >= len(row) {
			return math.NaN()
		}
		n, err := strconv.ParseFloat(strings.TrimSuffix(row[j], "%"), 64)
		if err != nil {
			return math.NaN()
		}
		return n
	}
	for from := i - 2; from <= i; from++ {
		if step := at(from+1) - at(from); step != 0 && step == at(from+2)-at(from+1) {
			return true
		}
	}
	return false
}
