package structs

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/inputformat/inputformat/internal/dates"
	"github.com/inputformat/inputformat/internal/expr"
)

// IsStruct holds for a struct, and for a pointer to one.
func IsStruct(t reflect.Type) bool {
	return t.Kind() == reflect.Struct || t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Struct
}

// IsTime holds for time.Time, and for a type that is declared as one.
func IsTime(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[time.Time]())
}

// IsBytes holds for a slice of bytes.
func IsBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

// IsSQLNull holds for sql.NullString, sql.Null[T] and their like, whose fields are a value and Valid.
func IsSQLNull(t reflect.Type) bool {
	return t.PkgPath() == "database/sql" && t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(1).Name == "Valid"
}

// PointedAt returns the type behind any number of pointers.
func PointedAt(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

// NotNull returns the type of the values that a variable holds when it is not null: int64 for *int64 and for sql.NullInt64.
func NotNull(t reflect.Type) reflect.Type {
	t = PointedAt(t)
	if IsSQLNull(t) {
		return NotNull(t.Field(0).Type)
	}
	return t
}

// Has reports whether a variable of a type has the methods of I.
func Has[I any](t reflect.Type) bool { return reflect.PointerTo(t).Implements(reflect.TypeFor[I]()) }

// Unfit returns the error for a text that a [Setter] has refused with why. It names a type that would take the text.
func Unfit(t reflect.Type, text string, why error) error {
	return UnfitValue(t, fmt.Sprintf("%.100q", text), TypeFor(text), why)
}

// UnfitValue is [Unfit] for a value of any kind, given as it is shown and with the type that would take it.
func UnfitValue(t reflect.Type, shown, better string, why error) error {
	t = NotNull(t)
	if expr.IsNumber(strings.Trim(shown, `"`)) && (IsTime(t) || t == reflect.TypeFor[time.Duration]()) {
		why = errors.New("the data does not say what unit the number counts")
	}
	if errors.Is(why, ErrUnfit) {
		return fmt.Errorf("%v cannot hold %s; a field of type %s would take it", t, shown, better)
	}
	return fmt.Errorf("%v cannot hold %s: %w; a field of type %s would take it", t, shown, why, better)
}

// TypeFor names the most telling type that a text converts to.
func TypeFor(text string) string {
	_, errAsInt := strconv.ParseInt(text, 10, 64)
	_, errAsUint := strconv.ParseUint(text, 10, 64)
	_, errAsFloat := strconv.ParseFloat(text, 64)
	_, isTime := dates.ParseKnown(text)
	switch {
	case errAsInt == nil:
		return "int64"
	case errAsUint == nil:
		return "uint64"
	case errAsFloat == nil && expr.IsNumber(text):
		return "float64"
	case isTime:
		return "time.Time"
	}
	return "string"
}
