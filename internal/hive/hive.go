// Package hive reads and writes the partitions in a URL: directories named key=value.
package hive

import (
	"fmt"
	"iter"
	"net/url"
	"regexp"
	"strings"
)

// null is the value that Hive writes for a partition that is null.
const null = "__HIVE_DEFAULT_PARTITION__"

// A Partition is one directory, decoded.
type Partition struct {
	Key, Value string
	Null       bool
}

// Partitions yields the partitions in a URL, outermost first.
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

// Dir returns a partition's directory as Hive names it, so that the value stays within that one name: "kind=a%2Fb/"
// for the value "a/b". As in Hive, an empty value is the same as null.
func Dir(key, value string) string {
	switch value {
	case "":
		return escape(key) + "=" + null + "/"
	case null:
		return escape(key) + "=%5F" + null[1:] + "/"
	}
	return escape(key) + "=" + escape(value) + "/"
}

func escape(text string) string {
	var b []byte
	for _, c := range []byte(text) {
		if c < ' ' || strings.IndexByte("\"#%'*/:=?\\\x7f{[]^", c) >= 0 {
			b = fmt.Appendf(b, "%%%02X", c)
		} else {
			b = append(b, c)
		}
	}
	return string(b)
}
