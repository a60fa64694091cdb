package inputformat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/inputformat/inputformat/internal/expr"
)

// A Condition is a test of rows: what is left of an input's filters once an
// object's path has settled all that it can. See [Layout.Testable]. It has these fields:
//
//	Operator string       "and", "or" or "not" of the Terms. Or else a test of the Column:
//	                      "=" and "!=" with any number of Values; "<", "<=", ">", ">=" with one;
//	                      "like" with one pattern, whose escape is a backslash; "null" with none.
//	Column   string
//	Values   []string
//	Quoted   bool         the Values are text, though they look like numbers or dates; see [Layout.Untyped]
//	Bare     []int        the indexes of the Values that Quoted does not apply to
//	Terms    []Condition
//
// Its method Columns returns the names that it tests, and String writes it as SQL.
type Condition = expr.Condition

// A Selection is a [Condition] as objects and ranges carry it, which is as its JSON.
// The empty one selects every row.
type Selection string

func selectionOf(c Condition) Selection {
	if expr.IsAlways(c, true) {
		return ""
	}
	text, _ := json.Marshal(c) // strings cannot fail
	return Selection(text)
}

// Condition returns the condition of a selection that is not empty. A field that this
// release does not know could change the condition's meaning, and is [ErrBadSplit].
func (s Selection) Condition() (c Condition, _ error) {
	decoder := json.NewDecoder(strings.NewReader(string(s)))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&c) != nil || !expr.IsWellFormed(c) {
		return c, fmt.Errorf("%w: %.200q is not a condition that this release knows", ErrBadSplit, string(s))
	}
	return c, nil
}

// MarshalJSON implements [json.Marshaler].
func (s Selection) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(s, "null")), nil }

// UnmarshalJSON spells the condition as the planner does, so that [Split.ID] does
// not depend on what has handled the JSON.
func (s *Selection) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	c, err := Selection(data).Condition()
	*s = selectionOf(c)
	return err
}
