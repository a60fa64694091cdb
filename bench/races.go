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
	{"csv", near, sound, table(512 << 20), countRows, duckDB},
	{"csv-sdk", near, sound, table(512 << 20), countRows, readCSV},
	{"parquet-narrow", near, sound, events, sumNarrow, duckDBNarrow},
	{"parquet-batches", near, sound, events, sumBatches, duckDBNarrow},
	{"parquet-wide", near, sound, events, sumWide, duckDBWide},
	{"parquet-far", far, sound, events, sumWide, discardRanges},
	{"list-flat", far, sound, keys(100_000, flatKey), listObjects, paginate},
	{"list-tree", far, sound, keys(100_000, treeKey), listObjects, paginate},
}
