package jsonl

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/jsonl/internal/unmarshal"
)

// ErrNotJSON is wrapped, together with [inputformat.ErrCorrupt], by the error for text that has
// broken syntax or is not UTF-8. It tells such text from damaged compression, and from a record
// that does not fit its type.
var ErrNotJSON error = fault("not JSON")

var (
	errNotUTF8   = notJSON("the text is not UTF-8")
	errTruncated = notJSON("it is truncated")
)

var errNoObject = fmt.Errorf("%w: partitions can be added only to records that are JSON objects", inputformat.ErrUnsupported)

// An unfit record is sound JSON that does not fit the record's type, or cannot be held against the
// condition. That is no damage, so [inputformat.Skip] does not pass over it; [Views.Reject] does.
type unfit struct{ error }

func (u unfit) Unwrap() error { return u.error }

// withBetterType adds to an error of encoding/json the type that would take the value.
func withBetterType(err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	kind, _, _ := strings.Cut(mismatch.Value, " ")
	better := map[string]string{"number": "float64 or json.Number", "array": "slice", "object": "struct or map"}[kind]
	return fmt.Errorf("%w; a field of type %s would take it", err, cmp.Or(better, kind))
}

// A fault is something wrong with the text, rather than with getting it.
type fault string

func (f fault) Error() string { return string(f) }

func faultf(remedies []inputformat.Remedy, format string, args ...any) error {
	return inputformat.Advise(fault(fmt.Sprintf(format, args...)), remedies...)
}

func notJSON(why string) error { return fmt.Errorf("%w: %s", ErrNotJSON, why) }

var setShape = []inputformat.Remedy{{Field: "Shape"}}

func shapeIf(when string, shape Shape) inputformat.Remedy {
	return inputformat.Remedy{When: when, Field: "Shape", Value: shape}
}

const (
	unexpectedEnd = "unexpected end of JSON input"
	longestWord   = len("-Infinity") // that foreignSyntax knows
)

// explainLine says what the syntax error in a line is, and what helps.
func explainLine(line []byte, syntax error) error {
	why := fmt.Errorf("%w: %w", ErrNotJSON, syntax)
	if syntax.Error() == unexpectedEnd {
		why = errSpansLines(line)
	} else if foreign := foreignSyntax(line); foreign != "" {
		why = notJSON(foreign)
	}
	return inputformat.Advise(why, inputformat.Remedy{When: "to leave out such lines", Field: "Reject"})
}

func errSpansLines(line []byte) error {
	remedies := []inputformat.Remedy{shapeIf("if records span lines", Concatenated)}
	if line[0] == '[' {
		remedies = append(remedies, shapeIf("if arrays of the records do", Array))
	}
	return inputformat.Advise(notJSON("a value does not end on its line"), remedies...)
}

// explainValue says what the syntax error in a value is.
func explainValue(text []byte) error {
	return notJSON(cmp.Or(foreignSyntax(text), unmarshal.Check(text).Error()))
}

var (
	// These start one byte before the one that JSON has no place for, since nan begins as null does.
	nonFinite = regexp.MustCompile(`(?s)^(?:.(NaN|Infinity|Inf|inf)|(nan))`)
	comment   = regexp.MustCompile(`(?s)^.(//|/\*|#)`)
)

// foreignSyntax describes the first fault of a text, if it is one that other
// dialects allow. Otherwise it returns "".
func foreignSyntax(text []byte) string {
	syntax, ok := errors.AsType[*json.SyntaxError](unmarshal.Check(text))
	if !ok || syntax.Offset == 0 {
		return ""
	}
	at := int(syntax.Offset) - 1
	around := cmp.Or(string(text[max(0, at-1):at]), " ") + string(text[at:min(len(text), at+len("Infinity"))])
	if m := nonFinite.FindStringSubmatch(around); m != nil {
		return fmt.Sprintf("it holds %s, and JSON has neither NaN nor Infinity; its writer must put null or a string there", m[1]+m[2])
	}
	if comment.MatchString(around) {
		return "it holds a comment, and JSON has none"
	}
	return ""
}
