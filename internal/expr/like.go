package expr

import (
	"errors"
	"regexp"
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
	for _, char := range strings.Split(pattern, "") {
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

// A Pattern is that of a LIKE, made ready: % is any text, and _ is any one character.
type Pattern struct {
	// Prefix is what every match starts with.
	Prefix string

	pieces []string       // the texts between the %s
	regexp *regexp.Regexp // in place of the pieces, if there is a _
}

// NewPattern takes a pattern as a [Condition] has it.
func NewPattern(stored string) (*Pattern, error) {
	p := &Pattern{}
	var piece, syntax strings.Builder
	hasAnyOne, isEscaped := false, false
	for _, char := range strings.Split(stored, "") {
		switch {
		case char == `\` && !isEscaped:
			isEscaped = true
		case isEscaped || char != "%" && char != "_":
			piece.WriteString(char)
			syntax.WriteString(regexp.QuoteMeta(char))
			isEscaped = false
		default:
			p.pieces, hasAnyOne = append(p.pieces, piece.String()), hasAnyOne || char == "_"
			piece.Reset()
			syntax.WriteString(map[string]string{"%": ".*", "_": "."}[char])
		}
	}
	p.pieces = append(p.pieces, piece.String())
	p.Prefix = p.pieces[0]
	var err error
	if hasAnyOne {
		p.regexp, err = regexp.Compile("(?s)^" + syntax.String() + "$")
	}
	return p, err
}

// Match reports whether all of a text matches.
func (p *Pattern) Match(text string) bool {
	rest, isMatch := strings.CutPrefix(text, p.Prefix)
	last := len(p.pieces) - 1
	switch {
	case !isMatch:
		return false
	case p.regexp != nil:
		return p.regexp.MatchString(text)
	case last == 0:
		return rest == ""
	}
	for i := 1; i < last && isMatch; i++ {
		_, rest, isMatch = strings.Cut(rest, p.pieces[i])
	}
	return isMatch && strings.HasSuffix(rest, p.pieces[last])
}
