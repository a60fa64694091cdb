package tabular

import (
	"database/sql"
	"database/sql/driver"
	"encoding"
	"fmt"
	"reflect"
	"strconv"
	"sync"
	"time"

	"github.com/inputformat/inputformat/internal/structs"
)

// Assign stores one value of a [Row] in the variable to, which must be zero. A null leaves the variable
// zero. Every format converts by these rules, with the value on the left and the variable's type on the right:
//
//	a number         any type of number that holds it; only a float may round
//	a date or time   time.Time, Date and LocalTime
//	a TimeOfDay      time.Duration
//	a string         what it spells: a number, a truth value, a date or timestamp with the
//	                 year first, or a duration with its units, such as 2h16m or 02:16:00
//	any of these     a string, as it is printed; an encoding.TextUnmarshaler, which gets that
//	                 string; a sql.Scanner, which gets what a database would give it; a pointer
//
// A conversion that would lose something is an error, which names a type that could hold the value. Assigning a plain
// number to a time or a duration is an error too, since the number's unit is not known.
//
// For lists, maps and structs, use [StructOptions.Assign]. A format that converts faster by itself must give the
// same results as Assign.
func Assign(to reflect.Value, value any) error {
	if value == nil {
		return nil
	}
	from, t := reflect.ValueOf(value), to.Type()
	_, isText := value.(string)
	scanner, isScanner := reflect.TypeAssert[sql.Scanner](to.Addr())
	switch {
	case from.Type().AssignableTo(t):
		to.Set(from)
		return nil
	case t.Kind() == reflect.Pointer:
		to.Set(reflect.New(t.Elem()))
		return Assign(to.Elem(), value)
	case isScanner && structs.IsSQLNull(t):
		to.Field(1).SetBool(true)
		return Assign(to.Field(0), value)
	case isScanner && !isText:
		return unfit(t, value, scanner.Scan(driverValue(value)))
	case isTimeOrDuration(t) && (isNumber(from) && from.Type() != timeOfDayType || from.Type() == decimalType):
		return unfit(t, value, structs.ErrUnfit)
	case !needsAssign(kindOf(value), t) && convert(to, from):
		return nil
	case kindOf(value).IsNested():
		return unfit(t, value, structs.ErrUnfit)
	}
	to.SetZero()
	return unfit(t, value, assignText(to, textOf(value)))
}

var (
	timeOfDayType, durationType = reflect.TypeFor[TimeOfDay](), reflect.TypeFor[time.Duration]()
	decimalType, dateType       = reflect.TypeFor[Decimal](), reflect.TypeFor[Date]()
)

// needsAssign reports whether a value of some kind must go through [Assign] to get into a variable, even
// if Go could convert it: since the variable's type has a method for that, or does not take every such value.
func needsAssign(from Kind, to reflect.Type) bool {
	switch to {
	case decimalType:
		return from != KindDecimal
	case dateType:
		return from != KindDate
	case timeOfDayType, durationType:
		return from != KindTimeOfDay
	}
	mayTakeText := to.Kind() == reflect.String || from != KindBytes && (to.Kind() == reflect.Slice || to.Kind() == reflect.Array)
	return scans(to) || mayTakeText && readsText(to)
}

var (
	scans     = structs.Cached(structs.Has[sql.Scanner])
	readsText = structs.Cached(structs.Has[encoding.TextUnmarshaler])
	setterFor = structs.Cached(func(t reflect.Type) structs.Setter { return structs.SetterFor(t, nil) })
	arenas    = sync.Pool{New: func() any { return new(structs.Arena) }}
)

func assignText(to reflect.Value, text string) error {
	set := setterFor(to.Type())
	if set == nil {
		return structs.ErrUnfit
	}
	arena := arenas.Get().(*structs.Arena)
	defer arenas.Put(arena)
	return set(arena, []byte(text), to.Addr().UnsafePointer())
}

// unfit words the error of a conversion, if there is one.
func unfit(t reflect.Type, value any, why error) error {
	if why == nil {
		return nil
	}
	better := map[Kind]string{
		KindString: structs.TypeFor(textOf(value)), KindDecimal: "float64 or tabular.Decimal", KindBytes: "[]byte", KindTimeOfDay: "time.Duration",
		KindDate: "time.Time", KindLocalTime: "time.Time", KindList: "slice", KindMap: "map", KindStruct: "struct",
	}[kindOf(value)]
	if better == "" {
		better = fmt.Sprintf("%T", value)
	}
	return structs.UnfitValue(t, fmt.Sprintf("%.100s", jsonOf(value)), better, why)
}

// kindOf tells the kinds of value apart as far as conversions differ.
func kindOf(value any) Kind {
	switch value.(type) {
	case string:
		return KindString
	case []byte:
		return KindBytes
	case Decimal:
		return KindDecimal
	case Date:
		return KindDate
	case LocalTime:
		return KindLocalTime
	case TimeOfDay:
		return KindTimeOfDay
	case []any:
		return KindList
	case map[string]any:
		return KindMap
	case Row:
		return KindStruct
	}
	return ""
}

func driverValue(value any) any {
	switch v := value.(type) {
	case driver.Valuer:
		value, _ = v.Value() // ours cannot fail
	case uint64:
		return fmt.Sprint(v)
	case float32:
		return float64(v)
	}
	return value
}

func isTimeOrDuration(t reflect.Type) bool {
	return structs.IsTime(t) || t == durationType || t == timeOfDayType
}

func isNumber(v reflect.Value) bool   { return v.CanInt() || v.CanUint() || v.CanFloat() }
func isNegative(v reflect.Value) bool { return v.CanInt() && v.Int() < 0 }
func isBytes(v reflect.Value) bool    { return v.Kind() == reflect.String || structs.IsBytes(v.Type()) }

// convert is Go's own conversion, and reports false if there is none or it loses something.
func convert(to, from reflect.Value) bool {
	if d, ok := reflect.TypeAssert[Decimal](from); ok && isNumber(to) {
		return convertDecimal(to, d)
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
	}
	return false
}

// convertDecimal takes 7.000 and 1e3 for integers. As mere text, the first could be seven thousand, and the second rounded.
func convertDecimal(to reflect.Value, d Decimal) bool {
	if to.CanFloat() {
		x, err := strconv.ParseFloat(string(d), 64)
		return err == nil && convert(to, reflect.ValueOf(x))
	}
	x := d.Rat()
	switch {
	case x == nil || !x.IsInt():
		return false
	case x.Num().IsInt64():
		return convert(to, reflect.ValueOf(x.Num().Int64()))
	}
	return x.Num().IsUint64() && convert(to, reflect.ValueOf(x.Num().Uint64()))
}

// assignCount is [Assign] for an integer of a column that has a Unit. A variable of a time or a duration gets what the integer means.
func (t *Type) assignCount(to reflect.Value, count int64) error {
	switch duration := time.Duration(count) * t.Unit; {
	case !isTimeOrDuration(structs.NotNull(to.Type())):
		return Assign(to, count)
	case t.SinceEpoch:
		return Assign(to, timeOf(count, t.Unit))
	case duration/t.Unit == time.Duration(count):
		return Assign(to, TimeOfDay(duration))
	}
	return structs.UnfitValue(to.Type(), fmt.Sprintf("%d times %v", count, t.Unit), "int", structs.ErrUnfit)
}
