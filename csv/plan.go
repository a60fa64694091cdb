package csv

import (
	"database/sql"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/structs"
	"github.com/inputformat/inputformat/tabular"
)

// A plan fills a struct from the rows under one header.
type plan[T any] struct {
	slots     []slot
	constants []*bind.Constant
}

// A slot is a field that takes a cell.
type slot struct {
	column             int    // or -1 for a partition, which is then its cell
	partition          []byte // nil if it is null
	set                structs.Setter
	refusal            error // if the field can take no cell
	isDirect, isString bool  // for the short ways

	skipsEmpty  bool // an empty cell leaves the field zero
	skipsWay    bool // and it leaves nil the pointers of the embedded structs around the field
	keepsQuoted bool // but "" does not count as empty
	readsItself bool // the field is an Unmarshaler, which is given a null too
	bind.Field
	structs.Place
}

func newPlan[T any](f *Rows, fields []bind.Field, bound []bind.Binding) (_ *plan[T], err error) {
	p := &plan[T]{}
	for i, b := range bound {
		s := newSlot(f, fields[i], structs.PlaceOf(structType[T](), fields[i].Index), b)
		isCell := b.Column >= 0
		if b.Partition != nil {
			isCell, err = p.addPartition(f, s, *b.Partition)
		}
		if err != nil {
			return nil, err
		}
		if isCell {
			p.slots = append(p.slots, s)
		}
	}
	return p, nil
}

func newSlot(f *Rows, field bind.Field, place structs.Place, b bind.Binding) slot {
	omits, t := slices.Contains(field.Options, "omitempty"), field.Type
	s := slot{column: b.Column, Field: field, Place: place, set: structs.SetterFor(t, ownSetter), skipsWay: omits}
	s.Name, s.readsItself = b.Name, structs.Has[Unmarshaler](structs.PointedAt(t))
	isNullable := t.Kind() == reflect.Pointer || structs.Has[sql.Scanner](t) && !s.readsItself && !structs.Has[encoding.TextUnmarshaler](t)
	s.skipsEmpty = omits || isNullable
	s.keepsQuoted = f.EmptyIsNull && isNullable && structs.NotNull(t) == reflect.TypeFor[string]()
	switch {
	case s.IsPrivate:
		s.refusal = bind.Misfit(field, errors.New("it lies behind an unexported pointer"))
	case s.set == nil:
		s.refusal = bind.Misfit(field, fmt.Errorf("no cell converts to %v, which has no UnmarshalText", s.Type))
	}
	s.isDirect = s.refusal == nil && !s.IsIndirect()
	s.isString = s.isDirect && s.Type == reflect.TypeFor[string]()
	if b.Partition != nil && !b.Partition.Null {
		s.partition = []byte(b.Partition.Value)
	}
	return s
}

// addPartition makes a constant of it, unless the field is to get it as a cell.
func (p *plan[T]) addPartition(f *Rows, s slot, partition inputformat.Partition) (isCell bool, _ error) {
	readsItself := s.readsItself && !partition.Null
	if (readsItself || f.Partitions) && s.refusal == nil {
		err := s.fill(new(structs.Arena), s.partition, structOf(new(T)))
		if err == nil {
			return true, nil
		}
		if readsItself {
			return false, bind.Misfit(s.Field, fmt.Errorf("partition %q: %w", partition.Key, err))
		}
	}
	constant, err := bind.NewConstant(s.Field, partition, tabular.AssignPartition)
	p.constants = append(p.constants, constant)
	return false, err
}

func (p *plan[T]) newBuilder() builder[T] {
	var arena structs.Arena
	isPointer := reflect.TypeFor[T]().Kind() == reflect.Pointer
	return builder[T]{build: func(cells [][]byte, record *T) error {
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
	}}
}

// structOf takes a pointer to a record that is zero, and makes the struct behind any further ones.
func structOf(record any) unsafe.Pointer {
	v := reflect.ValueOf(record)
	for ; v.Elem().Kind() == reflect.Pointer; v = v.Elem() {
		v.Elem().Set(reflect.New(v.Type().Elem().Elem()))
	}
	return v.UnsafePointer()
}

func fillAll(slots []slot, a *structs.Arena, row [][]byte, record unsafe.Pointer) error {
	for i := range slots {
		s := &slots[i]
		cell := &s.partition
		if s.column >= 0 {
			cell = &row[s.column]
		}
		var err error
		switch { // the first two are short ways through fill
		case s.isString:
			*(*string)(unsafe.Add(record, s.Offset)) = a.String(*cell)
		case s.isDirect && len(*cell) > 0:
			err = s.set(a, *cell, unsafe.Add(record, s.Offset))
		default:
			err = s.fill(a, *cell, record)
		}
		if err != nil {
			return s.explain(*cell, err)
		}
	}
	return nil
}

func (s *slot) fill(a *structs.Arena, cell []byte, record unsafe.Pointer) error {
	isEmpty := len(cell) == 0 && (cell == nil || !s.keepsQuoted)
	if isEmpty && s.skipsWay {
		return nil
	}
	if s.refusal != nil {
		return s.refusal
	}
	field := unsafe.Add(s.Owner(record), s.Offset)
	if isEmpty && s.skipsEmpty || cell == nil && !s.readsItself {
		return nil
	}
	return s.set(a, cell, field)
}

// explain words the error for a cell that does not fit. The data is sound, so Skip.Corrupt does not cover the error.
func (s *slot) explain(cell []byte, err error) error {
	if s.refusal != nil {
		return err
	}
	if len(cell) == 0 {
		omit := remedy{When: "to leave it zero", Field: "the option omitempty in the field's tag"}
		return doubtf([]remedy{omit}, "column %q: %v cannot hold an empty cell, as a pointer could", s.Name, s.Type)
	}
	return doubtf(ifNull(cell), "column %q: %v", s.Name, structs.Unfit(s.Type, string(cell), err))
}

// pointsTo returns the most bytes that lie behind the pointers of a record.
func pointsTo[T any](fields []bind.Field) int {
	size := sizeBehind(reflect.TypeFor[T]())
	var lastWay []int
	for _, f := range fields {
		size += sizeBehind(f.Type)
		if way := f.Index[:len(f.Index)-1]; !slices.Equal(way, lastWay) { // neighbours share the embedded structs on their way
			place := structs.PlaceOf(structType[T](), f.Index)
			size, lastWay = size+place.Missing(nil), way
		}
	}
	return size
}

func sizeBehind(t reflect.Type) int {
	if t.Kind() != reflect.Pointer {
		return 0
	}
	return int(structs.PointedAt(t).Size())
}
