package inputformat

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Condition is a test of rows: what is left of an input's filters once an
// object's path has settled all that it can. See [Layout.Testable].
type Condition struct {
	// Operator is "=", "!=", "<", "<=", ">" or ">=" to compare a column with values,
	// of which only the first two take several. Or it is "and", "or" or "not" of terms.
	Operator string      `json:"op"`
	Column   string      `json:"column,omitempty"`
	Values   []string    `json:"values,omitempty"`
	Terms    []Condition `json:"of,omitempty"`
}

const and, or, not = "and", "or", "not"

// always returns the condition that all rows meet, or none.
func always(isMet bool) Condition {
	if isMet {
		return Condition{Operator: and}
	}
	return Condition{Operator: or}
}

func (c Condition) isAlways(isMet bool) bool {
	return len(c.Terms) == 0 && c.Operator == always(isMet).Operator
}

// join returns c and a further term, for a c that is an "and" or an "or".
func (c Condition) join(term Condition) Condition {
	if term.Operator == c.Operator {
		c.Terms = append(c.Terms, term.Terms...)
	} else {
		c.Terms = append(c.Terms, term)
	}
	return c
}

// simplified drops the terms that cannot matter, and takes each comparison that
// isMoot accepts for one that no row meets.
func (c Condition) simplified(isMoot func(column string) bool) Condition {
	switch c.Operator {
	case not:
		return c.Terms[0].simplified(isMoot).negated()
	case and, or:
		decisive, joined := c.Operator == or, Condition{Operator: c.Operator}
		for _, term := range c.Terms {
			term = term.simplified(isMoot)
			if term.isAlways(decisive) {
				return term
			}
			joined = joined.join(term)
		}
		return joined.unwrapped()
	}
	if isMoot(c.Column) {
		return always(false)
	}
	return c
}

func (c Condition) unwrapped() Condition {
	if len(c.Terms) == 1 {
		return c.Terms[0]
	}
	return c
}

func (c Condition) negated() Condition {
	if c.isAlways(true) || c.isAlways(false) {
		return always(c.isAlways(false))
	}
	return Condition{Operator: not, Terms: []Condition{c}}
}

// Columns returns the names that the condition compares, each once.
func (c Condition) Columns() (names []string) {
	if c.Column != "" {
		return []string{c.Column}
	}
	for _, term := range c.Terms {
		names = append(names, term.Columns()...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// checkText refuses a comparison that no split could carry.
func (c Condition) checkText() error {
	if !utf8.ValidString(c.Column + " " + strings.Join(c.Values, " ")) {
		return errors.New(`a condition on a column must be UTF-8; write other bytes as \xNN`)
	}
	return nil
}

func (c Condition) isWellFormed() bool {
	switch c.Operator {
	case and, or, not:
		hasTerms := len(c.Terms) == 1 || len(c.Terms) > 1 && c.Operator != not
		return hasTerms && c.Column == "" && !slices.ContainsFunc(c.Terms, func(term Condition) bool { return !term.isWellFormed() })
	case "=", "!=":
		return c.Column != "" && len(c.Values) > 0 && len(c.Terms) == 0
	case "<", "<=", ">", ">=":
		return c.Column != "" && len(c.Values) == 1 && len(c.Terms) == 0
	}
	return false
}

// A Selection is a [Condition] as objects and ranges carry it, which is as its JSON.
// The empty one selects every row.
type Selection string

func (c Condition) selection() Selection {
	if c.isAlways(true) {
		return ""
	}
	text, _ := json.Marshal(c) // strings cannot fail
	return Selection(text)
}

// Condition returns the condition of a selection that is not empty.
func (s Selection) Condition() (c Condition, _ error) {
	if json.Unmarshal([]byte(s), &c) != nil || !c.isWellFormed() {
		return c, fmt.Errorf("%w: %.200q is not a condition", ErrBadSplit, string(s))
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
	*s = c.selection()
	return err
}
