package where

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/parquet-go/parquet-go/bloom"

	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/parquet/internal/vectors"
	"github.com/inputformat/inputformat/tabular"
)

const (
	// Up to so many values, only their blocks of a filter are fetched.
	maxBlocks = 4
	// A filter of up to this size is fetched with its header, to save a round trip.
	smallBloom = 8 << 10
)

// consultBlooms rules out the groups whose bloom filters have none of a comparison's values.
func (p *pruning) consultBlooms() error {
	size := p.src.Object.Size
	var headers, blocks []lookup
	for _, g := range p.groups {
		for _, c := range p.comparisons {
			if c.hashes == nil || !p.isOpen(c, g) {
				continue
			}
			chunk := &g.Chunks[c.leaf.Index]
			start := chunk.BloomStart(smallBloom, size)
			if !p.isWorth(g, start.Size()) {
				continue
			}
			headers = append(headers, lookup{start, func(data []byte) error {
				filter := meta.ParseBloomHeader(data, chunk, size)
				if filter.Size() > 0 && filter.End <= start.End {
					g.consult(c, data[filter.Start-start.Start:][:filter.Size()])
				} else if filter.Size() > 0 {
					blocks = append(blocks, p.blocksOf(filter, c, g)...)
				}
				return nil
			}})
		}
	}
	if err := p.fetch(headers); err != nil {
		return err
	}
	return p.fetch(blocks)
}

// consult is for a filter that is all at hand.
func (g *Group) consult(c *comparison, filter []byte) {
	if !slices.ContainsFunc(c.hashes, func(hash uint64) bool { return mayHold(filter[blockOf(hash, int64(len(filter))):], hash) }) {
		g.narrow(c, nil)
	}
}

func (p *pruning) blocksOf(filter meta.Extent, c *comparison, g *Group) (lookups []lookup) {
	if len(c.hashes) > maxBlocks && !p.isWorth(g, filter.Size()) {
		return nil
	}
	if len(c.hashes) > maxBlocks {
		return []lookup{{filter, func(data []byte) error {
			g.consult(c, data)
			return nil
		}}}
	}
	absent := 0
	for _, hash := range c.hashes {
		at := filter.Start + blockOf(hash, filter.Size())
		lookups = append(lookups, lookup{meta.Extent{Start: at, End: at + bloom.BlockSize}, func(block []byte) error {
			if !mayHold(block, hash) {
				absent++
			}
			if absent == len(c.hashes) {
				g.narrow(c, nil)
			}
			return nil
		}})
	}
	return lookups
}

// blockOf returns the offset of a hash's block in a filter of some size.
func blockOf(hash uint64, size int64) int64 {
	return int64((hash>>32)*uint64(size/bloom.BlockSize)>>32) * bloom.BlockSize
}

func mayHold(data []byte, hash uint64) bool {
	var block bloom.Block
	copy(block.Bytes(), data)
	return block.Check(uint32(hash))
}

// hashesOf returns the hashes of the only values that meet a comparison, or nil if there is no telling.
func (f *Filter) hashesOf(c *tabular.Comparison, field *meta.Node) (hashes []uint64) {
	l := field.Leaf
	isConverted := l.Kind == meta.Int96 || l.Kind == meta.Float16 || vectors.IsLegacy(l, f.footer.Calendar)
	if isConverted || l.Kind == meta.Bool || l.Kind == meta.Decimal && l.Width == 0 {
		return nil
	}
	listed := c.Listed(field.Type)
	if listed == nil {
		return nil
	}
	for _, word := range listed.Words {
		hashes = append(hashes, xxhash.Sum64(binary.LittleEndian.AppendUint64(nil, uint64(word))[:l.Width]))
	}
	for _, text := range listed.Strings {
		if l.Kind == meta.Decimal {
			text = storedDecimal(text, l)
		}
		hashes = append(hashes, xxhash.Sum64String(text))
	}
	return hashes
}

// storedDecimal returns a number, whose highest byte comes first, as a leaf of a fixed width stores it.
func storedDecimal(number string, l *meta.Leaf) string {
	sign := byte(int8(number[0]) >> 7)
	stored := append(bytes.Repeat([]byte{sign}, l.Width), number...)[len(number):]
	if !l.HasBytes() {
		slices.Reverse(stored)
	}
	return string(stored)
}
