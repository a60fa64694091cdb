// Package hive reads and writes the partitions in a URL: directories named key=value.
package hive

import (
	"fmt"
	"iter"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"
)

// null is the value that Hive writes for a partition that is null.
const null = "__HIVE_DEFAULT_PARTITION__"

// A Partition is one directory, decoded.
type Partition struct {
	Key, Value string
	Null       bool
}

// Partitions yields those of a URL, outermost first.
func Partitions(url string) iter.Seq[Partition] {
	return func(yield func(Partition) bool) {
		for dir := range strings.SplitSeq(url[:max(0, strings.LastIndexByte(url, '/'))], "/") {
			key, value, ok := strings.Cut(dir, "=")
			if !ok || key == "" {
				continue
			}
			p := Partition{Key: unescape(key), Null: value == null}
			if !p.Null {
				p.Value = unescape(value)
			}
			if !yield(p) {
				return
			}
		}
	}
}

// Find returns the outermost partition with a key, in any letter case.
func Find(url, key string) (Partition, bool) {
	for p := range Partitions(url) {
		if strings.EqualFold(p.Key, key) {
			return p, true
		}
	}
	return Partition{}, false
}

var escapeSequence = regexp.MustCompile(`%[[:xdigit:]]{2}`)

// unescape leaves plus signs and stray percent signs alone, as Hive does.
func unescape(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	return escapeSequence.ReplaceAllStringFunc(s, func(sequence string) string {
		b, _ := url.PathUnescape(sequence) // it is well formed
		return b
	})
}

// AppendValue appends a partition's value as Hive writes it, so that the value stays within one directory's
// name: "a/b" becomes "a%2Fb". As in Hive, an empty value is the same as null.
func AppendValue(b, value []byte) []byte {
	switch string(value) {
	case "":
		return append(b, null...)
	case null:
		return append(append(b, "%5F"...), null[1:]...)
	}
	return AppendEscaped(b, value)
}

// AppendEscaped appends a key or a value with Hive's special characters escaped, and any bytes that are not UTF-8.
func AppendEscaped(b, text []byte) []byte {
	isUTF8 := utf8.Valid(text)
	for _, c := range text {
		if isSpecial[c] || c >= utf8.RuneSelf && !isUTF8 {
			b = fmt.Appendf(b, "%%%02X", c)
		} else {
			b = append(b, c)
		}
	}
	return b
}

var isSpecial = func() (table [256]bool) {
	for c := range byte(utf8.RuneSelf) {
		table[c] = c < ' ' || strings.IndexByte("\"#%'*/:=?\\\x7f{[]^", c) >= 0
	}
	return table
}()
