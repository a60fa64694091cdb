package csv

import (
	"encoding/base64"
	"reflect"
	"unsafe"

	"github.com/inputformat/inputformat/internal/structs"
)

// An Unmarshaler is a field of [Structs] that converts its own cell. It may keep the bytes.
type Unmarshaler interface {
	UnmarshalCSV(cell []byte) error
}

// ownSetter returns the conversions that only CSV has, or nil.
func ownSetter(t reflect.Type) structs.Setter {
	switch {
	case structs.Has[Unmarshaler](t):
		return structs.ByMethod(t, Unmarshaler.UnmarshalCSV)
	case structs.IsPlainBytes(t):
		return setBase64
	}
	return nil
}

func setBase64(a *structs.Arena, cell []byte, p unsafe.Pointer) (err error) {
	room := a.Bytes(cell) // is more than enough
	*(*[]byte)(p), err = base64.StdEncoding.AppendDecode(room[:0], cell)
	return err
}
