package table

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inputformat/inputformat/tabular"
)

// CheckEarlier refuses an earlier schema of the table, if the wanted columns of the rows from that time cannot
// be given under the present schema. Columns may have been added, dropped, renamed or widened. since names the time.
func (f *Filter) CheckEarlier(earlier *Schema, since string) error {
	fault := evolution{earlier.ByID}.faultIn(earlier.Fields, f.schema.Fields, f.wanted)
	if earlier.ByID != f.schema.ByID {
		fault = "its files name their columns in another way"
	}
	if fault == "" {
		return nil
	}
	return Rewritten("its schema has changed since %s, and the rows from then cannot be given under the present one: %s", since, fault)
}

// An evolution compares two schemas of a table.
type evolution struct{ byID bool }

// isSame reports whether two fields are one column, whatever each is called.
func (e evolution) isSame(a, b *Field) bool {
	if e.byID {
		return a.ID == b.ID
	}
	return strings.EqualFold(a.storedName(), b.storedName())
}

func (f *Field) storedName() string {
	if len(f.Stored) > 0 {
		return f.Stored[0]
	}
	return f.Name
}

// Find returns the place of the same column among the fields of another schema of the table, or -1.
func (s *Schema) Find(f *Field) int { return evolution{s.ByID}.find(s.Fields, f) }

func (e evolution) find(fields []Field, f *Field) int {
	return slices.IndexFunc(fields, func(other Field) bool { return e.isSame(&other, f) })
}

// faultIn compares the fields of a struct, and returns "" if the wanted ones can be given.
func (e evolution) faultIn(before, now []Field, wanted tabular.Projection) (fault string) {
	for _, i := range slices.Sorted(maps.Keys(wanted)) {
		if i >= len(now) || fault != "" { // the columns of a change come after the table's
			break
		}
		f, place := &now[i], e.find(before, &now[i])
		isNamesake := func(old Field) bool { return old.Name == f.Name && !e.isSame(&old, f) }
		isGone := func(old Field) bool { return e.find(now, &old) < 0 }
		switch {
		case slices.ContainsFunc(before, isNamesake):
			fault = fmt.Sprintf("%q was the name of another column", f.Name)
		case place >= 0:
			fault = e.faultInType(&before[place], f, f.Name, wanted[i])
		case !e.byID && f.Stored == nil && slices.ContainsFunc(before, isGone):
			fault = fmt.Sprintf("%q is new and %q is gone, and nothing tells whether they are one column", f.Name, before[slices.IndexFunc(before, isGone)].Name)
		}
	}
	return fault
}

func (e evolution) faultInType(before, now *Field, name string, wanted tabular.Projection) (fault string) {
	switch {
	case before.Kind == tabular.KindNull:
	case before.Kind != now.Kind || !now.Kind.IsNested():
		if _, err := conversion(now, before.Type()); err != nil {
			return fmt.Sprintf("%q was %.200v, and is %.200v", name, before.Type(), now.Type())
		}
	case now.Kind == tabular.KindStruct:
		return e.faultIn(before.Fields, now.Fields, wanted)
	default:
		for i := 0; i < len(now.Fields) && fault == ""; i++ {
			fault = e.faultInType(&before.Fields[i], &now.Fields[i], name, wanted[i])
		}
	}
	return fault
}
