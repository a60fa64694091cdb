// Package xxh32 is the checksum of LZ4's frames, with the seed 0. Of the libraries that
// have it, one cannot save its state, and the one that can goes wrong past 2 GiB.
package xxh32

import (
	"encoding/binary"
	"math/bits"
)

const (
	prime1 uint32 = 2654435761
	prime2 uint32 = 2246822519
	prime3 uint32 = 3266489917
	prime4 uint32 = 668265263
	prime5 uint32 = 374761393

	stripe = 16
)

// A Digest starts as zero. Package binary can store it.
type Digest struct {
	Lanes  [4]uint32
	Tail   [stripe]byte // what follows the last whole stripe
	Length uint64
}

// Sum returns the checksum of data.
func Sum(data []byte) uint32 {
	var d Digest
	d.Add(data)
	return d.Sum()
}

// Add takes in more data.
func (d *Digest) Add(data []byte) {
	if d.Length == 0 {
		first := prime1 // the sums wrap around, which constants may not
		d.Lanes = [4]uint32{first + prime2, prime2, 0, -first}
	}
	have := int(d.Length % stripe)
	d.Length += uint64(len(data))
	if have > 0 {
		n := copy(d.Tail[have:], data)
		if have+n < stripe {
			return
		}
		d.addStripes(d.Tail[:])
		data = data[n:]
	}
	d.Tail = [stripe]byte{}
	copy(d.Tail[:], d.addStripes(data))
}

func (d *Digest) addStripes(data []byte) (rest []byte) {
	a, b, c, e := d.Lanes[0], d.Lanes[1], d.Lanes[2], d.Lanes[3]
	for ; len(data) >= stripe; data = data[stripe:] {
		a, b, c, e = round(a, data[0:4]), round(b, data[4:8]), round(c, data[8:12]), round(e, data[12:16])
	}
	d.Lanes = [4]uint32{a, b, c, e}
	return data
}

func round(lane uint32, word []byte) uint32 {
	return bits.RotateLeft32(lane+binary.LittleEndian.Uint32(word)*prime2, 13) * prime1
}

// Sum returns the checksum of the data so far.
func (d *Digest) Sum() uint32 {
	sum := prime5
	if d.Length >= stripe {
		sum = 0
		for i, turn := range [...]int{1, 7, 12, 18} {
			sum += bits.RotateLeft32(d.Lanes[i], turn)
		}
	}
	sum += uint32(d.Length)
	tail := d.Tail[:d.Length%stripe]
	for ; len(tail) >= 4; tail = tail[4:] {
		sum = bits.RotateLeft32(sum+binary.LittleEndian.Uint32(tail)*prime3, 17) * prime4
	}
	for _, b := range tail {
		sum = bits.RotateLeft32(sum+uint32(b)*prime5, 11) * prime1
	}
	sum = (sum ^ sum>>15) * prime2
	sum = (sum ^ sum>>13) * prime3
	return sum ^ sum>>16
}
