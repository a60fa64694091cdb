package meta

import (
	"errors"
	"io"
	"reflect"

	"github.com/parquet-go/parquet-go/encoding/thrift"
)

// maxNesting is far deeper than any structure of the format.
const maxNesting = 32

var errShape = errors.New("its metadata has a shape that Parquet's never has")

// decode fills v from the start of data, and returns how many bytes that took. What
// v then holds points into data.
func decode(data []byte, v any) (int, error) {
	r := new(thrift.CompactProtocol).NewReaderFromBytes(data)
	err := decodeFrom(r, int64(len(data)), r.(discarder), v)
	return r.BytesRead(), err
}

// decodeFrom reads up to size bytes. If they end too soon, the error is [io.ErrUnexpectedEOF] or wraps it.
func decodeFrom(r thrift.Reader, size int64, d discarder, v any) error {
	err := thrift.NewDecoder(&guard{thriftReader: r, discarder: d, size: size}).Decode(v)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// A discarder is how the decoder skips a string.
type discarder interface{ Discard(n int) (int, error) }

// seeking discards without reading.
type seeking struct{ *io.SectionReader }

func (s seeking) Discard(n int) (int, error) {
	if at, _ := s.Seek(int64(n), io.SeekCurrent); at > s.Size() {
		return 0, io.ErrUnexpectedEOF
	}
	return n, nil
}

type thriftReader = thrift.Reader // which has a method of its own name

// guard keeps damaged data from making the decoder allocate or recurse without bound.
type guard struct {
	thriftReader
	discarder
	size int64
	open []int32 // at each depth, how many structs have yet to end
}

func (g *guard) ReadField() (thrift.Field, error) {
	f, err := g.thriftReader.ReadField()
	switch last := len(g.open) - 1; {
	case err != nil:
	case f.Type == thrift.STRUCT:
		err = g.enter(1)
	case f.Type == thrift.SET, f.Type == thrift.MAP:
		err = errShape
	case f.Type == thrift.STOP && last >= 0:
		g.open[last]--
		if g.open[last] == 0 {
			g.open = g.open[:last]
		}
	}
	return f, err
}

func (g *guard) ReadList() (thrift.List, error) {
	l, err := g.thriftReader.ReadList()
	switch {
	case err != nil, l.Size == 0:
	case int64(l.Size) > g.size-int64(g.BytesRead()):
		err = io.ErrUnexpectedEOF
	case l.Type == thrift.LIST, l.Type == thrift.SET, l.Type == thrift.MAP:
		err = errShape
	case l.Type == thrift.STRUCT:
		err = g.enter(l.Size)
	}
	return l, err
}

func (g *guard) enter(structs int32) error {
	if len(g.open) == maxNesting {
		return errShape
	}
	g.open = append(g.open, structs)
	return nil
}

// each is a list of structs that are handed over one at a time. Kept as they are
// decoded, those of a large footer would take ten times its size.
type each[T any] struct {
	blank T // what an item starts as
	take  func(*T) error
	item  T
}

func (each[T]) Type() thrift.Type                                   { return thrift.LIST }
func (each[T]) NullFunc() thrift.NullFunc                           { return nil }
func (each[T]) EncodeFunc(thrift.EncodeFuncCache) thrift.EncodeFunc { return nil }

func (each[T]) DecodeFunc(cache thrift.DecodeFuncCache) thrift.DecodeFunc {
	decodeItem := thrift.DecodeFuncFor[T](cache)
	return func(r thrift.Reader, v reflect.Value, flags thrift.Flags) error {
		e, _ := reflect.TypeAssert[*each[T]](v.Addr())
		list, err := r.ReadList()
		if err == nil && list.Size > 0 && list.Type != thrift.STRUCT {
			err = errShape
		}
		for i := int32(0); err == nil && i < list.Size; i++ {
			e.item = e.blank
			err = decodeItem(r, reflect.ValueOf(&e.item).Elem(), flags)
			if err == nil {
				err = e.take(&e.item)
			}
		}
		return err
	}
}
