// Package runner gives our own packages what the root package does not export. Package privilege documents it.
package runner

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/privilege"
)

// A Past is what earlier reads of an input have done.
type Past = privilege.Past[inputformat.Object, inputformat.Range]

var root = privilege.Granted.(privilege.Root[inputformat.Object, inputformat.Range, inputformat.Split])

// Input returns the privileged side of an input.
func Input[T any](in *inputformat.Input[T]) privilege.Input[inputformat.Object, inputformat.Range, inputformat.Split] {
	return root.Input(in)
}

// Reader returns the privileged side of a record reader.
func Reader[T any](r *inputformat.RecordReader[T]) privilege.Reader[inputformat.Range] {
	return root.Reader(r)
}

// Source returns the privileged side of a source.
func Source(src *inputformat.Source) privilege.Source { return root.Source(src) }

// Notified returns the flag of a range that an event has told of.
func Notified(r *inputformat.Range) *bool { return root.Notified(r) }
