package codec

import (
	"bufio"
	"encoding"
	"encoding/binary"
	"hash"
	"io"

	"github.com/klauspost/compress/flate"
)

// flateAhead is the most that the library decodes in one Read.
const flateAhead = 64 << 10

// A checksum is one of the standard library's, which can all save their state.
type checksum interface {
	hash.Hash32
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

// An inflater decodes raw deflate, sums it, and takes no byte past its end. Its points are the
// ends of blocks:
//
//	state = bits of the first byte that are used:8, length:32, sum, window
type inflater struct {
	flate  io.ReadCloser
	sum    checksum // nil for none
	length uint32   // of what was summed

	trail           *trail
	stored, decoded int64 // where the library's offsets start from
	isWatching      bool
	blockEnds       []Point // that the sums have yet to reach
}

// begin starts at the top of a stream.
func (z *inflater) begin(in *bufio.Reader, t *trail) error {
	z.follow(t)
	z.length = 0
	if z.sum != nil {
		z.sum.Reset()
	}
	if resetter, ok := z.flate.(flate.Resetter); ok {
		return resetter.Reset(in, nil)
	}
	z.flate = flate.NewReader(in)
	return nil
}

func (z *inflater) follow(t *trail) {
	z.trail, z.isWatching, z.blockEnds = t, false, nil
	z.stored, z.decoded = t.place()
}

// resume starts at a point.
func (z *inflater) resume(in *bufio.Reader, t *trail, state []byte) error {
	size := len(z.appendSums(nil))
	if len(state) <= size {
		return errState
	}
	z.follow(t)
	z.length = binary.LittleEndian.Uint32(state[1:])
	sum, window := state[1+4:1+size], state[1+size:]
	z.flate = flate.NewReaderOpts(in, flate.WithResumeFrom(flate.InflateCheckpoint{BitOffset: state[0], Window: window}))
	if z.sum == nil {
		return nil
	}
	return z.sum.UnmarshalBinary(sum)
}

func (z *inflater) Read(p []byte) (int, error) {
	z.watch(z.isNearPoint())
	n, err := z.flate.Read(p)
	_, at := z.trail.place()
	unsummed := p[:n]
	for ; len(z.blockEnds) > 0 && z.blockEnds[0].Decoded <= at+int64(len(unsummed)); z.blockEnds = z.blockEnds[1:] {
		end := z.blockEnds[0]
		z.add(unsummed[:end.Decoded-at])
		unsummed, at = unsummed[end.Decoded-at:], end.Decoded
		z.appendSums(end.State[:1]) // in the room that was left for them
		z.trail.found(end)
	}
	z.add(unsummed)
	return n, err
}

func (z *inflater) add(data []byte) {
	z.length += uint32(len(data))
	if z.sum != nil {
		z.sum.Write(data)
	}
}

// isNearPoint takes care for an index that the first block to end on a line of the grid is not missed.
func (z *inflater) isNearPoint() bool {
	return z.trail.isDue(0) || z.trail.isDue(flateAhead) && z.trail.src.Indexing
}

// watch turns the library's callback on only where a point is near. It copies the window
// for each call, and a writer that flushes every line makes blocks of a few bytes.
func (z *inflater) watch(isWanted bool) {
	if isWanted == z.isWatching {
		return
	}
	z.isWatching = isWanted
	var callback func(flate.InflateCheckpoint)
	if isWanted {
		callback = z.blockEnded
	}
	apply(flate.WithEobCallback(callback), z.flate)
}

// apply sets an option of a reader that is under way. The library does not name their type.
func apply[Reader any](option func(*Reader), r any) {
	if r, ok := r.(*Reader); ok {
		option(r)
	}
}

func (z *inflater) blockEnded(end flate.InflateCheckpoint) {
	decoded := z.decoded + end.UncompressedOffset
	if !end.Final && decoded >= z.trail.due {
		state := append(z.appendSums([]byte{end.BitOffset}), end.Window...)
		z.blockEnds = append(z.blockEnds, z.trail.point(z.stored+end.CompressedOffset, decoded, state))
	}
}

// appendSums appends as many bytes each time.
func (z *inflater) appendSums(b []byte) []byte {
	b = binary.LittleEndian.AppendUint32(b, z.length)
	if z.sum != nil {
		b, _ = z.sum.AppendBinary(b) // never fails
	}
	return b
}

// members completes the reader of members that are each a header, and then what member reads through z.
func (z *inflater) members(m *members, member io.Reader, header func() error, recycle func()) (io.ReadCloser, error) {
	m.begin = func() (io.Reader, error) {
		if err := header(); err != nil {
			return nil, err
		}
		return member, z.begin(m.in, m.trail)
	}
	err := m.enter(func(state []byte) (io.Reader, error) { return member, z.resume(m.in, m.trail, state) })
	return &recycled{m, func() {
		z.follow(nil)
		recycle()
	}}, err
}
