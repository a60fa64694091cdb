// Package jsonl reads JSON Lines, and the other shapes of JSON that AWS writes.
// All are streamed, and decoded on all cores.
//
//	Lines         {"a":1}⏎{"a":2}⏎                 the one shape that is split
//	Concatenated  {"a":1}{"a":2}                   Firehose; also pretty-printed
//	Array         [{"a":1},{"a":2}]
//	Field         {"Records":[{"a":1},{"a":2}]}    CloudTrail
//
// The key=value directories above an object fill the fields of a struct: see
// [Structs] and [Values]. Other records get them under [Views.Partitions].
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

// Auto goes by the start of each object. One whose first field is an array called
// "Records" has the shape Field, and one that holds arrays of objects gives those
// objects, however many arrays there are. But where the name ends in .jsonl or
// .ndjson, a line that is one value is one record.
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

// Views is the format of JSON as it is written. It lends each record out of the
// read buffer, after checking that it is valid. Its zero value is ready to use.
type Views struct {
	Shape Shape
	// Field names the array that holds the records, and implies the shape Field.
	// The default is "Records".
	Field string
	// Partitions adds each key=value directory above an object to its records, as
	// a string or null, unless a record has a field of that name. Records must then
	// be JSON objects. The fields of a struct take partitions without this: see [Values].
	Partitions bool

	// Optional names may be missing from all records. Any other name in a condition, or of a
	// field of [Structs], is an error if no record of the input has it.
	Optional []string
	// Reject, if set, gets each bad record in place of the read failing, and may
	// still fail it with an error. The bytes are valid only during the call. Calls come
	// in their turn among the records, and are concurrent under [inputformat.Input.Scan].
	// Outside Lines there is no telling where broken syntax ends, so that always fails.
	Reject func(record []byte, why *inputformat.Error) error

	// MaxLength is the longest record in bytes. The default is 64 MiB, or a
	// quarter of a small memory budget.
	MaxLength int64
	// Codecs adds codecs or forces one.
	Codecs codec.Set
}

// Values is the format of JSON that is decoded into T, as by [json.Unmarshal],
// except that a number in an interface is a [json.Number], and so stays exact.
// A record that does not fit T is a bad one, and [inputformat.ErrUnsupported]. For raw records to keep, T is
// [json.RawMessage]. For a struct that other formats fill too, use [Structs].
//
// Unless [inputformat.Tuning.Workers] is 1, an Unmarshaler is called from several goroutines,
// and ahead of the record's turn. It may be called for a record that proves to be broken, and more than
// once, so it should do nothing but convert. Short values of neighbouring records share memory,
// so one that is kept holds on to at most 1 KiB.
//
// If T is a struct or a pointer to one, a field whose JSON name is that of a
// partition, in any letter case, takes the partition's value, unless the record has
// the field itself, even as null:
//
//	type Event struct { // in dt=2026-03-01/hour=07/
//		Day  time.Time `json:"dt"`
//		Hour int       `json:"hour"`
//	}
//
// The value is converted as by [tabular.AssignPartition], but a [json.Unmarshaler]
// is offered it as a JSON string first. Under Partitions every field is, and so is
// a T with an UnmarshalJSON of its own. Without Partitions, such a T keeps what
// that method stores in a field. A value that is needed and does not convert is
// [inputformat.ErrUnsupported], and does not make the record a bad one.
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
