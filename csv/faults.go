package csv

import (
	"errors"
	"fmt"

	"github.com/inputformat/inputformat"
)

// A fault is something wrong with a row, rather than with getting it.
type fault string

func (f fault) Error() string { return string(f) }

type remedy = inputformat.Remedy

// faultf returns a fault with the settings that help.
func faultf(remedies []remedy, format string, args ...any) error {
	return inputformat.Advise(fault(fmt.Sprintf(format, args...)), remedies...)
}

var (
	skipTitle = remedy{When: "if a title stands above the header", Field: "SkipLines"}
	noQuotes  = remedy{When: "if quotes are ordinary text", Field: "NoQuotes", Value: true}
)

var (
	errOpenQuote  = faultf([]remedy{noQuotes}, "a quote is never closed")
	errAfterQuote = faultf([]remedy{{When: "if quotes in cells come after a backslash", Field: "Escape"}, noQuotes}, "text follows a closing quote")
	errOpenEscape = faultf(nil, "the data ends with an escape")
	errMultiline  = faultf([]remedy{{Field: "SingleLine", Value: false}}, "a cell goes on past its line")
	errEncoding   = faultf([]remedy{{When: "if it is windows-1252 or some other", Field: "Encoding"}}, "the text is not UTF-8")
	errEmptyRow   = faultf([]remedy{
		{When: "if that is a blank line", Field: "EmptyRows", Value: Skip},
		{When: "if it is a record", Field: "EmptyRows", Value: Keep},
	}, "a row holds only separators")

	errIncomplete = errors.New("the row goes on")
	errWide       = fmt.Errorf("%w: a row has more than %d cells", inputformat.ErrTooLarge, maxColumns)
)

func errTooLong(limit int64) error {
	err := fmt.Errorf("%w: a row is longer than the limit of %d bytes, or a quote is never closed", inputformat.ErrTooLarge, limit)
	return inputformat.Advise(err, noQuotes, remedy{When: "to allow more", Field: "MaxLength"})
}

func errNoColumn(names []string, column string) error {
	return fmt.Errorf("%w: there is no column %q, only %.1000s", inputformat.ErrUnsupported, column, fmt.Sprintf("%q", names))
}
