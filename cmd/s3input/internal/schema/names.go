package schema

import (
	"fmt"
	"go/doc"
	"go/token"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsTypeName reports whether a file from [Type.GoFile] can declare a type of this name.
func IsTypeName(name string) bool {
	return token.IsIdentifier(name) && !doc.IsPredeclared(name) && !slices.Contains([]string{"_", "main", "init", "time", "tabular"}, name)
}

var initialisms = strings.Fields("API ARN CPU CSV DNS HTML HTTP HTTPS ID IP JSON SKU SQL TCP TLS TTL UDP URI URL UTC UUID XML")

// goName returns an exported name for a column: OrderID for "order id" and "orderId", and X2026 for "2026".
func goName(column string) string {
	words := wordsOf(column)
	for i, word := range words {
		first, size := utf8.DecodeRuneInString(word)
		words[i] = string(unicode.ToUpper(first)) + strings.ToLower(word[size:])
		if upper := strings.ToUpper(word); slices.Contains(initialisms, upper) {
			words[i] = upper
		}
	}
	name := strings.Join(words, "")
	if !token.IsExported(name) {
		return "X" + name
	}
	return name
}

// wordsOf cuts a name at all that is no letter or digit, and before a capital that follows a small letter.
func wordsOf(name string) []string {
	var spaced []rune
	for _, r := range name {
		switch {
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			r = ' '
		case unicode.IsUpper(r) && len(spaced) > 0 && !unicode.IsUpper(spaced[len(spaced)-1]):
			spaced = append(spaced, ' ')
		}
		spaced = append(spaced, r)
	}
	return strings.Fields(string(spaced))
}

// names counts how often each name was asked for in one scope.
type names map[string]int

// distinct returns the name, and from its second use on a name such as Price_2. No result of goName has an underscore.
func (n names) distinct(name string) string {
	n[name]++
	if n[name] == 1 {
		return name
	}
	return n.distinct(fmt.Sprintf("%s_%d", name, n[name]))
}
