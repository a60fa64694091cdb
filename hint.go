package inputformat

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/inputformat/inputformat/internal/seal"
)

// usualSpacing is about how many stored bytes a checkpoint may have to read again.
const usualSpacing = 128 << 10

// A Hint spares a range the replay of the records before its own. A reader that
// ignores it, or cannot open it, starts from the top and gets the same records.
type Hint struct {
	// Start and End are about where the range's records lie in the stored bytes.
	// An End of 0 is that of the object.
	Start int64 `json:"start,omitempty"`
	End   int64 `json:"end,omitempty"`
	// Keyed is how many stored bytes before Start are part of the key.
	Keyed int64 `json:"keyed,omitempty"`
	// State is the decoder's at Start. It is sealed, under a key made of the object's own bytes.
	State string `json:"state,omitempty"`
}

// isEntered reports that the range's hint names a place to begin at.
func (r Range) isEntered() bool {
	h := r.Hint
	isSound := h.Start <= r.Size && 0 <= h.Keyed && h.Keyed <= min(h.Start, KeySize)
	return h.State != "" && isSound && r.Start == 0
}

// hinted returns the stored bytes that hold the records of a range of Whole data.
func (r Range) hinted() (start, end int64) {
	end = r.Size
	if r.isEntered() {
		start = r.Hint.Start
	}
	if r.Until > 0 && r.Hint.End > start {
		end = min(r.Hint.End, end)
	}
	return start, end
}

// A mark is an entry, and how many records precede it.
type mark struct {
	Entry
	records int64
	// followsDrop says that the decoder has dropped a record since the last of those.
	followsDrop bool
}

// suits reports whether a checkpoint can go on from the mark. What is dropped after its last
// record is for it to report, and so must not be jumped over.
func (m *mark) suits(delivered int64) bool {
	return m.records < delivered || m.records == delivered && !m.followsDrop
}

// hints opens the hint of one range, and makes those of its checkpoints.
type hints struct {
	of *fetched

	older, newest *mark // the older suits any checkpoint from now on
	lastDrop      int64 // how many records came before it, or -1
	sealed        *mark // the last that was
	hint          Hint
	room          int // for a state in the split's JSON; 0 until it is known
}

func newHints(f *fetched) hints { return hints{of: f, hint: f.rg.Hint, lastDrop: -1} }

func (h *hints) add(e Entry, records int64) {
	if h.newest != nil && h.newest.suits(records) {
		h.older = h.newest
	}
	h.newest = &mark{e, records, h.lastDrop == records}
}

// at returns the hint for a checkpoint that skips some records, and is the first of a split's ranges.
func (h *hints) at(delivered int64, ranges []Range) Hint {
	m := h.newest
	if m != nil && !m.suits(delivered) {
		m = h.older
	}
	if m == nil || m == h.sealed {
		return h.hint
	}
	h.sealed = m
	before := m.Before[max(0, len(m.Before)-KeySize):]
	message := append(binary.AppendUvarint(nil, uint64(m.records)), m.State...)
	state, err := seal.Seal(h.secret(before), h.contextAt(m.Offset, h.of.former), message)
	if h.room == 0 {
		h.room = roomIn(ranges)
	}
	if err == nil && len(state) < h.room {
		h.hint = Hint{Start: m.Offset, End: h.of.rg.Hint.End, Keyed: int64(len(before)), State: state}
	}
	return h.hint
}

// roomIn returns how long a state the first of some ranges can take. A split that is
// too long for a queue anyway has room for any.
func roomIn(ranges []Range) int {
	encoded, _ := json.Marshal(ranges) // strings and numbers cannot fail
	size := len(encoded) - len(ranges[0].Hint.State)
	if size > maxMessage {
		return maxMessage
	}
	return max(1, maxSplitJSON-size)
}

// secret needs more than the head, which other objects may share.
func (h *hints) secret(before []byte) []byte {
	head := sha256.Sum256(h.of.head[:min(len(h.of.head), HeadSize)])
	return append(head[:], before...)
}

// contextAt is all that an entry depends on, besides the bytes. earlierSettings are the format's
// settings when the checkpoint was made, or "" if the settings have not changed since.
func (h *hints) contextAt(offset int64, earlierSettings string) string {
	r, settings := h.of.rg, cmp.Or(earlierSettings, h.of.top.layout.Settings)
	return fmt.Sprintf("inputformat hint 1 %q %d %q %q %q %d", r.URL, r.Size, strings.Trim(r.ETag, `"`), r.VersionID, settings, offset)
}

// open returns the mark of the range's hint, or nil if that is damaged or another's.
// It reads the bytes of the key from r.
func (h *hints) open(r *RangeReader) (*mark, error) {
	hint := h.of.rg.Hint
	before := make([]byte, hint.Keyed)
	if _, err := io.ReadFull(r, before); err != nil {
		return nil, err
	}
	message, _ := seal.Open(h.secret(before), h.contextAt(hint.Start, cmp.Or(h.of.former, h.of.strict)), hint.State) // no message is empty
	records, n := binary.Uvarint(message)
	if n <= 0 || records > uint64(h.of.rg.Delivered) {
		return nil, nil
	}
	return &mark{Entry: Entry{Offset: hint.Start, State: message[n:], Before: before}, records: int64(records)}, nil
}
