package jsonl

import (
	"reflect"

	"github.com/inputformat/inputformat"
)

// Structs is the format of JSON that fills a struct as every other format does: fields find their
// keys as docs/reference/structs.md says, and values are converted by [tabular.Assign].
//
//	type Order struct {
//		ID     int64     `parquet:"order_id"` // any format's tag will do
//		Placed time.Time // from "2026-03-01", "2026-03-01 12:30:00" or RFC 3339
//		City   string    `json:"addr.city"`
//		Coupon *string   // may be missing from all records
//	}
//
// If a record lacks a field, the field takes the partition of its name, or else stays zero. But a
// field that no record of the input has is an error, since its name is likely mistyped. Planning
// checks that by reading until it has seen each field. A field is exempt if it is a pointer, has
// the option omitempty or allowmissing, or is named in Optional.
//
// A [json.Unmarshaler], an interface, a [json.Number] and a []byte get their values as under
// [Values]. The notes there on goroutines and shared memory apply to Structs too.
type Structs[T any] Views

// Layout implements [inputformat.Format].
func (f Structs[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := Values[T](f).layout(o, head, " structs")
	if isPlainStruct(reflect.TypeFor[T]()) {
		layout.Schema = withFields(layout.Schema, func(src *inputformat.Source) (map[string]error, error) {
			return Views(f).survey(src, reflect.TypeFor[T]())
		})
	}
	return layout
}

// Open implements [inputformat.Format].
func (f Structs[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	return open(Views(f), src, asStructs[T](src))
}
