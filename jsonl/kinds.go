package jsonl

import (
	"encoding/json"
	"sync"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/jsonl/internal/unmarshal"
)

// A kind is a way to decode records: as [Views] or as [Values].
type kind[T any] struct {
	newQuick func() quick[T]
	// exactly has the last word where a quick decoder gives up.
	exactly func(text []byte, record *T) error
	lends   bool       // so a record takes no memory but its text
	idle    *sync.Pool // of quick decoders, which keep what they have learned from range to range
}

// quick is an [unmarshal.Decoder].
type quick[T any] interface {
	Decode(text []byte, record *T) (ok bool)
	Allow(bytes int64) (spent int64)
	IsFull() bool
	Had(name string) (had, isSure bool)
}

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
		newQuick: func() quick[T] { return unmarshal.NewDecoder[T]() },
		exactly: func(text []byte, record *T) error {
			*record = *new(T)
			return exact.Unmarshal(text, record)
		},
		idle: &inputformat.Shared[idle](src).Pool,
	}
}

func asViews(src *inputformat.Source) kind[json.RawMessage] {
	type idle struct{ sync.Pool }
	return kind[json.RawMessage]{
		newQuick: func() quick[json.RawMessage] { return checker{unmarshal.NewDecoder[struct{}]()} },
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
