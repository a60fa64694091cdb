package expr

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
)

// Flatten puts the elements of each slice or array in its place, unless that is one value, as bytes are.
func Flatten(values []any) (all []any) {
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

// ValueOf writes a value of Go as a condition holds it.
func ValueOf(value any) (Value, error) {
	v := reflect.ValueOf(value)
	if value == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return Value{}, errNil
	}
	switch value := value.(type) {
	case time.Time: // a time with no zone is in UTC, and suits dates and local times too
		return Value{Text: strings.TrimSuffix(value.UTC().Format("2006-01-02T15:04:05.999999999"), "T00:00:00")}, nil
	case *time.Time:
		return ValueOf(*value)
	case time.Duration:
		return Value{}, errors.New("a time.Duration has no unit in the data; give the number that the column holds")
	case json.Number, *big.Int:
		return Value{Text: fmt.Sprint(value)}, nil
	case interface{ Rat() *big.Rat }: // a decimal
		return valueOfDecimal(value.Rat())
	case driver.Valuer:
		inDatabase, err := value.Value()
		if err != nil {
			return Value{}, err
		}
		return ValueOf(inDatabase)
	case encoding.TextMarshaler:
		text, err := value.MarshalText()
		return Value{Text: string(text), IsQuoted: true}, err
	}
	return valueOfKind(v)
}

func valueOfDecimal(x *big.Rat) (Value, error) {
	if x == nil {
		return Value{}, errors.New("the decimal is not a number")
	}
	places, _ := x.FloatPrec()
	return Value{Text: x.FloatString(places)}, nil
}

func valueOfKind(v reflect.Value) (Value, error) {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		return ValueOf(v.Elem().Interface())
	case kind == reflect.String:
		return Value{Text: v.String(), IsQuoted: true}, nil
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return Value{Text: EscapeBytes(v.Bytes()), IsQuoted: true}, nil
	case kind == reflect.Bool:
		return Value{Text: strconv.FormatBool(v.Bool())}, nil
	case v.CanInt():
		return Value{Text: strconv.FormatInt(v.Int(), 10)}, nil
	case v.CanUint():
		return Value{Text: strconv.FormatUint(v.Uint(), 10)}, nil
	case v.CanFloat():
		return Value{Text: strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())}, nil
	}
	return Value{}, fmt.Errorf("no column can be compared with a %v", v.Type())
}
