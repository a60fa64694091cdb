package bzip2

const (
	maxCodes      = 6
	maxCodeLength = 20
	maxSymbols    = 258
	groupSize     = 50 // symbols that share a code
	quickBits     = 10
)

// tables is the scratch space for parsing a block's symbols.
type tables struct {
	codes     [maxCodes]code
	selectors []byte // which code each group of symbols uses
}

// parse reads what follows a block's checksum.
func (t *tables) parse(in *bitReader, b *Block) error {
	b.randomised, b.origin = in.take(1) == 1, int(in.take(24))
	alphabet := make([]byte, 0, 256)
	for row, rows := 0, in.take(16); row < 16; row++ {
		if rows<<row&0x8000 == 0 {
			continue
		}
		for column, columns := 0, in.take(16); column < 16; column++ {
			if columns<<column&0x8000 != 0 {
				alphabet = append(alphabet, byte(row*16+column))
			}
		}
	}
	codes := int(in.take(3))
	if len(alphabet) == 0 || codes < 2 || codes > maxCodes || !t.parseSelectors(in, codes) {
		return errBlock
	}
	for i := range codes {
		if !t.codes[i].parse(in, len(alphabet)+2) {
			return errBlock
		}
	}
	if !t.parseSymbols(in, alphabet, b) || b.origin >= len(b.text) {
		return errBlock
	}
	return nil
}

func (t *tables) parseSelectors(in *bitReader, codes int) bool {
	recent := [maxCodes]byte{0, 1, 2, 3, 4, 5}
	t.selectors = t.selectors[:0]
	for range in.take(15) {
		rank := 0
		for in.take(1) == 1 {
			rank++
			if rank == codes {
				return false
			}
		}
		t.selectors = append(t.selectors, moveToFront(recent[:], rank))
	}
	return true
}

func moveToFront(recent []byte, rank int) byte {
	b := recent[rank]
	copy(recent[1:], recent[:rank])
	recent[0] = b
	return b
}

// parseSymbols fills b.text. Symbols 0 and 1 are the digits of a number of
// repeats of the last byte, the highest ends the block, and each other is one
// more than a byte's rank among the recently used.
func (t *tables) parseSymbols(in *bitReader, recent []byte, b *Block) bool {
	if b.text == nil {
		b.text = make([]byte, maxBlock)
	}
	text, n := b.text[:maxBlock], 0
	repeats, weight := 0, 1
	for _, selector := range t.selectors {
		code := &t.codes[selector]
		for range groupSize {
			if in.count < maxCodeLength {
				in.refill()
			}
			entry := code.quick[in.bits>>(64-quickBits)]
			if entry == 0 {
				entry = code.long(in.bits)
				if entry == 0 {
					return false
				}
			}
			length, symbol := uint(entry&31), int(entry>>5)
			in.bits <<= length
			in.count -= length

			if symbol < 2 {
				repeats, weight = repeats+weight<<symbol, weight*2
				if repeats > len(text)-n {
					return false
				}
				continue
			}
			for last := recent[0]; repeats > 0; repeats, n = repeats-1, n+1 {
				text[n] = last
			}
			if symbol > len(recent) {
				b.text = text[:n]
				return true
			}
			if n == len(text) {
				return false
			}
			text[n] = moveToFront(recent, symbol-1)
			n, weight = n+1, 1
		}
	}
	return false
}

// code is a canonical Huffman code. Its lookups give symbol<<5 | length, or 0.
type code struct {
	quick   [1 << quickBits]uint16 // by the next bits, for the short code words
	entries [maxSymbols]uint16     // in the order of their code words
	// For each length: the first code word, how many there are, and where in entries.
	first, count, index [maxCodeLength + 1]uint32
}

func (c *code) parse(in *bitReader, symbols int) bool {
	var lengths [maxSymbols]uint8
	*c = code{}
	length := int(in.take(5))
	for symbol := range symbols {
		for length >= 1 && length <= maxCodeLength && in.take(1) == 1 {
			length += 1 - 2*int(in.take(1))
		}
		if length < 1 || length > maxCodeLength {
			return false
		}
		lengths[symbol] = uint8(length)
		c.count[length]++
	}
	for length := 1; length <= maxCodeLength; length++ {
		c.first[length] = (c.first[length-1] + c.count[length-1]) << 1
		c.index[length] = c.index[length-1] + c.count[length-1]
	}
	var used [maxCodeLength + 1]uint32
	for symbol, length := range lengths[:symbols] {
		entry, word := uint16(symbol<<5)|uint16(length), c.first[length]+used[length]
		c.entries[c.index[length]+used[length]] = entry
		used[length]++
		// A code with more words than fit is wrong, but harmless until it is used.
		if spare := quickBits - int(length); spare >= 0 && word < 1<<length {
			for i := range uint32(1) << spare {
				c.quick[word<<spare|i] = entry
			}
		}
	}
	return true
}

func (c *code) long(bits uint64) uint16 {
	for length := quickBits + 1; length <= maxCodeLength; length++ {
		if i := uint32(bits>>(64-length)) - c.first[length]; i < c.count[length] {
			return c.entries[c.index[length]+i]
		}
	}
	return 0
}
