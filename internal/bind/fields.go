package bind

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/inputformat/inputformat"
)

// A Field is a field of a struct that takes a column.
type Field struct {
	Name     string // of the column
	Optional bool   // the tag has the option allowmissing
	Type     reflect.Type
	Index    []int // for [reflect.Value.FieldByIndex]
	// Aliases are the names in the tags of other formats. They count if there is no column called Name.
	Aliases []string
	Options []string // of the tags

	rivals  []string // the names of other fields that differ from Name only in letter case
	isExact bool     // an earlier field is a rival, so only that field takes a column in a third letter case
}

// Names returns the names of the columns that the field may take, the best first.
func (f Field) Names() []string { return append([]string{f.Name}, f.Aliases...) }

// Find returns the index of the field's column among some names, or -1. Where a struct has
// the fields "t" and "T", neither takes the other's column.
func (f Field) Find(columns []string) int {
	i, _ := f.find(columns)
	return i
}

// find also returns the name that has found the column.
func (f Field) find(columns []string) (_ int, name string) {
	i := Find(columns, f.Name)
	if i >= 0 && (columns[i] == f.Name || !f.isExact && !slices.Contains(f.rivals, columns[i])) {
		return i, f.Name
	}
	for _, alias := range f.Aliases {
		if i := Find(columns, alias); i >= 0 {
			return i, alias
		}
	}
	return -1, f.Name
}

// In returns the field of a struct, or of a pointer to one. Nil pointers to embedded structs get one.
func (f Field) In(record reflect.Value) (reflect.Value, error) {
	for _, i := range f.Index {
		for record.Kind() == reflect.Pointer {
			if record.IsNil() && !record.CanSet() {
				return record, fmt.Errorf("the embedded %v is unexported", record.Type())
			}
			if record.IsNil() {
				record.Set(reflect.New(record.Type().Elem()))
			}
			record = record.Elem()
		}
		record = record.Field(i)
	}
	return record, nil
}

// Optional returns the names of the fields that an object may lack: all of them, or those whose tags say so.
func Optional(fields []Field, all bool) (names []string) {
	for _, f := range fields {
		if f.Optional || all {
			names = append(names, f.Names()...)
		}
	}
	return names
}

// LacksTested returns the error for an object that lacks the column of a condition, or nil if
// a field for it is optional.
func LacksTested(h Header, column string, optional []string) error {
	if covers(optional, column) {
		return nil
	}
	return inputformat.Advise(h.Lacks(column), inputformat.Remedy{
		When: "if some files may lack it and the struct has a field for it", Field: "the option allowmissing in the field's tag",
	})
}

// A Binder binds the fields of a struct, and of those within it, for one object.
type Binder struct {
	// AllowMissing excuses any field that has no column, and notes it in Lacks.
	AllowMissing bool
	// Lacks, by path, is the answer to [inputformat.Schema.Lacks].
	Lacks map[string]error
	// Key, if set, is that of the tags. Lacks then has the fields within a missing one too.
	Key string
	// IsUniform says that all objects have the same columns, as those of a table do.
	IsUniform bool
}

var (
	allowAll = inputformat.Remedy{When: "if only some objects lack it", Field: "AllowMissing", Value: true}
	allowOne = inputformat.Remedy{When: "if the column may be missing from all objects", Field: "the option allowmissing in the field's tag"}
)

// Bind finds the column or partition of a field. A binding that is missing leaves
// the field zero. path is that of the field's struct: "", or names and dots.
func (b *Binder) Bind(h Header, path string, f Field) (Binding, error) {
	bound := h.BindField(f)
	switch {
	case !bound.IsMissing(), f.Optional:
	case b.AllowMissing:
		b.note(path+f.Name, f.Type, inputformat.Advise(h.Lacks(f.Names()...), allowOne), nil)
	case b.IsUniform:
		return bound, inputformat.Advise(h.Lacks(f.Names()...), allowOne)
	default:
		return bound, inputformat.Advise(h.Lacks(f.Names()...), allowAll, allowOne)
	}
	return bound, nil
}

func (b *Binder) note(path string, t reflect.Type, why error, outer []reflect.Type) {
	if b.Lacks == nil {
		b.Lacks = map[string]error{}
	}
	b.Lacks[path] = why
	for !slices.Contains(outer, t) && (t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map) {
		t, outer = t.Elem(), append(outer, t)
	}
	if b.Key == "" || t.Kind() != reflect.Struct || slices.Contains(outer, t) {
		return
	}
	for _, f := range Fields(t, b.Key) {
		b.note(path+"."+f.Name, f.Type, why, append(outer, t))
	}
}
