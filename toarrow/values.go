package toarrow

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

var errNotUTF8 = inputformat.Advise(errors.New("a string is not UTF-8"), inputformat.Remedy{When: "to read it as binary", Field: "Schema"})

func isJSON(field arrow.Field) bool {
	name, _ := field.Metadata.GetValue(extensionKey)
	return name == jsonExtension
}

func errMisfit(value any, b array.Builder) error {
	return fmt.Errorf("%.100q does not fit %v", tabular.Text(value), b.Type())
}

// appendValue adds one value, as a [tabular.Row] holds it, to the builder of a field.
func appendValue(b array.Builder, field arrow.Field, value any) error {
	if value == nil {
		b.AppendNull()
		return nil
	}
	if isJSON(field) {
		object := tabular.Row{Names: []string{""}, Values: []any{value}}.AppendJSON(nil)
		value = string(object[len(`{"":`) : len(object)-len("}")])
	}
	switch b := b.(type) {
	case *array.StringBuilder:
		if !utf8.ValidString(textOf(value)) {
			return errNotUTF8
		}
		b.Append(textOf(value))
	case *array.BinaryBuilder:
		b.Append([]byte(textOf(value)))
	case *array.TimestampBuilder:
		return appendTimestamp(b, value)
	case *array.Time32Builder:
		return appendTime(b, b.Append, value)
	case *array.Time64Builder:
		return appendTime(b, b.Append, value)
	case *array.Decimal128Builder:
		return appendDecimal(b, value, func(n *big.Int) { b.Append(decimal128.FromBigInt(n)) })
	case *array.Decimal256Builder:
		return appendDecimal(b, value, func(n *big.Int) { b.Append(decimal256.FromBigInt(n)) })
	case *array.Float32Builder:
		return appendFloat(b, b.Append, value, 32)
	case *array.Float64Builder:
		return appendFloat(b, b.Append, value, 64)
	case *array.StructBuilder, *array.ListBuilder, *array.MapBuilder:
		return appendNested(b, value)
	default:
		if text := tabular.Text(value); text == array.NullValueStr || b.AppendValueFromString(text) != nil {
			return errMisfit(value, b)
		}
	}
	return nil
}

// textOf is [tabular.Text], except that bytes stay as they are.
func textOf(value any) string {
	if bytes, isBytes := value.([]byte); isBytes {
		return string(bytes)
	}
	return tabular.Text(value)
}

// appendFloat takes a float or an integer only if the builder's float is exactly that number.
func appendFloat[E float32 | float64](b array.Builder, appendNumber func(E), value any, bits int) error {
	nearest, err := strconv.ParseFloat(tabular.Text(value), bits)
	isExact := true
	switch v := value.(type) {
	case float32:
		nearest = float64(v)
	case float64:
		isExact = nearest == v || math.IsNaN(v)
	case int64, uint64:
		isExact = strconv.FormatFloat(nearest, 'f', 0, 64) == fmt.Sprint(v)
	}
	if err != nil || !isExact {
		return errMisfit(value, b)
	}
	appendNumber(E(nearest))
	return nil
}

func appendTimestamp(b *array.TimestampBuilder, value any) error {
	var t time.Time
	switch v := value.(type) {
	case time.Time:
		t = v
	case tabular.LocalTime:
		t = time.Time(v)
	default:
		if (*tabular.LocalTime)(&t).UnmarshalText([]byte(tabular.Text(value))) != nil {
			return errMisfit(value, b)
		}
	}
	unit := unitOf(b)
	count := arrow.Timestamp(t.Unix()*int64(time.Second/unit) + int64(t.Nanosecond())/int64(unit))
	if count.ToTime(timeUnits[unit]).Equal(t) {
		b.Append(count)
		return nil
	}
	better := time.Microsecond
	if t.Nanosecond()%int(better) != 0 {
		better = time.Nanosecond
	}
	return inputformat.Advise(errMisfit(value, b), inputformat.Remedy{When: "for a unit that holds it", Field: "TimeUnit", Value: better})
}

func appendTime[E ~int32 | ~int64](b array.Builder, appendCount func(E), value any) error {
	clock, isClock := value.(tabular.TimeOfDay)
	isClock = isClock || clock.UnmarshalText([]byte(tabular.Text(value))) == nil
	count := E(time.Duration(clock) / unitOf(b))
	if !isClock || clock < 0 || time.Duration(clock) >= 24*time.Hour || time.Duration(count)*unitOf(b) != time.Duration(clock) {
		return errMisfit(value, b)
	}
	appendCount(count)
	return nil
}

func appendDecimal(b array.Builder, value any, appendDigits func(*big.Int)) error {
	t := b.Type().(arrow.DecimalType)
	powerOfTen := func(n int32) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }
	number := tabular.Decimal(tabular.Text(value)).Rat()
	if number == nil || t.GetScale() < 0 {
		return errMisfit(value, b)
	}
	number.Mul(number, new(big.Rat).SetInt(powerOfTen(t.GetScale())))
	if !number.IsInt() || number.Num().CmpAbs(powerOfTen(t.GetPrecision())) >= 0 {
		return errMisfit(value, b)
	}
	appendDigits(number.Num())
	return nil
}

func appendNested(b array.Builder, value any) (err error) {
	row, isRow := value.(tabular.Row)
	items, isList := value.([]any)
	entries, isMap := value.(map[string]any)
	ofStruct, _ := b.(*array.StructBuilder)
	ofMap, _ := b.(*array.MapBuilder)
	ofList, _ := b.(*array.ListBuilder)
	switch {
	case ofStruct != nil && isRow:
		ofStruct.Append(true)
		for i, field := range b.Type().(*arrow.StructType).Fields() {
			place, err := placeOf(field, i, row.Names)
			if err == nil {
				err = appendValue(ofStruct.FieldBuilder(i), field, row.Values[place])
			}
			if err != nil {
				return err
			}
		}
	case ofMap != nil && isMap:
		ofMap.Append(true)
		t := b.Type().(*arrow.MapType)
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			err = errors.Join(err, appendValue(ofMap.KeyBuilder(), t.KeyField(), key), appendValue(ofMap.ItemBuilder(), t.ItemField(), entries[key]))
		}
	case ofList != nil && isList:
		ofList.Append(true)
		for i := 0; i < len(items) && err == nil; i++ {
			err = appendValue(ofList.ValueBuilder(), b.Type().(arrow.ListLikeType).ElemField(), items[i])
		}
	default:
		return errMisfit(value, b)
	}
	return err
}
