package codec

import (
	"bufio"
	"errors"
	"io"
)

// errAfter is for bytes that follow a whole member, frame or stream, and begin no other.
var errAfter = errors.New("stray bytes after the last stream")

// members reads one compressed member after another.
type members struct {
	in    *bufio.Reader
	trail *trail
	// mayBegin is shown four bytes, or fewer at the end of the data.
	mayBegin func(head []byte) bool
	begin    func() (io.Reader, error)
	isTight  bool      // no zeros may follow the last
	member   io.Reader // nil between members
	some     bool
}

// enter goes on within a member if the trail begins in one. Between two there is no state.
func (m *members) enter(resume func(state []byte) (io.Reader, error)) (err error) {
	if state, _ := m.trail.state(); len(state) > 0 {
		m.member, err = resume(state)
		m.some = true
	}
	return err
}

func (m *members) Read(p []byte) (int, error) {
	if m.member == nil {
		if m.some {
			if err := m.findMore(); err != nil {
				return 0, err
			}
			if m.trail.isDue(0) {
				m.trail.mark(0, nil)
			}
		}
		member, err := m.begin()
		if err != nil {
			return 0, noEOF(err)
		}
		m.member, m.some = member, true
	}
	n, err := m.member.Read(p)
	if err == io.EOF {
		m.member, err = nil, nil
	}
	return n, err
}

// findMore returns io.EOF if only padding is left. Zeros with data after them
// are a hole, which may have swallowed a member.
func (m *members) findMore() error {
	for padded := false; ; padded = true {
		head, err := peek(m.in, 4)
		switch {
		case err != nil:
			return err
		case len(head) == 0:
			return io.EOF
		case !padded && m.mayBegin(head):
			return nil
		case head[0] != 0 || m.isTight:
			return errAfter
		}
		_, _ = m.in.Discard(1) // it has been peeked at
	}
}

// noEOF is for places where the data must go on.
func noEOF(err error) error {
	if err == io.EOF {
		return io.ErrUnexpectedEOF
	}
	return err
}
