package main

import (
	"io"

	"github.com/inputformat/inputformat"
)

// findBlock returns an offset at which a block is sure to begin, or at which the object ends. That is the first such
// offset at or after the given one or, if that is in doubt, an earlier one.
//
// Looking ahead for a header would be a guess, even with a checksum, since deflate can store any bytes as they are,
// including whole blocks. So findBlock looks back. The block that holds the byte before offset began at most maxBlock
// bytes earlier. If only one header in that window claims to reach offset, it is the true header, and the next block
// begins where that block ends. Otherwise the search moves back a window.
func findBlock(src *inputformat.Source, offset int64) (int64, error) {
	for ; offset > 0; offset -= maxBlock {
		ends, err := endsOfBlocksReaching(src, offset)
		if err != nil {
			return 0, err
		}
		if len(ends) == 1 {
			return ends[0], nil
		}
	}
	return 0, nil
}

// endsOfBlocksReaching returns the end of each apparent block that begins before offset and ends at or after it.
func endsOfBlocksReaching(src *inputformat.Source, offset int64) (ends []int64, _ error) {
	from := max(0, offset-maxBlock)
	window := make([]byte, offset-from+headerSize)
	n, err := src.ReadAt(window, from)
	if err != nil && err != io.EOF {
		return nil, err
	}
	for start := from; start < offset; start++ {
		end := start + blockSize(window[start-from:n])
		if end >= offset {
			ends = append(ends, end)
		}
	}
	return ends, nil
}
