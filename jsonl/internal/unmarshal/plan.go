package unmarshal

import (
	"bytes"
	"encoding"
	"encoding/json"
	"reflect"
	"time"
	"unsafe"

	"github.com/inputformat/inputformat/internal/structs"
)

// A decodeFunc decodes the value at a place in the text into the variable at p.
type decodeFunc func(s *state, text []byte, i int, p unsafe.Pointer) int

// A planner knows the functions of the types that it has met.
type planner struct {
	known       map[reflect.Type]*decodeFunc
	structs     map[reflect.Type]*structPlan
	learned     int    // bytes of all members
	isRecursive bool   // some type holds itself
	binder      Binder // or nil, for the rules of encoding/json
}

func (pl *planner) plan(t reflect.Type) decodeFunc {
	known := pl.known[t]
	switch {
	case known == nil:
		known = new(decodeFunc)
		pl.known[t] = known
		*known = pl.choose(t)
	case *known == nil:
		pl.isRecursive = true
		return func(s *state, text []byte, i int, p unsafe.Pointer) int { return (*known)(s, text, i, p) }
	}
	return *known
}

var byKind = map[reflect.Kind]decodeFunc{
	reflect.Bool: decodeBool, reflect.String: decodeString, reflect.Float32: decodeFloat[float32], reflect.Float64: decodeFloat[float64],
	reflect.Int: decodeInt[int], reflect.Int8: decodeInt[int8], reflect.Int16: decodeInt[int16], reflect.Int32: decodeInt[int32], reflect.Int64: decodeInt[int64],
	reflect.Uint: decodeInt[uint], reflect.Uint8: decodeInt[uint8], reflect.Uint16: decodeInt[uint16], reflect.Uint32: decodeInt[uint32], reflect.Uint64: decodeInt[uint64],
}

func (pl *planner) choose(t reflect.Type) decodeFunc {
	if decode := pl.chooseBound(t); decode != nil {
		return decode
	}
	switch kind := t.Kind(); {
	case kind == reflect.Pointer && t.Name() != "", hasMethod(t) && t.Name() == "":
		return giveUp // whether their methods count depends on where they stand
	case t == reflect.TypeFor[json.RawMessage]():
		return decodeRaw
	case t == reflect.TypeFor[time.Time]():
		return decodeTime
	case structs.Has[json.Unmarshaler](t):
		return byUnmarshalJSON(t)
	case structs.Has[encoding.TextUnmarshaler](t):
		return byUnmarshalText(t)
	case t == reflect.TypeFor[json.Number]():
		return decodeNumber
	case byKind[kind] != nil:
		return byKind[kind]
	case isAny(t):
		return decodeAny
	case t == reflect.TypeFor[*string]():
		return decodeStringPointer
	case kind == reflect.Pointer:
		return pointerTo(t.Elem(), pl.plan(t.Elem()))
	case kind == reflect.Struct:
		return pl.structOf(t).decode
	case kind == reflect.Slice && t.Elem() == reflect.TypeFor[string]():
		return sliceOfStrings()
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return base64Or(sliceOf(t, pl.plan(t.Elem())))
	case kind == reflect.Slice:
		return sliceOf(t, pl.plan(t.Elem()))
	case kind == reflect.Array:
		return arrayOf(t, pl.plan(t.Elem()))
	case kind == reflect.Map && t.Key().Kind() == reflect.String && !hasMethod(t.Key()):
		return mapOf(t, pl.plan(t.Elem()))
	}
	if pl.binder != nil {
		return giveUp
	}
	return exactly(t)
}

func hasMethod(t reflect.Type) bool {
	return structs.Has[json.Unmarshaler](t) || structs.Has[encoding.TextUnmarshaler](t)
}

func isAny(t reflect.Type) bool { return t.Kind() == reflect.Interface && t.NumMethod() == 0 }

func giveUp(*state, []byte, int, unsafe.Pointer) int { return failed }

// foreignSwelling is a guess at how many times its text a value takes, where other code makes it.
const foreignSwelling = 4

// viaText hands a whole value, and a pointer to its variable, to a function.
func viaText(t reflect.Type, decode func(s *state, value []byte, pointer any) error) decodeFunc {
	return func(s *state, text []byte, i int, p unsafe.Pointer) int {
		end := skip(text, i, s.depth)
		if end == failed || !s.spend(foreignSwelling*(end-i)) || decode(s, text[i:end], reflect.NewAt(t, p).Interface()) != nil {
			return failed
		}
		return end
	}
}

// exactly leaves just this value to encoding/json.
func exactly(t reflect.Type) decodeFunc {
	return viaText(t, func(s *state, value []byte, pointer any) error { return s.exact.Unmarshal(value, pointer) })
}

// byUnmarshalJSON gives the method a copy, in case it writes to the bytes or keeps them.
func byUnmarshalJSON(t reflect.Type) decodeFunc {
	return viaText(t, func(s *state, value []byte, pointer any) error {
		return pointer.(json.Unmarshaler).UnmarshalJSON(s.arena.Bytes(value))
	})
}

func decodeRaw(s *state, text []byte, i int, p unsafe.Pointer) int {
	end := skip(text, i, s.depth)
	if end != failed {
		*(*json.RawMessage)(p) = bytes.Clone(text[i:end])
	}
	return end
}

func decodeTime(s *state, text []byte, i int, p unsafe.Pointer) int {
	end := skip(text, i, s.depth)
	if end == failed || (*time.Time)(p).UnmarshalJSON(text[i:end]) != nil {
		return failed
	}
	return end
}

func byUnmarshalText(t reflect.Type) decodeFunc {
	isNillable := t.Kind() == reflect.Slice || t.Kind() == reflect.Map
	return func(s *state, text []byte, i int, p unsafe.Pointer) int {
		variable := reflect.NewAt(t, p)
		if at(text, i) != '"' {
			if isNillable {
				variable.Elem().SetZero()
			}
			return null(text, i)
		}
		value, end := s.unquote(text, i)
		if end == failed || variable.Interface().(encoding.TextUnmarshaler).UnmarshalText(s.arena.Bytes(value)) != nil {
			return failed
		}
		return end
	}
}

// inQuotes is for the option "string".
func inQuotes(decode decodeFunc) decodeFunc {
	var unquoted []byte // apart from the scratch, which decode may need
	return func(s *state, text []byte, i int, p unsafe.Pointer) int {
		if at(text, i) == 'n' {
			return decode(s, text, i, p)
		}
		value, end := s.unquote(text, i)
		unquoted = append(reused(unquoted), value...)
		if decode(s, unquoted, 0, p) != len(unquoted) {
			return failed
		}
		return end
	}
}
