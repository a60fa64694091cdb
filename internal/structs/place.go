package structs

import (
	"reflect"
	"unsafe"
)

// A Place is where a field lies in the memory of a struct, perhaps behind the pointers of embedded structs.
type Place struct {
	// Offset is the field's place in the struct that [Place.Owner] returns.
	Offset uintptr
	// IsPrivate says that the field is unexported, or behind a pointer that is, and so may not be set.
	IsPrivate bool
	hops      []hop
}

// A hop leads through a pointer to an embedded struct.
type hop struct {
	offset uintptr
	to     reflect.Type
}

// PlaceOf takes an index as for [reflect.Type.FieldByIndex].
func PlaceOf(t reflect.Type, index []int) (p Place) {
	for depth, i := range index {
		field, isLast := t.Field(i), depth == len(index)-1
		t, p.Offset = field.Type, p.Offset+field.Offset
		isHop := !isLast && t.Kind() == reflect.Pointer
		p.IsPrivate = p.IsPrivate || !field.IsExported() && (isLast || isHop)
		if isHop {
			t = t.Elem()
			p.hops, p.Offset = append(p.hops, hop{p.Offset, t}), 0
		}
	}
	return p
}

// IsIndirect reports whether the way to the field leads through a pointer.
func (p *Place) IsIndirect() bool { return len(p.hops) > 0 }

// Owner follows the pointers from a record to the field, and fills those that are nil.
func (p *Place) Owner(record unsafe.Pointer) unsafe.Pointer {
	for _, h := range p.hops {
		pointer := (*unsafe.Pointer)(unsafe.Add(record, h.offset))
		if *pointer == nil {
			*pointer = reflect.New(h.to).UnsafePointer()
		}
		record = *pointer
	}
	return record
}

// Missing returns how many bytes Owner would allocate for a record, which may be nil for a zero one.
func (p *Place) Missing(record unsafe.Pointer) (size int) {
	for _, h := range p.hops {
		if record != nil {
			record = *(*unsafe.Pointer)(unsafe.Add(record, h.offset))
		}
		if record == nil {
			size += int(h.to.Size())
		}
	}
	return size
}
