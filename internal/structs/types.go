package structs

import (
	"database/sql"
	"encoding"
	"reflect"
	"time"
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

// IsPlainBytes holds for a slice of bytes that has no method to read a value with. CSV and JSON fill it from base64.
func IsPlainBytes(t reflect.Type) bool {
	return IsBytes(t) && !Has[sql.Scanner](t) && !Has[encoding.TextUnmarshaler](t)
}
