package codec

import (
	"bufio"
	"fmt"
	"io"
)

const (
	// longestHeader is that of a zstd frame, rounded up.
	longestHeader = 20
	// theRest is the size of a part whose end only the decoder can find.
	theRest = -1
)

// errCut is wrapped, since some decoders turn the bare error into a vaguer one.
var errCut = fmt.Errorf("within a frame: %w", io.ErrUnexpectedEOF)

// measured passes data on to a decoder a part at a time, so that we see each
// header before the decoder does, and know where a frame ends.
type measured struct {
	in *bufio.Reader
	// measure returns the size of the part that head begins. Only at the end of the
	// data is head shorter than longestHeader, and it is never empty. What is wrong
	// within a frame is for the decoder to say.
	measure func(head []byte) (int64, error)
	left    int64 // of the part
}

func (m *measured) Read(p []byte) (int, error) {
	if m.left == 0 {
		if err := m.nextPart(); err != nil {
			return 0, err
		}
	}
	if m.left == theRest {
		return m.in.Read(p)
	}
	n, err := m.in.Read(p[:min(int64(len(p)), m.left)])
	m.left -= int64(n)
	if err == io.EOF && m.left > 0 {
		err = errCut
	}
	return n, err
}

func (m *measured) nextPart() error {
	head, err := peek(m.in, longestHeader)
	if err != nil {
		return err
	}
	if len(head) == 0 {
		return io.EOF
	}
	m.left, err = m.measure(head)
	return err
}
