package schema

import (
	"slices"

	"github.com/inputformat/inputformat/tabular"
)

// Of returns the type of the rows of a file or a table that has a schema. Most writers declare every
// column nullable, so a column counts as nullable only once [Type.AddNulls] has seen a null in it.
func Of(columns tabular.Schema) *Type {
	return declared(tabular.Type{Kind: tabular.KindStruct, Fields: columns})
}

func declared(from tabular.Type) *Type {
	t := &Type{kind: from.Kind, bits: from.Bits, key: &Type{}, item: &Type{}}
	switch kind := from.Kind; {
	case kind == tabular.KindNull:
		t.kind, t.isNullable = "", true
	case from.Expand != nil, kind == tabular.KindVariant, !kind.IsKnown():
		t.kind, t.label = kindAny, from.String()
	case kind == tabular.KindStruct:
		for i, f := range t.nextRecord(from.Names()) {
			f.Merge(declared(from.Fields[i].Type))
		}
	case kind == tabular.KindList:
		t.item = declared(from.Fields[0].Type)
	case kind == tabular.KindMap:
		t.key, t.item = declared(from.Fields[0].Type), declared(from.Fields[1].Type)
	case kind == tabular.KindInt && from.SinceEpoch:
		t.kind = tabular.KindTimestamp
	case kind == tabular.KindInt && from.Unit > 0:
		t.kind = kindDuration
	case kind == tabular.KindInt, kind == tabular.KindUint:
		t.isLong = from.Bits == 0 || from.Bits > 32
	default:
		t.label = from.String()
	}
	return t
}

// Readable returns the columns without those that no reader takes, such as a table's geometry.
func Readable(columns tabular.Schema) (readable tabular.Schema, leftOut []string) {
	for _, c := range columns {
		if isReadable(c) {
			readable = append(readable, c)
		} else {
			leftOut = append(leftOut, c.Name)
		}
	}
	return readable, leftOut
}

func isReadable(c tabular.Column) bool {
	isUnreadable := func(inner tabular.Column) bool { return !isReadable(inner) }
	return c.Type.Kind == "union" || c.Type.Kind.IsKnown() && !slices.ContainsFunc(c.Type.Fields, isUnreadable)
}

// AddNulls notes the nulls in a [tabular.Row] of the type, or in a value of such a row.
func (t *Type) AddNulls(value any) {
	if t.kind == kindAny {
		return
	}
	switch v := value.(type) {
	case nil:
		t.isNullable = true
	case tabular.Row:
		for i, name := range v.Names {
			if f := t.byName[name]; f != nil {
				f.AddNulls(v.Values[i])
			}
		}
	case []any:
		for _, item := range v {
			t.item.AddNulls(item)
		}
	case map[string]any:
		for _, item := range v {
			t.item.AddNulls(item)
		}
	}
}

// NotNull returns the paths of the columns that have shown no null so far, such as "id" and "addr.city".
// A condition can test each path for null, so none leads into a list, a map or a struct that may be null itself.
func (t *Type) NotNull() (paths []string) {
	for _, f := range t.fields {
		if f.isNullable || f.kind == kindAny || f.name == "" { // no condition can name the last
			continue
		}
		paths = append(paths, f.name)
		for _, inner := range f.NotNull() {
			paths = append(paths, f.name+"."+inner)
		}
	}
	return paths
}
