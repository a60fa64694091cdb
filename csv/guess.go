package csv

import (
	"bytes"
	"errors"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/textio"
)

// A block is larger only where no row seems to end within that size.
const blockSize, maxBlockSize = 16 << 10, 2 << 20

// A blockCutter cuts text where rows seem to end. A frame's Offset is its place in the text. It
// has no Weight if it does not seem to start with a row, and is then not worth decoding.
type blockCutter struct {
	*fitter
	in *textio.Window
	rowWeight
}

// A rowWeight is about how much memory a record takes, besides its text.
type rowWeight int64

// rowsIn returns how many records may be made of a block.
func (w rowWeight) rowsIn(block []byte) int {
	return min(bytes.Count(block, []byte{'\n'}), w.maxRows())
}

func (w rowWeight) maxRows() int {
	const blockMemory = 256 << 10
	return max(1, int(blockMemory/w))
}

func (c *blockCutter) cutBlock(frame *inputformat.Frame) error {
	if err := c.in.Extend(1); err != nil {
		return err
	}
	fits, quotes := c.probe()
	text := c.findBlock(quotes)
	*frame = inputformat.Frame{Bytes: text, Offset: c.in.Offset()}
	if fits {
		frame.Weight = int64(len(text)) + int64(c.rowsIn(text))*int64(c.rowWeight)
	}
	c.in.Bytes = c.in.Bytes[len(text):]
	return nil
}

// probe looks at the first row. A stray quote upsets the count, and this sets it right again: it
// returns 1 if that row has one, or seems to begin within a quoted cell.
func (c *blockCutter) probe() (fits bool, quotes int) {
	text := c.in.Bytes[:min(len(c.in.Bytes), 1<<10)]
	n, err := c.cut.row(text, false)
	if err == nil {
		_, _, err = c.cellsOf(text[:n])
	}
	switch {
	case err == nil:
		return true, c.countQuotes(text[:n]) % 2
	case errors.Is(err, errIncomplete):
		return true, 0
	}
	return false, 1
}

// findBlock returns the text up to the last line end that has an even number of quotes before it.
func (c *blockCutter) findBlock(quotes int) []byte {
	for size, hasMore := c.firstSize(), true; ; {
		text := c.in.Bytes[:min(len(c.in.Bytes), size)]
		if end := c.lastEnd(text, quotes); end > 0 {
			return text[:end]
		}
		lines := text[:bytes.LastIndexByte(text, '\n')+1]
		isInDoubt := quotes > 0 && len(lines) > 0
		// A row that ends in CR shows that only by the byte after it, so no block can end with one.
		endsInCR := len(lines) == 0 && bytes.IndexByte(text[:len(text)-1], '\r') >= 0
		switch {
		case hasMore && len(text) < maxBlockSize && !isInDoubt && !endsInCR:
			size = 2 * len(text)
			hasMore = c.in.TryExtend(size)
		case len(lines) > 0:
			return lines
		default:
			return text
		}
	}
}

// firstSize is less than a block's where rows are short and their records large.
func (c *blockCutter) firstSize() int {
	size := min(len(c.in.Bytes), blockSize)
	for bytes.Count(c.in.Bytes[:size], []byte{'\n'}) > c.maxRows() {
		size /= 2
	}
	return size
}

func (c *blockCutter) lastEnd(text []byte, quotes int) int {
	quotes += c.countQuotes(text)
	for {
		end := bytes.LastIndexByte(text, '\n') + 1
		quotes -= c.countQuotes(text[end:])
		isEscaped := end > 1 && int(text[end-2]) == c.cut.bareEscape()
		if end == 0 || quotes%2 == 0 && !isEscaped {
			return end
		}
		text = text[:end-1]
	}
}

// countQuotes leaves out those that seem to be escaped.
func (c *blockCutter) countQuotes(text []byte) (n int) {
	quote, escape := c.cut.quote, c.cut.escape
	if quote >= 0 {
		n = bytes.Count(text, []byte{byte(quote)})
	}
	if n > 0 && escape >= 0 {
		n -= bytes.Count(text, []byte{byte(escape), byte(quote)})
	}
	return n
}
