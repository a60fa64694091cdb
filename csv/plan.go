package csv

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/structs"
	"github.com/inputformat/inputformat/tabular"
)

// A plan fills a struct from the rows under one header.
type plan[T any] struct {
	slots     []slot // one for each of the wanted cells
	constants []*tabular.Constant
}

// A slot is a field that takes a cell.
type slot struct {
	structs.Field
	set setter
	// What an empty cell does. It may leave the field zero, and the pointers on the way to it nil.
	skipsEmpty, skipsWay bool
	keepsQuoted          bool // unless it is not null
}

// newPlan also returns the columns that the plan wants, in its order.
func newPlan[T any](f *Rows, fields []structs.Field, bound []tabular.Binding) (_ *plan[T], wanted []tabular.Binding, err error) {
	p := &plan[T]{}
	for i, b := range bound {
		s := newSlot(f, fields[i])
		isCell := b.Column >= 0
		switch {
		case b.Partition != nil:
			isCell, err = p.addPartition(f, s, *b.Partition)
		case isCell && s.IsPrivate:
			err = tabular.Misfit(asTabular(s.Field), errors.New("it lies behind an unexported pointer"))
		case isCell && s.set == nil:
			err = tabular.Misfit(asTabular(s.Field), fmt.Errorf("no cell converts to %v, which has no UnmarshalText", s.Type))
		}
		if err != nil {
			return nil, nil, err
		}
		if isCell {
			p.slots, wanted = append(p.slots, s), append(wanted, b)
		}
	}
	return p, wanted, nil
}

func newSlot(f *Rows, field structs.Field) slot {
	omits := slices.Contains(field.Options, "omitempty")
	return slot{
		Field: field, set: setterFor(field.Type), skipsWay: omits, skipsEmpty: omits || field.Type.Kind() == reflect.Pointer,
		keepsQuoted: f.EmptyIsNull && field.Type == reflect.TypeFor[*string](),
	}
}

// addPartition makes a constant of it, unless the field is to get it as a cell.
func (p *plan[T]) addPartition(f *Rows, s slot, partition inputformat.Partition) (isCell bool, _ error) {
	readsItself := !partition.Null && structs.Has[Unmarshaler](structs.PointedAt(s.Type))
	if (readsItself || f.Partitions) && s.set != nil && !s.IsPrivate {
		err := s.fill(new(structs.Arena), []byte(partition.Value), structOf(new(T)))
		if err == nil {
			return true, nil
		}
		if readsItself {
			return false, tabular.Misfit(asTabular(s.Field), fmt.Errorf("partition %q: %w", partition.Key, err))
		}
	}
	constant, err := tabular.NewConstant(asTabular(s.Field), partition, tabular.AssignPartition)
	p.constants = append(p.constants, constant)
	return false, err
}

func (p *plan[T]) newBuilder() func([][]byte, *T) error {
	var arena structs.Arena
	isPointer := reflect.TypeFor[T]().Kind() == reflect.Pointer
	return func(cells [][]byte, record *T) error {
		*record = *new(T) // so that no record shares what the one before points to
		to := unsafe.Pointer(record)
		if isPointer {
			to = structOf(record)
		}
		if err := fillAll(p.slots, &arena, cells, to); err != nil {
			return err
		}
		for _, constant := range p.constants {
			if err := constant.Fill(reflect.ValueOf(record)); err != nil {
				return err
			}
		}
		return nil
	}
}

// structOf takes a pointer to a record that is zero, and makes the struct behind any further ones.
func structOf(record any) unsafe.Pointer {
	v := reflect.ValueOf(record)
	for ; v.Elem().Kind() == reflect.Pointer; v = v.Elem() {
		v.Elem().Set(reflect.New(v.Type().Elem().Elem()))
	}
	return v.UnsafePointer()
}

func fillAll(slots []slot, a *structs.Arena, cells [][]byte, record unsafe.Pointer) error {
	for i, cell := range cells {
		s := &slots[i]
		var err error
		if len(cell) > 0 && !s.IsIndirect() { // the short way through fill
			err = s.set(a, cell, unsafe.Add(record, s.Offset))
		} else {
			err = s.fill(a, cell, record)
		}
		if err != nil {
			return s.explain(cell, err)
		}
	}
	return nil
}

func (s *slot) fill(a *structs.Arena, cell []byte, record unsafe.Pointer) error {
	isEmpty := len(cell) == 0 && (cell == nil || !s.keepsQuoted)
	if isEmpty && s.skipsWay {
		return nil
	}
	field := unsafe.Add(s.Owner(record), s.Offset)
	if isEmpty && s.skipsEmpty {
		return nil
	}
	return s.set(a, cell, field)
}

func (s *slot) explain(cell []byte, err error) error {
	switch {
	case !errors.Is(err, errUnfit):
		return faultf(nil, "column %q: %v", s.Name, err)
	case len(cell) == 0:
		return faultf([]remedy{{When: "to leave it zero", Field: "the option omitempty in the field's tag"}}, "column %q: %v cannot hold an empty cell, as a pointer could", s.Name, s.Type)
	}
	return faultf(nil, "column %q: %v cannot hold %.100q", s.Name, structs.PointedAt(s.Type), cell)
}
