//go:build unix

package main

import (
	"time"

	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/seqfile"
)

type race struct {
	name       string
	network    s3test.Network
	faults     s3test.Faults
	data       recipe
	ours, peer contestant
}

var (
	near, far = s3test.Network{}, s3test.Far()
	sound     = s3test.Faults{}
	slowTail  = s3test.Faults{Seed: 1, Slow: 0.03, SlowBy: 2 * time.Second}
)

var races = []race{
	{"json-narrow", near, sound, jsonEvents(1, ""), jsonNarrow, duckDBJSONNarrow},
	{"json-wide", near, sound, jsonEvents(1, ""), jsonWide, duckDBJSONWide},
	{"json-ordered", near, sound, jsonEvents(1, ""), jsonOrdered, duckDBJSONWide},
	{"json-gzip-many", near, sound, jsonEvents(16, ".gz"), jsonNarrow, duckDBJSONNarrow},
	{"json-gzip-one", near, sound, jsonEvents(1, ".gz"), jsonWide, duckDBJSONWide},
	{"json-sdk", near, sound, jsonEvents(1, ""), jsonOrdered, decodeJSON},
	{"json-far", far, sound, jsonEvents(1, ""), jsonWide, discardRanges},
	{"csv-structs", near, sound, table(512<<20, bytesSent), csvStructs, duckDBRequests},
	{"parquet-narrow", near, sound, parquetEvents, parquetNarrow, duckDBParquetNarrow},
	{"parquet-batches", near, sound, parquetEvents, parquetBatches, duckDBParquetNarrow},
	{"parquet-wide", near, sound, parquetEvents, parquetWide, duckDBParquetWide},
	{"parquet-far", far, sound, parquetEvents, parquetWide, discardRanges},
	{"text-far", far, sound, logs(1, 1<<30, codec.None), countViews, discardRanges},
	{"text-far-sdk", far, sound, logs(1, 128<<20, codec.None), countViews, scanBytes},
	{"text-near", near, sound, logs(1, 1<<30, codec.None), countViews, scanBytes},
	{"owned-near", near, sound, logs(1, 1<<30, codec.None), countLines, scanText},
	{"cat-far", far, sound, logs(1, 1<<30, codec.None), catViews, s5cmd},
	{"slow-tail", far, slowTail, logs(1, 1<<30, codec.None), countViews, discardRanges},
	{"small-objects", far, sound, logs(4000, 24<<10, codec.Gzip), countViews, scanBytes},
	{"gzip-one", far, sound, logs(1, 256<<20, codec.Gzip), countViews, scanBytes},
	{"gzip-many", far, sound, logs(16, 32<<20, codec.Gzip), countViews, scanBytes},
	{"bzip2", far, sound, logs(1, 64<<20, codec.Bzip2), countViews, scanBytes},
	{"seq-plain", near, sound, pairs(512<<20, seqfile.WriterOptions{}), countPairs, hadoop},
	{"seq-snappy", near, sound, pairs(512<<20, seqfile.WriterOptions{Compression: seqfile.BlockCompressed, Codec: codec.HadoopSnappy}), countPairs, hadoop},
	{"csv", near, sound, table(512<<20, one), countRows, duckDB},
	{"csv-sdk", near, sound, table(512<<20, one), countRows, readCSV},
	{"list-flat", far, sound, keys(100_000, flatKey), listObjects, paginate},
	{"list-tree", far, sound, keys(100_000, treeKey), listObjects, paginate},
}
