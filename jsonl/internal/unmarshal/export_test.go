package unmarshal

import "reflect"

// DecoderOf is NewDecoder for a type that is made up as the test runs.
func DecoderOf(t reflect.Type) func(text []byte, pointer reflect.Value) bool {
	d := newDecoder(t, nil)
	return func(text []byte, pointer reflect.Value) bool { return d.decodeAt(text, pointer.UnsafePointer()) }
}
