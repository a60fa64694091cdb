// Package privilege describes the operations that the root package offers only to our own packages. The root's
// privilege.go implements them and sets [Granted]. Callers reach them through package runner:
//
//	incremental   SplitsAfter, with a Past   to plan only what earlier runs have left
//	incremental   Pause, OnProgress, Left    to end a batch, and learn what the batch has read
//	incremental   Share, SplitSize           to know which ranges of an object are a shard's
//	sink          KeepRejects                to store each bad record once
//	sink          Lists                      to refuse a destination inside the input
//	sink          Keep                       to take memory from the budget
//	s3lambda      Admit                      to filter the object of an event as a listing would
//	s3lambda      Notified                   to note that a range came from an event
//	textio        SetAside, TakeUp           to hand the text that Peek has decoded to the chosen format
//
// This package cannot import the root package. So O, R and S stand for its Object, Range and Split.
package privilege

import (
	"context"
	"errors"
	"iter"

	"github.com/inputformat/inputformat/internal/tablehook"
)

// Granted is a [Root]. It is set once, when the root package is initialised.
var Granted any

// Root gives the privileged side of the root package's values.
type Root[O, R, S any] struct {
	Input  func(input any) Input[O, R, S]
	Reader func(recordReader any) Reader[R]
	Source func(source any) Source
	// Notified returns the flag of a range that says: an event told of this version, so another will tell of any version that replaces it.
	Notified func(*R) *bool
}

// Input is the privileged side of an input.
type Input[O, R, S any] interface {
	// Admit reports whether a listing would yield an object that came some other way, such as by a
	// notification, and returns the object as the listing would. If the input has no paths, the
	// object's bucket stands for them. A table's file is refused, as a manifest's would be.
	Admit(ctx context.Context, o O) (_ O, isWanted bool, _ error)

	// SplitsAfter plans what earlier reads have left. Objects of which nothing is left are listed, and cost no other request.
	SplitsAfter(ctx context.Context, past Past[O, R]) iter.Seq2[S, error]

	// Share returns the ranges of an object that belong to the input's shard, and SplitSize the size that they are cut to.
	Share(o O) []R
	SplitSize() int64

	// Lists reports whether the input's paths would list an object at some URL, whatever the filters say.
	Lists(url string) (bool, error)

	// Keep takes n bytes out of the input's budget, or gives them back if n is negative.
	Keep(n int64)
}

// A Past is what earlier reads of an input have done. Its functions are called one at a time.
type Past[O, R any] struct {
	// Left returns the ranges of a listed object that are still to be read. It may be asked twice.
	Left func(O) ([]R, error)
	// IsDone reports whether all of a table's file was read. Unlike Left, it does not count as listing the file.
	IsDone func(O) bool
	// Table is told which snapshot of the table at some root is to be reached, and returns
	// where earlier reads stand. If there were none, that is the same snapshot, unread.
	Table func(root, snapshot string) (tablehook.Position, error)
	// Listed is told of a snapshot of that table once Left was asked about all its rows.
	Listed func(root, snapshot string)

	// Notes are the format's data from earlier reads. CSV, for example, keeps digests of the headers.
	// Noted is given the notes to keep for the next read.
	Notes []string
	Noted func([]string)

	// IsBegun says that something was read, so the names of the columns were accepted then.
	IsBegun bool
	// Paths are the input's paths that earlier reads had too. They may match nothing now.
	Paths []string
}

// Reader is the privileged side of a record reader. With it, a function that wraps a user's scan
// function can end the present call early, and learn what the call has done.
type Reader[R any] interface {
	// Pause ends the present call: once the call has had a record or has to wait for memory, Next
	// returns false with no error. The next call goes on from there. Any goroutine may call Pause.
	Pause()

	// OnProgress has Next tell fn how many more stored bytes are read, for the rest of the
	// present call. It does so every few thousand records, and at the end of each range.
	OnProgress(fn func(bytes int64))

	// Left returns what is left of each range of the reader's split, up to the range that the reader stands in. Of
	// a finished range no bytes are left. A range that was skipped as archived or missing is still there,
	// unless it is a table's file that is missing.
	Left() []R

	// KeepRejects has the present call give letters each bad record whose Reject function returns [ErrDeadLetter].
	// A nil letters ends that.
	KeepRejects(letters DeadLetters)
}

// ErrDeadLetter is what sink.Reject returns. Its text is seen only if no [DeadLetters] take the record.
var ErrDeadLetter = errors.New("sink.Reject stores a bad record only in a job of package sink")

// DeadLetters store the bad records of one reader. Its methods are called on the reader's goroutine.
type DeadLetters interface {
	// Add takes a record that the format has rejected. why is an *inputformat.Error.
	Add(record []byte, why error) error
	// Settle says that the reader leaves a range. Unless the range is finished, the bad
	// records that followed its last delivered record will be rejected again.
	Settle(isFinished bool)
}

// Source is the privileged side of a source, for a format that looks at decoded data before it chooses another format.
type Source interface {
	// SetAside leaves a decoder that has begun on the source's reader for the other format to take
	// up, so that nothing is fetched or decoded twice. The source then has a new reader at its Start.
	SetAside(decoder interface{ Close() })

	// TakeUp returns what was set aside, or nil. It is then the caller's to close.
	TakeUp() interface{ Close() }
}
