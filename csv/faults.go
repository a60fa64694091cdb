package csv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/inputformat/inputformat"
)

// A fault is something wrong with a row, rather than with getting it.
type fault struct {
	kind     error // one of package inputformat's
	text     string
	remedies []remedy
	// ofCutting says that escapes, if they were not expected, could be the cause.
	ofCutting bool
}

func (f *fault) Error() string { return f.text }

type remedy = inputformat.Remedy

// faultf is for a row that cannot be read under the present settings.
func faultf(remedies []remedy, format string, args ...any) *fault {
	return &fault{kind: inputformat.ErrCorrupt, text: fmt.Sprintf(format, args...), remedies: remedies}
}

// miscutf is for one whose cells or quotes do not come out right.
func miscutf(remedies []remedy, format string, args ...any) *fault {
	f := faultf(remedies, format, args...)
	f.ofCutting = true
	return f
}

// doubtf is for one that can be read in two ways. That is no damage, so it is never skipped.
func doubtf(remedies []remedy, format string, args ...any) *fault {
	f := faultf(remedies, format, args...)
	f.kind = inputformat.ErrUnsupported
	return f
}

var (
	skipTitle  = remedy{When: "if a title stands above the header", Field: "SkipLines"}
	noQuotes   = remedy{When: "if quotes are ordinary text", Field: "NoQuotes", Value: true}
	noHeader   = remedy{When: "if there is no header", Field: "NoHeader", Value: true}
	ifSpark    = remedy{When: "if Spark wrote it", Field: "Format", Value: "csv.Spark"}
	ifPostgres = remedy{When: "if PostgreSQL's COPY wrote it", Field: "Format", Value: "csv.Postgres"}
	ifEscaped  = remedy{When: "if a backslash escapes in every cell, as for MySQL and Snowflake", Field: "Escape", Value: byte('\\')}

	headerOrNot = []remedy{noHeader, {When: "if there is one", Field: "Header", Value: true}}
	keepOrSkip  = []remedy{{When: "if that is a record", Field: "EmptyRows", Value: Keep}, {When: "if it is not", Field: "EmptyRows", Value: Skip}}
)

var (
	errOpenQuote      = miscutf([]remedy{noQuotes}, "a quote is never closed")
	errAfterQuote     = miscutf([]remedy{noQuotes}, "text follows a closing quote")
	errMultiline      = miscutf([]remedy{{Field: "SingleLine", Value: false}}, "a cell goes on past its line")
	errOpenEscape     = faultf(nil, "a row ends with an escape")
	errEncoding       = faultf([]remedy{{When: "if it is windows-1252 or some other", Field: "Encoding"}}, "the text is not UTF-8")
	errEmptyRow       = faultf(keepOrSkip, "a row holds only separators")
	errBlankLine      = doubtf(keepOrSkip, "a table of one column has a blank line, as databases write a null")
	errNeedlessEscape = doubtf([]remedy{{When: "if it was unloaded without ESCAPE", Field: "Escape", Value: byte(0)}}, "a backslash escapes nothing")

	errIncomplete = errors.New("the row goes on")
	errWide       = &fault{kind: inputformat.ErrTooLarge, text: fmt.Sprintf("a row has more than %d cells", maxColumns)}
)

func errTooLong(limit int64) error {
	f := miscutf([]remedy{noQuotes, {When: "to allow more", Field: "MaxLength"}}, "a row is longer than the limit of %d bytes, or a quote is never closed", limit)
	f.kind = inputformat.ErrTooLarge
	return f
}

// backslashes is what some text shows of escapes.
type backslashes struct{ beforeQuote, beforeSeparator bool }

func (b backslashes) and(text []byte, separator byte) backslashes {
	text = text[:min(len(text), maxSample)]
	precedes := func(next byte) bool { return bytes.Contains(text, []byte{'\\', next}) }
	return backslashes{b.beforeQuote || precedes('"'), b.beforeSeparator || precedes(separator) || precedes('\n') || precedes('\r')}
}

// blaming returns the fault with the advice that escapes near it call for.
func (f *fault) blaming(b backslashes) *fault {
	var remedies []remedy
	switch {
	case !f.ofCutting:
		return f
	case b.beforeQuote:
		remedies = []remedy{ifSpark, ifEscaped}
	case b.beforeSeparator:
		remedies = []remedy{ifEscaped}
	default:
		return f
	}
	isBesideThePoint := func(r remedy) bool { return r.Field == "SkipLines" || r.Field == "NoQuotes" && b.beforeQuote }
	remedies = append(remedies, slices.DeleteFunc(slices.Clone(f.remedies), isBesideThePoint)...)
	return &fault{kind: f.kind, text: f.text + ", and backslashes there look like escapes", remedies: remedies}
}

// on returns the error that users see. The line is 0 if it is not known.
func (f *fault) on(line int64) error {
	place := ""
	if line > 0 {
		place = fmt.Sprintf("line %d: ", line)
	}
	return inputformat.Advise(fmt.Errorf("%w: %s%s", f.kind, place, f.text), f.remedies...)
}
