package table

import (
	"reflect"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/tabular"
)

// TagKey is that of the tags that name a table's columns, whatever the format of a data file.
const TagKey = "parquet"

// Wanted are the columns that a format asks of a table.
type Wanted struct {
	bind.Choice
	Struct reflect.Type // if set, its fields say which
}

func (w Wanted) isOptional(name string) bool {
	if w.Struct != nil {
		w.Optional = bind.Optional(bind.Fields(w.Struct, TagKey), false)
	}
	return w.IsOptional(name)
}

// columns returns the names that each column may have.
func (w Wanted) columns() (all [][]string) {
	if w.Struct != nil {
		for _, f := range bind.Fields(w.Struct, TagKey) {
			all = append(all, f.Names())
		}
	}
	for _, name := range w.Columns {
		all = append(all, []string{name})
	}
	return all
}

// find returns the fields that lead to the column of the first name that the schema has, or nil if the column may be missing and is.
func (w Wanted) find(schema *Schema, names ...string) ([]*Field, error) {
	root := &Field{Kind: tabular.KindStruct, Fields: schema.Fields}
	for _, name := range names {
		if path := tabular.Path(root, name, fieldsWithin); path != nil {
			return path, nil
		}
	}
	if w.isOptional(names[0]) {
		return nil, nil
	}
	remedy := inputformat.Remedy{When: "if the snapshot may lack it", Field: "Optional", Value: names[0]}
	if w.Struct != nil {
		remedy.Field, remedy.Value = "the option allowmissing in the tag of its field", nil
	}
	return nil, inputformat.Advise(bind.Header{Columns: root.Type().Names()}.Lacks(names...), remedy)
}

// check refuses a column that no reader could deliver, even if the table has no file.
func (w Wanted) check(schema *Schema) error {
	if len(w.Columns) == 0 && w.Struct == nil {
		return (&Field{Kind: tabular.KindStruct, Fields: schema.Fields}).Refusal()
	}
	for _, names := range w.columns() {
		path, err := w.find(schema, names...)
		// A struct may take only some of what a column holds.
		if path != nil && (w.Struct == nil || !path[len(path)-1].Kind.IsNested()) {
			err = path[len(path)-1].Refusal()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Refusal returns the error for a field that has, or holds, a type that cannot be read.
func (f *Field) Refusal() error {
	err := tabular.Column{Name: f.Name, Type: tabular.Type{Kind: f.Kind}}.Refusal()
	for i := 0; i < len(f.Fields) && err == nil; i++ {
		err = f.Fields[i].Refusal()
	}
	return err
}

// fieldsWithin looks through lists.
func fieldsWithin(f *Field) (fields []*Field, names []string) {
	for f.Kind == tabular.KindList {
		f = &f.Fields[0]
	}
	for i := 0; f.Kind == tabular.KindStruct && i < len(f.Fields); i++ {
		fields, names = append(fields, &f.Fields[i]), append(names, f.Fields[i].Name)
	}
	return fields, names
}
