package main

import (
	"io"

	"github.com/inputformat/inputformat"
)

// findBlock returns an offset at which a block is sure to begin, or the object to
// end: the first such from offset on, or else an earlier one.
//
// Looking ahead for a header would be a guess, even with a checksum, since deflate
// can store any bytes as they are, whole blocks among them. So it looks back. The
// block that holds the byte before offset began at most maxBlock earlier. If just
// one header there reaches so far, it is that block's.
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

// endsOfBlocksReaching returns the end of all that looks like a block, begins
// before offset and does not end before it.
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
