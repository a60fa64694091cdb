package glob

import (
	"errors"
	"fmt"
	"path"
	"strings"
)

const (
	special         = `\*?[]{},`
	maxAlternatives = 10_000
)

var errSyntax = errors.New(`bad pattern (write \ before a literal \, [ or {)`)

// Escape returns a pattern that matches only s.
func Escape(s string) string {
	var b strings.Builder
	for i := range len(s) {
		if strings.IndexByte(special, s[i]) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(s[i])
	}
	return b.String()
}

// Literal returns the unescaped text before the first wildcard or brace, and
// whether that is the whole pattern.
func Literal(pattern string) (text string, whole bool) {
	var b strings.Builder
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '*', '?', '[', '{':
			return b.String(), false
		case '\\':
			i++
			if i == len(pattern) {
				return b.String(), false
			}
		}
		b.WriteByte(pattern[i])
	}
	return b.String(), true
}

// SplitList cuts a list of patterns at the commas outside braces and brackets.
func SplitList(list string) []string {
	var items []string
	for {
		comma := find(list, ',')
		if comma < 0 {
			return append(items, list)
		}
		items, list = append(items, list[:comma]), list[comma+1:]
	}
}

// find returns the index of the first c outside escapes, brackets and braces.
func find(pattern string, c byte) int {
	depth, inClass := 0, false
	for i := 0; i < len(pattern); i++ {
		switch b := pattern[i]; {
		case b == '\\':
			i++
		case inClass:
			inClass = b != ']'
		case b == c && depth == 0:
			return i
		case b == '[':
			inClass = true
		case b == '{':
			depth++
		case b == '}' && depth > 0:
			depth--
		}
	}
	return -1
}

func expandBraces(pattern string) ([]string, error) {
	open := find(pattern, '{')
	if open < 0 {
		return []string{pattern}, nil
	}
	before, after := pattern[:open], pattern[open+1:]
	end := find(after, '}')
	if end < 0 {
		return nil, errSyntax
	}
	var all []string
	for _, choice := range SplitList(after[:end]) {
		expanded, err := expandBraces(before + choice + after[end+1:])
		if err != nil {
			return nil, err
		}
		all = append(all, expanded...)
		if len(all) > maxAlternatives {
			return nil, fmt.Errorf("braces give more than %d alternatives", maxAlternatives)
		}
	}
	return all, nil
}

// parse cuts a pattern without braces into segments.
func parse(pattern string) ([]segment, error) {
	var segments []segment
	for text := range strings.SplitSeq(pattern, "/") {
		prefix, whole := Literal(text)
		g := segment{prefix: prefix}
		if !whole {
			g.pattern = caretNegation(text)
			if _, err := path.Match(g.pattern, ""); err != nil {
				return nil, errSyntax
			}
		}
		segments = append(segments, g)
	}
	return segments, nil
}

// caretNegation rewrites [!a] as [^a], the only form that path.Match knows.
func caretNegation(pattern string) string {
	open := find(pattern, '[')
	if open < 0 {
		return pattern
	}
	class := pattern[open+1:]
	if strings.HasPrefix(class, "!") {
		class = "^" + class[1:]
	}
	return pattern[:open+1] + caretNegation(class)
}
