package unmarshal

import (
	"encoding/json"
	"reflect"
	"unsafe"

	"github.com/inputformat/inputformat/internal/structs"
)

// A variable is zero unless its key has come before. It is then decoded over what it has.

// enter is [first], and counts the depth. The caller counts it back.
func (s *state) enter(text []byte, i int, closing byte) (_ int, isItem bool) {
	s.depth++
	if s.depth > maxDepth {
		return failed, false
	}
	return first(text, i, closing)
}

// About what a string's header, a value in an interface, and a map and its entry take.
const stringSize, anySize, mapSize, entrySize = 16, 32, 320, 32

// spend reports whether there is room for n more bytes. The bytes of strings do not count,
// since they are no more than the text.
func (s *state) spend(n int) bool {
	s.spent += int64(n)
	return s.spent <= s.room
}

func pointerTo(t reflect.Type, decode decodeFunc) decodeFunc {
	allocate, size := structs.New(t), int(t.Size())
	return func(s *state, text []byte, i int, p unsafe.Pointer) int {
		pointer := (*unsafe.Pointer)(p)
		if at(text, i) == 'n' {
			*pointer = nil
			return null(text, i)
		}
		if !s.spend(size) {
			return failed
		}
		if *pointer == nil {
			*pointer = allocate(&s.arena)
		}
		return decode(s, text, i, *pointer)
	}
}

func sliceOf(t reflect.Type, decode decodeFunc) decodeFunc {
	empty, size := reflect.MakeSlice(t, 0, 0), t.Elem().Size()
	var last, usual int // lengths; one that repeats is worth allocating at once
	return func(s *state, text []byte, i int, p unsafe.Pointer) int {
		slice := reflect.NewAt(t, p).Elem()
		if at(text, i) != '[' {
			slice.SetZero()
			return null(text, i)
		}
		if !slice.IsNil() { // what encoding/json makes of that depends on the capacity
			return failed
		}
		slice.Set(empty)
		n, hint := 0, usual
		usual = 0 // it is not for the slices within this one
		i, more := s.enter(text, i, ']')
		for ; more; n++ {
			if n == slice.Cap() {
				growth := max(1, n, hint-n)
				if !s.spend(growth * int(size)) {
					return failed
				}
				slice.SetLen(n)
				slice.Grow(max(1, hint-n))
			}
			i, more = next(text, decode(s, text, i, unsafe.Add(slice.UnsafePointer(), uintptr(n)*size)), ']')
		}
		s.depth--
		slice.SetLen(n)
		usual = 0
		if n == last {
			usual = n
		}
		last = n
		return i
	}
}

// sliceOfStrings is a short way for the most common slice.
func sliceOfStrings() decodeFunc {
	var list []string
	return func(s *state, text []byte, i int, p unsafe.Pointer) int {
		slice := (*[]string)(p)
		if at(text, i) != '[' {
			*slice = nil
			return null(text, i)
		}
		if *slice != nil {
			return failed
		}
		i, more := first(text, i, ']')
		for list = reused(list); more; {
			list = append(list, "")
			i, more = next(text, decodeString(s, text, i, unsafe.Pointer(&list[len(list)-1])), ']')
		}
		*slice = s.arena.Strings(list...)
		clear(list)
		if !s.spend(len(list) * stringSize) {
			return failed
		}
		return i
	}
}

func arrayOf(t reflect.Type, decode decodeFunc) decodeFunc {
	length, size := t.Len(), t.Elem().Size()
	return func(s *state, text []byte, i int, p unsafe.Pointer) int {
		if at(text, i) != '[' {
			return null(text, i)
		}
		n := 0
		i, more := s.enter(text, i, ']')
		for ; more; n++ {
			if n < length {
				i = decode(s, text, i, unsafe.Add(p, uintptr(n)*size))
			} else {
				i = skip(text, i, s.depth)
			}
			i, more = next(text, i, ']')
		}
		s.depth--
		for ; n < length; n++ {
			reflect.NewAt(t, p).Elem().Index(n).SetZero()
		}
		return i
	}
}

// mapOf is for keys that are strings.
func mapOf(t reflect.Type, decode decodeFunc) decodeFunc {
	if t == reflect.TypeFor[map[string]any]() {
		return decodeObject
	}
	if t == reflect.TypeFor[map[string]string]() {
		return decodeStringMap
	}
	size := int(t.Elem().Size())
	return func(s *state, text []byte, i int, p unsafe.Pointer) int {
		m := reflect.NewAt(t, p).Elem()
		if at(text, i) != '{' {
			m.SetZero()
			return null(text, i)
		}
		if !s.spend(mapSize + 8*size) { // it has room for so many
			return failed
		}
		if m.IsNil() {
			m.Set(reflect.MakeMap(t))
		}
		key, element := reflect.New(t.Key()).Elem(), reflect.New(t.Elem())
		i, more := s.enter(text, i, '}')
		for more {
			name, end := s.unquote(text, i)
			key.SetString(s.arena.String(name))
			element.Elem().SetZero()
			i, more = next(text, decode(s, text, colon(text, end), element.UnsafePointer()), '}')
			m.SetMapIndex(key, element.Elem())
			if !s.spend(entrySize + size) {
				return failed
			}
		}
		s.depth--
		return i
	}
}

// decodeStringMap is a short way for the most common map.
func decodeStringMap(s *state, text []byte, i int, p unsafe.Pointer) int {
	m := (*map[string]string)(p)
	if at(text, i) != '{' {
		*m = nil
		return null(text, i)
	}
	if *m != nil || !s.spend(mapSize) {
		return failed
	}
	*m = map[string]string{}
	i, more := first(text, i, '}')
	for more && s.spend(entrySize+stringSize) {
		var key, value string
		name, end := s.unquote(text, i)
		key = s.arena.String(name)
		i, more = next(text, decodeString(s, text, colon(text, end), unsafe.Pointer(&value)), '}')
		(*m)[key] = value
	}
	if more {
		return failed
	}
	return i
}

func decodeAny(s *state, text []byte, i int, p unsafe.Pointer) int {
	*(*any)(p), i = s.anyValue(text, i)
	return i
}

func decodeObject(s *state, text []byte, i int, p unsafe.Pointer) int {
	object := (*map[string]any)(p)
	if at(text, i) != '{' {
		*object = nil
		return null(text, i)
	}
	if *object != nil {
		return failed
	}
	*object, i = s.anyObject(text, i)
	return i
}

func (s *state) anyValue(text []byte, i int) (any, int) {
	if !s.spend(anySize) {
		return nil, failed
	}
	switch at(text, i) {
	case '"':
		value, end := s.unquote(text, i)
		return s.arena.String(value), end
	case '{':
		return s.anyObject(text, i)
	case '[':
		return s.anyArray(text, i)
	case 't':
		return true, literal(text, i, "true")
	case 'f':
		return false, literal(text, i, "false")
	}
	end := skipNumber(text, i)
	if end == failed {
		return nil, null(text, i)
	}
	return json.Number(s.arena.String(text[i:end])), end
}

// An entry waits on the state's stack for the end of its object or array, so that the map or slice is made at its size.
type entry struct {
	key   string
	value any
}

// popTo drops the entries above some height.
func (s *state) popTo(height int) {
	clear(s.entries[height:])
	s.entries = s.entries[:height]
	if height == 0 {
		s.entries = reused(s.entries)
	}
}

func (s *state) anyObject(text []byte, i int) (object map[string]any, end int) {
	below := len(s.entries)
	i, more := s.enter(text, i, '}')
	for more {
		name, end := s.unquote(text, i)
		e := entry{key: s.arena.String(name)}
		e.value, i = s.anyValue(text, colon(text, end))
		s.entries = append(s.entries, e)
		i, more = next(text, i, '}')
	}
	s.depth--
	defer s.popTo(below)
	if !s.spend(mapSize + entrySize*(len(s.entries)-below)) {
		return nil, failed
	}
	object = make(map[string]any, len(s.entries)-below)
	for _, e := range s.entries[below:] {
		object[e.key] = e.value
	}
	return object, i
}

func (s *state) anyArray(text []byte, i int) ([]any, int) {
	below := len(s.entries)
	i, more := s.enter(text, i, ']')
	for more {
		element, end := s.anyValue(text, i)
		s.entries = append(s.entries, entry{value: element})
		i, more = next(text, end, ']')
	}
	s.depth--
	array := make([]any, len(s.entries)-below)
	for j := range array {
		array[j] = s.entries[below+j].value
	}
	s.popTo(below)
	return array, i
}
