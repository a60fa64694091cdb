// Package incremental reads only what is new in an input, exactly once, through crashes:
//
//	job := incremental.New(in, "s3://lake/_state/revenue", func(_ context.Context, batch *incremental.Batch[Event], cents *int64) error {
//		for event, err := range batch.Records() {
//			if err != nil {
//				return err
//			}
//			*cents += event.Cents
//		}
//		return nil // commits the value and the progress, in one write
//	})
//	cents, err := job.Run(ctx)
//
// The state knows each object version that is done, and the rest of those that are partly
// read. A run lists the input, and reads all else. It goes by no modification time and no order
// of keys, so late objects are not missed. Tables are read on from the snapshot that was reached.
//
//	state ──▶ listing ──▶ splits ──▶ batch ──▶ Func ──▶ commit ──▶ Publish
//	                                   ▲                              │
//	                                   └──────────────────────────────┘
//
// docs/incremental.md is the guide.
package incremental

import (
	"context"
	"errors"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/incremental/internal/state"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/writing"
)

var (
	// ErrConflict ends one of two runs that use a state at once.
	ErrConflict = writing.ErrConflict
	// ErrOtherJob refuses a state that was made for another input, format or type of value.
	ErrOtherJob = errors.New("the state is that of another job")
	// ErrOverwritten is for a new version of an object that was read, under [Refuse].
	ErrOverwritten = errors.New("an earlier version of this object was read")
	// ErrLeave is what the function of [Batch.Scan] returns if the value has none of the records that this
	// call took. They are left for the next run, and the batch is the last.
	ErrLeave = errors.New("the records of this call are left")
	// ErrVanished is for a version that is partly read, and has been deleted or replaced.
	ErrVanished = errors.New("the version that was partly read is gone")
)

// A Func takes records from a batch, and brings the value up to date. That starts as the last
// commit left it, or else as zero, with its maps made.
//
// Returning nil commits: one atomic write stores the value, and counts the records that were taken
// as done. So what the value names, such as a file, must be durable by then. [inputformat.ErrStop]
// commits and ends the run. After an error in reading, only that commits. After one that
// a scan's function has returned, nothing does, since nobody knows which records the value has.
type Func[T, V any] func(ctx context.Context, batch *Batch[T], value *V) error

// A Job reads an input on from a state, with a value of type V that [encoding/json] can store.
type Job[T, V any] struct {
	Input *inputformat.Input[T]
	// State is a local path, or a URL such as s3://bucket/key.
	State string
	Func  Func[T, V]

	// Publish, if set, gets the value after each commit, to make its output visible. A crash may
	// come between the two, so each run first gives it the last value again.
	Publish func(ctx context.Context, value V) error
	// A batch ends soon after BatchSize stored bytes or after BatchTime, by default 512 MiB and a minute.
	BatchSize int64
	BatchTime time.Duration
	// Overwrites says what becomes of a new version of an object that was read. By default it is refused.
	Overwrites Overwrites
	// Adopt takes over a state that was made under other paths, settings or conditions, or whose value
	// has more fields. What was read stays read. The state must exist.
	Adopt bool
	// Restart reads the objects that are partly read from their start, and so repeats some records.
	Restart bool
	// Store holds a State that is a URL. The default is the input's.
	Store Store
}

// Overwrites is a way to deal with new versions of old objects.
type Overwrites int

// The ways.
const (
	Refuse Overwrites = iota // the run fails with [ErrOverwritten]
	Read                     // the new version is read whole, with any records that the old one had too
	Ignore                   // it is left out
)

func (o Overwrites) String() string { return [...]string{"Refuse", "Read", "Ignore"}[o] }

// A Store can hold a state, as that of package s3input can. It makes one attempt at each call.
type Store interface {
	inputformat.Store
	// Put stores data at url, provided that the object there has some ETag or, if that is empty, that
	// there is none. It returns the new ETag, or else [inputformat.ErrChanged].
	Put(ctx context.Context, url string, data []byte, etag string) (string, error)
	Delete(ctx context.Context, url string) error
}

// New returns a job with default settings, which can be changed before it is run.
func New[T, V any](in *inputformat.Input[T], state string, fn Func[T, V]) *Job[T, V] {
	return &Job[T, V]{Input: in, State: state, Func: fn}
}

// Run gives all that is new to the job's function, one batch after another, and returns the
// value of the last commit. If nothing is new, the function is not called.
//
// An error does not prove that the commit which was under way has failed, since
// its answer may be lost. Only the value that the next run starts with tells.
func (j *Job[T, V]) Run(ctx context.Context) (V, error) {
	return j.withState(ctx, func(s *state.State) error { return j.newRun(s).all(ctx) })
}

// Follow runs the job again and again, with a pause of interval after each run, and returns the value of the last commit.
// It ends without an error when ctx ends, or when the job's function asks to stop. A run that fails ends it with that error.
//
// A batch that is under way when ctx ends is left for the next run, unless the function returns [inputformat.ErrStop] for it.
func (j *Job[T, V]) Follow(ctx context.Context, interval time.Duration) (value V, err error) {
	if interval <= 0 {
		return value, errors.New("the interval between runs must be positive")
	}
	value, err = j.withState(ctx, func(s *state.State) error {
		for {
			r := j.newRun(s)
			if err := r.all(ctx); err != nil || r.isStopped {
				return err
			}
			select {
			case <-time.After(interval):
			case <-ctx.Done():
				return nil
			}
		}
	})
	if ctx.Err() != nil && (fault.IsOnly(err, ctx.Err()) || fault.IsOnly(err, context.Cause(ctx))) {
		return value, nil
	}
	return value, err
}

// withState holds the state open for some runs, and returns the value of the last commit.
func (j *Job[T, V]) withState(ctx context.Context, runs func(*state.State) error) (value V, _ error) {
	s, err := j.open(ctx)
	if err != nil {
		return value, err
	}
	defer s.Close()
	err = runs(s)
	value, _ = decode[V](s.Contents().Value, j.Adopt) // a fault in it has ended the run
	return value, err
}

func (j *Job[T, V]) open(ctx context.Context) (*state.State, error) {
	if j.Input == nil || j.Input.Store == nil || j.Input.Format == nil {
		return nil, errors.New("the job needs an input with a store and a format")
	}
	store := j.Store
	if store == nil {
		store, _ = j.Input.Store.(Store)
	}
	return state.Open(ctx, j.State, store, j.Input.Settings())
}
