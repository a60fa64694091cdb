package table

import (
	"reflect"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// TagKey is that of the tags that name a table's columns, whatever the format of a data file.
const TagKey = "parquet"

// Wanted are the columns that a format asks of a table.
type Wanted struct {
	tabular.Choice
	Struct reflect.Type // if set, its fields say which
}

func (w Wanted) choice() tabular.Choice {
	if w.Struct == nil {
		return w.Choice
	}
	fields := tabular.Fields(w.Struct, TagKey)
	return tabular.Choice{Columns: tabular.Optional(fields, true), Optional: tabular.Optional(fields, false)}
}

// find returns the fields that lead to a column, or nil if that may be missing and is.
func (w Wanted) find(schema *Schema, name string) ([]*Field, error) {
	root := &Field{Kind: tabular.KindStruct, Fields: schema.Fields}
	path := tabular.Path(root, name, fieldsWithin)
	if path != nil || w.choice().IsOptional(name) {
		return path, nil
	}
	remedy := inputformat.Remedy{When: "if the snapshot may lack it", Field: "Optional", Value: name}
	if w.Struct != nil {
		remedy.Field, remedy.Value = "the option allowmissing in the tag of its field", nil
	}
	return nil, inputformat.Advise(tabular.Header{Columns: root.Type().Names()}.Lacks(name), remedy)
}

// check refuses a column that no reader could deliver, even if the table has no file.
func (w Wanted) check(schema *Schema) error {
	names := w.choice().Columns
	if len(names) == 0 && w.Struct == nil {
		return (&Field{Kind: tabular.KindStruct, Fields: schema.Fields}).Refusal()
	}
	for _, name := range names {
		path, err := w.find(schema, name)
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
