package where

import (
	"encoding/binary"
	"math/bits"
	"regexp"
	"slices"

	"github.com/inputformat/inputformat/internal/sparktime"
	"github.com/inputformat/inputformat/orc/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

// wrongHashes matches the releases of the C++ writer that hashed numbers in another way than all others (ORC-1024). Its earliest files do not name their release.
var wrongHashes = regexp.MustCompile(`^(|1\.6\.(\d|1[01])|1\.7\.0)(-.*)?$`)

// hashesOf returns the hashes of the only values that meet a comparison, or nil if the file's bloom filters cannot tell.
func (f *Filter) hashesOf(c *tabular.Comparison, n *meta.Node) []uint64 {
	// Writers disagree on what they hash for the other kinds. The C++ writer packs TINYINTs in place, and then hashes the packed bytes.
	hashed := []meta.Kind{meta.Short, meta.Int, meta.Long, meta.Date, meta.Double, meta.String, meta.Varchar, meta.Binary}
	isCPlusPlus := f.footer.Writer == meta.CPlusPlus
	if !slices.Contains(hashed, n.Kind) && (n.Kind != meta.Byte || isCPlusPlus) || isCPlusPlus && wrongHashes.MatchString(f.footer.Software) {
		return nil
	}
	listed := c.Listed(n.Type)
	isOld := func(day int64) bool { return !sparktime.IsSettled(day, sparktime.Day) }
	if listed == nil || n.Kind == meta.Date && f.footer.IsJulian && slices.ContainsFunc(listed.Words, isOld) {
		return nil
	}
	return hashAll(listed)
}

// bloomStream returns where a stripe has the filters for a comparison. The older kind has strings in the writer's own character set.
func bloomStream(c *comparison, footer *meta.StripeFooter) meta.Extent {
	if c.hashes == nil {
		return meta.Extent{}
	}
	stream, found := footer.Streams[meta.StreamID{Node: c.node.ID, Kind: meta.Bloom}]
	if found || c.node.Type.Kind == tabular.KindString {
		return stream
	}
	return footer.Streams[meta.StreamID{Node: c.node.ID, Kind: meta.OldBloom}]
}

// rulesOut reports whether a row group's filter has none of a comparison's values. ends are the group's least and greatest
// value, or nil. A filter that lacks the least or the greatest value is wrong, and rules out nothing.
func (c *comparison) rulesOut(filter meta.BloomFilter, ends *tabular.Vector) bool {
	const mostHashes = 64
	if len(filter.Bits) == 0 || len(filter.Bits)%8 != 0 || filter.Hashes > mostHashes {
		return false
	}
	holds := func(hash uint64) bool { return mayContain(filter, hash) }
	lacks := func(hash uint64) bool { return !holds(hash) }
	return !slices.ContainsFunc(c.hashes, holds) && (ends == nil || !slices.ContainsFunc(hashAll(ends), lacks))
}

// mayContain tests the bits that the two halves of a hash lead to.
func mayContain(filter meta.BloomFilter, hash uint64) bool {
	combined, step := int32(hash), int32(hash>>32)
	for range filter.Hashes {
		combined += step
		if bit := int(combined^combined>>31) % (8 * len(filter.Bits)); filter.Bits[bit/8]>>(bit%8)&1 == 0 {
			return false
		}
	}
	return true
}

func hashAll(v *tabular.Vector) (hashes []uint64) {
	for _, word := range v.Words {
		hashes = append(hashes, hashWord(word))
	}
	for _, text := range v.Strings {
		hashes = append(hashes, hashBytes([]byte(text)))
	}
	return hashes
}

// hashWord is Thomas Wang's hash of 64 bits, except that its shifts keep the sign.
func hashWord(x int64) uint64 {
	x = x<<21 - x - 1
	x = (x ^ x>>24) * 265
	x = (x ^ x>>14) * 21
	x ^= x >> 28
	return uint64(x + x<<31)
}

// hashBytes is ORC's own 64-bit form of Murmur3, which no library has. It runs one of the 128-bit form's two lanes over all the bytes.
func hashBytes(data []byte) uint64 {
	const seed = 104729
	mix := func(word uint64) uint64 { return bits.RotateLeft64(word*0x87c37b91114253d5, 31) * 0x4cf5ad432745937f }
	h, length := uint64(seed), uint64(len(data))
	for ; len(data) >= 8; data = data[8:] {
		h = bits.RotateLeft64(h^mix(binary.LittleEndian.Uint64(data)), 27)*5 + 0x52dce729
	}
	var tail [8]byte
	copy(tail[:], data)
	h ^= mix(binary.LittleEndian.Uint64(tail[:])) ^ length
	h = (h ^ h>>33) * 0xff51afd7ed558ccd
	h = (h ^ h>>33) * 0xc4ceb9fe1a85ec53
	return h ^ h>>33
}
