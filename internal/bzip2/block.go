package bzip2

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
)

const maxBlock = 900_000

// BlockMemory is the most that a Block holds, in bytes.
const BlockMemory = 5 * maxBlock

// A Block is up to 900 kB of text in which runs are still shortened, and so up
// to 46 MB of data. It can be used again.
type Block struct {
	// Offset is the byte of the compressed data in which the block begins.
	Offset int64

	checksum   uint32
	randomised bool
	origin     int
	text       []byte   // in Burrows-Wheeler order, until Restore
	links      []uint32 // for each byte: the index of the next << 8 | the byte
	runs       runs
}

// Restore puts a parsed block in order and verifies its checksum.
func (b *Block) Restore() error {
	b.unsort()
	if b.randomised {
		derandomise(b.text)
	}
	if b.runs = (runs{}); checksum(runs{text: b.text}) != b.checksum {
		return errChecksum
	}
	b.runs.text = b.text
	return nil
}

// Expand fills p with the next data of a restored block, and returns how much.
func (b *Block) Expand(p []byte) int { return b.runs.expand(p) }

// runs expands text in which four equal bytes are followed by a count of more.
type runs struct {
	text    []byte
	last    byte
	equal   int // how many times last has come in a row
	repeats int // of last, that are due
}

func (r *runs) expand(p []byte) (n int) {
	text, last, equal, repeats := r.text, r.last, r.equal, r.repeats
	for n < len(p) && (repeats > 0 || len(text) > 0) {
		switch {
		case repeats > 0:
			p[n] = last
			n, repeats = n+1, repeats-1
		case equal == 4:
			text, equal, repeats = text[1:], 0, int(text[0])
		default:
			i, out := 0, p[n:min(len(p), n+len(text))]
			for ; i < len(out) && equal < 4; i++ {
				if text[i] != last {
					equal = 0
				}
				last, equal = text[i], equal+1
				out[i] = last
			}
			text, n = text[i:], n+i
		}
	}
	*r = runs{text, last, equal, repeats}
	return n
}

// checksum is CRC-32 with every bit order reversed, which lets the CPU's
// instructions for the usual one do the work.
func checksum(r runs) (sum uint32) {
	buf := make([]byte, 4<<10)
	for n := r.expand(buf); n > 0; n = r.expand(buf) {
		for i := 0; i < n; i += 8 {
			binary.BigEndian.PutUint64(buf[i:], bits.Reverse64(binary.LittleEndian.Uint64(buf[i:])))
		}
		sum = crc32.Update(sum, crc32.IEEETable, buf[:n])
	}
	return bits.Reverse32(sum)
}
