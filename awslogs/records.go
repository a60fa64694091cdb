package awslogs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"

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
	index  int
	unit   string
	isTime bool
}

var fieldsByType sync.Map

// fieldsOf returns those of a record, by names in lower case.
func fieldsOf[T any]() map[string]*field {
	t := reflect.TypeFor[T]()
	if fields, isKnown := fieldsByType.Load(t); isKnown {
		return fields.(map[string]*field)
	}
	fields := map[string]*field{}
	for f := range t.Fields() {
		for cell := range strings.FieldsSeq(f.Tag.Get("log")) {
			name, unit, _ := strings.Cut(cell, ",")
			fields[strings.ToLower(name)] = &field{f.Index[0], unit, f.Type == reflect.TypeFor[time.Time]()}
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}

// newFiller returns the builder of a struct, whose last field is Extra.
func newFiller[T any]() builder[T] {
	var planned *schema
	var plan []*field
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
			case !assign(to.Field(plan[i].index).Addr().Interface(), cell, plan[i].unit):
				return fmt.Errorf("the field %s is %.40q, which does not fit %v.%s", s.name(i), cell, to.Type(), to.Type().Field(plan[i].index).Name)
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
