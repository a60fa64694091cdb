package where

import (
	"slices"

	"github.com/parquet-go/parquet-go/bloom"

	"github.com/inputformat/inputformat/parquet/internal/meta"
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
