package delta

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"github.com/zeebo/xxh3"

	"github.com/inputformat/inputformat/internal/table"
)

// A deletionVector says where one is.
type deletionVector struct {
	StorageType    string
	PathOrInlineDv string
	Offset         int64
	SizeInBytes    int64
	Cardinality    int64
}

// key tells the vectors of one file apart. It is 0 for none.
func (v *deletionVector) key() uint64 {
	if v == nil {
		return 0
	}
	return xxh3.HashString(fmt.Sprint(v.StorageType, v.PathOrInlineDv, "@", v.Offset))
}

func (l log) vectorOf(v *deletionVector) (_ *table.Vector, err error) {
	const afterVersion, encodedUUID = 1, 20 // bytes
	vector := &table.Vector{Count: v.Cardinality, Offset: max(v.Offset, afterVersion), Length: v.SizeInBytes + table.Framing}
	text := v.PathOrInlineDv
	switch v.StorageType {
	case "i":
		data := decodeZ85(text)
		if v.SizeInBytes < 0 || v.SizeInBytes > int64(len(data)) {
			return nil, broken("an inline deletion vector is not %d bytes in Z85", v.SizeInBytes)
		}
		vector = &table.Vector{Count: v.Cardinality, Inline: data[:v.SizeInBytes]}
		_, err = vector.Parse(vector.Inline)
	case "p":
		vector.URL, err = l.resolve(l.root, text)
	case "u":
		dir := text[:max(0, len(text)-encodedUUID)]
		id, err := uuid.FromBytes(decodeZ85(text[len(dir):]))
		if err != nil {
			return nil, broken("the deletion vector %.100q has no UUID", text)
		}
		vector.URL = l.root + strings.TrimPrefix(dir+"/", "/") + "deletion_vector_" + id.String() + ".bin"
	default:
		err = unsupported("has a deletion vector of the storage type %.20q", v.StorageType)
	}
	return vector, err
}

const z85Digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"

// decodeZ85 makes four bytes of every five digits. It returns nil if the text is malformed.
//
// Spark pads the bytes to a multiple of four. Rust's z85 crate instead starts the last five digits
// with one # for each byte that is missing: "##093" is two bytes. No other five can start so.
func decodeZ85(text string) (data []byte) {
	for ; len(text) >= 5; text = text[5:] {
		digits := text[:5]
		if len(text) == 5 {
			digits = strings.TrimLeft(digits, "#")
		}
		var word uint64
		for i := range len(digits) {
			digit := strings.IndexByte(z85Digits, digits[i])
			if digit < 0 {
				return nil
			}
			word = word*85 + uint64(digit)
		}
		size := len(digits) - 1
		if size < 1 || word>>(8*size) != 0 {
			return nil
		}
		data = append(data, binary.BigEndian.AppendUint32(nil, uint32(word))[4-size:]...)
	}
	if text != "" {
		return nil
	}
	return data
}
