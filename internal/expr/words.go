package expr

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/inputformat/inputformat/internal/dates"
)

var (
	// A loose date may have the day or the month first, or the month's name.
	looseDate = regexp.MustCompile(`^\d\d?[-/_.](\d\d?[-/_.])?(19|20)\d\d\b|^\d\d?[-/]\d\d?[-/]\d\d\b|` +
		`(?i)^[-/_. \d]*(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|tember|ober|ember)?[-/_., ]*\d`)
	versionSyntax = regexp.MustCompile(`^v?\d+(\.\d+)*$`)
	zeroParts     = regexp.MustCompile(`(\.0+)+$`)
	runs          = regexp.MustCompile(`\d+|\D`)
)

// IsNullWord reports whether a text is empty, or is how some writer spells a null.
func IsNullWord(text string) bool {
	text = strings.TrimSpace(text)
	isWord := func(word string) bool { return strings.EqualFold(word, text) }
	return text == "" || !startsLikeNumber(text) && slices.ContainsFunc([]string{"null", "none", `\n`, "__null__", "nat", "<na>"}, isWord)
}

// needsQuotes reports whether a value means something other than its text when it is bare.
func needsQuotes(value string) bool {
	_, isClock := dates.ParseClock(value)
	return IsNumber(value) || isDate(value) || isClock || isTruth(value) || strings.EqualFold(value, "NaN") || value == HiveNull ||
		strings.ContainsAny(value, "0123456789") && looseDate.MatchString(value)
}

func isDigit(b byte) bool { return b-'0' < 10 }

func startsLikeNumber(text string) bool {
	return text != "" && (isDigit(text[0]) || text[0] == '-' || text[0] == '+' || text[0] == '.')
}

func isDate(text string) bool {
	_, ok := dates.Parse(text)
	return ok
}

func isTruth(text string) bool {
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

// isAlike reports whether two texts differ only in their digits, as the weeks 2026-09 and 2026-14 do.
func isAlike(a, b string) bool {
	return slices.EqualFunc([]byte(a), []byte(b), func(x, y byte) bool { return x == y || isDigit(x) && isDigit(y) })
}

func compareVersions(a, b string) int {
	bare := func(version string) string { return zeroParts.ReplaceAllString(strings.TrimPrefix(version, "v"), "") }
	return compareRuns(bare(a), bare(b))
}

// compareRuns orders texts with their runs of digits taken as numbers.
func compareRuns(a, b string) int {
	return slices.CompareFunc(runs.FindAllString(a, -1), runs.FindAllString(b, -1), func(x, y string) int {
		if isDigit(x[0]) && isDigit(y[0]) {
			x, y = strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
			return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
		}
		return cmp.Compare(x, y)
	})
}

var escapedByte = regexp.MustCompile(`\\x[[:xdigit:]]{2}`)

// EscapeBytes writes bytes as a condition's value: \xNN stands for a byte that is not UTF-8.
func EscapeBytes(b []byte) string {
	var text strings.Builder
	escapable := escapedByte.ReplaceAllStringFunc(string(b), func(lookalike string) string { return `\x5c` + lookalike[1:] })
	for char := range strings.SplitSeq(escapable, "") {
		if !utf8.ValidString(char) {
			char = fmt.Sprintf(`\x%02x`, char)
		}
		text.WriteString(char)
	}
	return text.String()
}

// UnescapeBytes undoes [EscapeBytes].
func UnescapeBytes(text string) string {
	return escapedByte.ReplaceAllStringFunc(text, func(escape string) string {
		b, _ := hex.DecodeString(escape[2:]) // it is well formed
		return string(b)
	})
}
