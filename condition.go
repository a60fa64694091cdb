package inputformat

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/inputformat/inputformat/internal/expr"
	"github.com/inputformat/inputformat/internal/filter"
)

// Where accepts the rows that meet a condition in SQL, on partitions or on the columns of any format:
//
//	day >= '2026-03-01' and (region in ('eu', 'us') or coupon is not null) and sku like 'C-%'
//
// It takes = != <> < <= > >=, [NOT] IN, [NOT] BETWEEN, IS [NOT] NULL, [NOT] LIKE, AND, OR, NOT and parentheses.
// As in SQL, a null meets neither a comparison nor its opposite. A value needs no quotes unless it holds
// a comma or a keyword, and = and != take a list: city=New York, region=eu,us. For a value that comes
// from elsewhere, use [Col].
//
// A value takes the type of its column. Where the data has no types, as in partitions and CSV, a bare
// number or date compares as a number or date, and a quoted value as text. If the answer would be a guess, as
// for day>5 on day=unknown, the read fails, unless another term decides the answer. A name that is neither a
// partition of some path nor a column of some object fails too. docs/reference/conditions.md has the details.
//
// Partitions that cannot match are not listed. If an object's partitions do not decide the whole condition,
// the undecided part is in [Object.Where] and in the object's splits, and is tested on the rows.
func Where(condition string) Filter { return filterOf(expr.Parse(condition)) }

func filterOf(c Condition, err error) Filter {
	if err != nil {
		return Filter{err: err}
	}
	return Filter{tree: filter.Where[Object](c)}
}

// A Column makes the filters of [Where] from Go's values, which need no quotes and are never parsed:
//
//	inputformat.All(inputformat.Col("id").In(ids), inputformat.Col("city").Eq(city))
//
// A value is a string, a []byte, a bool, a number, a [time.Time], a [driver.Valuer] or an
// [encoding.TextMarshaler], or a pointer to one. A string is text, as a quoted value is. Any other value,
// or nil, gives a filter that fails; see [Filter.Err]. Join the filters with [All], [Any] and [Not].
type Column struct{ name string }

// Col names a column or a partition. A name with dots may be a path, such as "addr.city".
func Col(name string) Column { return Column{name} }

// Eq accepts the rows where the column is equal to a value.
func (c Column) Eq(value any) Filter { return c.oneOf("=", []any{value}) }

// Ne accepts the rows where the column is neither equal to a value nor null.
func (c Column) Ne(value any) Filter { return c.oneOf("!=", []any{value}) }

// Lt accepts the rows where the column is less than a value.
func (c Column) Lt(value any) Filter { return c.compare("<", value) }

// Le accepts the rows where the column is at most a value.
func (c Column) Le(value any) Filter { return c.compare("<=", value) }

// Gt accepts the rows where the column is greater than a value.
func (c Column) Gt(value any) Filter { return c.compare(">", value) }

// Ge accepts the rows where the column is at least a value.
func (c Column) Ge(value any) Filter { return c.compare(">=", value) }

// Between accepts the rows where the column lies from least to most, both included.
func (c Column) Between(least, most any) Filter { return All(c.Ge(least), c.Le(most)) }

// In accepts the rows where the column has one of the values. A slice stands for its
// elements, so In(ids) takes a []int64. A row costs one hash lookup, however long the list is.
func (c Column) In(values ...any) Filter { return c.oneOf("=", expr.Flatten(values)) }

// IsNull accepts the rows where the column is null.
func (c Column) IsNull() Filter {
	return c.filter(Condition{Operator: expr.IsNull, Column: c.name}, nil)
}

// Like accepts the rows where the column matches a pattern, in which % is any text and _ is any one character.
func (c Column) Like(pattern string) Filter { return c.filter(expr.NewLike(c.name, pattern, "")) }

// HasPrefix accepts the rows where the column starts with a text, in which % and _ mean only themselves.
func (c Column) HasPrefix(prefix string) Filter {
	return c.filter(expr.NewLike(c.name, expr.EscapeLike(prefix)+"%", `\`))
}

func (c Column) compare(operator string, value any) Filter {
	v, err := expr.ValueOf(value)
	return c.filter(expr.Compare(c.name, operator, v), err)
}

func (c Column) oneOf(operator string, values []any) Filter {
	list := make([]expr.Value, len(values))
	var err error
	for i := 0; i < len(values) && err == nil; i++ {
		list[i], err = expr.ValueOf(values[i])
	}
	return c.filter(expr.OneOf(c.name, operator, list), err)
}

func (c Column) filter(condition Condition, err error) Filter {
	if c.name == "" {
		err = errors.New("a column needs a name")
	}
	if err != nil {
		err = fmt.Errorf("condition on %q: %w", c.name, err)
	}
	return filterOf(condition, err)
}

// A Condition is a test of rows: the part of an input's filters that an
// object's path does not decide. See [Layout.Schema]. It has these fields:
//
//	Operator string       "and", "or" or "not" of the Terms. Or else a test of the Column:
//	                      "=" and "!=" with any number of Values; "<", "<=", ">", ">=" with one;
//	                      "like" with one pattern, whose escape is a backslash; "null" with none.
//	Column   string
//	Values   []string
//	Quoted   bool         the Values are text, though they look like numbers or dates; see [Schema.IsUntyped]
//	Bare     []int        the indexes of the Values that Quoted does not apply to
//	Terms    []Condition
//
// Its method Columns returns the names that it tests, and String writes it as SQL.
type Condition = expr.Condition

// A Selection is a [Condition] as JSON, which is how objects and ranges carry it. The empty Selection selects every
// row.
type Selection string

// Condition parses a selection that is not empty. It fails with [ErrBadSplit] if the JSON has a field that this
// release does not know, since that field could change the condition's meaning.
func (s Selection) Condition() (Condition, error) {
	c, ok := expr.FromJSON(string(s))
	if !ok {
		return c, fmt.Errorf("%w: %.200q is not a condition that this release knows", ErrBadSplit, string(s))
	}
	return c, nil
}

// MarshalJSON implements [json.Marshaler].
func (s Selection) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(s, "null")), nil }

// UnmarshalJSON stores the condition in the planner's own spelling, so that [Split.ID] stays the same if another
// program has reformatted the JSON.
func (s *Selection) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		return nil
	}
	c, err := Selection(data).Condition()
	*s = Selection(expr.JSON(c))
	return err
}
