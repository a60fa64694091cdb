package tabular

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/inputformat/inputformat"
)

// hiveNull asks for the nulls, as it does of partitions.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// A Predicate is a condition whose values have the types of their columns. It is a comparison,
// or all or any of some terms.
//
// Each "not" is pushed down into the comparisons. Then a null can count as false
// everywhere, and the result is SQL's.
type Predicate struct {
	Comparison *Comparison
	Terms      []*Predicate
	IsAny      bool
}

// A Comparison tests one column.
type Comparison struct {
	Column string
	Admits
	// Values are sorted, and several only for = and !=. An exact number is a *[big.Rat], as is a
	// float that is too large for its column. Other floats are float64, bytes are a string,
	// and a date is a [time.Time].
	Values []any
}

// Admits says which values meet a comparison, by their order against its own. For a
// list, one that is not in it counts as both less and greater.
type Admits struct{ Less, Equal, Greater, NaN, Null bool }

// NewPredicate readies a condition. typeOf returns that of a column, or [KindNull]
// for one that may be missing and is.
func NewPredicate(c inputformat.Condition, typeOf func(column string) (Type, error)) (*Predicate, error) {
	return newPredicate(c, false, typeOf)
}

func newPredicate(c inputformat.Condition, isNegated bool, typeOf func(string) (Type, error)) (*Predicate, error) {
	switch c.Operator {
	case "not":
		return newPredicate(c.Terms[0], !isNegated, typeOf)
	case "and", "or":
		p := &Predicate{IsAny: (c.Operator == "or") != isNegated}
		for _, inner := range c.Terms {
			term, err := newPredicate(inner, isNegated, typeOf)
			if err != nil {
				return nil, err
			}
			p.Terms = append(p.Terms, term)
		}
		return p, nil
	}
	t, err := typeOf(c.Column)
	if err != nil {
		return nil, err
	}
	compared, err := newComparison(c, isNegated, t)
	return &Predicate{Comparison: compared}, err
}

func newComparison(c inputformat.Condition, isNegated bool, t Type) (*Comparison, error) {
	op := c.Operator
	isEquality := op == "=" || op == "!="
	// != is the opposite of =, except that a null meets neither unless it is listed.
	flips := isNegated != (op == "!=")
	a := Admits{Less: op[0] == '<', Equal: op != "<" && op != ">", Greater: op[0] == '>'}
	texts := slices.DeleteFunc(slices.Clone(c.Values), func(text string) bool { return isEquality && text == hiveNull })
	a.Null = len(texts) < len(c.Values) && !flips

	switch {
	case t.Kind == KindNull:
		return &Comparison{Column: c.Column, Admits: Admits{Null: a.Null}}, nil
	case t.Kind.IsNested(), Column{Type: t}.Refusal() != nil:
		return nil, fmt.Errorf("%w: a condition needs a column of single values, and %q is %.200s", inputformat.ErrUnsupported, c.Column, t)
	case t.Kind.IsFloat():
		isNaN := func(text string) bool { return isEquality && strings.EqualFold(text, "NaN") }
		a.NaN = slices.ContainsFunc(texts, isNaN) != flips
		texts = slices.DeleteFunc(texts, isNaN)
	}
	a.Less, a.Equal, a.Greater = a.Less != flips, a.Equal != flips, a.Greater != flips
	if len(texts) == 0 { // no value is equal, less or greater
		a.Less, a.Greater = flips, flips
	}
	values, err := parseLiterals(texts, t.Kind, a)
	if err != nil {
		return nil, fmt.Errorf("%w: the condition on %q, which is %v: %w", inputformat.ErrUnsupported, c.Column, t, err)
	}
	slices.SortFunc(values, order)
	return &Comparison{Column: c.Column, Admits: a, Values: values}, nil
}

// Holds reports whether the predicate does, given whether each comparison does.
func (p *Predicate) Holds(isMet func(*Comparison) bool) bool {
	if p.Comparison != nil {
		return isMet(p.Comparison)
	}
	for _, term := range p.Terms {
		if term.Holds(isMet) == p.IsAny {
			return p.IsAny
		}
	}
	return !p.IsAny
}

// Meets tests a value of the column, as a [Row] holds it.
func (c *Comparison) Meets(value any) bool {
	value = plain(value)
	if value == nil {
		return c.Null
	} else if isNaN(value) {
		return c.NaN
	}
	place, isListed := slices.BinarySearchFunc(c.Values, value, order)
	return isListed && c.Equal || !isListed && (place == 0 && c.Less || place > 0 && c.Greater)
}

// Bounds are what is known of some values of a column. The zero value is to know nothing.
type Bounds struct {
	// Min and Max are as a [Row] holds them, or nil. They say nothing of NaN. Writers cut
	// long ones short, so a value may pass Max if it starts with that.
	Min, Max any

	HasNoNull, HasOnlyNulls bool
}

// MayMeet reports false if no value within some bounds meets the comparison.
func (c *Comparison) MayMeet(b Bounds) bool {
	least, most := plain(b.Min), plain(b.Max)
	switch {
	case c.Null && !b.HasNoNull:
		return true
	case b.HasOnlyNulls && least == nil && most == nil: // bounds would contradict that
		return false
	case c.NaN, c.Less && c.Greater, isNaN(least), isNaN(most):
		return true
	case len(c.Values) == 0:
		return false
	}
	// compareMax is the order of the greatest value that there may be against another.
	compareMax := func(value any) int {
		text, isText := most.(string)
		if most == nil || isText && strings.HasPrefix(value.(string), text) {
			return 1
		}
		return order(most, value)
	}
	if least != nil && compareMax(least) < 0 {
		return true
	}
	first := 0
	if least != nil {
		first, _ = slices.BinarySearchFunc(c.Values, least, order)
	}
	holdsListed := first < len(c.Values) && compareMax(c.Values[first]) >= 0
	holdsLess := least == nil || order(least, c.Values[0]) < 0
	return c.Equal && holdsListed || c.Less && holdsLess || c.Greater && compareMax(c.Values[0]) > 0
}

func isNaN(value any) bool {
	x, isFloat := value.(float64)
	return isFloat && math.IsNaN(x)
}

// plain gives a row's value the type of a comparison's, but leaves an int64 as it is.
func plain(value any) any {
	switch v := value.(type) {
	case float32:
		return float64(v)
	case []byte:
		return string(v)
	case Date:
		return time.Time(v)
	case LocalTime:
		return time.Time(v)
	case uint64:
		return new(big.Rat).SetUint64(v)
	case Decimal:
		x, _ := new(big.Rat).SetString(string(v))
		return x
	}
	return value
}

// order compares two plain values of one column.
func order(a, b any) int {
	switch a := a.(type) {
	case string:
		return cmp.Compare(a, b.(string))
	case time.Time:
		return a.Compare(b.(time.Time))
	case TimeOfDay:
		return cmp.Compare(a, b.(TimeOfDay))
	case bool:
		return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
	case *big.Rat:
		return orderOfExact(a, b)
	}
	switch b := b.(type) {
	case int64:
		return cmp.Compare(a.(int64), b)
	case float64:
		return cmp.Compare(a.(float64), b)
	}
	return -orderOfExact(b.(*big.Rat), a)
}

func orderOfExact(a *big.Rat, b any) int {
	switch b := b.(type) {
	case int64:
		if a.IsInt() && a.Num().IsInt64() {
			return cmp.Compare(a.Num().Int64(), b)
		}
		return a.Cmp(new(big.Rat).SetInt64(b))
	case float64: // a lies between the last finite float and infinity
		if math.IsInf(b, 0) {
			return -int(math.Copysign(1, b))
		}
		return a.Sign()
	}
	return a.Cmp(b.(*big.Rat))
}
