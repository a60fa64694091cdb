//go:build unix

package main

import (
	"slices"
	"time"

	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/seqfile"
)

type race struct {
	name    string
	network s3test.Network
	faults  s3test.Faults
	data    recipe
	ours    contestant
	peers   []contestant // of which the fastest counts
	needs   []*program   // to write the data
}

var (
	near, far = s3test.Network{}, s3test.Far()
	sound     = s3test.Faults{}
	slowTail  = s3test.Faults{Seed: 1, Slow: 0.03, SlowBy: 2 * time.Second}
)

var races = slices.Concat(contests, conversions, []race{
	{name: "json-sdk", data: activity.answering(pushes.sql, ""), ours: sumInOrder(jsonl.Values[event]{}, event.value), peers: []contestant{decodeJSON}, needs: activity.writers()},
	against("text-far", far, sound, logs(1, 1<<30, codec.None), countViews, discardRanges),
	against("text-far-sdk", far, sound, logs(1, 128<<20, codec.None), countViews, scanBytes),
	against("text-near", near, sound, logs(1, 1<<30, codec.None), countViews, scanBytes),
	against("owned-near", near, sound, logs(1, 1<<30, codec.None), countLines, scanText),
	against("cat-far", far, sound, logs(1, 1<<30, codec.None), catViews, s5cmd),
	against("slow-tail", far, slowTail, logs(1, 1<<30, codec.None), countViews, discardRanges),
	against("small-objects", far, sound, logs(4000, 24<<10, codec.Gzip), countViews, scanBytes),
	against("gzip-one", far, sound, logs(1, 256<<20, codec.Gzip), countViews, scanBytes),
	against("gzip-many", far, sound, logs(16, 32<<20, codec.Gzip), countViews, scanBytes),
	against("bzip2", far, sound, logs(1, 64<<20, codec.Bzip2), countViews, scanBytes),
	against("seq-plain", near, sound, pairs(512<<20, seqfile.WriterOptions{}), countPairs, hadoop),
	against("seq-snappy", near, sound, pairs(512<<20, seqfile.WriterOptions{Compression: seqfile.BlockCompressed, Codec: codec.HadoopSnappy}), countPairs, hadoop),
	against("csv-sdk", near, sound, table(512<<20), countRows, readCSV),
	against("list-flat", far, sound, keys(100_000, flatKey), listObjects, paginate),
	against("list-tree", far, sound, keys(100_000, treeKey), listObjects, paginate),
})

func against(name string, network s3test.Network, faults s3test.Faults, data recipe, ours, peer contestant) race {
	return race{name: name, network: network, faults: faults, data: data, ours: ours, peers: []contestant{peer}}
}

func raceCalled(name string) race {
	return races[slices.IndexFunc(races, func(r race) bool { return r.name == name })]
}
