package jsonl

import (
	"database/sql"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/structs"
	"github.com/inputformat/inputformat/jsonl/internal/unmarshal"
	"github.com/inputformat/inputformat/tabular"
)

// A filler gives a struct that has been decoded the partitions that its record lacks.
type filler struct {
	names []string // of the fields that have a partition
	slots []slot   // one for each
}

type slot struct {
	index    []int
	constant *tabular.Constant
	misfit   error // in its place; it matters only once a record lacks the field
}

// newFiller returns nil if no field of t has a partition. asJSON is [Views.Partitions].
func newFiller(t reflect.Type, partitions []inputformat.Partition, asJSON bool) *filler {
	t = structs.PointedAt(t)
	if t.Kind() != reflect.Struct || len(partitions) == 0 {
		return nil
	}
	var f filler
	for _, field := range unmarshal.Fields(t) {
		p := tabular.Header{Partitions: partitions}.Bind(field.Name).Partition
		if p == nil || field.IsAmbiguous || field.IsPrivate {
			continue
		}
		constant, misfit := constantFor(field, *p, asJSON)
		f.names, f.slots = append(f.names, field.Name), append(f.slots, slot{field.Index, constant, misfit})
	}
	if len(f.slots) == 0 {
		return nil
	}
	return &f
}

func constantFor(f structs.Field, p inputformat.Partition, asJSON bool) (*tabular.Constant, error) {
	field := tabular.Field{Name: f.Name, Type: f.Type, Index: f.Index}
	readsJSON := !p.Null && implements[json.Unmarshaler](f.Type)
	if readsJSON || asJSON {
		constant, err := tabular.NewConstant(field, p, asIfInRecord(f, p))
		readsText := implements[encoding.TextUnmarshaler](f.Type) || implements[sql.Scanner](f.Type)
		// A type that has refused the value is not given it behind its back.
		if err == nil || readsJSON && !readsText {
			return constant, err
		}
	}
	return tabular.NewConstant(field, p, tabular.AssignPartition)
}

// asIfInRecord does what encoding/json would if a record had the partition. It takes
// a struct around the value for options such as "string" to count.
func asIfInRecord(f structs.Field, p inputformat.Partition) func(reflect.Value, inputformat.Partition) error {
	tag := reflect.StructTag(fmt.Sprintf("json:%q", ","+strings.Join(f.Options, ",")))
	around := reflect.StructOf([]reflect.StructField{{Name: "Value", Type: f.Type, Tag: tag}})
	text := slices.Concat([]byte(`{"Value":`), jsonValue(p), []byte("}"))
	return func(to reflect.Value, p inputformat.Partition) error {
		holder := reflect.New(around)
		if err := json.Unmarshal(text, holder.Interface()); err != nil {
			return fmt.Errorf("partition %q: %w", p.Key, err)
		}
		to.Set(holder.Elem().Field(0))
		return nil
	}
}

// fill takes a pointer to the record, and which of the names its text has.
func (f *filler) fill(record reflect.Value, has []bool) error {
	for record.Kind() == reflect.Pointer {
		record = record.Elem()
	}
	for i, s := range f.slots {
		if has[i] || isSet(record, s.index) {
			continue
		}
		if s.misfit != nil {
			return s.misfit
		}
		if err := s.constant.Fill(record); err != nil {
			return err
		}
	}
	return nil
}

// isSet tells a field that the struct's own UnmarshalJSON has made up from others.
func isSet(record reflect.Value, index []int) bool {
	value, err := record.FieldByIndexErr(index)
	return err == nil && !value.IsZero()
}

// implements reports whether a variable of a type, or what it points to, has the methods of I.
func implements[I any](t reflect.Type) bool { return structs.Has[I](structs.PointedAt(t)) }

// isPlainStruct holds for a struct, or a pointer to one, that encoding/json fills field by field.
func isPlainStruct(t reflect.Type) bool {
	return structs.PointedAt(t).Kind() == reflect.Struct && !implements[json.Unmarshaler](t)
}
