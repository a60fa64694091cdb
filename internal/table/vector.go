package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/inputformat/inputformat"
)

const (
	vectorMagic = "\xd1\xd3\x39\x64"
	// Framing is the bytes around a vector in a file.
	Framing = 4 + crc32.Size
	// maxSharedFile is the largest file that is fetched whole, since it may hold the vectors of many data files.
	maxSharedFile = 256 << 10
)

// A Vector is the positions of a data file's deleted rows. Delta and Iceberg store it alike:
//
//	length:32 │ magic │ portable Roaring bitmap of 64 bits │ CRC-32 of those two
//
// The numbers around it are big-endian, and an inline one has neither.
type Vector struct {
	Inline []byte `json:"inline,omitempty"`

	URL      string `json:"url,omitempty"`
	FileSize int64  `json:"size,omitempty"` // or 0 if the metadata does not say
	Offset   int64  `json:"offset,omitempty"`
	Length   int64  `json:"length,omitempty"` // with the framing

	Count int64 `json:"count"`
}

func (v *Vector) load(src *inputformat.Source, claim *inputformat.Claim) (*roaring64.Bitmap, error) {
	// The stored bytes, and a bitmap whose every container has a header.
	if err := claim.Reserve(4 * max(v.Length, int64(len(v.Inline)))); err != nil {
		return nil, err
	}
	if v.URL == "" {
		return v.Parse(v.Inline)
	}
	framed, err := v.fetch(src)
	var rows *roaring64.Bitmap
	if err == nil {
		rows, err = v.unframe(framed)
	}
	if err != nil {
		return nil, fmt.Errorf("its deletion vector: %w", At(v.URL, err))
	}
	return rows, nil
}

// A vectorFile is one of vectors, with its bytes if it is small.
type vectorFile struct {
	inputformat.Object
	data []byte
}

func (v *Vector) fetch(src *inputformat.Source) ([]byte, error) {
	file, err := inputformat.OnceFor(src, v.URL, func(claim *inputformat.Claim) (f vectorFile, err error) {
		f.Object = inputformat.Object{URL: v.URL, Size: v.FileSize, ETag: inputformat.AnyETag}
		if f.Size == 0 {
			f.Object, err = src.Store().Stat(src.Context(), v.URL)
		}
		if err == nil && f.Size > 0 && f.Size <= maxSharedFile && claim.TryReserve(f.Size) {
			f.data, err = get(src, f.Object, 0, f.Size)
		}
		return f, err
	})
	switch {
	case err != nil:
		return nil, err
	case v.Offset < 0 || v.Length < Framing || v.Length > file.Size-v.Offset:
		return nil, damaged("it does not lie within its file")
	case file.data != nil:
		return file.data[v.Offset:][:v.Length], nil
	}
	return get(src, file.Object, v.Offset, v.Offset+v.Length)
}

func get(src *inputformat.Source, o inputformat.Object, start, end int64) ([]byte, error) {
	body, err := src.Store().Get(src.Context(), o, start, end)
	if err != nil {
		return nil, err
	}
	data := make([]byte, end-start)
	_, err = io.ReadFull(body, data)
	return data, errors.Join(err, body.Close())
}

func (v *Vector) unframe(framed []byte) (*roaring64.Bitmap, error) {
	data, sum := framed[4:len(framed)-crc32.Size], framed[len(framed)-crc32.Size:]
	switch {
	case int(binary.BigEndian.Uint32(framed)) != len(data):
		return nil, damaged("its length is not the metadata's")
	case binary.BigEndian.Uint32(sum) != crc32.ChecksumIEEE(data):
		return nil, damaged("its checksum does not match")
	}
	return v.Parse(data)
}

// Parse reads the vector's magic and bitmap.
func (v *Vector) Parse(data []byte) (*roaring64.Bitmap, error) {
	const leastBucket = 12
	bitmap, hasMagic := bytes.CutPrefix(data, []byte(vectorMagic))
	switch {
	case !hasMagic:
		return nil, fmt.Errorf("%w: a deletion vector is not a portable Roaring bitmap: it starts with %.4q", inputformat.ErrUnsupported, data)
	case len(bitmap) < 8 || binary.LittleEndian.Uint64(bitmap) > uint64(len(bitmap)/leastBucket):
		return nil, damaged("it is cut short")
	}
	rows := roaring64.New()
	_, err := rows.ReadFrom(bytes.NewReader(bitmap))
	if err == nil {
		err = rows.Validate()
	}
	switch {
	case err != nil:
		return nil, damaged(err.Error())
	case rows.GetCardinality() != uint64(v.Count):
		return nil, damaged(fmt.Sprintf("it has %d rows, and the metadata says %d", rows.GetCardinality(), v.Count))
	}
	return rows, nil
}

func damaged(why string) error {
	return fmt.Errorf("%w: a deletion vector is damaged: %s", inputformat.ErrCorrupt, why)
}
