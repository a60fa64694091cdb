package formattest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// show returns the text by which a record is compared. It is like fmt's %+v, but
// follows pointers, since their addresses differ from read to read.
func show(record any) string {
	var p printer
	p.value(reflect.ValueOf(record))
	return p.text.String()
}

type printer struct {
	text strings.Builder
	path []reference // what has been followed to get here, to find cycles
}

// reference has a type because a struct and its first field have one address.
type reference struct {
	address uintptr
	of      reflect.Type
}

func (p *printer) printf(format string, args ...any) { fmt.Fprintf(&p.text, format, args...) }

func (p *printer) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case printsItself(v):
		p.printf("%q", fmt.Sprintf("%+v", v))
	case kind == reflect.Interface:
		p.value(v.Elem())
	case kind == reflect.Pointer, kind == reflect.Map:
		p.follow(v)
	case kind == reflect.Struct:
		p.fields(v)
	case kind == reflect.String, kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		p.printf("%q", v)
	case kind == reflect.Slice, kind == reflect.Array:
		p.elements(v)
	case kind == reflect.Invalid:
		p.printf("nil")
	default:
		p.printf("%v", v)
	}
}

func printsItself(v reflect.Value) bool {
	if !v.IsValid() || !v.CanInterface() || v.NumMethod() == 0 {
		return false
	}
	switch v.Interface().(type) {
	case fmt.Formatter, fmt.Stringer, error:
		return true
	}
	return false
}

func (p *printer) follow(v reflect.Value) {
	to := reference{v.Pointer(), v.Type()}
	if slices.Contains(p.path, to) {
		p.printf("cycle")
		return
	}
	p.path = append(p.path, to)
	if v.Kind() == reflect.Map {
		p.entries(v)
	} else {
		p.value(v.Elem())
	}
	p.path = p.path[:len(p.path)-1]
}

func (p *printer) fields(v reflect.Value) {
	p.printf("{")
	for i := range v.NumField() {
		p.printf("%s%s:", spaceBefore(i), v.Type().Field(i).Name)
		p.value(v.Field(i))
	}
	p.printf("}")
}

func (p *printer) elements(v reflect.Value) {
	p.printf("[")
	for i := range v.Len() {
		p.text.WriteString(spaceBefore(i))
		p.value(v.Index(i))
	}
	p.printf("]")
}

func (p *printer) entries(v reflect.Value) {
	var entries []string
	for key, value := range v.Seq2() {
		entry := printer{path: p.path}
		entry.value(key)
		entry.printf(":")
		entry.value(value)
		entries = append(entries, entry.text.String())
	}
	slices.Sort(entries)
	p.printf("map%v", entries)
}

func spaceBefore(i int) string {
	if i == 0 {
		return ""
	}
	return " "
}
