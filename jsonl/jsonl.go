// Package jsonl reads JSON Lines, and the other shapes of JSON that AWS writes. All shapes are
// streamed, and decoded on all cores. The start of each object decides its shape, unless
// [Views.Shape] is set.
//
//	Lines         {"a":1}⏎{"a":2}⏎                 the one shape that is split
//	Concatenated  {"a":1}{"a":2}                   Firehose; also pretty-printed
//	Array         [{"a":1},{"a":2}]
//	Field         {"Records":[{"a":1},{"a":2}]}    CloudTrail
//
// In an object that starts as Lines, a later line may hold several values, but a value that spans
// lines is an error.
//
// The key=value directories above an object fill the fields of a struct: see [Structs] and
// [Values]. To add them to other records, set [Views.Partitions].
//
// # Bad records
//
// A record that is not JSON or not UTF-8 is [inputformat.ErrCorrupt]. NaN, Infinity and comments
// are not JSON, and the error names them. A record that does not fit its Go type is
// [inputformat.ErrUnsupported]. Both errors give the record's position.
//
// Set [Views.Reject] to receive such records and read on. A checkpoint or an incremental job's
// state that was made without Reject can go on with Reject, except in a split of an index. Two
// faults end the object even with Reject:
//
//   - Broken syntax in any shape but Lines, since nothing shows where the broken record ends.
//   - A line of just { or [ that may start a value of several lines, unless Shape is set.
package jsonl

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/sidefile"
	"github.com/inputformat/inputformat/textio"
)

// Shape is how an object holds its records.
type Shape int

// Auto detects the shape from the start of each object:
//
//   - If the first field is an array called "Records", the shape is Field.
//   - Arrays of JSON objects give those JSON objects as records, whether there is one array or one
//     on each line. To get the arrays themselves, set the shape Lines.
//   - If the object's name ends in .jsonl or .ndjson, a line that is one value is one record.
//     Neither an array nor a field "Records" is then unwrapped.
const (
	Auto Shape = iota
	Lines
	Concatenated
	Array
	Field
)

func (s Shape) String() string {
	names := map[Shape]string{Auto: "Auto", Lines: "Lines", Concatenated: "Concatenated", Array: "Array", Field: "Field"}
	return cmp.Or(names[s], strconv.Itoa(int(s)))
}

// Views is the format that delivers each record as its raw JSON. It checks that the record is
// valid, and lends it out of the read buffer: the bytes are valid only until the next record is
// read. Its zero value is ready to use.
type Views struct {
	Shape Shape
	// Field names the array that holds the records, and implies the shape Field.
	// The default is "Records".
	Field string
	// Partitions adds each key=value directory above an object to its records, as a string or null,
	// unless a record has a field of that name. Records must then be JSON objects. The fields of a
	// struct take partitions even if Partitions is false: see [Values].
	Partitions bool

	// Optional lists the names that may be missing from all records. Any other name in a condition,
	// or of a field of [Structs], is an error if no record of the input has it.
	Optional []string
	// Reject, if set, is called with each bad record, and the read goes on unless Reject returns an
	// error. The bytes are valid only during the call. Calls come in order among the records, and
	// are concurrent under [inputformat.Input.Scan]. In any shape but Lines, broken syntax still
	// fails the read.
	Reject func(record []byte, why *inputformat.Error) error

	// MaxLength is the longest record in bytes. The default is 64 MiB, or a
	// quarter of a small memory budget.
	MaxLength int64
	// Codecs adds codecs or forces one.
	Codecs codec.Set
}

// Values is the format that decodes each record into T as [json.Unmarshal] does, except that a
// number in an interface is a [json.Number], and so stays exact. A record that does not fit T is a
// bad record, with the error [inputformat.ErrUnsupported]. For raw records that are yours to keep,
// make T [json.RawMessage]. For a struct that other formats fill too, use [Structs].
//
// Unless [inputformat.Tuning.Workers] is 1, an Unmarshaler is called from several goroutines, and
// ahead of the record's turn. It may be called more than once, and for a record that proves to be
// broken, so it should do nothing but convert. Short values of neighbouring records share memory,
// so a value that is kept holds on to at most 1 KiB.
//
// If T is a struct or a pointer to a struct, a field whose JSON name matches a partition's key, in
// any letter case, takes the partition's value. A record that has the field itself, even as null,
// keeps its own value.
//
//	type Event struct { // in dt=2026-03-01/hour=07/
//		Day  time.Time `json:"dt"`
//		Hour int       `json:"hour"`
//	}
//
// [tabular.AssignPartition] converts the partition's value, but a field that is a
// [json.Unmarshaler] is first offered the value as a JSON string. If Partitions is set, every field
// is first offered that string, and so is a T that has its own UnmarshalJSON. If Partitions is not
// set, such a T keeps the fields that its UnmarshalJSON has set.
//
// If a record needs a partition's value and the value does not convert, the read fails with
// [inputformat.ErrUnsupported]. Reject is not called, since the record is not at fault.
type Values[T any] Views

// Layout implements [inputformat.Format].
func (f Views) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return f.layout(o, head, "")
}

// layout adds more to the settings if records may be rejected.
func (f Views) layout(o inputformat.Object, head []byte, more string) inputformat.Layout {
	layout := f.plainLayout(o, head)
	if f.Reject == nil {
		return layout
	}
	layout.Settings += more
	for i := range layout.Formerly {
		layout.Formerly[i] += more
	}
	f.Reject = nil
	layout.Strict = map[string][]string{layout.Settings: {f.plainLayout(o, head).Settings}}
	return layout
}

func (f Views) plainLayout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := textio.Layout(f.Codecs, o, head)
	settings := func(shape Shape) string {
		return fmt.Sprintf("json shape=%d field=%q reject=%t %s", shape, f.Field, f.Reject != nil, layout.Settings)
	}
	if f.Field == "" { // a checkpoint that Auto once counted goes on so, whatever the shape of the rest
		layout.Formerly = []string{settings(Auto)}
	}
	layout.Settings = settings(f.Shape)
	layout.Lends, layout.Screen = true, sidefile.Screen
	layout.Schema = inputformat.Schema{Lacks: f.lacksTested, AppliesWhere: true, IsUntyped: true}
	shape, text := f.shape(), bytes.TrimPrefix(head, []byte(textio.BOM))
	if shape == Auto {
		layout.Settings += " batches"
	}
	if shape == Auto && len(text) > firstSample && f.Codecs.Detect(o.URL, head) == codec.None {
		shape = rules{namedLines: f.namedLines(o)}.detect(text[:firstSample], false)
	}
	switch shape {
	case Auto:
		layout.Examine = f.examine
	case Lines:
	default:
		layout.Access = inputformat.Whole
	}
	return layout
}

func (f Views) examine(src *inputformat.Source) (inputformat.Access, error) {
	top, err := f.detectTop(src)
	if top.isWhole || top.shape != Lines {
		return inputformat.Whole, err
	}
	return inputformat.Splittable, err
}

// Open implements [inputformat.Format].
func (f Views) Open(src *inputformat.Source) (inputformat.Decoder[json.RawMessage], error) {
	return open(f, src, asViews(src))
}

// Layout implements [inputformat.Format].
func (f Values[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return f.layout(o, head, "")
}

// layout adds rules to the settings: "" for the rules of encoding/json, or " structs".
func (f Values[T]) layout(o inputformat.Object, head []byte, rules string) inputformat.Layout {
	// Which records are rejected depends on the type, and on whether partitions fit it.
	more := " " + reflect.TypeFor[T]().String() + rules
	if f.Partitions {
		more += " partitions"
	}
	layout := Views(f).layout(o, head, more)
	layout.Lends = false
	layout.Schema.Lacks = func(src *inputformat.Source, tested []string) (map[string]error, error) {
		views := Views(f)
		views.Optional = slices.Concat(f.Optional, optionalIn(reflect.TypeFor[T]()))
		return views.lacksTested(src, tested)
	}
	return layout
}

// Open implements [inputformat.Format].
func (f Values[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	return open(Views(f), src, asValues[T](src))
}

func (f Views) shape() Shape {
	if f.Field != "" {
		return Field
	}
	return f.Shape
}
