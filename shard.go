package inputformat

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// A Shard is one of Count shares of an input, for workers that each list the input for themselves, as under
// Kubernetes' indexed jobs and AWS Batch. Index counts from 0. The zero value is the whole input.
//
//	in.Shard = inputformat.Shard{Index: 2, Count: 8}
//
// Each range goes to a shard by its object's URL and its place in the object. So an object that arrives
// between the listings of two workers moves no other object's records. All workers need the same paths,
// format and split size. A table is refused unless its snapshot is named, since workers could see different ones.
//
// Such a late object may be read only in part, since only the workers that list it read their ranges of it.
type Shard struct{ Index, Count int }

// String returns "Index/Count".
func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

func (s Shard) isPart() bool { return s.Count > 1 }

func (s Shard) validate() error {
	if s != (Shard{}) && (s.Index < 0 || s.Index >= s.Count) {
		return fmt.Errorf("there is no shard %v: the index counts from 0, and is less than the count", s)
	}
	return nil
}

// owns reports whether the shard has the piece'th range of an object. Stored states depend on the answer, so it must never change.
//
// The ranges are dealt out in rounds of Count, and a hash picks the shard that each round starts at. With one start
// for all rounds, row groups of 128 MiB would all begin in the ranges of one shard out of four.
func (s Shard) owns(url string, piece int) bool {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d", url, piece/s.Count))
	start := int(binary.BigEndian.Uint64(sum[:]) % uint64(s.Count))
	return (start+piece)%s.Count == s.Index
}

// share returns the ranges of an object that belong to the input's shard.
func (in *Input[T]) share(o Object) (ranges []Range) {
	whole := []Range{o.Range(0, o.Size)}
	if !in.Shard.isPart() {
		return whole
	}
	piece := 0
	for r := range pieces(whole, in.splitSize(), in.layoutByName(o).Access != Whole) {
		if in.Shard.owns(o.URL, piece) {
			ranges = append(ranges, r)
		}
		piece++
	}
	return ranges
}

var errUnnamedSnapshot = Advise(
	fmt.Errorf("%w: the shards of a table could each see another snapshot, and lose or repeat rows", ErrUnsupported),
	Remedy{When: "for Delta", Field: "At.Version"}, Remedy{When: "for Iceberg", Field: "At.Snapshot"})
