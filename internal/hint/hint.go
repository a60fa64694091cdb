// Package hint makes and opens the hints of checkpoints. A hint lets a reader begin in the middle of data
// that cannot be split, such as gzip, and so spares it the replay of the earlier records.
//
// A decoder notes restart points as it goes. A hint is a restart point that is encrypted with a key made of the
// object's own bytes, since a decoder's state may hold some of the data.
//
// # Restart points
//
// Each layer adds what it knows to a restart point, and a reader that resumes goes back in through the same layers:
//
//	the codec               a block's offset, the window, and the checksum so far    a codec.Point
//	textio and the format   the text up to the next record, and its line number      an Entry
//	the reader              the number of records before the entry                   a Point
//	this package            encryption                                               a Hint
//
// A codec finds its points ahead of the reader, on any goroutine. But a format reports an entry in a record's turn,
// by calling Midway.Mark. So the reader's own count says how many records precede the entry, whatever FlatMap makes
// of them. A [Keeper] keeps the last two restart points, and encrypts one only when a checkpoint is asked for.
//
// # Encryption
//
// A hint for gzip holds 32 KiB of the object's text, so every hint is sealed with AES-256-GCM by package seal. The
// key is derived from the object's first 16 KiB and, under gzip and other unsplittable codecs, from the 1 KiB stored
// before the restart point. Only someone who has those bytes can open the hint.
//
// A hint is bound to the object's URL, size and version, to the format's settings and to its own offset. A hint that
// is damaged or was made for something else is ignored, and the range is replayed. A checkpoint gets no hint that
// would take its split past 64 KiB, which happens only in a pack of many small objects.
package hint

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"github.com/inputformat/inputformat/internal/seal"
)

// KeySize is the most stored bytes before a restart point that go into its key.
const KeySize = 1 << 10

// A Hint is what a range carries. A reader that ignores it, or cannot open it, starts from the top and gets the same records.
type Hint struct {
	// Start and End are about where the range's records lie in the stored bytes.
	// An End of 0 is the end of the object.
	Start int64 `json:"start,omitempty"`
	End   int64 `json:"end,omitempty"`
	// Keyed is how many stored bytes before Start are part of the key.
	Keyed int64 `json:"keyed,omitempty"`
	// State is the decoder's state at Start, sealed.
	State string `json:"state,omitempty"`
}

// IsUsable reports that the hint names a place to begin at, in an object of some size.
func (h Hint) IsUsable(size int64) bool {
	return h.State != "" && h.Start <= size && 0 <= h.Keyed && h.Keyed <= min(h.Start, KeySize)
}

// An Entry is the Entry of the root package, which documents it.
type Entry struct {
	Offset        int64
	State, Before []byte
}

// A Point is a restart point: an entry, and how many records precede it.
type Point struct {
	Entry
	Records int64
	// followsDrop says that the decoder has dropped a record since the last of those records.
	followsDrop bool
}

// suits reports whether a checkpoint can go on from the point. A record that is dropped after the checkpoint's
// last record is for the resumed read to report, and so must not be jumped over.
func (p *Point) suits(delivered int64) bool {
	return p.Records < delivered || p.Records == delivered && !p.followsDrop
}

// An Object is all that a restart point depends on.
type Object struct {
	URL, ETag, VersionID string
	Size                 int64
	Head                 []byte
	Settings             string // of the format, as they were when the records were counted
}

// secret returns the key material. The head alone is not enough, since other objects may have the same head.
func (o Object) secret(before []byte) []byte {
	head := sha256.Sum256(o.Head)
	return append(head[:], before...)
}

func (o Object) contextAt(offset int64) string {
	return fmt.Sprintf("inputformat hint 1 %q %d %q %q %q %d", o.URL, o.Size, strings.Trim(o.ETag, `"`), o.VersionID, o.Settings, offset)
}

// Open returns the restart point of a hint, or nil if the hint is damaged, is another object's, or lies after
// the records that were delivered. It reads the bytes of the key from r.
func (h Hint) Open(o Object, delivered int64, r io.Reader) (*Point, error) {
	before := make([]byte, h.Keyed)
	if _, err := io.ReadFull(r, before); err != nil {
		return nil, err
	}
	message, _ := seal.Open(o.secret(before), o.contextAt(h.Start), h.State) // no message is empty
	records, n := binary.Uvarint(message)
	if n <= 0 || records > uint64(delivered) {
		return nil, nil
	}
	return &Point{Entry: Entry{Offset: h.Start, State: message[n:], Before: before}, Records: int64(records)}, nil
}

// A Keeper keeps the last restart points of one range, and makes the hints of its checkpoints.
type Keeper struct {
	// Newest is the last restart point, or nil.
	Newest *Point

	older    *Point // which suits any checkpoint from now on
	lastDrop int64  // one more than the number of records before the last dropped one; 0 for none
	hint     Hint
	sealed   *Point // the point that hint was built from, kept so that it is not encrypted twice
	room     int    // for a state in the split's JSON; 0 until it is known
}

// NewKeeper returns the keeper of a range that has a hint, which may be zero.
func NewKeeper(h Hint) Keeper { return Keeper{hint: h} }

// Add notes an entry that follows so many records.
func (k *Keeper) Add(e Entry, records int64) {
	if k.Newest != nil && k.Newest.suits(records) {
		k.older = k.Newest
	}
	k.Newest = &Point{e, records, k.lastDrop == records+1}
}

// Dropped notes that the decoder has dropped a record after so many others.
func (k *Keeper) Dropped(records int64) { k.lastDrop = records + 1 }

// At returns the hint for a checkpoint after so many records. Only if the hint is a new one does it ask
// for the object, and for the room, which is the longest state that the split can take.
func (k *Keeper) At(delivered int64, object func() Object, room func() int) Hint {
	p := k.Newest
	if p != nil && !p.suits(delivered) {
		p = k.older
	}
	if p == nil || p == k.sealed {
		return k.hint
	}
	k.sealed = p
	o, before := object(), p.Before[max(0, len(p.Before)-KeySize):]
	state, err := seal.Seal(o.secret(before), o.contextAt(p.Offset), append(binary.AppendUvarint(nil, uint64(p.Records)), p.State...))
	if k.room == 0 {
		k.room = room()
	}
	if err == nil && len(state) < k.room {
		k.hint = Hint{Start: p.Offset, End: k.hint.End, Keyed: int64(len(before)), State: state}
	}
	return k.hint
}
