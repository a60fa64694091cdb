package iceberg

import (
	"slices"
	"strings"

	"github.com/inputformat/inputformat/internal/table"
)

// keyBounds are the least and the greatest value that a file of keys has in one column. None of its values is null.
type keyBounds struct {
	id          int
	least, most any
}

// boundsOfKeys returns those that a file states.
func (s *snapshot) boundsOfKeys(f *measuredFile) (all []keyBounds) {
	for _, id := range f.EqualityIDs {
		if nulls := f.Nulls.of(id); nulls != nil && *nulls == 0 && s.isTopLevel(id) {
			all = append(all, s.boundsIn(f, id))
		}
	}
	return all
}

// isTopLevel is asked since some writers do not count the nulls of the struct around a field.
func (s *snapshot) isTopLevel(id int) bool {
	return slices.ContainsFunc(s.schema.Fields, func(f table.Field) bool { return f.ID == id })
}

func (s *snapshot) boundsIn(f *measuredFile, id int) keyBounds {
	return keyBounds{id, boundOf(f.Lower.of(id), s.types[id].Type), boundOf(f.Upper.of(id), s.types[id].Type)}
}

// mayDelete reports whether any of an index's files may delete a row of a data file, going by their statistics.
func (s *snapshot) mayDelete(x *deleteIndex, data *measuredFile, at place) bool {
	applies := func(d *deleteFile) bool {
		if d.fields == nil {
			return d.mayName(at)
		}
		return d.Sequence > at.Sequence && !slices.ContainsFunc(d.bounds, func(keys keyBounds) bool {
			rows := s.boundsIn(data, keys.id)
			return isAbove(keys.least, rows.most) || isAbove(rows.least, keys.most)
		})
	}
	anyApplies := func(set *deleteSet) bool { return slices.ContainsFunc(set.members, applies) }
	return slices.ContainsFunc(x.byPath[at.Path], applies) || slices.ContainsFunc(x.byPartition[""], anyApplies) || slices.ContainsFunc(x.byPartition[at.Partition], anyApplies)
}

// isAbove reports that a lower bound is sure to lie above an upper bound. It knows integers and strings, which most keys are.
func isAbove(least, most any) bool {
	switch least := least.(type) {
	case int64:
		most, isKnown := most.(int64)
		return isKnown && least > most
	case string:
		most, isKnown := most.(string)
		return isKnown && least > most && !strings.HasPrefix(least, most) // which may have been cut short
	}
	return false
}
