// Package schema merges what the command learns about the columns of an input, and prints the result.
//
//	a file's own schema ──▶ Of      ┐              ┌▶ Lines        for people
//	JSON records ─────────▶ AddJSON ├─▶ Merge ─▶ Type ─▶ MarshalJSON  for programs
//	CSV rows, partitions ─▶ AddText ┘              └▶ GoFile       a struct for auto.Structs
//
// A Type only ever widens, and a wider type takes every value that the narrower one took.
package schema

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/inputformat/inputformat/tabular"
)

// The kinds besides those of package tabular.
const (
	kindAny      tabular.Kind = "any" // values that share no type, such as a number and a list
	kindDuration tabular.Kind = "duration"
)

// A Type is the type of all the values that were seen in one column. The zero Type has seen no value.
type Type struct {
	kind       tabular.Kind // "" while all values are null
	bits       int          // of an integer, or 0 if the file does not say
	label      string       // a more exact name than the kind, such as "decimal(9, 2)"
	isNullable bool
	isInferred bool // from values, since the format has no schema
	isText     bool // a cell of CSV or a partition, so never nested
	isLong     bool // some integer has more digits than a float64 keeps
	fractions  fractions

	key, item *Type // of a map; a list has only the item

	records  int // how many structs were merged
	fields   []*field
	byName   map[string]*field
	byFolded map[string]*field
}

// A field is a column of a struct.
type field struct {
	Type
	name        string
	isPartition bool
	count       int  // of the parent's records that have the field
	lastRecord  int  // the latest of those, so that a repeated key counts once
	hasAlias    bool // the field has also taken values under its name in another letter case
}

func (t *Type) isOptional(f *field) bool { return f.count < t.records }

// IsEmpty reports that the type has seen neither a column nor a value.
func (t *Type) IsEmpty() bool {
	return t.kind == "" || t.kind == tabular.KindStruct && len(t.fields) == 0
}

// IsInferred reports whether any part of the type was inferred from values.
func (t *Type) IsInferred() bool { return t.isInferred }

// nextRecord counts one more struct, and returns the fields for its names.
//
// Readers match names in any letter case, so "ID" in one file and "id" in the next are one field.
// Two such names in one struct are two fields.
func (t *Type) nextRecord(names []string) []*field {
	if t.byName == nil {
		t.byName, t.byFolded = map[string]*field{}, map[string]*field{}
	}
	t.records++
	fields := make([]*field, len(names))
	take := func(i int, f *field) {
		if f.lastRecord != t.records {
			f.count, f.lastRecord = f.count+1, t.records
		}
		fields[i] = f
	}
	for i, name := range names {
		if f := t.byName[name]; f != nil {
			take(i, f)
		}
	}
	for i, name := range names {
		if fields[i] != nil {
			continue
		}
		f := cmp.Or(t.byName[name], t.byFolded[folded(name)])
		if f == nil || f.name != name && f.lastRecord == t.records {
			f = t.addField(name, f)
		}
		f.hasAlias = f.hasAlias || f.name != name
		take(i, f)
	}
	return fields
}

// addField adds a field. rival is nil, or the field of that name in another letter case.
func (t *Type) addField(name string, rival *field) *field {
	f := &field{name: name}
	if rival != nil && rival.hasAlias { // so some of the rival's records were really this field's
		f.Merge(&rival.Type)
		rival.isNullable = true
	}
	t.fields, t.byName[name], t.byFolded[folded(name)] = append(t.fields, f), f, f
	return f
}

// folded is the same for two names if a reader takes them for the same: it trims them, and uses [strings.EqualFold].
func folded(name string) string {
	return strings.Map(func(r rune) rune {
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return least
	}, strings.TrimSpace(name))
}

// Merge widens t, so that it also takes the values of another type. t shares no memory with that type afterwards.
func (t *Type) Merge(other *Type) {
	t.widen(other)
	switch {
	case other.kind == "", !t.kind.IsNested():
	case t.kind == tabular.KindStruct:
		t.mergeFields(other)
	case other.kind == tabular.KindStruct: // and t is a map
		for _, f := range other.fields {
			t.item.Merge(&f.Type)
		}
	default:
		t.key.Merge(other.key)
		t.item.Merge(other.item)
	}
}

func (t *Type) mergeFields(other *Type) {
	names := make([]string, len(other.fields))
	for i, f := range other.fields {
		names[i] = f.name
	}
	for i, f := range t.nextRecord(names) {
		f.Merge(&other.fields[i].Type)
		f.count += other.fields[i].count - 1
	}
	t.records += other.records - 1
}

// widen is Merge, but for the fields and items within the types.
func (t *Type) widen(other *Type) {
	isFirst := t.kind == ""
	t.isNullable, t.isText, t.isLong = t.isNullable || other.isNullable, t.isText || other.isText, t.isLong || other.isLong
	switch {
	case other.kind == "":
		return
	case isFirst:
		t.kind, t.label, t.key, t.item = other.kind, other.label, &Type{}, &Type{}
	case t.kind == tabular.KindMap && other.kind == tabular.KindStruct && other.isInferred:
	case t.kind == tabular.KindStruct && other.kind == tabular.KindMap && t.isInferred:
		t.becomeMap()
	case t.kind != other.kind:
		t.kind, t.label = t.widerKind(other.kind), ""
	case t.label != other.label:
		t.label = ""
	}
	t.bits, t.isInferred = max(t.bits, other.bits), t.isInferred || other.isInferred
	t.addFractions(other.fractions)
}

// widerKind returns the kind that takes the values of t and those of another kind.
func (t *Type) widerKind(other tabular.Kind) tabular.Kind {
	isNumber := func(k tabular.Kind) bool {
		return k.IsFloat() || k == tabular.KindInt || k == tabular.KindUint || k == tabular.KindDecimal
	}
	isSingle := func(k tabular.Kind) bool { return !k.IsNested() && k != kindAny }
	either := func(k tabular.Kind) bool { return t.kind == k || other == k }
	switch {
	case isNumber(t.kind) && isNumber(other) && !t.kind.IsFloat() && !other.IsFloat():
		return tabular.KindDecimal
	case isNumber(t.kind) && isNumber(other) && !t.isLong && !either(tabular.KindDecimal): // a float would round those, and a decimal has no NaN
		return tabular.KindFloat64
	case t.kind.IsTime() && other.IsTime() && either(tabular.KindTimestamp):
		return tabular.KindTimestamp
	case t.kind.IsTime() && other.IsTime():
		return tabular.KindLocalTime
	case isSingle(t.kind) && isSingle(other):
		return tabular.KindString // which takes any single value, as it is printed
	}
	return kindAny
}

// becomeMap turns a struct into a map of all its fields' types.
func (t *Type) becomeMap() {
	t.kind, t.key.kind = tabular.KindMap, tabular.KindString
	for _, f := range t.fields {
		t.item.Merge(&f.Type)
	}
	t.fields, t.byName, t.byFolded = nil, nil, nil
}

// AddPartitions gives a struct the fields of another struct, which has seen the partitions of the objects.
// As in a reader, a column outranks a partition of its name.
func (t *Type) AddPartitions(partitions *Type) {
	if t.kind != tabular.KindStruct {
		return
	}
	for _, p := range partitions.fields {
		i := slices.IndexFunc(t.fields, func(f *field) bool { return folded(f.name) == folded(p.name) })
		if i < 0 {
			i, t.fields = len(t.fields), append(t.fields, &field{name: p.name, isPartition: true})
		}
		if column := t.fields[i]; t.isOptional(column) {
			column.Merge(&p.Type)
			if !partitions.isOptional(p) {
				column.count = t.records
			}
		}
	}
}
