package filter

import (
	"reflect"

	"github.com/inputformat/inputformat/internal/expr"
)

// A Selector turns the conditions that are left for the rows of objects into the text that the objects carry.
// Most objects of a listing get the same condition, and so share its text.
type Selector struct {
	last             expr.Condition
	quoted, unquoted string
}

// Select returns the text of a condition, and whether any row can meet the condition. isUntyped is asked whether
// the object's format needs to know which values were quoted.
func (s *Selector) Select(rows expr.Condition, isUntyped func() bool) (where string, isWanted bool) {
	if expr.IsAlways(rows, true) || expr.IsAlways(rows, false) {
		return "", expr.IsAlways(rows, true)
	}
	if !reflect.DeepEqual(rows, s.last) {
		s.last, s.quoted, s.unquoted = rows, expr.JSON(rows), expr.JSON(expr.Unquoted(rows))
	}
	if len(s.quoted) > len(s.unquoted) && isUntyped() {
		return s.quoted, true
	}
	return s.unquoted, true
}
