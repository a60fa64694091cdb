package avro

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro/internal/columns"
	"github.com/inputformat/inputformat/internal/sparktime"
	"github.com/inputformat/inputformat/internal/syncmark"
	"github.com/inputformat/inputformat/sidefile"
	"github.com/inputformat/inputformat/tabular"
)

// A file is read in stages:
//
//	header ──▶ blocks ──▶ decompressed bytes ──▶ vectors
//	          syncmark         avro          internal/columns

const (
	signature = "Obj\x01"
	syncSize  = 16
	// maxSchema is some 50,000 columns. Parsed, a schema takes up to schemaFactor times its text.
	maxSchema, schemaFactor = 4 << 20, 40
)

// Files implements [tabular.Files] for Avro. Pass it to toarrow.Batches or to a function of package tabular, such as
// [tabular.Print]. [Structs] and the other formats of this package are built on it.
type Files struct{}

// Layout implements [tabular.Files].
func (Files) Layout(inputformat.Object, tabular.Query) inputformat.Layout {
	return inputformat.Layout{Access: inputformat.Splittable, Settings: "avro", Screen: sidefile.Screen}
}

// A file is a range of an object whose header has been read.
type file struct {
	header
	src      *inputformat.Source
	schema   *columns.Schema
	calendar sparktime.Calendar
}

// Schema implements [tabular.File].
func (f *file) Schema() tabular.Schema { return f.schema.Columns() }

// NumRows implements [tabular.File]. Only each block says how many rows it has.
func (f *file) NumRows() int64 { return -1 }

// Spans implements [tabular.File]. Avro is read from front to back.
func (f *file) Spans(tabular.Request) ([][]inputformat.Span, error) { return nil, nil }

type header struct {
	schemaText, codec string
	sync              [syncSize]byte
	end               int64
	spark             map[string]string // the entries that name its calendar
}

// Open implements [tabular.Files].
func (Files) Open(src *inputformat.Source) (_ tabular.File, err error) {
	f := &file{src: src, header: header{spark: map[string]string{}}}
	if head := src.Head(); string(head[:min(len(head), 3)]) != signature[:min(len(head), 3)] {
		err := fmt.Errorf("%w: this is not an Avro container file: it starts with %.8q", inputformat.ErrUnsupported, head)
		return nil, inputformat.Advise(err, inputformat.Remedy{When: "to leave it out", Field: "Filters"})
	}
	if err := f.readHeader(new(syncmark.NewCursor(src, src.ReaderFrom(0, 0)))); err != nil {
		return nil, err
	}
	f.calendar = sparktime.CalendarOf(f.spark, false)
	f.schema, err = inputformat.OnceFor(src, f.schemaText, f.parseSchema) // most files of an input have one schema
	return f, err
}

func (h *header) parseSchema(claim *inputformat.Claim) (*columns.Schema, error) {
	if err := claim.Reserve(schemaFactor * int64(len(h.schemaText))); err != nil {
		return nil, err
	}
	schema, err := columns.Parse([]byte(h.schemaText))
	if err != nil {
		return nil, corrupt("its schema is not valid: %.300s", err)
	}
	return schema, nil
}

func (h *header) readHeader(in *syncmark.Cursor) error {
	start, err := in.Take(len(signature))
	if err != nil {
		return err
	}
	if string(start) != signature {
		return fmt.Errorf("%w: the Avro file has version %d, and only 1 is read", inputformat.ErrUnsupported, start[3])
	}
	for count := int64(1); count != 0; {
		count, err = readLong(in)
		if err == nil && count < 0 { // then the size of the entries follows
			_, err = readLong(in)
		}
		for left := max(count, -count); left > 0 && err == nil; left-- {
			err = h.readEntry(in)
		}
		if err != nil {
			return err
		}
	}
	sync, err := in.Take(syncSize)
	copy(h.sync[:], sync)
	h.end = in.Offset()
	return err
}

func (h *header) readEntry(in *syncmark.Cursor) error {
	const maxWord = 64 // is more than any key that is of use, and any value of Spark's
	key, _, err := readBytes(in, maxWord)
	if err != nil {
		return err
	}
	kept := map[string]*string{"avro.schema": &h.schemaText, "avro.codec": &h.codec}[key]
	if kept == nil {
		value, _, err := readBytes(in, maxWord)
		if sparktime.IsKey(key) {
			h.spark[key] = value
		}
		return err
	}
	value, length, err := readBytes(in, maxSchema)
	if err == nil && length > maxSchema {
		return fmt.Errorf("%w: %s has %d bytes, and the limit is %d", inputformat.ErrTooLarge, key, length, maxSchema)
	}
	*kept = value
	return err
}

// readBytes passes over those that are longer than a limit.
func readBytes(in *syncmark.Cursor, limit int) (_ string, length int64, _ error) {
	length, err := readLong(in)
	switch {
	case err != nil:
		return "", 0, err
	case length < 0:
		return "", 0, corrupt("its header has a length of %d", length)
	case length > in.Left():
		return "", 0, syncmark.ErrTruncated
	case length > int64(limit):
		_, err = io.CopyN(io.Discard, in, length)
		return "", length, err
	}
	b, err := in.Take(int(length))
	return string(b), length, err
}

func readLong(in *syncmark.Cursor) (int64, error) {
	n, err := binary.ReadVarint(in)
	switch {
	case err == nil:
		return n, nil
	case in.Left() == 0:
		return 0, syncmark.ErrTruncated
	}
	return 0, corrupt("a number is malformed") // or a request has failed, which the reader reports in its place
}

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: as Avro: %s", inputformat.ErrCorrupt, fmt.Sprintf(format, args...))
}
