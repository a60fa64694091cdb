// Package fault holds the kinds of error that the machinery under the root
// package acts on. Package inputformat exports and documents them.
package fault

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
)

// Lasting faults.
var (
	ErrNotFound = errors.New("not found")
	ErrNoBucket = fmt.Errorf("bucket %w", ErrNotFound)
	ErrDenied   = errors.New("access denied")
	ErrChanged  = errors.New("object changed since it was listed")
	ErrCorrupt  = errors.New("corrupt data")
	ErrTooLarge = errors.New("too large")

	ErrUnsupported = errors.New("unsupported data")
	ErrUntestable  = fmt.Errorf("%w: this format takes conditions only on partitions, and not on columns", ErrUnsupported)
	ErrUnseen      = fmt.Errorf("%w: no record has the field", ErrUnsupported)
)

// Temporary faults, which are worth another try.
var (
	ErrUnavailable = errors.New("store unavailable")
	ErrUnreachable = errors.New("store unreachable")
	ErrInterrupted = errors.New("response interrupted")
	ErrUnverified  = errors.New("checksum not confirmed")
)

// IsPassing reports whether a request failed for a reason that says nothing about its object.
func IsPassing(err error) bool {
	return errors.Is(err, ErrUnavailable) || errors.Is(err, ErrUnreachable) || errors.Is(err, ErrInterrupted)
}

// IsMissing reports whether an object or a path is not there, though its bucket is.
func IsMissing(err error) bool { return errors.Is(err, ErrNotFound) && !errors.Is(err, ErrNoBucket) }

// NotEOF returns err such that errors.Is does not find io.EOF in it. A broken
// connection often ends in one, and must never pass for the end of the data.
func NotEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return notEOF{err}
	}
	return err
}

type notEOF struct{ error }

func (e notEOF) Is(target error) bool { return target != io.EOF && errors.Is(e.error, target) }
func (e notEOF) As(target any) bool   { return errors.As(e.error, target) }

// Recover turns a panic into an error that holds its stack. Defer it.
func Recover(err *error) {
	if v := recover(); v != nil {
		*err = fmt.Errorf("panic: %v\n\n%s", v, debug.Stack())
	}
}

// IsOnly reports whether err is target with no other error joined to it.
func IsOnly(err, target error) bool {
	only := err != nil
	Walk(err, func(err error) {
		isLeaf := len(wrappedBy(err)) == 0
		only = only && (!isLeaf || errors.Is(err, target))
	})
	return only
}

// Walk visits err and all that it wraps.
func Walk(err error, visit func(error)) {
	if err == nil {
		return
	}
	visit(err)
	for _, inner := range wrappedBy(err) {
		Walk(inner, visit)
	}
}

func wrappedBy(err error) []error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return joined.Unwrap()
	}
	if inner := errors.Unwrap(err); inner != nil {
		return []error{inner}
	}
	return nil
}

// Advised is an error whose message ends with advice.
type Advised interface {
	error
	Advice() string
}

// WithoutAdvice returns the message of an error up to its advice.
func WithoutAdvice(err error) string {
	if a, ok := errors.AsType[Advised](err); ok {
		return strings.TrimSuffix(err.Error(), a.Advice())
	}
	return err.Error()
}
