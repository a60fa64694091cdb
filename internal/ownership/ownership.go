// Package ownership is the rule that makes every cut correct: a range owns the
// records that are anchored in [start, end).
//
// A checkpoint is such a range too. It starts at the anchor of the last record
// that was delivered, and counts those that were delivered there:
//
//	anchors      0   0   7   7   7   12
//	delivered    ✓   ✓   ✓   ✓
//	checkpoint   start 7, 2 delivered
//
// Where a whole object has one anchor, a second count can end a range within it.
package ownership

import "math"

// A Verdict says what a record is to a range.
type Verdict int

// The first three let the range go on, and the others end it.
const (
	New       Verdict = iota // the range's, and to be delivered
	Delivered                // the range's, and behind its checkpoint
	Earlier                  // an earlier range's
	Later                    // a later range's, as are all that follow
	Backwards                // anchored before the last record, which no format may do
	Short                    // past an anchor that had fewer records than the range counts
)

// A Cursor follows the records that are decoded for one range.
type Cursor struct {
	anchor, end int64 // anchor is the range's start until a record lies past that
	seen        int64 // records at anchor
	delivered   int64 // of those, before the checkpoint was made
	until       int64 // of those, where the range ends; or endless
}

const endless = math.MaxInt64

// At returns the cursor of a range, of whose records at start some were delivered already.
func At(start, end, delivered int64) Cursor {
	return Cursor{anchor: start, end: end, delivered: delivered, until: endless}
}

// EndAfter ends the range after n of the records at its start.
func (c *Cursor) EndAfter(n int64) { c.end, c.until = min(c.end, c.anchor+1), n }

// Room returns how many more records the range can own at most.
func (c *Cursor) Room() int64 { return c.until - c.seen }

// Judge gives the verdict on a record that comes next.
func (c *Cursor) Judge(anchor int64) Verdict {
	if anchor < c.anchor {
		if c.seen > 0 {
			return Backwards
		}
		return Earlier
	}
	isCounting := c.seen < c.delivered || c.until != endless && c.seen < c.until
	switch {
	case isCounting && anchor > c.anchor:
		return Short
	case c.seen < c.delivered:
		return Delivered
	case anchor >= c.end || c.Room() == 0:
		return Later
	}
	return New
}

// JudgeEnd gives the verdict on the end of the data: Later or Short.
func (c *Cursor) JudgeEnd() Verdict { return c.Judge(max(c.end, c.anchor+1)) }

// Pass moves past a record that is New or Delivered.
func (c *Cursor) Pass(anchor int64) {
	if anchor != c.anchor {
		c.anchor, c.seen, c.delivered = anchor, 0, 0
	}
	c.seen++
}

// PassNew is a short way through Judge and Pass for a record that is New. It
// reports false, and does nothing, for any other. There must be Room.
func (c *Cursor) PassNew(anchor int64) bool {
	if anchor < c.anchor || anchor >= c.end || c.seen < c.delivered {
		return false
	}
	c.Pass(anchor)
	return true
}

// Uncount is for a record that is dropped now, if the checkpoint was made by a read that dropped
// none. If that read has counted the record, there is one fewer to skip.
func (c *Cursor) Uncount(anchor int64) {
	if c.Judge(anchor) == Delivered {
		c.delivered--
	}
}

// PassMore moves past n further records at the present anchor.
func (c *Cursor) PassMore(n int64) { c.seen += n }

// Seen returns how many records have been passed at the present anchor.
func (c *Cursor) Seen() int64 { return c.seen }

// Last returns the anchor of the last record, and how many came before it there.
func (c *Cursor) Last() (anchor, ordinal int64) { return c.anchor, c.seen - 1 }

// Checkpoint returns the start and the count of the range that owns exactly what
// is left. Until a New record is passed, they are those that the cursor began with.
func (c *Cursor) Checkpoint() (start, delivered int64) { return c.anchor, max(c.seen, c.delivered) }
