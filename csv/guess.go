package csv

import (
	"bytes"
	"errors"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/textio"
)

// A block is larger only for the sake of a long row.
const blockSize, maxBlockSize = 16 << 10, 2 << 20

// A blockCutter cuts text where rows seem to end. A frame's Offset is its place in the text, and
// its Anchor how many rows it can hold: none if it does not seem to start with one.
type blockCutter struct {
	*fitter
	in    *textio.Window
	weigh func(f *fitter, rows, size int) int64
}

func (c *blockCutter) cutBlock(frame *inputformat.Frame) error {
	if err := c.in.Extend(1); err != nil {
		*frame = inputformat.Frame{}
		return err
	}
	fits, quotes := c.probe()
	text := c.findBlock(quotes)
	rows := 0
	if fits {
		rows = bytes.Count(text, []byte{'\n'})
	}
	*frame = inputformat.Frame{Bytes: text, Anchor: int64(rows), Offset: c.in.Offset(), Weight: c.weigh(c.fitter, rows, len(text))}
	c.in.Bytes = c.in.Bytes[len(text):]
	return nil
}

// probe looks at the first row. A stray quote upsets the count, and this sets it right again: it
// returns 1 if that row has one, or seems to begin within a quoted cell.
func (c *blockCutter) probe() (fits bool, quotes int) {
	text := c.in.Bytes[:min(len(c.in.Bytes), 1<<10)]
	n, err := c.cut.row(text, false)
	cells := len(c.cut.cells)
	switch {
	case errors.Is(err, errIncomplete):
		return true, 0
	case err != nil, cells > 0 && cells != c.width && !c.format.Ragged:
		return false, 1
	}
	return true, c.countQuotes(text[:n]) % 2
}

// findBlock returns the text up to the last line end that has an even number of quotes before it.
func (c *blockCutter) findBlock(quotes int) []byte {
	for size, hasMore := blockSize, true; ; {
		text := c.in.Bytes[:min(len(c.in.Bytes), size)]
		if end := c.lastEnd(text, quotes); end > 0 {
			return text[:end]
		}
		if !hasMore || len(text) >= maxBlockSize {
			return text
		}
		size = 2 * len(text)
		hasMore = c.in.TryExtend(size)
	}
}

func (c *blockCutter) lastEnd(text []byte, quotes int) int {
	quotes += c.countQuotes(text)
	for {
		end := bytes.LastIndexByte(text, '\n') + 1
		quotes -= c.countQuotes(text[end:])
		if end == 0 || quotes%2 == 0 {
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
