package inputformat

import (
	"errors"
	"fmt"

	"github.com/inputformat/inputformat/internal/printable"
	"github.com/inputformat/inputformat/internal/retry"
)

// What can be wrong with an object. Test for these with [errors.Is].
var (
	ErrNotFound    = errors.New("not found")
	ErrNoBucket    = fmt.Errorf("bucket %w", ErrNotFound)
	ErrDenied      = errors.New("access denied")
	ErrChanged     = errors.New("object changed since it was listed")
	ErrArchived    = errors.New("object is archived")
	ErrCorrupt     = errors.New("corrupt data")
	ErrTooLarge    = errors.New("too large")
	ErrUnsupported = errors.New("unsupported data")
	ErrBadSplit    = errors.New("bad split")
)

// Passing faults of a [Store]. They are retried, and reach the caller only
// after [Tuning.RetryFor].
var (
	// ErrUnavailable is an answer such as 500 or SlowDown. It lowers concurrency.
	ErrUnavailable = retry.ErrUnavailable
	// ErrUnreachable is a failure to connect. It lowers concurrency, and is given
	// up on within seconds if the store has never answered.
	ErrUnreachable = retry.ErrUnreachable
	// ErrInterrupted is a response that broke off or stalled.
	ErrInterrupted = retry.ErrInterrupted
)

// An Error says where something went wrong.
type Error struct {
	URL    string
	Offset int64 // in the stored bytes, at or before the fault; -1 if unknown
	Err    error
}

func (e *Error) Error() string {
	if e.Offset < 0 {
		return fmt.Sprintf("%s: %v", printable.String(e.URL), e.Err)
	}
	return fmt.Sprintf("%s at offset %d: %v", printable.String(e.URL), e.Offset, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// locate gives an error its place, unless it has one.
func locate(url string, offset int64, err error) *Error {
	if located, ok := errors.AsType[*Error](err); ok {
		return located
	}
	return &Error{URL: url, Offset: offset, Err: err}
}

// Skip chooses the kinds of object that are passed over in place of failing
// the read. The zero value skips nothing, and no value skips a network,
// permission or cancellation error.
type Skip struct {
	// Corrupt gives up on a range at its first [ErrCorrupt]. The records before
	// the fault have been delivered.
	Corrupt bool
	// Missing passes over paths and objects that are not found, but not buckets.
	Missing bool
	// Archived passes over objects that need restoring.
	Archived bool

	// Report is told of each skip, one at a time. If it is nil, skips are
	// logged to [Tuning.Logger]. They are counted in [Stats] either way.
	Report func(*Error)
}

func (s Skip) covers(err error) bool {
	return s.Corrupt && errors.Is(err, ErrCorrupt) ||
		s.Missing && errors.Is(err, ErrNotFound) && !errors.Is(err, ErrNoBucket) ||
		s.Archived && errors.Is(err, ErrArchived)
}
