package inputformat

import (
	"errors"
	"fmt"

	"github.com/inputformat/inputformat/internal/privilege"
)

// Truncated counts, in [Stats.Truncated], the record that the decoder is about to return cut short.
func (s *Source) Truncated(anchor int64) {
	if s.isNew(anchor) {
		s.reading.shared.totals.truncated.Add(1)
	}
}

// Dropped counts, in [Stats.Dropped], a record that the decoder does not deliver. It counts nothing and returns false
// if another range owns the record, or if the record was already dropped before the checkpoint that this read
// resumes.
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

// Reject drops a bad record and passes it to reject, which is the user's function, such as jsonl.Views.Reject. It
// does neither if [Source.Dropped] would return false. If Reject returns an error, the decoder must return that
// error.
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

// settleLetters tells the call's dead letters, if any, that the reader leaves a range. A checkpoint does not cover
// the records that were rejected after the last delivered record. So unless the range is finished, they will be
// rejected again.
func (c *call) settleLetters(isFinished bool) {
	if c.letters != nil {
		c.letters.Settle(isFinished)
	}
}
