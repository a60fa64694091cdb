package xxh32

import (
	"slices"
	"testing"
)

// The sums are those that lz4 1.9.4 stores for these contents.
func TestSumsInAnyPieces(t *testing.T) {
	const text = "Nobody inspects the spammish repetition"
	for length, want := range map[int]uint32{0: 0x02cc5d05, 3: 0x08e99f85, 15: 0x9759cd1a, 16: 0xfd55f482, 32: 0x81524bfe, 39: 0xe2293b2f} {
		for size := 1; size <= len(text); size++ {
			var d Digest
			for piece := range slices.Chunk([]byte(text[:length]), size) {
				d.Add(piece)
			}
			if got := d.Sum(); got != want {
				t.Errorf("%d bytes in pieces of %d: %#x", length, size, got)
			}
		}
	}
}

func TestTheLanesCountPast4GiB(t *testing.T) {
	d := Digest{Length: 1 << 32}
	before := d.Sum()
	d.Lanes[0]++
	if d.Sum() == before {
		t.Error("the lanes were left out")
	}
}
