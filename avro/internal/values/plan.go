package values

import (
	"reflect"
	"unsafe"

	"github.com/twmb/avro"
)

// A Decode stores the record that some data starts with, and returns what follows it. It belongs to
// one goroutine. Its error is an [UnfitError], or else says that the data is malformed or short.
// The slice has one value, unless [Plan.NewDecodeOfSeveral] has made the function.
type Decode[T any] func(data []byte, to []T) (rest []byte, err error)

// A Plan is how the records of a file become values of a type.
type Plan[T any] struct {
	// Size is about what a value takes, besides what it copies from the data.
	Size int64

	schema *Schema
	wire   reflect.Type
	wanted map[string]bool // the keys of the root's fields that it has
	finish func(to *T, from reflect.Value) error
}

// An UnfitError says that a value does not fit its field.
type UnfitError struct{ error }

func (e UnfitError) Unwrap() error { return e.error }

var options = []avro.Opt{avro.SkipUnknown(), avro.TaggedUnions()}

// planOf returns the plan that decodes into a wire type, and has finish make the value of that.
func planOf[T any](s *Schema, wire reflect.Type, size int64, finish func(to *T, from reflect.Value) error) Plan[T] {
	wanted := map[string]bool{}
	for f := range wire.Fields() {
		wanted[f.Tag.Get("avro")] = true
	}
	return Plan[T]{size + int64(unsafe.Sizeof(*new(T))), s, wire, wanted, finish}
}

// NewDecode returns one for a goroutine.
func (p Plan[T]) NewDecode() Decode[T] {
	one := reflect.New(p.wire)
	return p.newDecode(p.schema.library, one, []reflect.Value{one.Elem()})
}

func (p Plan[T]) newDecode(schema *avro.Schema, pointer reflect.Value, records []reflect.Value) Decode[T] {
	target, all := pointer.Interface(), pointer.Elem()
	return func(data []byte, to []T) ([]byte, error) {
		all.SetZero() // or the library would reuse what the last records still hold
		rest, err := schema.Decode(data, target, options...)
		for i := 0; i < len(to) && err == nil; i++ {
			err = p.finish(&to[i], records[i])
		}
		return rest, err
	}
}
