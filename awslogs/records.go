package awslogs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/inputformat/inputformat/internal/structs"
	"github.com/inputformat/inputformat/textio"
)

// newPrinter returns the builder of JSON.
func newPrinter() builder[json.RawMessage] {
	var out bytes.Buffer
	return func(s *schema, cells []string, record *json.RawMessage) error {
		out.Reset()
		before := "{"
		for i := range max(len(cells), len(s.names)) {
			out.WriteString(before)
			textio.WriteJSONString(&out, s.name(i))
			out.WriteByte(':')
			if i < len(cells) && cells[i] != null {
				textio.WriteJSONString(&out, cells[i])
			} else {
				out.WriteString("null")
			}
			before = ","
		}
		out.WriteByte('}')
		*record = bytes.Clone(out.Bytes())
		return nil
	}
}

// A field is where a cell goes in a struct. The tag `log:"start,s end,ms"` gives it
// the cells of those names, each with its unit.
type field struct {
	reflect.StructField
	unit string
	set  structs.Setter
}

// fieldsOf returns the fields of a record, by the names of their cells in lower case.
func fieldsOf[T any]() map[string]*field { return fieldsIn(reflect.TypeFor[T]()) }

var fieldsIn = structs.Cached(func(t reflect.Type) map[string]*field {
	fields := map[string]*field{}
	for f := range t.Fields() {
		for cell := range strings.FieldsSeq(f.Tag.Get("log")) {
			name, unit, _ := strings.Cut(cell, ",")
			own := func(t reflect.Type) structs.Setter { return ownSetter(t, unit) }
			fields[strings.ToLower(name)] = &field{f, unit, structs.SetterFor(f.Type, own)}
		}
	}
	return fields
})

// fill takes a cell that is not null, and a pointer to the record.
func (f *field) fill(a *structs.Arena, cell string, record unsafe.Pointer) error {
	to := unsafe.Add(record, f.Offset)
	switch {
	case f.Type == reflect.TypeFor[string](): // which can share the copy of its line
		*(*string)(to) = cell
	case cell != "-1" || f.Type != reflect.TypeFor[*time.Duration](): // where -1 is a load balancer's dash
		return f.set(a, unsafe.Slice(unsafe.StringData(cell), len(cell)), to)
	}
	return nil
}

// newFiller returns the builder of a struct, whose last field is Extra.
func newFiller[T any]() builder[T] {
	var planned *schema
	var plan []*field
	var arena structs.Arena
	return func(s *schema, cells []string, record *T) error {
		if s != planned {
			planned, plan = s, plan[:0]
			for _, name := range s.names {
				plan = append(plan, fieldsOf[T]()[strings.ToLower(name)])
			}
		}
		*record = *new(T)
		to := reflect.ValueOf(record).Elem()
		for i, cell := range cells {
			switch {
			case cell == null || cell == "":
			case i >= len(plan) || plan[i] == nil:
				addExtra(to.Field(to.NumField()-1).Addr().Interface().(*map[string]string), s.name(i), cell)
			case plan[i].fill(&arena, cell, unsafe.Pointer(record)) != nil:
				return fmt.Errorf("the field %s is %.40q, which does not fit %v.%s", s.name(i), cell, to.Type(), plan[i].Name)
			}
		}
		return nil
	}
}

func addExtra(extra *map[string]string, name, cell string) {
	if *extra == nil {
		*extra = map[string]string{}
	}
	(*extra)[name] = cell
}
