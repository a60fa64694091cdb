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

	// ErrRewritten means that an incremental job, or a read of a table's changes, cannot continue from the snapshot
	// at which it stopped.
	ErrRewritten = errors.New("the table cannot be read on from that point")
	// ErrUntestable means that a condition tests a column, and the format cannot test columns; see [Layout.Schema].
	ErrUntestable = fault.ErrUntestable
	// ErrUnseen means that no record has a field of some name, in a format such as JSON, where each record names its
	// own fields.
	ErrUnseen = fault.ErrUnseen
)

// Temporary faults of a [Store]. They are retried, and reach the caller only after [Tuning.RetryFor].
var (
	// ErrUnavailable is an answer such as 500 or SlowDown. It lowers concurrency.
	ErrUnavailable = fault.ErrUnavailable
	// ErrUnreachable is a failure to connect. It lowers concurrency. If the store has never answered, the retries end
	// within seconds.
	ErrUnreachable = fault.ErrUnreachable
	// ErrInterrupted is a response that broke off or stalled.
	ErrInterrupted = fault.ErrInterrupted
	// ErrUnverified marks every error in the body of a whole object that has a checksum: the checksum did not match,
	// or the body broke off before it could be checked. The object is fetched again from its start. A lasting
	// mismatch becomes [ErrCorrupt].
	ErrUnverified = fault.ErrUnverified
)

// An Error says in which object, and where in it, something went wrong. Get it with [errors.As], test its kind with
// [errors.Is], and ask [Remedies] for the settings that get past it.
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

// locate wraps err in an [Error] with a URL and an offset, unless err already names that URL.
func locate(url string, offset int64, err error) error {
	if located, ok := errors.AsType[*Error](err); ok && located.URL == url {
		return err
	}
	return &Error{URL: url, Offset: offset, Err: err}
}

// locateOnce is like locate, but leaves err alone if it names any URL.
func locateOnce(url string, err error) error {
	if errors.As(err, new(*Error)) {
		return err
	}
	return locate(url, -1, err)
}

// Printable makes a key or a cell safe to show on a terminal: it writes control
// characters and invalid bytes as Go escapes.
func Printable(s string) string { return printable.String(s) }

// A Remedy is a setting that gets past an error. The error's message names the setting as a Go field. A program that
// has other names for its settings, such as flags, uses [Reword].
type Remedy struct {
	When  string // such as "if a title stands above the header"; may be empty
	Field string // of the format, the [Input] or the store's configuration
	Value any    // nil if the user must choose the value
}

// String returns the remedy as an error's message words it, without When: "set Memory to 512 MiB".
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

// RaiseMemory returns the remedy of raising [Tuning.Memory] above n bytes. Its Value is an int64: the next whole MiB,
// in bytes.
func RaiseMemory(n int64) Remedy {
	return Remedy{When: "to allow that", Field: "Memory", Value: (min(n, 1<<60)>>20 + 1) << 20}
}

// Advise wraps err with remedies. The new error's message is that of err, followed by the remedies.
func Advise(err error, remedies ...Remedy) error { return &advised{err, remedies} }

// Remedies returns the remedies of err and of every error that it wraps, or nil if there are none.
func Remedies(err error) (all []Remedy) {
	fault.Walk(err, func(err error) {
		if a, ok := err.(*advised); ok { //nolint:errorlint // Walk unwraps
			all = append(all, a.remedies...)
		}
	})
	return all
}

// Reword returns the message of err, with each remedy written by word instead of [Remedy.String].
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
