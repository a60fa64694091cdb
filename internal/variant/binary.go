package variant

import (
	"errors"
	"fmt"
	"slices"
	"time"
	"unsafe"

	lib "github.com/parquet-go/parquet-go/variant"

	"github.com/inputformat/inputformat/tabular"
)

// The library decodes the keys and the scalars. Objects and arrays are walked here, since the library would
// follow any depth, and would decode shared bytes anew for each field that points to them:
//
//	object   header │ count │ the id of each key │ count+1 offsets │ values
//	array    header │ count │                      count+1 offsets │ values

// maxDepth is that of Spark's own reader of JSON.
const maxDepth = 1000

var errCutShort = errors.New("an object or an array is cut short")

// A decoder decodes one value.
type decoder struct {
	keys lib.Metadata
	room int // the bytes that no value so far has taken
}

func decode(keys lib.Metadata, data string) (any, error) {
	d := decoder{keys, len(data)}
	return d.value(unsafe.Slice(unsafe.StringData(data), len(data)), 0) // which is only read
}

func (d *decoder) value(data []byte, depth int) (any, error) {
	d.room--
	switch {
	case d.room < 0 && len(data) > 0:
		return nil, errors.New("its values overlap")
	case depth > maxDepth:
		return nil, fmt.Errorf("it nests more than %d levels deep", maxDepth)
	case len(data) > 0 && lib.BasicType(data[0]&3) == lib.BasicObject:
		return d.object(data, depth)
	case len(data) > 0 && lib.BasicType(data[0]&3) == lib.BasicArray:
		return d.array(data, depth)
	}
	v, err := lib.Decode(d.keys, data)
	if err != nil {
		return nil, err
	}
	return d.scalar(&v)
}

// A container is an object or an array.
type container struct {
	count                int
	ids, offsets, values []byte
	idSize, offsetSize   int
}

func parseContainer(data []byte, isLarge bool, idSize int) (c container, _ error) {
	c.idSize, c.offsetSize = idSize, int(data[0]>>2&3)+1
	countSize := 1
	if isLarge {
		countSize = 4
	}
	data = data[1:]
	if len(data) < countSize {
		return c, errCutShort
	}
	count, data := numberAt(data, 0, countSize), data[countSize:]
	if count*int64(c.idSize)+(count+1)*int64(c.offsetSize) > int64(len(data)) {
		return c, errCutShort
	}
	c.count = int(count)
	c.ids, data = data[:c.count*c.idSize], data[c.count*c.idSize:]
	c.offsets, data = data[:(c.count+1)*c.offsetSize], data[(c.count+1)*c.offsetSize:]
	end := numberAt(c.offsets, c.count, c.offsetSize)
	if end > int64(len(data)) {
		return c, errCutShort
	}
	c.values = data[:end]
	return c, nil
}

// numberAt returns one of some little-endian numbers.
func numberAt(numbers []byte, i, size int) (n int64) {
	for place, b := range numbers[i*size:][:size] {
		n |= int64(b) << (8 * place)
	}
	return n
}

// item returns the bytes from a value on. The values of an object may lie in any order.
func (c *container) item(i int) []byte {
	return c.values[min(numberAt(c.offsets, i, c.offsetSize), int64(len(c.values))):]
}

func (d *decoder) array(data []byte, depth int) (any, error) {
	c, err := parseContainer(data, data[0]>>4&1 == 1, 0)
	items := make([]any, c.count)
	for i := 0; i < c.count && err == nil; i++ {
		items[i], err = d.value(c.item(i), depth+1)
	}
	return items, err
}

func (d *decoder) object(data []byte, depth int) (any, error) {
	c, err := parseContainer(data, data[0]>>6&1 == 1, int(data[0]>>4&3)+1)
	object := make(map[string]any, c.count)
	for i := 0; i < c.count && err == nil; i++ {
		var key string
		if key, err = d.keys.Lookup(int(numberAt(c.ids, i, c.idSize))); err == nil {
			object[key], err = d.value(c.item(i), depth+1)
		}
		if err == nil && len(object) <= i {
			err = fmt.Errorf("an object has the key %q twice", key)
		}
	}
	return object, err
}

// scalar returns a value as a [tabular.Row] holds it.
func (d *decoder) scalar(v *lib.Value) (any, error) {
	const day = 24 * 60 * 60
	switch v.Type() {
	case lib.PrimitiveInt8, lib.PrimitiveInt16, lib.PrimitiveInt32, lib.PrimitiveInt64:
		return v.Int(), nil
	case lib.PrimitiveString:
		d.room -= len(v.Str())
		return v.Str(), nil
	case lib.PrimitiveBinary:
		d.room -= len(v.Bytes())
		return append([]byte{}, v.Bytes()...), nil
	case lib.PrimitiveDecimal4, lib.PrimitiveDecimal8:
		return decimal(tabular.Vector{Words: []int64{v.Int()}}, v.Scale())
	case lib.PrimitiveDecimal16:
		digits := v.Decimal16Value()
		slices.Reverse(digits[:])
		return decimal(tabular.Vector{Strings: []string{string(digits[:])}}, v.Scale())
	case lib.PrimitiveDate:
		return tabular.Date(time.Unix(v.Int()*day, 0).UTC()), nil
	case lib.PrimitiveTime:
		return tabular.TimeOfDay(time.Duration(v.Int()) * time.Microsecond), nil
	case lib.PrimitiveTimestampNTZ:
		return tabular.LocalTime(time.UnixMicro(v.Int()).UTC()), nil
	case lib.PrimitiveTimestampNTZNanos:
		return tabular.LocalTime(time.Unix(0, v.Int()).UTC()), nil
	case lib.PrimitiveUUID:
		return v.UUIDValue().String(), nil
	}
	return v.GoValue(), nil // a null, a truth value, a float or a timestamp
}

// decimal returns the one entry of a vector as a decimal.
func decimal(v tabular.Vector, scale byte) (any, error) {
	const maxScale = 38
	if scale > maxScale {
		return nil, fmt.Errorf("a decimal has the scale %d", scale)
	}
	v.Type, v.Len = tabular.Type{Kind: tabular.KindDecimal, Scale: int(scale)}, 1
	return v.AppendValues(nil)[0], nil
}
