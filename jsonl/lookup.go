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

// maxArrayDepth is how many arrays a path leads through. Each is parsed again for the next.
const maxArrayDepth = 32

// lookUp returns the value that a field takes from an object, or nil.
func lookUp(object []byte, f bind.Field) []byte {
	aliases := f.Aliases
	f.Aliases = nil
	value, isFound := findName(object, f, maxArrayDepth)
	for i := 0; i < len(aliases) && !isFound; i++ {
		value, isFound = findName(object, bind.Field{Name: aliases[i]}, maxArrayDepth)
	}
	if !isFound {
		return nil
	}
	return value
}

// findName prefers the name as it is spelled to another letter case, and that to a path such as addr.city. Of two equal keys, the
// last counts. A path through an array gives an array. It does so even if the name is not found, since no item has it.
func findName(object []byte, f bind.Field, arrays int) (found []byte, isFound bool) {
	isExact := false
	for key, value := range members(object) {
		if key == f.Name || !isExact && f.Find([]string{key}) == 0 {
			found, isExact = value, key == f.Name
		}
	}
	if found != nil || !strings.Contains(f.Name, ".") {
		return found, found != nil
	}
	for key, value := range members(object) {
		if rest, isStep := unmarshal.CutStep(f.Name, key); isStep {
			found, isFound = findWithin(value, rest, arrays)
		}
	}
	return found, isFound
}

func findWithin(value []byte, name string, arrays int) (_ []byte, isFound bool) {
	if value[0] != '[' || arrays == 0 {
		return findName(value, bind.Field{Name: name}, arrays)
	}
	var all [][]byte
	for item := range items(value) {
		inner, has := findWithin(item, name, arrays-1)
		if inner == nil {
			inner = []byte("null")
		}
		all, isFound = append(all, inner), isFound || has
	}
	return slices.Concat([]byte("["), bytes.Join(all, []byte(",")), []byte("]")), isFound
}

// keysOf lists an object's keys, for a message.
func keysOf(object []byte) string {
	var keys []string
	for key := range members(object) {
		keys = append(keys, key)
	}
	return fmt.Sprintf("%.500s", fmt.Sprintf("%q", keys))
}
