package expr

import (
	"errors"
	"strings"
	"unicode/utf8"
)

// NewLike returns SQL's "column LIKE pattern ESCAPE escape". The escape may be empty. In the
// condition, the pattern's escape is always a backslash.
func NewLike(column, pattern, escape string) (Condition, error) {
	if utf8.RuneCountInString(escape) > 1 {
		return Condition{}, errors.New("ESCAPE takes one character")
	}
	var stored strings.Builder
	isEscaped := false
	for char := range strings.SplitSeq(pattern, "") {
		switch {
		case char == escape && !isEscaped:
			isEscaped = true
			continue
		case isEscaped, char == `\`:
			char = EscapeLike(char)
		}
		stored.WriteString(char)
		isEscaped = false
	}
	if isEscaped {
		return Condition{}, errors.New("the pattern ends with its escape")
	}
	return Condition{Operator: Like, Column: column, Values: []string{stored.String()}}, nil
}

// EscapeLike returns the stored pattern that matches only the text itself.
var EscapeLike = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace

// A Pattern is that of a LIKE, made ready. Each step is a text to match as it is, or a wildcard.
type Pattern []step

type step struct {
	text     string
	wildcard byte // % for any text, _ for any one character, or else 0
}

// NewPattern takes a pattern as a [Condition] has it.
func NewPattern(stored string) Pattern {
	p := Pattern{{}} // it starts with a text, which may be empty
	for i := 0; i < len(stored); i++ {
		if stored[i] == '%' || stored[i] == '_' {
			p = append(p, step{wildcard: stored[i]})
			continue
		}
		if stored[i] == '\\' && i+1 < len(stored) {
			i++
		}
		if p[len(p)-1].wildcard != 0 {
			p = append(p, step{})
		}
		p[len(p)-1].text += stored[i : i+1]
	}
	return p
}

// Prefix returns what every match starts with.
func (p Pattern) Prefix() string { return p[0].text }

// Match reports whether all of a text matches. When a step fails, the last % takes
// more of the text, and the steps after that % are tried again.
func (p Pattern) Match(text string) bool {
	var retry Pattern // the steps after the last %
	var retryAt string
	for {
		switch {
		case len(p) == 0 && text == "", len(p) == 1 && p[0].wildcard == '%':
			return true
		case len(p) > 0 && p[0].wildcard == '%':
			retry, retryAt = p[1:], text
		case len(p) > 0 && p[0].wildcard == '_' && text != "":
			p, text = p[1:], afterRune(text)
			continue
		case len(p) > 0 && p[0].wildcard == 0 && strings.HasPrefix(text, p[0].text):
			p, text = p[1:], text[len(p[0].text):]
			continue
		case retryAt == "":
			return false
		default:
			retryAt = afterRune(retryAt)
		}
		skipped := strings.Index(retryAt, retry[0].text) // which is 0 for a wildcard
		if skipped < 0 {
			return false
		}
		retryAt = retryAt[skipped:]
		p, text = retry, retryAt
	}
}

func afterRune(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return text[size:]
}
