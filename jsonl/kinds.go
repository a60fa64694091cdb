package jsonl

import (
	"encoding/json"
	"reflect"
	"sync"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/structs"
	"github.com/inputformat/inputformat/jsonl/internal/unmarshal"
)

// A kind is a way to decode records: as [Views], [Values] or [Structs].
type kind[T any] struct {
	newQuick func() quick[T]
	// exactly has the last word where a quick decoder gives up.
	exactly func(text []byte, record *T) error
	fields  []bind.Field // of the struct, if T is one, for partitions to fill
	lends   bool         // so a record takes no memory but its text
	idle    *sync.Pool   // of quick decoders, which keep what they have learned from range to range

	newPage func() page[T] // nil unless the records are printed
}

// page is a [textio.Page].
type page[T any] interface {
	Reset()
	Print(record *T, size int64)
}

// quick is an [unmarshal.Decoder].
type quick[T any] interface {
	Decode(text []byte, record *T) (ok bool)
	Allow(bytes int64) (spent int64)
	IsFull() bool
	Had(name string) (had, isSure bool)
}

// An allowance is the part of [quick] that counts memory, for the decoders that make rows.
type allowance struct{ spent, room int64 }

// perValue is about what a value takes in a row.
const perValue = 48

func (a *allowance) Allow(bytes int64) (spent int64) {
	spent, a.spent, a.room = a.spent, 0, bytes
	return spent
}

func (a *allowance) IsFull() bool                  { return a.spent > a.room }
func (a *allowance) Had(string) (had, isSure bool) { return false, false }

// borrow returns a decoder for one goroutine, which puts it back among the idle.
func (k *kind[T]) borrow(room int64) quick[T] {
	d, ok := k.idle.Get().(quick[T])
	if !ok {
		d = k.newQuick()
	}
	d.Allow(room)
	return d
}

func asValues[T any](src *inputformat.Source) kind[T] {
	type idle struct{ sync.Pool } // a type of its own for each T
	var exact unmarshal.Exact
	return kind[T]{
		newQuick: func() quick[T] { return unmarshal.NewDecoder[T](nil) },
		exactly: func(text []byte, record *T) error {
			*record = *new(T)
			return withBetterType(exact.Unmarshal(text, record))
		},
		fields: standardFields(structs.PointedAt(reflect.TypeFor[T]())),
		idle:   &inputformat.Shared[idle](src).Pool,
	}
}

// standardFields returns the fields that encoding/json can set.
func standardFields(t reflect.Type) (fields []bind.Field) {
	if t.Kind() != reflect.Struct {
		return nil
	}
	for _, f := range unmarshal.Fields(t) {
		if !f.IsAmbiguous && !structs.PlaceOf(t, f.Index).IsPrivate {
			fields = append(fields, bind.Field{Name: f.Name, Type: f.Type, Index: f.Index, Options: f.Options})
		}
	}
	return fields
}

func asStructs[T any](src *inputformat.Source) kind[T] {
	type idle struct{ sync.Pool } // a type of its own for each T
	return kind[T]{
		newQuick: func() quick[T] { return unmarshal.NewDecoder[T](assignField) },
		exactly: func(text []byte, record *T) error {
			*record = *new(T)
			if !unmarshal.Valid(text) {
				return unmarshal.Check(text)
			}
			return assign(reflect.ValueOf(record).Elem(), text)
		},
		fields: bind.Fields(structs.PointedAt(reflect.TypeFor[T]()), "json"),
		idle:   &inputformat.Shared[idle](src).Pool,
	}
}

func asViews(src *inputformat.Source) kind[json.RawMessage] {
	type idle struct{ sync.Pool }
	return kind[json.RawMessage]{
		newQuick: func() quick[json.RawMessage] { return checker{unmarshal.NewDecoder[struct{}](nil)} },
		exactly: func(text []byte, record *json.RawMessage) error {
			*record = text
			return unmarshal.Check(text)
		},
		lends: true,
		idle:  &inputformat.Shared[idle](src).Pool,
	}
}

// A checker decodes objects into a struct of no fields, which soon knows their keys.
type checker struct{ *unmarshal.Decoder[struct{}] }

func (c checker) Decode(text []byte, record *json.RawMessage) bool {
	*record = text
	return c.Decoder.Decode(text, &struct{}{}) || unmarshal.IsPlain(text)
}
