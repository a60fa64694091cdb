package toparquet

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

const (
	pageSize = 256 << 10
	// A sample decides which columns have a dictionary. They keep it until it outgrows dictionarySize.
	sampleRows, sampleBytes = 2048, 1 << 20
	dictionarySize          = 1 << 20
	// Longer bounds would bloat the footer.
	maxBound = 256
)

// packGroup has parquet-go write a whole file of one row group. It appends the group's pages to b. The note is the file's metadata.
func (s *schema) packGroup(b, cells []byte) (_ []byte, note any, _ error) {
	out := bytes.NewBuffer(b)
	w := parquet.NewWriter(out,
		parquet.NewSchema("schema", s.root.declare(s.chooseDictionaries(cells))), parquet.Compression(s.codec),
		parquet.DataPageVersion(1), parquet.DataPageStatistics(false), parquet.WriteBufferSize(0), parquet.DictionaryMaxBytes(dictionarySize),
		parquet.PageBufferSize(min(pageSize, max(4<<10, len(cells)/len(s.leaves))))) // each column takes this much memory at once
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
	metadata := *w.File().Metadata()
	for i := range metadata.RowGroups[0].Columns {
		keepWhatIsRight(&metadata.RowGroups[0].Columns[i], r.leaves[i].hasNaN)
	}
	return slices.Delete(out.Bytes()[:end], len(b), len(b)+len(magic)), &metadata, nil
}

// chooseDictionaries gives one to each column that seems to have fewer distinct values than values. A random sample
// of n values from d distinct ones has about n²/2d repeats, so a few repeats can show that.
func (s *schema) chooseDictionaries(cells []byte) (hasDictionary []bool) {
	sample := s.newCellReader(cells)
	sample.next(sampleRows, sampleBytes)
	share := float64(len(cells)-len(sample.cells)) / float64(len(cells))
	seed, distinct := maphash.MakeSeed(), map[uint64]bool{}
	var key []byte
	for _, leaf := range sample.leaves {
		clear(distinct)
		present := 0
		for _, v := range leaf.values {
			if !v.IsNull() {
				key = v.AppendBytes(key[:0])
				distinct[maphash.Bytes(seed, key)] = true
				present++
			}
		}
		repeats := present - len(distinct)
		hasDictionary = append(hasDictionary, leaf.kind != parquet.Boolean && float64(3*repeats) > float64(present)*share)
	}
	return hasDictionary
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
