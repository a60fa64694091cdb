package parquet

import (
	"cmp"
	"database/sql"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// filler stores the values of a Row in Go types. Going through a Row gives both
// formats one reading of dates, decimals and old lists.
type filler struct {
	allowMissing bool
	partitions   Row
	fields       map[reflect.Type][]field
	lacks        map[string]error // by path, the fields that only allowMissing excuses
}

type field struct {
	name     string
	index    []int
	optional bool
}

func (f *filler) fieldsOf(t reflect.Type) []field {
	if fields, ok := f.fields[t]; ok {
		return fields
	}
	for _, sf := range reflect.VisibleFields(t) {
		tag := strings.Split(sf.Tag.Get("parquet"), ",")
		if sf.IsExported() && !sf.Anonymous && tag[0] != "-" {
			f.fields[t] = append(f.fields[t], field{cmp.Or(tag[0], sf.Name), sf.Index, slices.Contains(tag[1:], "allowmissing")})
		}
	}
	return f.fields[t]
}

func (f *filler) fillStruct(to reflect.Value, row Row) error {
	for _, field := range f.fieldsOf(to.Type()) {
		i := findName(row.Names, field.name)
		if i < 0 && (f.allowMissing || field.optional) {
			continue
		} else if i < 0 {
			return fmt.Errorf("there is no field %q, only %q", field.name, row.Names)
		}
		place := to
		for _, step := range field.index {
			if place.Kind() == reflect.Pointer && place.IsNil() && place.CanSet() { // an embedded one
				place.Set(reflect.New(place.Type().Elem()))
			}
			place = reflect.Indirect(place)
			if !place.IsValid() {
				return fmt.Errorf("the field %q lies behind an unexported pointer", field.name)
			}
			place = place.Field(step)
		}
		if err := f.fill(place, row.Values[i]); err != nil {
			return fmt.Errorf("column %q: %w", row.Names[i], err)
		}
	}
	return nil
}

func (f *filler) fill(to reflect.Value, value any) error {
	from, t := reflect.ValueOf(value), to.Type()
	switch v := value.(type) {
	case nil:
		return nil
	case partitionText:
		return f.fill(to, v.as(t))
	case Row:
		if to.Kind() == reflect.Struct && t != from.Type() {
			return f.fillStruct(to, v)
		}
	case []any:
		if to.Kind() == reflect.Slice {
			return f.fillSlice(to, v)
		}
	case map[string]any:
		if to.Kind() == reflect.Map {
			return f.fillMap(to, v)
		}
	}
	if from.Type().AssignableTo(t) {
		to.Set(from)
		return nil
	}
	switch scanner, isScanner := reflect.TypeAssert[sql.Scanner](to.Addr()); {
	case isScanner:
		return scanner.Scan(driverValue(value))
	case to.Kind() == reflect.Pointer:
		to.Set(reflect.New(t.Elem()))
		return f.fill(to.Elem(), value)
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

func (f *filler) fillSlice(to reflect.Value, items []any) (err error) {
	to.Set(reflect.MakeSlice(to.Type(), len(items), len(items)))
	for i := 0; i < len(items) && err == nil; i++ {
		err = f.fill(to.Index(i), items[i])
	}
	return err
}

func (f *filler) fillMap(to reflect.Value, entries map[string]any) error {
	to.Set(reflect.MakeMapWithSize(to.Type(), len(entries)))
	for text, item := range entries {
		key, value := reflect.New(to.Type().Key()).Elem(), reflect.New(to.Type().Elem()).Elem()
		if err := cmp.Or(f.fill(key, Decimal(text)), f.fill(value, item)); err != nil { // a Decimal is text that may be a number
			return err
		}
		to.SetMapIndex(key, value)
	}
	return nil
}

// convert reports whether to could take a value of another type without loss.
// Only a float may round.
func convert(to, from reflect.Value) bool {
	isNumber := func(v reflect.Value) bool { return v.CanInt() || v.CanUint() || v.CanFloat() }
	isBytes := func(v reflect.Value) bool {
		return v.Kind() == reflect.String || v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8
	}
	if d, ok := reflect.TypeAssert[Decimal](from); ok && isNumber(to) {
		whole, fraction, _ := strings.Cut(string(d), ".")
		if n, err := strconv.ParseInt(whole, 10, 64); err == nil && strings.Trim(fraction, "0") == "" {
			return convert(to, reflect.ValueOf(n))
		}
		x, err := strconv.ParseFloat(string(d), 64)
		return err == nil && to.CanFloat() && convert(to, reflect.ValueOf(x))
	}
	switch {
	case to.CanFloat() && isNumber(from), isBytes(to) && isBytes(from), to.Kind() == from.Kind() && from.CanConvert(to.Type()):
		to.Set(from.Convert(to.Type()))
		return !to.CanFloat() || !from.CanFloat() || !to.OverflowFloat(from.Float())
	case isNumber(to) && isNumber(from):
		to.Set(from.Convert(to.Type()))
		isNegative := func(v reflect.Value) bool { return v.CanInt() && v.Int() < 0 }
		return to.Convert(from.Type()).Equal(from) && (from.CanFloat() || isNegative(to) == isNegative(from))
	case to.Kind() == reflect.Array && isBytes(from) && from.Len() == to.Len() && from.CanConvert(to.Type()):
		to.Set(from.Convert(to.Type()))
		return true
	case to.Kind() == reflect.String && from.Kind() == reflect.Struct:
		to.SetString(keyText(from.Interface()))
		return true
	}
	return false
}
