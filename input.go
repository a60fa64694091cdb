package inputformat

import (
	"io"
	"sync"
)

// defaultSplitSize is the target size of a split.
const defaultSplitSize = 32 << 20

// An Input is a set of paths in a store, read as records of type T. Only Store,
// Format and Paths are needed; the zero values of the rest are good defaults.
//
// Set the fields before the first call. From then on an Input is safe for
// concurrent use, and all its readers share one budget for readahead.
type Input[T any] struct {
	Store  Store
	Format Format[T]

	// Paths are exact keys, directories or globs (*, ?, [a-z], {a,b}, **), as
	// URLs or local paths. A directory that matches is read whole. A backslash
	// makes the next character literal; see [Escape].
	Paths []string
	// Manifest, if set, names the objects in place of Paths.
	Manifest Manifest
	// Filters must all accept an object for it to be read.
	Filters []Filter
	// Shallow leaves out the subdirectories of a directory.
	Shallow bool
	// Hidden takes in names that start with a dot or an underscore.
	Hidden bool

	// Objects are cut into ranges of max(MinSplitSize, min(MaxSplitSize,
	// SplitSize)) bytes. The last may be up to 1.1 times that.
	SplitSize, MinSplitSize, MaxSplitSize int64
	// Unpacked gives each small object a split of its own.
	Unpacked bool

	Skip Skip
	Tuning

	once sync.Once
	eng  *engine
}

func (in *Input[T]) engine() *engine {
	in.once.Do(func() { in.eng = newEngine(in.Store, in.Tuning, in.Skip) })
	return in.eng
}

// Settings returns the tuning in force, with the defaults filled in. Its Workers
// sizes state that is indexed by [RecordReader.Worker].
func (in *Input[T]) Settings() Tuning { return in.engine().Tuning }

// Stats returns the totals of all work on the input so far.
func (in *Input[T]) Stats() Stats { return in.engine().stats() }

// Close closes the store, if it can be closed. For S3 that drops idle
// connections, which otherwise time out by themselves.
func (in *Input[T]) Close() error {
	if closer, ok := in.Store.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}
