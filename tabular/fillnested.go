package tabular

import (
	"cmp"
	"reflect"
	"slices"
	"unsafe"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/batch"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/structs"
)

// fields returns a filler for each field of a record, or nil for a field that stays zero. Each filler takes the file's rows.
func (b *binding) fields(fields []bind.Field) ([]filler, error) {
	return b.fieldsIn(b.root, b.partitions, fields, "", b.wanted)
}

// fieldsIn is fields for any struct column. It adds what the fillers read to wanted. prefix is "" or the column's name and a dot.
func (b *binding) fieldsIn(from Type, partitions []inputformat.Partition, fields []bind.Field, prefix string, wanted Projection) ([]filler, error) {
	var names []string
	for _, f := range fields {
		names = append(names, f.Names()...)
	}
	if err := from.checkOutsideVariants(names); err != nil {
		return nil, err
	}
	header, paths := from.header(partitions, names)
	fillers := make([]filler, len(fields))
	for i, f := range fields {
		bound, err := b.binder.Bind(header, prefix, f)
		switch {
		case err != nil:
		case bound.Column >= 0:
			p := paths[bound.Column]
			fill, within, fillErr := b.filler(p.typeIn(from), f.Type, prefix+bound.Name)
			fillers[i], err = func(to structs.Slots, v *Vector) error { return fill(to, p.vectorIn(v)) }, fillErr
			wanted.Add(p.projectionIn(from, within))
		case bound.Partition != nil:
			fillers[i], err = constants(f.Type, f.Name, *bound.Partition, AssignPartition)
		}
		if err != nil {
			return nil, err
		}
	}
	return fillers, nil
}

// structs mostly needs no look at the nulls: where a struct is null, so are its fields.
func (b *binding) structs(from Type, t reflect.Type, prefix string) (filler, Projection, error) {
	fields, wanted := bind.Fields(t, b.binder.Key), Projection{}
	fillers, err := b.fieldsIn(from, nil, fields, prefix, wanted)
	fill := structOf(t, fields, fillers)
	isEmbeddedPointer := func(f reflect.StructField) bool { return f.Anonymous && f.Type.Kind() == reflect.Pointer }
	if !slices.ContainsFunc(reflect.VisibleFields(t), isEmbeddedPointer) {
		return fill, wanted, err
	}
	return func(to structs.Slots, v *Vector) error {
		err := fill(to, v)
		for i := range to.Len {
			if v.isNull(i) {
				to.Value(t, i).SetZero()
			}
		}
		return err
	}, wanted, err
}

// A fieldFiller is the filler of a field, which may lie in an embedded struct.
type fieldFiller struct {
	index []int // as for [reflect.Type.FieldByIndex]
	fill  filler
}

// structOf joins the fillers of a struct's fields.
func structOf(t reflect.Type, fields []bind.Field, fillers []filler) filler {
	var all []fieldFiller
	for i, fill := range fillers {
		if fill != nil {
			all = append(all, fieldFiller{fields[i].Index, fill})
		}
	}
	return joinFields(t, all)
}

func joinFields(t reflect.Type, all []fieldFiller) filler {
	var fillers []filler
	var offsets []uintptr
	for field := range t.Fields() {
		var embedded []fieldFiller
		var fill filler
		for _, f := range all {
			if f.index[0] == field.Index[0] && len(f.index) == 1 {
				fill = f.fill
			} else if f.index[0] == field.Index[0] {
				embedded = append(embedded, fieldFiller{f.index[1:], f.fill})
			}
		}
		switch {
		case embedded != nil && field.Type.Kind() == reflect.Pointer:
			fill = behindPointers(field.Type, joinFields(field.Type.Elem(), embedded))
		case embedded != nil:
			fill = joinFields(field.Type, embedded)
		case fill == nil:
			continue
		}
		fillers, offsets = append(fillers, fill), append(offsets, field.Offset)
	}
	return func(to structs.Slots, v *Vector) (err error) {
		for i := 0; i < len(fillers) && err == nil; i++ {
			err = fillers[i](to.Field(offsets[i]), v)
		}
		return err
	}
}

// behindPointers fills pointers that are never nil.
func behindPointers(pointer reflect.Type, fillTargets filler) filler {
	slice := reflect.SliceOf(pointer.Elem())
	return func(to structs.Slots, v *Vector) error {
		targets := structs.NewSlots(slice, to.Len)
		for i := range to.Len {
			*(*unsafe.Pointer)(to.At(i)) = targets.At(i)
		}
		return fillTargets(targets, v)
	}
}

// pointers allocates targets only for the rows that are not null.
func (b *binding) pointers(from Type, t reflect.Type, name string) (filler, Projection, error) {
	fillTargets, wanted, err := b.filler(from, t.Elem(), name)
	fillAll, slice := behindPointers(t, fillTargets), reflect.SliceOf(t.Elem())
	var rows []uint32
	var present Vector
	return func(to structs.Slots, v *Vector) error {
		if len(v.Valid) == 0 {
			return fillAll(to, v)
		}
		rows = appendTrue(rows[:0], v.Valid[:to.Len])
		targets := structs.NewSlots(slice, len(rows))
		pointAt(to, targets, v.Valid)
		withoutNulls := *v
		withoutNulls.Valid = nil
		present.take(&withoutNulls, rows)
		return fillTargets(targets, &present)
	}, wanted, err
}

// pointAt gives each slot that is valid the next target, and each other nil. It has no branch that depends on the nulls.
func pointAt(to, targets structs.Slots, valid []bool) {
	var nilOrNext [2]unsafe.Pointer
	row := 0
	for next := 0; next < targets.Len; row++ {
		nilOrNext[1] = targets.At(next)
		step := batch.OneIf(valid[row])
		*(*unsafe.Pointer)(to.At(row)), next = nilOrNext[step], next+step
	}
	for ; row < to.Len; row++ {
		*(*unsafe.Pointer)(to.At(row)) = nil
	}
}

// sqlNulls fills a type such as [sql.NullString], whose fields are a value and Valid.
func (b *binding) sqlNulls(from Type, t reflect.Type, name string) (filler, Projection, error) {
	fillValues, wanted, err := b.filler(from, t.Field(0).Type, name)
	offset := t.Field(1).Offset
	return func(to structs.Slots, v *Vector) error {
		for i := range to.Len {
			*(*bool)(to.Field(offset).At(i)) = !v.isNull(i)
		}
		return fillValues(to, v)
	}, wanted, err
}

func (b *binding) slices(from Type, t reflect.Type, name string) (filler, Projection, error) {
	fillItems, wanted, err := b.filler(from.Fields[0].Type, t.Elem(), name)
	return func(to structs.Slots, v *Vector) error {
		items := structs.NewSlots(t, v.Children[0].Len)
		for i := range to.Len {
			*(*structs.SliceHeader)(to.At(i)) = items.Slice(int(v.Offsets[i]), int(v.Offsets[i+1]))
		}
		zeroNulls[structs.SliceHeader](to, v)
		return fillItems(items, v.Children[0])
	}, Projection{0: wanted}, err
}

func (b *binding) maps(from Type, t reflect.Type, name string) (filler, Projection, error) {
	fillKeys := b.keys(from.Fields[0].Type, t.Key(), name)
	fillValues, wanted, err := b.filler(from.Fields[1].Type, t.Elem(), name)
	keySlice, valueSlice, makeMap := reflect.SliceOf(t.Key()), reflect.SliceOf(t.Elem()), structs.MapMakerFor(t)
	return func(to structs.Slots, v *Vector) error {
		keys, values := structs.NewSlots(keySlice, v.Children[0].Len), structs.NewSlots(valueSlice, v.Children[0].Len)
		if err := cmp.Or(fillKeys(keys, v.Children[0]), fillValues(values, v.Children[1])); err != nil {
			return err
		}
		for i := range to.Len {
			var m unsafe.Pointer
			if !v.isNull(i) {
				m = makeMap(keys, values, int(v.Offsets[i]), int(v.Offsets[i+1]))
			}
			*(*unsafe.Pointer)(to.At(i)) = m
		}
		return nil
	}, Projection{0: from.Fields[0].Type.Whole(), 1: wanted}, err
}

// keys converts a key of another kind than the Go map's by way of its text, which is how a [Row] holds a key.
func (b *binding) keys(from Type, t reflect.Type, name string) filler {
	isText := t.Kind() == reflect.String || t.Kind() == reflect.Interface
	isExact := from.Kind == KindBool || from.Kind == KindInt || from.Kind == KindUint || from.Kind.IsTime()
	if from.Kind == KindString && t.Kind() == reflect.String || from.Kind == KindBytes && t.Kind() == reflect.Array || isExact && !isText {
		fill, _, _ := b.filler(from, t, name) // only the fields of a struct can be missing
		return fill
	}
	return assigning(t, name, func(to reflect.Value, key any, _ *Type) error { return Assign(to, Text(key)) })
}
