package toparquet

import (
	"bytes"
	"context"
	"hash/maphash"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

const (
	pageSize = 256 << 10
	// A sample decides which columns have a dictionary. They keep it until it outgrows dictionarySize.
	sampleRows, sampleBytes = 2048, 512 << 10
	dictionarySize          = 1 << 20
	// Longer bounds would bloat the footer.
	maxBound = 256
	// parquet-go takes some 15 KiB for each column that it writes, so wide records are written on fewer cores.
	mostLeavesAtOnce = 2000
)

// pageMemory holds the pages of a row group. The default pool gives each column 256 KiB at once.
var pageMemory = parquet.NewChunkBufferPool(8 << 10)

// packGroup has parquet-go write a whole file of one row group, and appends the group's pages to b. The note is the group's metadata.
func (s *schema) packGroup(b, cells []byte) (_, note []byte, _ error) {
	weight := min(int64(len(s.leaves)), mostLeavesAtOnce)
	_ = s.writing.Acquire(context.Background(), weight) // it cannot fail under this context
	defer s.writing.Release(weight)
	out := bytes.NewBuffer(b)
	w := parquet.NewWriter(out, s.optionsFor(cells)...)
	columns, r := w.ColumnWriters(), s.newCellReader(cells)
	for r.next(256, pageSize/4) {
		for i, leaf := range r.leaves {
			if _, err := columns[i].WriteRowValues(leaf.values); err != nil {
				return b, nil, err
			}
		}
	}
	if err := w.Flush(); err != nil {
		return b, nil, err
	}
	end := out.Len()
	if err := w.Close(); err != nil {
		return b, nil, err
	}
	group := w.File().Metadata().RowGroups[0]
	for i := range group.Columns {
		keepWhatIsRight(&group.Columns[i], r.leaves[i].hasNaN)
	}
	note, err := thrift.Marshal(new(thrift.CompactProtocol), &group)
	return slices.Delete(out.Bytes()[:end], len(b), len(b)+len(magic)), note, err
}

// optionsFor looks at the first rows of a group.
func (s *schema) optionsFor(cells []byte) []parquet.WriterOption {
	sample := s.newCellReader(cells)
	sample.next(sampleRows, sampleBytes)
	share := float64(len(cells)-len(sample.cells)) / float64(len(cells))
	hasDictionary, isLong := make([]bool, len(s.leaves)), make([]bool, len(s.leaves))
	for i, leaf := range sample.leaves {
		values, repeats, size := leaf.measure()
		// A dictionary pays if there are fewer distinct values than values. A random sample of
		// n values from d distinct ones has about n²/2d repeats, so a few repeats can show that.
		hasDictionary[i] = leaf.kind != parquet.Boolean && float64(3*repeats) > float64(values)*share
		isLong[i] = size > 4*maxBound*values
	}
	schema := parquet.NewSchema("schema", s.root.declare(hasDictionary))
	options := []parquet.WriterOption{
		schema, parquet.Compression(s.codec), parquet.DataPageVersion(1), parquet.DataPageStatistics(false), parquet.DictionaryMaxBytes(dictionarySize),
		parquet.WriteBufferSize(0), parquet.ColumnPageBuffers(pageMemory),
		parquet.PageBufferSize(min(pageSize, max(4<<10, len(cells)/len(s.leaves)))), // each column takes this much memory at once
	}
	for i, path := range schema.Columns() {
		if isLong[i] { // parquet-go would copy the bounds of each page
			options = append(options, parquet.SkipPageBounds(path...))
		}
	}
	return options
}

// measure counts the values that are not null, the repeats among them, and their bytes.
func (l *leafValues) measure() (values, repeats, size int) {
	seed, distinct := maphash.MakeSeed(), make(map[uint64]bool, len(l.values))
	var key []byte
	for _, v := range l.values {
		if !v.IsNull() {
			key = v.AppendBytes(key[:0])
			distinct[maphash.Bytes(seed, key)] = true
			values, size = values+1, size+len(key)
		}
	}
	return values, values - len(distinct), size
}

// keepWhatIsRight drops the metadata that a reader must not go by. Beside a NaN, parquet-go's bounds
// can miss other values, and readers disagree on what right bounds would mean. The page indexes are not written.
func keepWhatIsRight(chunk *format.ColumnChunk, hasNaN bool) {
	*chunk = format.ColumnChunk{MetaData: chunk.MetaData}
	s := &chunk.MetaData.Statistics
	s.Min, s.Max = nil, nil // the deprecated bounds are signed, whatever the type
	if hasNaN || max(len(s.MinValue), len(s.MaxValue)) > maxBound {
		s.MinValue, s.MaxValue = nil, nil
	}
}
