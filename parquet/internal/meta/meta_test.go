package meta

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"testing"
)

// Whatever the bytes, no parser panics, and all that one returns lies within the file.
func FuzzMetadata(f *testing.F) {
	var footer *Footer
	for _, name := range []string{"nested.spark-legacy", "types.arrow", "indexed-arrow"} {
		file, err := os.ReadFile("../../testdata/writers/" + name + ".parquet")
		if err != nil {
			f.Fatal(err)
		}
		end := len(file) - 8
		stored := file[end-int(binary.LittleEndian.Uint32(file[end:])) : end]
		footer, err = ParseFooter(stored, int64(len(file)), func(int64) error { return nil })
		if err != nil {
			f.Fatal(err)
		}
		c, size := &footer.Groups[0].Chunks[0], int64(len(file))
		f.Add(stored)
		for _, part := range []Extent{{c.Start, c.Start + 100}, c.OffsetIndex(size), c.ColumnIndex(size), c.BloomStart(0, size)} {
			f.Add(file[part.Start:part.End])
		}
	}
	const fileSize = 1 << 20
	group, leaf := footer.Groups[0], footer.Leaves[0]
	chunk := &group.Chunks[0]
	f.Fuzz(func(t *testing.T, data []byte) {
		checkFooter(t, data, fileSize)

		var atHand, streamed PageHeader
		size, err := atHand.Parse(data)
		streamedSize, streamedErr := streamed.ParseFrom(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
		if err == nil && (streamedErr != nil || streamed != atHand || streamedSize != size) {
			t.Fatalf("%+v of %d bytes, but streamed %+v of %d; %v", atHand, size, streamed, streamedSize, streamedErr)
		}
		pages, _ := ParseOffsetIndex(data, chunk, group.Rows)
		for _, page := range pages {
			if page.Start < chunk.Start || page.End > chunk.End || page.FirstRow > page.EndRow || page.EndRow > group.Rows {
				t.Fatalf("a page %+v", page)
			}
		}
		if all, err := footer.ParseColumnIndex(data, leaf, make([]Page, 5)); err == nil && len(all) != 5 {
			t.Fatalf("statistics of %d pages", len(all))
		}
		if filter := ParseBloomHeader(data, chunk, fileSize); filter.End > fileSize || filter.Size()%32 != 0 {
			t.Fatalf("a bloom filter at %+v", filter)
		}
	})
}

func checkFooter(t *testing.T, data []byte, fileSize int64) {
	footer, err := ParseFooter(data, fileSize, func(total int64) error {
		if total > 1<<20 {
			return errors.New("too large")
		}
		return nil
	})
	if err != nil {
		return
	}
	for _, n := range footer.Root.Children {
		if !n.Type.Kind.IsKnown() || n.Type.String() == "" {
			t.Fatalf("a column %+v", n)
		}
	}
	for _, g := range footer.Groups {
		for i, l := range footer.Leaves {
			c := &g.Chunks[i]
			s := footer.Statistics(l, c)
			if c.Start < 0 || c.End > fileSize || c.Values < g.Rows || s.HasBounds && !l.HasBytes() && len(s.Max) != l.Width {
				t.Fatalf("column %q: %+v", l.Path(), c)
			}
		}
	}
}
