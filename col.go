package inputformat

import (
	"database/sql/driver"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/inputformat/inputformat/internal/expr"
)

// A Column makes the filters of [Where] from Go's values, which need no quotes and are never parsed:
//
//	inputformat.All(inputformat.Col("id").In(ids), inputformat.Col("city").Eq(city))
//
// A value is a string, a []byte, a bool, a number, a [time.Time], a [driver.Valuer] or an
// [encoding.TextMarshaler], or a pointer to one. A string is text, as a quoted value is. Any other value,
// and nil, is the filter's [Filter.Err]. Join the filters with [All], [Any] and [Not].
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
func (c Column) In(values ...any) Filter { return c.oneOf("=", flatten(values)) }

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
	v, err := valueOf(value)
	return c.filter(expr.Compare(c.name, operator, v), err)
}

func (c Column) oneOf(operator string, values []any) Filter {
	list := make([]expr.Value, len(values))
	var err error
	for i := 0; i < len(values) && err == nil; i++ {
		list[i], err = valueOf(values[i])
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

func flatten(values []any) (all []any) {
	for _, value := range values {
		list := reflect.ValueOf(value)
		if list.Kind() != reflect.Slice || list.Type().Elem().Kind() == reflect.Uint8 {
			all = append(all, value)
			continue
		}
		for _, element := range list.Seq2() {
			all = append(all, element.Interface())
		}
	}
	return all
}

var errNil = errors.New("nothing is equal to nil; use IsNull")

// valueOf writes a value of Go as a condition holds it.
func valueOf(value any) (expr.Value, error) {
	v := reflect.ValueOf(value)
	if value == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return expr.Value{}, errNil
	}
	switch value := value.(type) {
	case time.Time: // a time with no zone is in UTC, and suits dates and local times too
		return expr.Value{Text: strings.TrimSuffix(value.UTC().Format("2006-01-02T15:04:05.999999999"), "T00:00:00")}, nil
	case *time.Time:
		return valueOf(*value)
	case time.Duration:
		return expr.Value{}, errors.New("a time.Duration has no unit in the data; give the number that the column holds")
	case json.Number, *big.Int:
		return expr.Value{Text: fmt.Sprint(value)}, nil
	case interface{ Rat() *big.Rat }: // a decimal
		return valueOfDecimal(value.Rat())
	case driver.Valuer:
		inDatabase, err := value.Value()
		if err != nil {
			return expr.Value{}, err
		}
		return valueOf(inDatabase)
	case encoding.TextMarshaler:
		text, err := value.MarshalText()
		return expr.Value{Text: string(text), IsQuoted: true}, err
	}
	return valueOfKind(v)
}

func valueOfDecimal(x *big.Rat) (expr.Value, error) {
	if x == nil {
		return expr.Value{}, errors.New("the decimal is not a number")
	}
	places, _ := x.FloatPrec()
	return expr.Value{Text: x.FloatString(places)}, nil
}

func valueOfKind(v reflect.Value) (expr.Value, error) {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		return valueOf(v.Elem().Interface())
	case kind == reflect.String:
		return expr.Value{Text: v.String(), IsQuoted: true}, nil
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return expr.Value{Text: expr.EscapeBytes(v.Bytes()), IsQuoted: true}, nil
	case kind == reflect.Bool:
		return expr.Value{Text: strconv.FormatBool(v.Bool())}, nil
	case v.CanInt():
		return expr.Value{Text: strconv.FormatInt(v.Int(), 10)}, nil
	case v.CanUint():
		return expr.Value{Text: strconv.FormatUint(v.Uint(), 10)}, nil
	case v.CanFloat():
		return expr.Value{Text: strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())}, nil
	}
	return expr.Value{}, fmt.Errorf("no column can be compared with a %v", v.Type())
}
