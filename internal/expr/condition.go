// Package expr parses a condition, and decides it for partitions, text and statistics, alike in every format.
//
//	text ──Parse──▶ Condition ──┬─▶ TextTest: a partition, a CSV cell, a JSON string
//	                            └─▶ package tabular: a column that has a type
//
// Both kinds of test turn values into keys, which are bytes in the order of the values. So one piece
// of code, [Keys], compares a value with a condition's values, and holds the condition against statistics.
package expr

import (
	"cmp"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Condition is a comparison of one column, or joins other conditions. Its JSON is in users' splits.
type Condition struct {
	Operator string      `json:"op"`
	Column   string      `json:"column,omitempty"`
	Values   []string    `json:"values,omitempty"`
	Quoted   bool        `json:"quoted,omitempty"`
	Bare     []int       `json:"bare,omitempty"` // the indexes of the Values that are not quoted after all, as in (7, '007')
	Terms    []Condition `json:"of,omitempty"`

	opaque any // see [Opaque]
}

// The operators, besides = != < <= > and >=.
const (
	And    = "and"
	Or     = "or"
	Not    = "not"
	IsNull = "null"
	Like   = "like"
	opaque = "filter"
)

// HiveNull is how Hive names the directory of a null. With = and !=, it asks for the nulls.
const HiveNull = "__HIVE_DEFAULT_PARTITION__"

// Opaque returns a condition that stands for a test of the caller's own, such as a glob. It can be
// joined like any other, and must be replaced with [Resolve] before the whole is stored.
func Opaque(test any) Condition { return Condition{Operator: opaque, opaque: test} }

// Attach returns a comparison that carries a test of the caller's own, which is not stored.
func Attach(c Condition, test any) Condition {
	c.opaque = test
	return c
}

// Attached returns the test that was given to [Opaque] or [Attach].
func Attached(c Condition) any { return c.opaque }

// Always returns the condition that all rows meet, or none.
func Always(isMet bool) Condition {
	if isMet {
		return Condition{Operator: And}
	}
	return Condition{Operator: Or}
}

// IsAlways reports whether c is Always(isMet).
func IsAlways(c Condition, isMet bool) bool {
	return len(c.Terms) == 0 && c.Operator == Always(isMet).Operator
}

// Join returns the And or the Or of some terms. A term with the same operator is flattened into the result.
func Join(operator string, terms ...Condition) Condition {
	joined := Condition{Operator: operator}
	for _, term := range terms {
		if term.Operator == operator {
			joined.Terms = append(joined.Terms, term.Terms...)
		} else {
			joined.Terms = append(joined.Terms, term)
		}
	}
	if len(joined.Terms) == 1 {
		return joined.Terms[0]
	}
	return joined
}

// Negate returns the opposite of a condition.
func Negate(c Condition) Condition {
	if IsAlways(c, true) || IsAlways(c, false) {
		return Always(IsAlways(c, false))
	}
	return Condition{Operator: Not, Terms: []Condition{c}}
}

// A Value is what a column is compared with. A quoted value is text, even if it looks like a number or a date.
type Value struct {
	Text     string
	IsQuoted bool
}

// Compare returns the comparison of a column with a value, by < <= > or >=.
func Compare(column, operator string, v Value) Condition {
	return Condition{Operator: operator, Column: column, Values: []string{v.Text}, Quoted: v.IsQuoted}
}

// Between returns the condition that a column lies from least to most.
func Between(column string, least, most Value) Condition {
	return Join(And, Compare(column, ">=", least), Compare(column, "<=", most))
}

// OneOf returns the condition that a column has one of some values, or with the operator != none of them.
func OneOf(column, operator string, list []Value) Condition {
	if len(list) == 0 {
		return Always(operator != "=")
	}
	c := Condition{Operator: operator, Column: column}
	for i, v := range list {
		c.Values = append(c.Values, v.Text)
		switch {
		case !needsQuotes(v.Text): // so city='Lyon' is the same condition as city=Lyon
		case v.IsQuoted:
			c.Quoted = true
		default:
			c.Bare = append(c.Bare, i)
		}
	}
	if !c.Quoted {
		c.Bare = nil
	}
	return c
}

// valuesOf returns the values of a comparison.
func valuesOf(c Condition) []Value {
	list := make([]Value, len(c.Values))
	for i, text := range c.Values {
		_, isBare := slices.BinarySearch(c.Bare, i)
		list[i] = Value{text, c.Quoted && !isBare}
	}
	return list
}

func isEquality(operator string) bool { return operator == "=" || operator == "!=" }

// Resolve replaces each comparison in c by what ask returns for it, and drops the terms that then cannot
// matter. An error of ask counts only if no other term decides the answer.
//
// isNegated tells ask that an odd number of NOTs stand above the comparison. For SQL's "unknown", ask
// returns Always(isNegated): after those NOTs that is false, so neither a comparison nor its opposite is met.
func Resolve(c Condition, ask func(comparison Condition, isNegated bool) (Condition, error)) (Condition, error) {
	return resolve(c, false, ask)
}

func resolve(c Condition, isNegated bool, ask func(Condition, bool) (Condition, error)) (_ Condition, undecided error) {
	if c.Operator == Not {
		inner, err := resolve(c.Terms[0], !isNegated, ask)
		return Negate(inner), err
	}
	if c.Operator != And && c.Operator != Or {
		return ask(c, isNegated)
	}
	var open []Condition
	for _, term := range c.Terms {
		term, err := resolve(term, isNegated, ask)
		if err == nil && IsAlways(term, c.Operator == Or) {
			return term, nil
		}
		if !IsAlways(term, c.Operator == And) {
			open = append(open, term)
		}
		undecided = cmp.Or(undecided, err)
	}
	return Join(c.Operator, open...), undecided
}

// Map is [Resolve] for a function that cannot fail.
func Map(c Condition, replace func(comparison Condition, isNegated bool) Condition) Condition {
	c, _ = Resolve(c, func(c Condition, isNegated bool) (Condition, error) { return replace(c, isNegated), nil })
	return c
}

// has reports whether c, or any condition within it, passes a test.
func has(c Condition, test func(Condition) bool) bool {
	return test(c) || slices.ContainsFunc(c.Terms, func(term Condition) bool { return has(term, test) })
}

// Unquoted returns a condition for columns that have types, where quotes make no difference.
func Unquoted(c Condition) Condition {
	return Map(c, func(c Condition, _ bool) Condition {
		if !slices.Contains(valuesOf(c), Value{HiveNull, true}) { // which without quotes would ask for the nulls
			c.Quoted, c.Bare = false, nil
		}
		return c
	})
}

// HasQuotes reports whether some comparison is Quoted.
func HasQuotes(c Condition) bool { return has(c, func(c Condition) bool { return c.Quoted }) }

// HasNewOperator reports whether c has an operator that splits of version 2 lack.
func HasNewOperator(c Condition) bool {
	return has(c, func(c Condition) bool { return c.Operator == IsNull || c.Operator == Like })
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

// CheckText refuses a comparison that JSON could not carry.
func CheckText(c Condition) error {
	isInvalid := func(text string) bool { return !utf8.ValidString(text) }
	if isInvalid(c.Column) || slices.ContainsFunc(c.Values, isInvalid) {
		return errors.New(`a condition on a column must be UTF-8; write other bytes as \xNN`)
	}
	return nil
}

// IsWellFormed reports whether a condition that was stored makes sense.
func IsWellFormed(c Condition) bool {
	return !has(c, func(c Condition) bool {
		isComparison := c.Column != "" && len(c.Terms) == 0
		switch c.Operator {
		case And, Or:
			return c.Column != "" || len(c.Terms) == 0
		case Not:
			return c.Column != "" || len(c.Terms) != 1
		case "=", "!=":
			return !isComparison || len(c.Values) == 0
		case "<", "<=", ">", ">=", Like:
			return !isComparison || len(c.Values) != 1
		case IsNull:
			return !isComparison || len(c.Values) != 0
		}
		return true
	})
}

var plainWord = regexp.MustCompile(`^[-+\pL\d_.:/]+$`)

// String writes the condition as SQL, for messages.
func (c Condition) String() string {
	var parts []string
	for _, term := range c.Terms {
		if len(term.Terms) > 1 {
			parts = append(parts, "("+term.String()+")")
		} else {
			parts = append(parts, term.String())
		}
	}
	for _, v := range valuesOf(c) {
		parts = append(parts, quoteIf(v.IsQuoted || c.Operator == Like, v.Text, "'"))
	}
	column := quoteIf(false, c.Column, `"`)
	switch c.Operator {
	case And, Or:
		return strings.Join(parts, " "+c.Operator+" ")
	case Not:
		return "not " + strings.Join(parts, "")
	case IsNull:
		return column + " is null"
	case Like:
		return column + " like " + strings.Join(parts, "")
	case opaque:
		return "a filter"
	}
	return column + c.Operator + strings.Join(parts, ",")
}

// quoteIf also quotes a text that is no plain word.
func quoteIf(isQuoted bool, text, quote string) string {
	if !isQuoted && plainWord.MatchString(text) {
		return text
	}
	return quote + strings.ReplaceAll(text, quote, quote+quote) + quote
}

// Fold builds a tree of another type from a condition, and pushes each NOT down into the comparisons on the way:
// "not (a or b)" becomes join of leaf(a, true) and leaf(b, true), with isAny false.
func Fold[T any](c Condition, leaf func(comparison Condition, isNegated bool) (T, error), join func(terms []T, isAny bool) T) (T, error) {
	var fold func(c Condition, isNegated bool) (T, error)
	fold = func(c Condition, isNegated bool) (_ T, err error) {
		if c.Operator == Not {
			return fold(c.Terms[0], !isNegated)
		}
		if c.Operator != And && c.Operator != Or {
			return leaf(c, isNegated)
		}
		terms := make([]T, len(c.Terms))
		for i := 0; i < len(terms) && err == nil; i++ {
			terms[i], err = fold(c.Terms[i], isNegated)
		}
		return join(terms, (c.Operator == Or) != isNegated), err
	}
	return fold(c, false)
}

// JSON returns a condition as objects and ranges carry it. That is "" for a condition that always holds.
func JSON(c Condition) string {
	if IsAlways(c, true) {
		return ""
	}
	text, _ := json.Marshal(c) // strings cannot fail
	return string(text)
}

// FromJSON reads what [JSON] writes. It reports false for a field that this release does not know, which could change the condition's meaning.
func FromJSON(text string) (c Condition, ok bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&c)
	return c, err == nil && IsWellFormed(c)
}
