package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro/internal/values"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/sparktime"
	"github.com/inputformat/inputformat/internal/syncmark"
	"github.com/inputformat/inputformat/tabular"
)

const (
	signature = "Obj\x01"
	syncSize  = 16
	// maxSchema is some 50,000 columns. Parsed, a schema takes up to schemaFactor times its text.
	maxSchema, schemaFactor = 4 << 20, 40
)

// A file is a range of an object whose header has been read.
type file struct {
	header
	src    *inputformat.Source
	schema *values.Schema

	// The rows have the columns of root, and these partitions. In a table, its view has both.
	view       *tabular.View
	root       *values.Node
	partitions []inputformat.Partition
}

type header struct {
	schemaText, codec string
	sync              [syncSize]byte
	end               int64
	spark             map[string]string // the entries that name its calendar
}

func open(src *inputformat.Source, viewer tabular.Viewer) (_ *file, err error) {
	f := &file{src: src, header: header{spark: map[string]string{}}}
	if viewer != nil {
		f.view, err = viewer(src)
		if err != nil {
			return nil, err
		}
	}
	if head := src.Head(); string(head[:min(len(head), 3)]) != signature[:min(len(head), 3)] {
		err := fmt.Errorf("%w: this is not an Avro container file: it starts with %.8q", inputformat.ErrUnsupported, head)
		return nil, inputformat.Advise(err, inputformat.Remedy{When: "to leave it out", Field: "Filters"})
	}
	if err := f.readHeader(new(syncmark.NewCursor(src, src.ReaderFrom(0, 0)))); err != nil {
		return nil, err
	}
	// Most files of an input have one schema.
	key := schemaKey{f.schemaText, sparktime.CalendarOf(f.spark, false)}
	f.schema, err = inputformat.OnceFor(src, key, key.parse)
	if err != nil {
		return nil, err
	}
	if f.view == nil {
		f.root, f.partitions = f.schema.Root, src.Object.Partitions()
		return f, nil
	}
	f.root, err = f.schema.Root.Project(f.view, f.view.Columns)
	return f, err
}

// A schemaKey is all that a parsed schema depends on.
type schemaKey struct {
	text     string
	calendar sparktime.Calendar
}

func (k schemaKey) parse(claim *inputformat.Claim) (*values.Schema, error) {
	if err := claim.Reserve(schemaFactor * int64(len(k.text))); err != nil {
		return nil, err
	}
	schema, err := values.Parse([]byte(k.text), k.calendar)
	if err != nil && !errors.Is(err, inputformat.ErrTooLarge) {
		return nil, corrupt("its schema is not valid: %.300s", err)
	}
	return schema, err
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

// countsRows holds where a table deletes by position, which only a read from the top can know.
// All records are then anchored at 0.
func (f *file) countsRows() bool { return f.view != nil && f.view.Unmark != nil }

func (f *file) columns() bind.Header {
	return bind.Header{Columns: f.root.Names(), Partitions: f.partitions}
}

// tests returns the plans that each say whether a record is wanted.
func (f *file) tests(lacks func(bind.Header, string) error) (tests []values.Plan[bool], _ error) {
	if f.src.Object.Where != "" {
		test, err := values.Where(f.schema, f.root, f.src, func(column string) error { return lacks(f.columns(), column) })
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	if f.view == nil {
		return tests, nil
	}
	for _, keys := range f.view.Keys {
		test, err := values.Lacking(f.schema, f.view, keys)
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	return tests, nil
}
