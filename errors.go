package inputformat

import (
	"errors"
	"fmt"
	"strings"

	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/printable"
)

// What can be wrong with an object. Test for these with [errors.Is].
var (
	ErrNotFound    = fault.ErrNotFound
	ErrNoBucket    = fault.ErrNoBucket
	ErrDenied      = fault.ErrDenied
	ErrChanged     = fault.ErrChanged
	ErrArchived    = errors.New("object is archived")
	ErrCorrupt     = fault.ErrCorrupt
	ErrTooLarge    = fault.ErrTooLarge
	ErrUnsupported = fault.ErrUnsupported
	ErrBadSplit    = errors.New("bad split")

	// ErrRewritten is for a table that cannot be read on from where an incremental job, or a read of its changes, has left it.
	ErrRewritten = errors.New("the table cannot be read on from that point")
	// ErrUntestable is for a condition on a column, of a format that has no [Layout.Schema].
	ErrUntestable = fault.ErrUntestable
	// ErrUnseen is for a name that no record has, in a format such as JSON, where each record names its own fields.
	ErrUnseen = fault.ErrUnseen
)

// Passing faults of a [Store]. They are retried, and reach the caller only
// after [Tuning.RetryFor].
var (
	// ErrUnavailable is an answer such as 500 or SlowDown. It lowers concurrency.
	ErrUnavailable = fault.ErrUnavailable
	// ErrUnreachable is a failure to connect. It lowers concurrency, and is given
	// up on within seconds if the store has never answered.
	ErrUnreachable = fault.ErrUnreachable
	// ErrInterrupted is a response that broke off or stalled.
	ErrInterrupted = fault.ErrInterrupted
	// ErrUnverified marks every error in the body of a whole object that has a
	// checksum: it did not match, or broke off before it could. The object is
	// fetched again from its start. A lasting mismatch becomes [ErrCorrupt].
	ErrUnverified = fault.ErrUnverified
)

// An Error says where something went wrong.
type Error struct {
	URL    string
	Offset int64 // in the stored bytes, at or before the fault; -1 if unknown
	Err    error
}

func (e *Error) Error() string {
	if e.Offset < 0 {
		return fmt.Sprintf("%s: %v", Printable(e.URL), e.Err)
	}
	return fmt.Sprintf("%s at offset %d: %v", Printable(e.URL), e.Offset, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// locate gives an error its place in an object, unless it has one.
func locate(url string, offset int64, err error) error {
	if located, ok := errors.AsType[*Error](err); ok && located.URL == url {
		return err
	}
	return &Error{URL: url, Offset: offset, Err: err}
}

// locateOnce is locate for an error that may be about another object.
func locateOnce(url string, err error) error {
	if errors.As(err, new(*Error)) {
		return err
	}
	return locate(url, -1, err)
}

// Printable makes a key or a cell safe to show on a terminal: it writes control
// characters and invalid bytes as Go escapes.
func Printable(s string) string { return printable.String(s) }

// A Remedy is a setting that helps against an error. The error's message words
// it for Go; a program with other names for its settings uses [Reword].
type Remedy struct {
	When  string // such as "if a title stands above the header"; may be empty
	Field string // of the format, the [Input] or the store's configuration
	Value any    // nil if that is for the user to choose
}

// String is the remedy as a message has it, without When.
func (r Remedy) String() string {
	switch r.Value {
	case nil, true:
		return "set " + r.Field
	case false:
		return "do not set " + r.Field
	}
	if n, isSize := r.Value.(int64); isSize && r.Field == "Memory" {
		return fmt.Sprintf("set Memory to %d MiB", n>>20)
	}
	if b, isByte := r.Value.(byte); isByte {
		return fmt.Sprintf("set %s to %q", r.Field, b)
	}
	return fmt.Sprintf("set %s to %v", r.Field, r.Value)
}

// RaiseMemory returns the remedy of a [Tuning.Memory] that is enough. Its Value is n bytes, rounded up to MiB, as an int64.
func RaiseMemory(n int64) Remedy {
	return Remedy{When: "to allow that", Field: "Memory", Value: (min(n, 1<<60)>>20 + 1) << 20}
}

// Advise returns err with remedies, which its message goes on to name.
func Advise(err error, remedies ...Remedy) error { return &advised{err, remedies} }

// Remedies returns all that err advises.
func Remedies(err error) (all []Remedy) {
	fault.Walk(err, func(err error) {
		if a, ok := err.(*advised); ok { //nolint:errorlint // Walk unwraps
			all = append(all, a.remedies...)
		}
	})
	return all
}

// Reword returns the message of err, with word in place of [Remedy.String].
func Reword(err error, word func(Remedy) string) string {
	message := err.Error()
	fault.Walk(err, func(err error) {
		if a, ok := err.(*advised); ok { //nolint:errorlint // Walk unwraps
			message = strings.Replace(message, a.advice(Remedy.String), a.advice(word), 1)
		}
	})
	return message
}

type advised struct {
	cause    error
	remedies []Remedy
}

func (a *advised) Error() string  { return a.cause.Error() + a.Advice() }
func (a *advised) Advice() string { return a.advice(Remedy.String) }
func (a *advised) Unwrap() error  { return a.cause }

func (a *advised) advice(word func(Remedy) string) string {
	var text strings.Builder
	for _, r := range a.remedies {
		text.WriteString("; ")
		if r.When != "" {
			text.WriteString(r.When + ", ")
		}
		text.WriteString(word(r))
	}
	return text.String()
}
