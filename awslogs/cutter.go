package awslogs

import (
	"strings"
)

// A cutter takes the fields off a line that has spaces between them. A client's text
// stands in quotes, and may hold more of those, so only what follows tells which one closes it.
type cutter struct {
	rest     string
	cells    []string
	isBroken bool
}

// A test is shown what follows a quote and its space.
type test func(after string) bool

// words takes up to n fields that have no quotes.
func (c *cutter) words(n int) {
	for ; n > 0 && c.rest != ""; n-- {
		var word string
		word, c.rest, _ = strings.Cut(c.rest, " ")
		c.cells = append(c.cells, word)
	}
}

// phrase takes a field that has no quotes, but may have spaces. It ends at the first space after which
// the line fits. If no space before the line's first quote will do, the field is one word.
func (c *cutter) phrase(fits test) {
	for i := 0; i < len(c.rest) && c.rest[i] != '"'; i++ {
		if c.rest[i] == ' ' && fits(c.rest[i+1:]) {
			c.cells, c.rest = append(c.cells, c.rest[:i]), c.rest[i+1:]
			return
		}
	}
	c.words(1)
}

// quoted takes a field that may be in quotes. It ends where search finds one that passes
// the first test, or failing that the next.
func (c *cutter) quoted(search func(text string, fits test) int, tests ...test) {
	text, isQuoted := strings.CutPrefix(c.rest, `"`)
	if !isQuoted {
		c.words(1)
		return
	}
	for _, fits := range tests {
		if end := search(text, fits); end >= 0 {
			c.cells, c.rest = append(c.cells, text[:end]), text[min(end+len(`" `), len(text)):]
			return
		}
	}
	c.rest, c.isBroken = "", true
}

// all takes the fields that are left.
func (c *cutter) all() {
	for c.rest != "" {
		c.quoted(firstQuote, anything)
	}
}

func closes(text string, quote int, fits test) bool {
	after, hasSpace := strings.CutPrefix(text[quote+1:], " ")
	return (hasSpace || after == "") && fits(after)
}

func firstQuote(text string, fits test) int {
	for from := 0; ; {
		i := strings.IndexByte(text[from:], '"')
		if i < 0 {
			return -1
		}
		if closes(text, from+i, fits) {
			return from + i
		}
		from += i + 1
	}
}

func lastQuote(text string, fits test) int {
	i := strings.LastIndexByte(text, '"')
	for i >= 0 && !closes(text, i, fits) {
		i = strings.LastIndexByte(text[:i], '"')
	}
	return i
}

func anything(string) bool           { return true }
func anotherQuote(after string) bool { return strings.HasPrefix(after, `"`) }

// word returns the nth, counted from 0, or nothing.
func word(text string, n int) (word string) {
	for range n + 1 {
		word, text, _ = strings.Cut(text, " ")
	}
	return word
}

func isNumberOrNull(word string) bool {
	return word == null || word != "" && strings.Trim(word, "0123456789") == ""
}

// positional is part of the grammar of a log that has no header.
type positional struct{}

func (positional) isRecord([]byte) (bool, error) { return true, nil }
