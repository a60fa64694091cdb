package inputformat

import (
	"errors"
	"fmt"

	"github.com/inputformat/inputformat/internal/privilege"
)

// Truncated counts the record about to be returned as cut short.
func (s *Source) Truncated(anchor int64) {
	if s.isNew(anchor) {
		s.reading.shared.totals.truncated.Add(1)
	}
}

// Dropped counts a record that the decoder passes over. It returns false if the
// record is not this range's, or was passed over before a checkpoint.
func (s *Source) Dropped(anchor int64) bool {
	if !s.isNew(anchor) {
		if s.Strict != "" {
			s.uncount(anchor)
		}
		return false
	}
	s.onDrop()
	s.reading.shared.totals.dropped.Add(1)
	return true
}

// Reject drops a bad record and gives it to reject, which is the user's function, such as jsonl.Views.Reject.
// It does neither if [Source.Dropped] would return false. The decoder must return any error.
//
// In a job of package sink, this is how the record becomes a dead letter.
func (s *Source) Reject(anchor int64, record []byte, why *Error, reject func(record []byte, why *Error) error) error {
	if !s.Dropped(anchor) {
		return nil
	}
	err := reject(record, why)
	if letters := *s.letters; letters != nil && errors.Is(err, privilege.ErrDeadLetter) {
		err = letters.Add(record, why)
	}
	if err != nil {
		return fmt.Errorf("rejecting a record: %w", err) // wrapped, so that io.EOF ends nothing
	}
	return s.Context().Err()
}

// settleLetters tells any dead letters of the call what has become of the records that were rejected after the last
// delivered one. A checkpoint does not count those, so they come again unless their range is finished.
func (c *call) settleLetters(isFinished bool) {
	if c.letters != nil {
		c.letters.Settle(isFinished)
	}
}
