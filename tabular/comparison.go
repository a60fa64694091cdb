package tabular

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/expr"
)

// A Comparison tests one column. It is safe for concurrent use, and must not be modified.
type Comparison struct {
	Column string
	// Admits has five bool fields. Less, Equal and Greater say whether a value that is less than, equal to or greater
	// than the comparison's value meets the comparison. NaN and Null say whether NaN and null meet it. So x <= 5 sets
	// Less and Equal. A value that is not in the list of an IN counts as both less and greater. LIKE sets all of
	// Less, Equal and Greater.
	expr.Admits
	// Values are what the column is compared with, sorted. Only = and != can have several, which is IN and NOT IN. IS
	// NULL and LIKE have none. An integer or a decimal is a *[big.Rat], and so is a float that is too large for its
	// column. Other floats are float64, bytes are a string, and a date is a [time.Time].
	Values []any

	kind         Kind
	keysOfValues *expr.Keys
	pattern      expr.Pattern // of a LIKE, or nil
	isNegated    bool         // the pattern must not match
}

// NewComparison binds a condition to a column of type t. The condition must be a single comparison, with no terms.
// The error is [inputformat.ErrUnsupported] if such a column cannot be tested, or if the condition's values do not
// fit the type.
func NewComparison(c inputformat.Condition, t Type) (*Comparison, error) {
	return newComparison(c, false, t)
}

func newComparison(c inputformat.Condition, isNegated bool, t Type) (_ *Comparison, err error) {
	admits, values := expr.AdmitsOf(expr.Unquoted(c), isNegated, t.Kind.IsFloat())
	compared := &Comparison{Column: c.Column, Admits: admits, kind: t.Kind, isNegated: isNegated}
	switch {
	case t.Kind == KindNull:
		compared.Admits = expr.Admits{Null: admits.Null}
	case (t.Kind.IsNested() || t.Kind == KindVariant) && c.Operator != expr.IsNull, !t.Kind.IsKnown():
		return nil, fmt.Errorf("%w: a condition needs a column of single values, and %q is %.200s", inputformat.ErrUnsupported, c.Column, t)
	case c.Operator == expr.Like:
		compared.pattern = expr.NewPattern(c.Values[0])
	case len(values) > 0:
		compared.Values, err = parseLiterals(values, t.Kind, compared.Admits)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: the condition on %q, which is %v: %w", inputformat.ErrUnsupported, c.Column, t, err)
	}
	compared.sortValues()
	return compared, nil
}

// sortValues also makes their keys.
func (c *Comparison) sortValues() {
	keys, byKey := make([]string, len(c.Values)), map[string]any{}
	for i, value := range c.Values {
		keys[i] = c.keyOf(value)
		byKey[keys[i]] = value
	}
	c.keysOfValues = expr.NewKeys(keys)
	for i, key := range keys {
		c.Values[i] = byKey[key]
	}
}

// Like reports whether the comparison is LIKE or NOT LIKE. Every text that meets the comparison starts with prefix,
// which is "ab" for LIKE 'ab%c' on a string column, and may be empty.
func (c *Comparison) Like() (prefix string, isLike bool) {
	if c.pattern == nil || c.isNegated || c.kind != KindString {
		return "", c.pattern != nil
	}
	return c.pattern.Prefix(), true
}

// Meets reports whether a value of the column meets the comparison. The value has the type that a [Row] holds. For
// LIKE, a value that is not a string is first converted to text.
func (c *Comparison) Meets(value any) bool {
	switch {
	case value == nil:
		return c.Null
	case c.pattern != nil:
		return c.pattern.Match(textOf(value)) != c.isNegated
	case isNaN(value):
		return c.NaN
	case len(c.Values) == 0:
		return c.Greater
	}
	if text, isText := value.(string); isText && c.kind != KindUUID {
		return c.Order(c.keysOfValues.Compare(text))
	}
	var room [32]byte
	return c.Order(c.keysOfValues.Compare(string(c.appendKey(room[:0], value))))
}

// Bounds are the statistics of some values of a column, such as those in one page. The zero Bounds means that nothing
// is known.
type Bounds struct {
	// Min and Max have the type that a [Row] holds, or are nil if they are not known. They do not rule out NaN.
	// Writers truncate long strings and bytes, so a value that starts with Max also counts as within the bounds.
	Min, Max any

	HasNoNull, HasOnlyNulls bool
}

// MayMeet reports whether any value within the bounds could meet the comparison. If it reports false, the rows that
// the bounds describe can be left out. It serves for all statistics: of a table's files, of row groups and of pages.
func (c *Comparison) MayMeet(b Bounds) bool {
	switch {
	case c.Null && !b.HasNoNull:
		return true
	case b.HasOnlyNulls && b.Min == nil && b.Max == nil: // bounds would contradict that
		return false
	case c.NaN && c.kind.IsFloat(), isNaN(b.Min), isNaN(b.Max):
		return true
	}
	keys := expr.KeyRange{MayBeCut: c.kind == KindString || c.kind == KindBytes}
	if b.Min != nil {
		keys.Min = new(c.keyOf(b.Min))
	}
	if b.Max != nil {
		keys.Max = new(c.keyOf(b.Max))
	}
	if prefix, isLike := c.Like(); isLike {
		return keys.MayStartWith(prefix)
	}
	return c.keysOfValues.MayMeet(c.Admits, keys)
}

func isNaN(value any) bool {
	switch x := value.(type) {
	case float64:
		return math.IsNaN(x)
	case float32:
		return math.IsNaN(float64(x))
	}
	return false
}

// keyOf returns bytes that sort as the values of the column do. It takes a row's value, or one of the Values.
func (c *Comparison) keyOf(value any) string { return string(c.appendKey(nil, value)) }

func (c *Comparison) appendKey(key []byte, value any) []byte {
	var digits [24]byte
	switch v := value.(type) {
	case string:
		if c.kind == KindUUID {
			v = uuidKey(v)
		}
		return append(key, v...)
	case []byte:
		return append(key, v...)
	case bool:
		return strconv.AppendBool(key, v)
	case time.Time:
		return expr.AppendTime(key, v)
	case Date:
		return expr.AppendTime(key, time.Time(v))
	case LocalTime:
		return expr.AppendTime(key, time.Time(v))
	case float32:
		return expr.AppendFloat(key, float64(v))
	case float64:
		return expr.AppendFloat(key, v)
	case int64:
		key, _ = expr.AppendNumber(key, string(strconv.AppendInt(digits[:0], v, 10)))
	case TimeOfDay:
		key, _ = expr.AppendNumber(key, string(strconv.AppendInt(digits[:0], int64(v), 10)))
	case *big.Rat:
		if c.kind.IsFloat() { // it lies between the last finite float and infinity
			return append(expr.AppendFloat(key, min(math.Inf(v.Sign()), math.MaxFloat64)), 0)
		}
		places, _ := v.FloatPrec()
		key, _ = expr.AppendNumber(key, v.FloatString(places))
	default:
		key, _ = expr.AppendNumber(key, fmt.Sprint(v))
	}
	return key
}

func uuidKey(text string) string {
	id, err := uuid.Parse(text)
	if err != nil { // a table may call any string a UUID
		return text
	}
	return string(id[:])
}
