package tabular

import (
	"database/sql"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// Assign stores one value of a [Row] in a variable that is zero, and leaves that
// alone for a null. The variable may have the value's type, another type of that
// kind, or a pointer to either. A [sql.Scanner] gets what a database would give it.
// Only a float may round; any other loss is an error.
//
// Assign does not look into lists, maps and structs. It is the slow way that every
// faster one must agree with.
func Assign(to reflect.Value, value any) error {
	if value == nil {
		return nil
	}
	from, t := reflect.ValueOf(value), to.Type()
	if from.Type().AssignableTo(t) {
		to.Set(from)
		return nil
	}
	switch scanner, isScanner := reflect.TypeAssert[sql.Scanner](to.Addr()); {
	case isScanner:
		return scanner.Scan(driverValue(value))
	case to.Kind() == reflect.Pointer:
		to.Set(reflect.New(t.Elem()))
		return Assign(to.Elem(), value)
	case !convert(to, from):
		return fmt.Errorf("%v cannot hold %.100s", t, jsonOf(value))
	}
	return nil
}

func driverValue(value any) any {
	switch v := value.(type) {
	case Decimal, TimeOfDay, uint64:
		return fmt.Sprint(v)
	case Date:
		return time.Time(v)
	case LocalTime:
		return time.Time(v)
	case float32:
		return float64(v)
	}
	return value
}

func isNumber(v reflect.Value) bool   { return v.CanInt() || v.CanUint() || v.CanFloat() }
func isNegative(v reflect.Value) bool { return v.CanInt() && v.Int() < 0 }

func isBytes(v reflect.Value) bool {
	return v.Kind() == reflect.String || v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8
}

// convert reports whether to could take a value of another type.
func convert(to, from reflect.Value) bool {
	if d, ok := reflect.TypeAssert[Decimal](from); ok && isNumber(to) {
		return convertDecimal(to, string(d))
	}
	isAlike := isBytes(to) && isBytes(from) || to.Kind() == from.Kind()
	switch {
	case to.CanFloat() && isNumber(from), isAlike && from.CanConvert(to.Type()):
		to.Set(from.Convert(to.Type()))
		return !to.CanFloat() || !from.CanFloat() || !to.OverflowFloat(from.Float())
	case isNumber(to) && isNumber(from):
		to.Set(from.Convert(to.Type()))
		return to.Convert(from.Type()).Equal(from) && (from.CanFloat() || isNegative(to) == isNegative(from))
	case to.Kind() == reflect.Array && isBytes(from) && from.Len() == to.Len() && from.CanConvert(to.Type()):
		to.Set(from.Convert(to.Type()))
		return true
	case to.Kind() == reflect.String && from.Kind() == reflect.Struct:
		to.SetString(Text(from.Interface()))
		return true
	}
	return false
}

func convertDecimal(to reflect.Value, text string) bool {
	if whole, fraction, _ := strings.Cut(text, "."); strings.Trim(fraction, "0") == "" {
		if n, err := strconv.ParseInt(whole, 10, 64); err == nil {
			return convert(to, reflect.ValueOf(n))
		}
		if n, err := strconv.ParseUint(whole, 10, 64); err == nil {
			return convert(to, reflect.ValueOf(n))
		}
	}
	x, err := strconv.ParseFloat(text, 64)
	return err == nil && to.CanFloat() && convert(to, reflect.ValueOf(x))
}
