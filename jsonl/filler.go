package jsonl

import (
	"database/sql"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// A filler gives a struct that has been decoded the partitions that its record lacks.
type filler struct {
	names []string // of the fields that have a partition
	slots []slot   // one for each
	has   []bool   // which of them the last record has
}

type slot struct {
	index    []int
	constant *tabular.Constant
	misfit   error // in its place; it matters only once a record lacks the field
}

// newFiller returns nil if no field of t has a partition. asJSON is [Views.Partitions].
func newFiller(t reflect.Type, partitions []inputformat.Partition, asJSON bool) *filler {
	t = pointedAt(t)
	if t.Kind() != reflect.Struct || len(partitions) == 0 {
		return nil
	}
	var f filler
	for _, field := range fieldsOf(t) {
		p := tabular.Header{Partitions: partitions}.Bind(field.Name).Partition
		if p == nil {
			continue
		}
		constant, misfit := field.constant(*p, asJSON)
		f.names, f.slots = append(f.names, field.Name), append(f.slots, slot{field.Index, constant, misfit})
	}
	if len(f.slots) == 0 {
		return nil
	}
	f.has = make([]bool, len(f.slots))
	return &f
}

func (f field) constant(p inputformat.Partition, asJSON bool) (*tabular.Constant, error) {
	readsJSON := !p.Null && implements[json.Unmarshaler](f.Type)
	if readsJSON || asJSON {
		constant, err := tabular.NewConstant(f.Field, p, f.unmarshaler(p))
		readsText := implements[encoding.TextUnmarshaler](f.Type) || implements[sql.Scanner](f.Type)
		// A type that has refused the value is not given it behind its back.
		if err == nil || readsJSON && !readsText {
			return constant, err
		}
	}
	return tabular.NewConstant(f.Field, p, tabular.AssignPartition)
}

// unmarshaler does what encoding/json would if a record had the partition. It takes
// a struct around the value for options such as "string" to count.
func (f field) unmarshaler(p inputformat.Partition) func(reflect.Value, inputformat.Partition) error {
	tag := reflect.StructTag(fmt.Sprintf("json:%q", ","+f.options))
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

// fill takes a pointer to the record, and the valid text that it was decoded from.
func (f *filler) fill(record reflect.Value, text []byte) error {
	for record.Kind() == reflect.Pointer {
		record = record.Elem()
	}
	if text[0] != '{' { // such as null
		return nil
	}
	findFields(text, f.names, f.has)
	for i, s := range f.slots {
		if f.has[i] || isSet(record, s.index) {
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
