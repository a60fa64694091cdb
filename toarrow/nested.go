package toarrow

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/tabular"
)

// ofNested returns nil unless the builder is for the same kind of list, map or struct.
func ofNested(b array.Builder, t tabular.Type) (appender, error) {
	switch b := b.(type) {
	case *array.StructBuilder:
		if t.Kind == tabular.KindStruct {
			return ofStructs(b, t)
		}
	case *array.ListBuilder:
		if t.Kind == tabular.KindList {
			items, err := newAppender(b.ValueBuilder(), b.Type().(*arrow.ListType).ElemField(), t.Fields[0].Type)
			return ofItems(b.ValueBuilder(), b.AppendValues, items), err
		}
	case *array.MapBuilder:
		if to := b.Type().(*arrow.MapType); t.Kind == tabular.KindMap {
			keys, keysErr := newAppender(b.KeyBuilder(), to.KeyField(), t.Fields[0].Type)
			values, err := newAppender(b.ItemBuilder(), to.ItemField(), t.Fields[1].Type)
			presentKeys := func(v *tabular.Vector) error {
				if slices.Contains(v.Valid, false) {
					return errors.New("a key of the map is null")
				}
				return keys(v)
			}
			return ofItems(b.KeyBuilder(), b.AppendValues, presentKeys, values), errors.Join(keysErr, err)
		}
	}
	return nil, nil
}

func ofStructs(b *array.StructBuilder, t tabular.Type) (appender, error) {
	fields := b.Type().(*arrow.StructType).Fields()
	places, parts := make([]int, len(fields)), make([]appender, len(fields))
	for i, field := range fields {
		var err error
		if places[i], err = placeOf(field, i, t.Names()); err != nil {
			return nil, err
		}
		if parts[i], err = newAppender(b.FieldBuilder(i), field, t.Fields[places[i]].Type); err != nil {
			return nil, err
		}
	}
	return func(v *tabular.Vector) (err error) {
		b.AppendValues(validOf(v))
		for i := 0; i < len(parts) && err == nil; i++ {
			err = parts[i](v.Children[places[i]])
		}
		return err
	}, nil
}

// placeOf finds a struct's field among some names. It tries the field's own place first, since names may repeat.
func placeOf(field arrow.Field, own int, names []string) (int, error) {
	if own < len(names) && names[own] == field.Name {
		return own, nil
	}
	if place := bind.Find(names, field.Name); place >= 0 {
		return place, nil
	}
	return 0, fmt.Errorf("it has no field %q", field.Name)
}

// ofItems is for lists and maps. items is the builder of their first part.
func ofItems(items array.Builder, appendAll func(offsets []int32, valid []bool), parts ...appender) appender {
	var offsets []int32
	return func(v *tabular.Vector) (err error) {
		offsets = append(offsets[:0], v.Offsets[:v.Len]...)
		for row := range offsets {
			offsets[row] += int32(items.Len())
		}
		appendAll(offsets, validOf(v))
		for i := 0; i < len(parts) && err == nil; i++ {
			err = parts[i](v.Children[i])
		}
		return err
	}
}

// validOf returns a flag for each row, even if none is null.
func validOf(v *tabular.Vector) []bool {
	if len(v.Valid) > 0 {
		return v.Valid
	}
	return slices.Repeat([]bool{true}, v.Len)
}
