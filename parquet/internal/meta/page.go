package meta

import (
	"cmp"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A PageHeader precedes each page.
type PageHeader struct {
	Type         format.PageType `thrift:"1,required"`
	Uncompressed int32           `thrift:"2,required"`
	Compressed   int32           `thrift:"3,required"`
	CRC          int32           `thrift:"4"` // of the page as it is stored; 0 for none

	V1 struct {
		Values      int32           `thrift:"1,required"`
		Encoding    format.Encoding `thrift:"2,required"`
		DefEncoding format.Encoding `thrift:"3"`
		RepEncoding format.Encoding `thrift:"4"`
	} `thrift:"5"`
	Dictionary struct {
		Values   int32           `thrift:"1,required"`
		Encoding format.Encoding `thrift:"2"`
	} `thrift:"7"`
	V2 struct {
		Values       int32             `thrift:"1,required"`
		Encoding     format.Encoding   `thrift:"4,required"`
		DefSize      int32             `thrift:"5"`
		RepSize      int32             `thrift:"6"`
		IsCompressed thrift.Null[bool] `thrift:"7"`
	} `thrift:"8"`
}

// Values returns how many values and nulls a page of data has, and 0 for any other.
func (h *PageHeader) Values() int {
	switch h.Type {
	case format.DataPage:
		return int(h.V1.Values)
	case format.DataPageV2:
		return int(h.V2.Values)
	}
	return 0
}

// Parse reads the header at the start of data, and returns its size. If data ends
// too soon, the error wraps [io.ErrUnexpectedEOF].
func (h *PageHeader) Parse(data []byte) (size int64, _ error) {
	*h = PageHeader{}
	n, err := decode(data, h)
	return int64(n), cmp.Or(err, h.check())
}

// ParseFrom is Parse for a header that is not at hand. It may be huge, since some writers
// put whole values into its statistics, but those are passed over.
func (h *PageHeader) ParseFrom(r *io.SectionReader) (size int64, _ error) {
	*h = PageHeader{}
	err := decodeFrom(new(thrift.CompactProtocol).NewReader(r), r.Size(), seeking{r}, h)
	size, _ = r.Seek(0, io.SeekCurrent)
	return size, cmp.Or(err, h.check())
}

func (h *PageHeader) check() error {
	if min(h.Uncompressed, h.Compressed, h.V1.Values, h.V2.Values, h.Dictionary.Values, h.V2.DefSize, h.V2.RepSize) < 0 {
		return errors.New("it has a negative size")
	}
	return nil
}
