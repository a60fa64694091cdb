package schema

import (
	"encoding/json"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// Of returns the type of the rows of a file or a table that has a schema. Most writers declare every
// column nullable, so a column counts as nullable only once [Type.AddValue] has seen a null in it.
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
	case kind != tabular.KindInt && kind != tabular.KindUint:
		t.label = from.String()
	}
	return t
}

// Readable returns the columns that a struct's field can take, and the names of the other columns.
// No field takes a table's geometry column, nor the second of two columns that have the same name.
func Readable(columns tabular.Schema) (readable tabular.Schema, leftOut []string) {
	isTaken := map[string]bool{}
	for _, c := range columns {
		if isReadable(c) && !isTaken[c.Name] {
			readable = append(readable, c)
		} else {
			leftOut = append(leftOut, c.Name)
		}
		isTaken[c.Name] = true
	}
	return readable, leftOut
}

func isReadable(c tabular.Column) bool {
	isUnreadable := func(inner tabular.Column) bool { return !isReadable(inner) }
	return c.Type.Kind == "union" || c.Type.Kind.IsKnown() && !slices.ContainsFunc(c.Type.Fields, isUnreadable)
}

// AddValue notes the nulls and the long integers in a [tabular.Row] of the type, or in a value of such a row.
func (t *Type) AddValue(value any) {
	if t.kind == kindAny {
		return
	}
	switch v := value.(type) {
	case nil:
		t.isNullable = true
	case int64:
		t.isLong = t.isLong || v > 1<<53 || v < -1<<53
	case uint64:
		t.isLong = t.isLong || v > 1<<53
	case tabular.Row:
		for i, name := range v.Names {
			if f := t.byName[name]; f != nil {
				f.AddValue(v.Values[i])
			}
		}
	case []any:
		for _, item := range v {
			t.item.AddValue(item)
		}
	case map[string]any:
		for _, item := range v {
			t.item.AddValue(item)
		}
	}
}

// FirstNulls returns the condition for the rows that have a null where none has been seen yet, or "" if there is no such
// place. It cannot look into lists and maps. For the columns id and addr.city, it is in SQL:
//
//	id IS NULL OR addr IS NULL OR addr.city IS NULL AND NOT addr IS NULL
func (t *Type) FirstNulls() inputformat.Selection {
	tests := t.appendNullTests(nil, "")
	if len(tests) == 0 {
		return ""
	}
	text, _ := json.Marshal(condition{Op: "or", Of: tests}) // of strings alone
	return inputformat.Selection(text)
}

// A condition has the JSON that a split carries.
type condition struct {
	Op     string      `json:"op"`
	Column string      `json:"column,omitempty"`
	Of     []condition `json:"of,omitempty"`
}

func (t *Type) appendNullTests(tests []condition, parent string) []condition {
	for _, f := range t.fields {
		if t.isOptional(f) || f.kind == kindAny || f.name == "" { // no condition can name the last
			continue
		}
		test := condition{Op: "null", Column: f.name}
		path := f.name
		if parent != "" {
			path = parent + "." + f.name
			hasParent := condition{Op: "not", Of: []condition{{Op: "null", Column: parent}}}
			test = condition{Op: "and", Of: []condition{{Op: "null", Column: path}, hasParent}}
		}
		if !f.isNullable {
			tests = append(tests, test)
		}
		tests = f.appendNullTests(tests, path)
	}
	return tests
}
