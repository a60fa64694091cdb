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
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/structs"
	"github.com/inputformat/inputformat/tabular"
)

// A filler gives a struct that has been decoded the partitions that its record lacks.
type filler []slot

// A slot is a field that has a partition.
type slot struct {
	bind.Field
	constant *bind.Constant
	misfit   error // in its place; it matters only once a record lacks the field
}

// newFiller returns nil if no field has a partition. asJSON is [Views.Partitions].
func newFiller(fields []bind.Field, partitions []inputformat.Partition, asJSON bool) (f filler) {
	for _, field := range fields {
		if p := (bind.Header{Partitions: partitions}).BindField(field).Partition; p != nil {
			constant, misfit := constantFor(field, *p, asJSON)
			f = append(f, slot{field, constant, misfit})
		}
	}
	return f
}

func constantFor(f bind.Field, p inputformat.Partition, asJSON bool) (*bind.Constant, error) {
	readsJSON := !p.Null && implements[json.Unmarshaler](f.Type)
	if readsJSON || asJSON {
		constant, err := bind.NewConstant(f, p, asIfInRecord(f, p))
		readsText := implements[encoding.TextUnmarshaler](f.Type) || implements[sql.Scanner](f.Type)
		// A type that has refused the value is not given it behind its back.
		if err == nil || readsJSON && !readsText {
			return constant, err
		}
	}
	return bind.NewConstant(f, p, tabular.AssignPartition)
}

// asIfInRecord does what encoding/json would if a record had the partition. It takes
// a struct around the value for options such as "string" to count.
func asIfInRecord(f bind.Field, p inputformat.Partition) func(reflect.Value, inputformat.Partition) error {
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

// fill takes a pointer to the record, and its text. had tells whether the text has a field, if the decoder knows.
func (f filler) fill(record reflect.Value, text []byte, had func(name string) (had, isSure bool)) error {
	for record.Kind() == reflect.Pointer {
		record = record.Elem()
	}
	for i := range f {
		s := &f[i]
		has, isSure := had(s.Name)
		if !isSure {
			has = lookUp(text, s.Field) != nil
		}
		if has || isSet(record, s.Index) {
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
