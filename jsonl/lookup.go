package jsonl

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unsafe"

	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/jsonl/internal/unmarshal"
)

// These functions take valid JSON with no space around it.

// members yields the keys and values of an object, and nothing for any other value. A key is valid as long as the text.
func members(object []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		if object[0] != '{' {
			return
		}
		quoted, rest := cutItem(object[1:])
		for quoted != nil {
			key := unquote(quoted)
			value, afterValue := cutItem(rest)
			if !yield(unsafe.String(unsafe.SliceData(key), len(key)), value) {
				return
			}
			quoted, rest = cutItem(afterValue)
		}
	}
}

// items yields the elements of an array.
func items(array []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		item, rest := cutItem(array[1:])
		for item != nil && yield(item) {
			item, rest = cutItem(rest)
		}
	}
}

// lookUp returns the value that a field takes from an object, or nil.
func lookUp(object []byte, f bind.Field) []byte {
	aliases := f.Aliases
	f.Aliases = nil
	value := lookUpName(object, f)
	for i := 0; i < len(aliases) && value == nil; i++ {
		value = lookUpName(object, bind.Field{Name: aliases[i]})
	}
	return value
}

// lookUpName prefers the name as it is spelled to another letter case, and that to a path. Of two equal keys, the last counts.
func lookUpName(object []byte, f bind.Field) (found []byte) {
	isExact := false
	for key, value := range members(object) {
		if key == f.Name || !isExact && f.Find([]string{key}) == 0 {
			found, isExact = value, key == f.Name
		}
	}
	if found == nil {
		return lookUpPath(object, f.Name)
	}
	return found
}

// lookUpPath follows a name with dots, such as addr.city. Through an array, that gives an array.
func lookUpPath(object []byte, path string) (found []byte) {
	if !strings.Contains(path, ".") {
		return nil
	}
	for key, value := range members(object) {
		if rest, isStep := unmarshal.CutStep(path, key); isStep {
			found = lookUpWithin(value, rest)
		}
	}
	return found
}

func lookUpWithin(value []byte, name string) []byte {
	if value[0] != '[' {
		return lookUp(value, bind.Field{Name: name})
	}
	var all [][]byte
	isFound := false
	for item := range items(value) {
		inner := lookUpWithin(item, name)
		isFound = isFound || inner != nil
		if inner == nil {
			inner = []byte("null")
		}
		all = append(all, inner)
	}
	if !isFound {
		return nil
	}
	return slices.Concat([]byte("["), bytes.Join(all, []byte(",")), []byte("]"))
}

// keysOf lists an object's keys, for a message.
func keysOf(object []byte) string {
	var keys []string
	for key := range members(object) {
		keys = append(keys, key)
	}
	return fmt.Sprintf("%.500s", fmt.Sprintf("%q", keys))
}
