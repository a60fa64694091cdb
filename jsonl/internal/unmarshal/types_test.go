package unmarshal_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"strings"
	"time"
)

// These keep what they are given, so that a call with other bytes, or none, shows.
type (
	asJSON     struct{ Got []string }
	asText     struct{ Got string }
	asBoth     struct{ JSON, Text string }
	intAsJSON  int
	intAsText  int
	wordAsJSON string
	wordAsText string
	byteAsText byte
	byteAsJSON byte
	listAsText []string
	mapAsText  map[string]int
	mapAsJSON  map[string]int
	byValue    struct{ A int }
	scribbler  struct{ Got string }
)

func refusing(b []byte) error {
	if strings.Contains(string(b), "bad") {
		return errors.New("refused")
	}
	return nil
}

func (v *asJSON) UnmarshalJSON(b []byte) error     { v.Got = append(v.Got, string(b)); return refusing(b) }
func (v *asText) UnmarshalText(b []byte) error     { v.Got += "<" + string(b); return refusing(b) }
func (v *asBoth) UnmarshalJSON(b []byte) error     { v.JSON = string(b); return nil }
func (v *asBoth) UnmarshalText(b []byte) error     { v.Text = string(b); return nil }
func (v *intAsJSON) UnmarshalJSON(b []byte) error  { *v = intAsJSON(100 + len(b)); return refusing(b) }
func (v *intAsText) UnmarshalText(b []byte) error  { *v = intAsText(200 + len(b)); return refusing(b) }
func (v *wordAsJSON) UnmarshalJSON(b []byte) error { *v = "json " + wordAsJSON(b); return refusing(b) }
func (v *wordAsText) UnmarshalText(b []byte) error { *v = "text " + wordAsText(b); return refusing(b) }
func (v *byteAsText) UnmarshalText(b []byte) error { *v = byteAsText(len(b)); return nil }
func (v *byteAsJSON) UnmarshalJSON(b []byte) error { *v = byteAsJSON(len(b)); return nil }
func (v *listAsText) UnmarshalText(b []byte) error { *v = append(*v, string(b)); return nil }
func (v *mapAsText) UnmarshalText(b []byte) error  { *v = mapAsText{string(b): 1}; return nil }
func (v *mapAsJSON) UnmarshalJSON(b []byte) error  { *v = mapAsJSON{string(b): 1}; return nil }
func (byValue) UnmarshalJSON(b []byte) error       { return refusing(b) }

func (v *scribbler) UnmarshalJSON(b []byte) error {
	v.Got = string(b)
	clear(b)
	return nil
}

type (
	Inner struct {
		A, B  int
		Name  string `json:"name"`
		Other string `json:"C"`
	}
	Rival struct {
		A    string
		C    int
		Name int `json:"name"`
	}
	hidden  struct{ Key, B string }
	Deep    struct{ *Inner }
	Count   int
	word    string
	pointer *asJSON
	blob    []byte
	tree    struct {
		A    int
		Next *tree
		Kids []tree `json:"name"`
	}

	embeds struct {
		Inner
		B float64
		Count
		word //nolint:unused // it must be passed over
	}
	embedsRivals struct {
		Inner
		*Rival
		hidden
	}
	embedsDeep struct {
		*Deep
		Key string `json:"b"`
	}
	embedsHidden struct {
		*hidden
		A int
	}
	embedsNamed struct {
		Inner  `json:"a"`
		hidden `json:"b"`
	}
	embedsMethod struct {
		asJSON
		A int
	}
	embedsTime struct {
		time.Time
		A int
	}
	// encoding/json sees the fields of Inner here, though two ways lead to them.
	embedsDiamond struct {
		Left
		Right
	}
	Left  struct{ Deep }
	Right struct{ Deep }

	embedsTwoMethods struct {
		asJSON
		asBoth
	}
	embedsItself struct {
		*embedsItself //nolint:unused // it must be passed over
		A             int
	}
)

func typesOf(values ...any) (types []reflect.Type) {
	for _, v := range values {
		types = append(types, reflect.TypeOf(v).Elem())
	}
	return types
}

var (
	scalars = typesOf(new(string), new(bool), new(int), new(int8), new(int16), new(int32), new(int64), new(uint), new(uint8), new(uint16), new(uint32),
		new(uint64), new(uintptr), new(float32), new(float64), new(any), new(Count), new(word))
	// usual are the other types that records are made of.
	usual = typesOf(new(json.Number), new(json.RawMessage), new([]byte), new(blob), new([3]byte), new(time.Time), new(time.Duration), new(big.Int),
		new(netip.Addr), new(sql.NullString), new(asJSON), new(asText), new(asBoth), new(intAsJSON), new(intAsText), new(wordAsJSON), new(wordAsText),
		new(mapAsJSON), new(byValue), new(scribbler), new(tree), new(embeds), new(embedsRivals), new(embedsDeep), new(embedsMethod), new(embedsTime))
	odd = typesOf(new(byteAsText), new(byteAsJSON), new(listAsText), new(mapAsText), new(pointer), new(embedsHidden), new(embedsNamed),
		new(embedsTwoMethods), new(embedsDiamond), new(struct{ *Inner }), new(embedsItself), new(struct{ time.Time }), new(struct{ asText }), new(fmt.Stringer), new(json.Unmarshaler),
		new(chan int), new(func()), new(complex128), new(struct{}), new([0]int))
	keys = typesOf(new(string), new(string), new(string), new(word), new(int), new(int8), new(uint16), new(asText), new(wordAsText), new(intAsText), new(wordAsJSON),
		new(intAsJSON), new(asBoth), new(json.Number), new(float64), new(bool), new(any), new(*int), new(netip.Addr))

	names   = []string{"a", "A", "b", "name", "Name", "key", "sk", "é", "ß", "a b", "a-b", "a_b", "ab", "$", "-", "σς", "ǅ", `q\"`, "a'b", "'a'", "<&>", strings.Repeat("long", 20)}
	options = []string{"", "", "", "", "", ",", ",string", ",string", ",omitempty", ",omitzero,string", ",inline", ",case:strict", ",format:unix", ", string"}
)

type dice struct{ *rand.Rand }

func pick[T any](d dice, from []T) T { return from[d.IntN(len(from))] }
func (d dice) oneIn(n int) bool      { return d.IntN(n) == 0 }

func (d dice) anyType(depth int) reflect.Type {
	switch n := d.IntN(20); {
	case depth == 0 && n < 12, n < 3:
		return pick(d, scalars)
	case depth == 0 && n < 19, n < 5:
		return pick(d, usual)
	case depth == 0:
		return pick(d, odd)
	case n < 8:
		return reflect.PointerTo(d.anyType(depth - 1))
	case n < 10:
		return reflect.SliceOf(d.anyType(depth - 1))
	case n < 11:
		return reflect.ArrayOf(2, d.anyType(depth-1))
	case n < 13:
		return reflect.MapOf(pick(d, keys), d.anyType(depth-1))
	}
	fields := make([]reflect.StructField, pick(d, []int{1, 1, 1, 2, 2, 3, 5, 9, 20}))
	for i := range fields {
		fields[i] = reflect.StructField{Name: string(rune('A' + i)), Type: d.anyType(d.IntN(depth))}
		if !d.oneIn(4) {
			fields[i].Tag = reflect.StructTag(`json:"` + pick(d, append(names, "")) + pick(d, options) + `"`)
		}
	}
	return reflect.StructOf(fields)
}
