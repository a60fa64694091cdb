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
func decodeZ85(text string) (data []byte) {
	var word uint32
	for i := range len(text) {
		digit := strings.IndexByte(z85Digits, text[i])
		if digit < 0 || len(text)%5 != 0 {
			return nil
		}
		word = word*85 + uint32(digit)
		if i%5 == 4 {
			data, word = binary.BigEndian.AppendUint32(data, word), 0
		}
	}
	return data
}
