package encoding

import (
	"errors"
	"math"
	"slices"
)

var errDeltas = errors.New("a page's deltas are malformed")

// deltas reads the encoding DELTA_BINARY_PACKED:
//
//	header   values in a block, miniblocks in a block, values in all, the first value
//	block    the least delta, a width for each miniblock, the miniblocks
//
// It counts in 64 bits whatever the type. DuckDB does so too, and then needs 33 bits
// for a delta between two values of 32; other writers let those wrap around.
type deltas struct {
	data      []byte // after the miniblock at hand
	isNarrow  bool   // the values have 32 bits
	perMini   int    // values in a miniblock
	minis     int    // in a block
	left      int    // values in all
	isAtFirst bool
	last      int64

	least      int64
	widths     []byte // of the block's further miniblocks
	packed     []byte
	bit, width uint
	leftInMini int
}

func newDeltas(data []byte, width int) (*deltas, error) {
	perBlock, _ := uvarint(&data)
	minis, _ := uvarint(&data)
	count, _ := uvarint(&data)
	first, err := zigzag(&data) // which fails if any before it has
	if err != nil {
		return nil, err
	}
	if minis == 0 || perBlock == 0 || perBlock%minis != 0 || max(perBlock, count) > math.MaxInt32 {
		return nil, errDeltas
	}
	return &deltas{data: data, isNarrow: width == 4, perMini: int(perBlock / minis), minis: int(minis), left: int(count), isAtFirst: true, last: first}, nil
}

func (d *deltas) Read(to []int64) error {
	if len(to) > d.left {
		return ErrShort
	}
	rest := to
	if d.isAtFirst && len(rest) > 0 {
		rest[0], rest, d.left, d.isAtFirst = d.last, rest[1:], d.left-1, false
	}
	for len(rest) > 0 {
		if d.leftInMini == 0 {
			if err := d.nextMiniblock(); err != nil {
				return err
			}
		}
		part := rest[:min(len(rest), d.leftInMini)]
		unpack(part, d.packed, d.bit, d.width)
		last, least := d.last, d.least
		for i, delta := range part {
			last += least + delta
			part[i] = last
		}
		d.last, d.bit = last, d.bit+uint(len(part))*d.width
		rest, d.left, d.leftInMini = rest[len(part):], d.left-len(part), d.leftInMini-len(part)
	}
	if d.isNarrow {
		for i, value := range to {
			to[i] = int64(int32(value))
		}
	}
	return nil
}

func (d *deltas) nextMiniblock() (err error) {
	if len(d.widths) == 0 {
		d.least, err = zigzag(&d.data)
		if err != nil || d.minis > len(d.data) {
			return ErrShort
		}
		d.widths, d.data = d.data[:d.minis], d.data[d.minis:]
	}
	d.width, d.widths, d.leftInMini = uint(d.widths[0]), d.widths[1:], min(d.perMini, d.left)
	size := func(values int) uint64 { return (uint64(values)*uint64(d.width) + 7) / 8 }
	switch {
	case d.width > 64:
		return errWidth
	case size(d.leftInMini) > uint64(len(d.data)):
		return ErrShort
	}
	d.packed, d.bit, d.data = d.data, 0, d.data[min(size(d.perMini), uint64(len(d.data))):]
	return nil
}

// after returns the data that follows the values, none of which has been read.
func (d deltas) after() ([]byte, error) {
	for d.left = max(0, d.left-1); d.left > 0; d.left -= d.leftInMini {
		if err := d.nextMiniblock(); err != nil {
			return nil, err
		}
	}
	return d.data, nil
}

// sizes is lengths in bytes, as deltas.
type sizes struct {
	deltas
	buf []int64
}

func newSizes(data []byte) (_ sizes, after []byte, _ error) {
	d, err := newDeltas(data, 4)
	if err != nil {
		return sizes{}, nil, err
	}
	after, err = d.after()
	return sizes{deltas: *d}, after, err
}

// next returns n sizes, which are valid until the next call, and their sum.
func (s *sizes) next(n int) (_ []int64, sum int64, _ error) {
	s.buf = slices.Grow(s.buf[:0], n)[:n]
	if err := s.Read(s.buf); err != nil {
		return nil, 0, err
	}
	for _, size := range s.buf {
		if size < 0 {
			return nil, 0, errDeltas
		}
		sum += size
	}
	return s.buf, sum, nil
}

// deltaLengths reads DELTA_LENGTH_BYTE_ARRAY: all the lengths, then all the bytes.
type deltaLengths struct {
	sizes sizes
	data  []byte
	usual int
}

func newDeltaLengths(data []byte) (*deltaLengths, error) {
	sizes, data, err := newSizes(data)
	return &deltaLengths{sizes, data, len(data) / max(sizes.left, 1)}, err
}

func (d *deltaLengths) Usual() int { return d.usual }

func (d *deltaLengths) next(n int) (sizes []int64, data []byte, _ error) {
	sizes, sum, err := d.sizes.next(n)
	if err != nil {
		return nil, nil, err
	}
	if sum > int64(len(d.data)) {
		return nil, nil, ErrShort
	}
	data, d.data = d.data[:sum], d.data[sum:]
	return sizes, data, nil
}

func (d *deltaLengths) Read(to []string) (int, error) {
	sizes, data, err := d.next(len(to))
	all := string(data)
	for i, size := range sizes {
		to[i], all = all[:size], all[size:]
	}
	return len(data), err
}

// deltaStrings reads DELTA_BYTE_ARRAY: how much of each value starts the next as
// well, and then what follows that, as DELTA_LENGTH_BYTE_ARRAY.
type deltaStrings struct {
	prefixes sizes
	suffixes deltaLengths
	last     string
	longest  int
}

// newDeltaStrings goes through all lengths first. The values can be far larger than
// their page, so a caller must know how many it may ask for.
func newDeltaStrings(data []byte, width, n int) (*deltaStrings, error) {
	prefixes, data, err := newSizes(data)
	if err != nil {
		return nil, err
	}
	suffixes, err := newDeltaLengths(data)
	if err != nil {
		return nil, err
	}
	d := &deltaStrings{prefixes: prefixes, suffixes: *suffixes}
	d.prefixes.left = min(d.prefixes.left, n)
	d.longest, err = d.measure(width)
	return d, err
}

func (d deltaStrings) measure(width int) (longest int, _ error) {
	for last := int64(0); d.prefixes.left > 0; {
		n := min(d.prefixes.left, 1024)
		prefixes, _, err := d.prefixes.next(n)
		if err != nil {
			return 0, err
		}
		suffixes, _, err := d.suffixes.next(n)
		if err != nil {
			return 0, err
		}
		for i, prefix := range prefixes {
			if prefix > last || width > 0 && prefix+suffixes[i] != int64(width) {
				return 0, errDeltas
			}
			last = prefix + suffixes[i]
			longest = max(longest, int(last))
		}
	}
	return longest, nil
}

func (d *deltaStrings) Usual() int { return d.longest }

func (d *deltaStrings) Read(to []string) (int, error) {
	prefixes, shared, err := d.prefixes.next(len(to))
	if err != nil {
		return 0, err
	}
	suffixes, data, err := d.suffixes.next(len(to))
	if err != nil {
		return 0, err
	}
	all := make([]byte, 0, int(shared)+len(data))
	for i, prefix := range prefixes {
		start := len(all)
		all = append(append(all, d.last[:prefix]...), data[:suffixes[i]]...)
		d.last, data = owned(all[start:]), data[suffixes[i]:]
		to[i] = d.last
	}
	return len(all), nil
}
