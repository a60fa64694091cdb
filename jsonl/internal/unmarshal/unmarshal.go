// Package unmarshal decodes JSON as encoding/json does with UseNumber, several times as fast.
//
// It is fast because it handles only the plain cases. If a text is broken, does not fit the type,
// or meets an odd corner of encoding/json's rules, the decoder gives up. [Exact] then decodes the
// text with encoding/json, which also words every error. So the decoder can be wrong in one way
// only: by accepting a text that encoding/json refuses or reads differently. A test looks for such
// texts in 200,000 generated pairs of type and text. For a longer search:
//
//	go test ./jsonl/internal/unmarshal -run Agrees -types 150000
//	go test ./jsonl/internal/unmarshal -run '^$' -fuzz Decode
//
// The package exists because no fast JSON library agrees with encoding/json. goccy/go-json differs
// in rounding a float32, on keys that come twice, and on the option ",string" with an Unmarshaler.
// segmentio/encoding and sonic differ in folding letters such as ſ, and sonic accepts broken
// escapes in fields that it skips. The fastest library also took about twice this package's CPU
// time.
//
// A plan (plan.go) has a function for each Go type in the record. These functions use syntax.go,
// which finds the end of a value and checks it on the way. With a [Binder], the same
// machinery fills a struct by the rules that all our formats share (bound.go).
package unmarshal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/inputformat/inputformat/internal/structs"
)

// A Decoder gets faster as it learns the order of the fields. It is for one goroutine at a time.
type Decoder[T any] struct{ decoder }

type decoder struct {
	state
	decode decodeFunc
	root   *structPlan // of the record, if that is a struct and no value within it is another
}

// state is what the functions of one plan share.
type state struct {
	arena       structs.Arena
	record      int // counts them
	depth       int
	spent, room int64  // bytes that the records point to, and may
	scratch     []byte // for one string or value at a time
	entries     []entry
	exact       Exact

	// Under a Binder, each object that fills a struct has a number. object is that of the one at hand.
	objects, object, rootObject int
	isRefused                   bool // the binder has refused a value of this record
}

// NewDecoder returns a decoder for a type. With a nil binder, it follows the rules of encoding/json.
func NewDecoder[T any](binder Binder) *Decoder[T] {
	return &Decoder[T]{newDecoder(reflect.TypeFor[T](), binder)}
}

func newDecoder(t reflect.Type, binder Binder) decoder {
	pl := planner{binder: binder, known: map[reflect.Type]*decodeFunc{}, structs: map[reflect.Type]*structPlan{}}
	d := decoder{state: state{room: math.MaxInt64}, decode: pl.plan(t)}
	if !pl.isRecursive {
		d.root = pl.structs[structs.PointedAt(t)]
	}
	return d
}

// Decode takes a value with no space around it. If it gives up,
// as it does on text that is not UTF-8, the record is spoiled.
func (d *Decoder[T]) Decode(text []byte, record *T) (ok bool) {
	*record = *new(T)
	return d.decodeAt(text, unsafe.Pointer(record))
}

func (d *decoder) decodeAt(text []byte, record unsafe.Pointer) bool {
	d.record, d.depth = d.record+1, 0
	d.rootObject, d.isRefused = d.objects+1, false
	return d.decode(&d.state, text, 0, record) == len(text)
}

// Allow makes the decoder give up once further records point to about so many bytes, besides
// their strings. It returns what those since the last call have taken, or have tried to.
func (d *decoder) Allow(bytes int64) (spent int64) {
	spent, d.spent, d.room = d.spent, 0, bytes
	return spent
}

// IsFull reports that the records have taken all that is allowed.
func (d *decoder) IsFull() bool { return d.spent > d.room }

// Had reports whether the last record had a key that is a field's name, in any letter case.
func (d *decoder) Had(name string) (had, isSure bool) {
	if d.root == nil {
		return false, false
	}
	if i := slices.IndexFunc(d.root.routes, func(r route) bool { return r.field.Name == name }); i >= 0 {
		return d.root.routes[i].field.lastIn == d.rootObject, true
	}
	return *d.root.find(name).lastIn == d.record, true
}

// IsPlain reports whether a value with no space around it is surely valid, and UTF-8.
func IsPlain(text []byte) bool { return skip(text, 0, 0) == len(text) }

// Valid is [json.Valid].
func Valid(text []byte) bool { return IsPlain(text) || json.Valid(text) }

// Check returns nil, or encoding/json's [*json.SyntaxError].
func Check(text []byte) error { return json.Unmarshal(text, new(unread)) }

// unread takes any value, and keeps nothing of it.
type unread struct{}

func (*unread) UnmarshalJSON([]byte) error { return nil }

// Exact is json.Unmarshal with UseNumber, which only a json.Decoder has. It keeps one, since
// each new one would allocate its buffer again. Its zero value is ready to use.
type Exact struct {
	text    bytes.Reader
	decoder *json.Decoder
}

// Unmarshal takes a value with no space around it.
func (e *Exact) Unmarshal(text []byte, v any) error {
	e.text.Reset(text)
	decoder := e.decoder
	if decoder == nil {
		decoder = json.NewDecoder(&e.text)
		decoder.UseNumber()
	}
	e.decoder = nil // unless it comes out clean
	end := decoder.InputOffset() + int64(len(text))
	err := decoder.Decode(v)
	if err != nil || decoder.InputOffset() != end {
		return cmp.Or(Check(text), err)
	}
	if len(text) <= maxScratch {
		e.decoder = decoder
	}
	return nil
}
