package parquet

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"reflect"
	"strconv"
	"strings"

	"github.com/inputformat/inputformat"
)

// Structs is the format of Parquet files whose rows fill a struct. Only the
// columns that it has fields for are fetched.
//
//	type Order struct {
//		ID     int64     `parquet:"order_id"`
//		Placed time.Time // from any timestamp or date
//		Price  *float64  // nil for null; other types stay zero
//		Items  []struct{ Name string }
//	}
//
// A field takes the column that its tag or else its name says, in any letter
// case. It may have the type that a [Row] would hold, or any other that can hold
// the value. One that cannot, such as an int8 for 300, is an error.
type Structs[T any] struct {
	// AllowMissing leaves a field zero if a file has no column for it. By default
	// that is an error.
	AllowMissing bool
}

// Layout implements [inputformat.Format].
func (Structs[T]) Layout(o inputformat.Object, _ []byte) inputformat.Layout { return layout(o, true) }

// Refine implements [inputformat.Refiner]. It refuses the files of a table format.
func (Structs[T]) Refine(ctx context.Context, store inputformat.Store, objects iter.Seq2[inputformat.Object, error]) iter.Seq2[inputformat.Object, error] {
	return refuseTables(ctx, store, objects)
}

// Open implements [inputformat.Format].
func (f Structs[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	t := reflect.TypeFor[T]()
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%v is not a struct", t)
	}
	file, err := openFile(src)
	if err != nil {
		return nil, err
	}
	filler := &filler{allowMissing: f.AllowMissing, fields: map[reflect.Type][]field{}}
	var columns []*node
	for _, field := range filler.fieldsOf(t) {
		if column := file.root.child(field.name); column != nil {
			columns = appendNew(columns, column)
		} else if !f.AllowMissing {
			return nil, fmt.Errorf("%w; to leave its field zero, set AllowMissing", file.root.lacks(field.name))
		}
	}
	rows, err := file.decoder(src, columns)
	if err != nil {
		return nil, err
	}
	return &structDecoder[T]{rows, filler}, nil
}

type structDecoder[T any] struct {
	inputformat.Decoder[Row]
	*filler
}

func (d *structDecoder[T]) Next(record *T) (int64, error) {
	var row Row
	anchor, err := d.Decoder.Next(&row)
	if err != nil {
		return anchor, err
	}
	to := reflect.ValueOf(record).Elem()
	to.SetZero()
	if err := d.fillStruct(to, row); err != nil {
		return anchor, fmt.Errorf("%w: %w", inputformat.ErrUnsupported, err)
	}
	return anchor, nil
}

// filler stores the values of a Row in Go types. parquet-go has one too, but that
// does not know INT96, and lets numbers overflow.
type filler struct {
	allowMissing bool
	fields       map[reflect.Type][]field
}

type field struct {
	name  string
	index []int
}

func (f *filler) fieldsOf(t reflect.Type) []field {
	if fields, ok := f.fields[t]; ok {
		return fields
	}
	for _, sf := range reflect.VisibleFields(t) {
		tag, _, _ := strings.Cut(sf.Tag.Get("parquet"), ",")
		if sf.IsExported() && !sf.Anonymous && tag != "-" {
			f.fields[t] = append(f.fields[t], field{cmp.Or(tag, sf.Name), sf.Index})
		}
	}
	return f.fields[t]
}

func (f *filler) fillStruct(to reflect.Value, row Row) error {
	for _, field := range f.fieldsOf(to.Type()) {
		i := findName(row.Names, field.name)
		if i < 0 && f.allowMissing {
			continue
		} else if i < 0 {
			return fmt.Errorf("there is no field %q, only %q", field.name, row.Names)
		}
		place, err := to.FieldByIndexErr(field.index)
		if err == nil {
			err = f.fill(place, row.Values[i])
		}
		if err != nil {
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
	switch {
	case from.Type().AssignableTo(t):
		to.Set(from)
	case to.Kind() == reflect.Pointer:
		to.Set(reflect.New(t.Elem()))
		return f.fill(to.Elem(), value)
	case !convert(to, from):
		return fmt.Errorf("%v cannot hold %.100s", t, appendJSON(nil, value))
	}
	return nil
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
		if n, err := strconv.ParseInt(string(d), 10, 64); err == nil {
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
