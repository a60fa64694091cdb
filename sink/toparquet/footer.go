package toparquet

import (
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/inputformat/inputformat/sink"
)

// createdBy has the form that parquet-mr demands before it trusts the bounds of strings.
const createdBy = "inputformat version 1.0.0 (build parquet-go)"

// footer joins the metadata of row groups, each of which was written as if it were the first in its file.
func (s *schema) footer(blocks []sink.Block) ([]byte, error) {
	empty := parquet.NewWriter(io.Discard, parquet.NewSchema("schema", s.root.declare(make([]bool, len(s.leaves)))), parquet.WriteBufferSize(0))
	if err := empty.Close(); err != nil {
		return nil, err
	}
	declared := empty.File().Metadata()
	file := format.FileMetaData{Version: 1, Schema: declared.Schema, ColumnOrders: declared.ColumnOrders, CreatedBy: createdBy}
	for i, block := range blocks {
		var group format.RowGroup
		if err := thrift.Unmarshal(new(thrift.CompactProtocol), block.Note, &group); err != nil {
			return nil, err
		}
		shift := block.Offset - int64(len(magic))
		group.Ordinal, group.FileOffset = int16(i), block.Offset
		for c := range group.Columns {
			chunk := &group.Columns[c].MetaData
			chunk.DataPageOffset += shift
			if chunk.DictionaryPageOffset != 0 {
				chunk.DictionaryPageOffset += shift
			}
		}
		file.RowGroups, file.NumRows = append(file.RowGroups, group), file.NumRows+group.NumRows
	}
	b, err := thrift.Marshal(new(thrift.CompactProtocol), &file)
	return append(little.AppendUint32(b, uint32(len(b))), magic...), err
}
