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
// The state records each object version that is done, and a checkpoint for each object that is
// partly read. A run lists the input, and reads whatever the state does not cover. It relies on
// neither modification times nor the order of keys, so late objects are not missed. A table is read
// on from the snapshot that the last run reached.
//
//	state ──▶ listing ──▶ splits ──▶ batch ──▶ Func ──▶ commit ──▶ Publish
//	                                   ▲                              │
//	                                   └──────────────────────────────┘
//
// # Two runs at once
//
// If two runs use one state at once, one of them fails with [ErrConflict], and nothing is counted
// twice. A local state has a lock, so the second run fails as it starts. On S3, the run that comes
// second to a commit fails. A write whose response was lost is repeated, and the run recognises its
// own commit.
//
// # The state's store
//
// Before its first batch, a run makes two conditional writes that the store must refuse. A store
// that ignores If-Match or If-None-Match cannot hold a state. On S3, the job needs s3:GetObject,
// s3:PutObject, s3:DeleteObject and s3:ListBucket for the state. Every write has a checksum, as
// Object Lock demands. If the bucket's policy demands an encryption header, set SSE in
// s3input.Config.
//
// docs/reference/incremental.md is the guide.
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
	// ErrConflict is the error of the run that loses, when two runs use one state at once.
	ErrConflict = writing.ErrConflict
	// ErrOtherJob says that the state was made for another input, format or type of value.
	ErrOtherJob = errors.New("the state is that of another job")
	// ErrOverwritten says that an object which was read has a new version. See [Job.Overwrites].
	ErrOverwritten = errors.New("an earlier version of this object was read")
	// ErrLeave may be returned by the function of [Batch.Scan], if that call has added none of its
	// records to the value, for example because its output is full. The call's records are left for
	// the next run. The records of the other calls commit with the batch, and then the run ends.
	ErrLeave = errors.New("the records of this call are left")
	// ErrVanished says that a partly read version of an object has been deleted or replaced.
	ErrVanished = errors.New("the version that was partly read is gone")
)

// A Func takes records from a batch, and updates the value. The value starts as the last commit
// left it. Before the first commit it is zero, except that its maps are empty and not nil.
//
// A commit is one atomic write, which stores the value and counts the records that were taken as
// done. So anything that the value names, such as a file, must be durable when the Func returns.
// The Func's result decides whether the batch commits:
//
//   - nil commits. But after a read error, nothing is committed and the run fails. You need not
//     return the read error yourself.
//   - [inputformat.ErrStop] commits and ends the run. It commits even after a read error, so return
//     it to keep the work so far when a signal has cancelled the context. Run still returns that error.
//   - Any other error commits nothing, and fails the run.
//
// Nothing is committed either once the function of [Batch.Scan] has failed, since it is then
// unknown which records the value includes.
type Func[T, V any] func(ctx context.Context, batch *Batch[T], value *V) error

// A Job reads the records of an input that its state does not yet cover, and keeps a value of type
// V in that state.
//
// Each commit stores the whole value, as JSON of up to 64 MiB, so keep the value small. A commit
// fails if [encoding/json] would not give the value back unchanged, as when it has data in an
// unexported field, or text that is not UTF-8.
type Job[T, V any] struct {
	Input *inputformat.Input[T]
	// State is a local path, or a URL such as s3://bucket/key.
	State string
	Func  Func[T, V]

	// Publish, if set, is called with the value after each commit, to make the commit's output
	// visible. A crash may come between the commit and Publish, so each run first calls Publish
	// with the last value again. Publish must therefore be safe to repeat.
	//
	// To write files, use package sink. For other output, have Func write each attempt under a
	// hidden name of its own and put that name in the value. Publish then moves the output into
	// view.
	Publish func(ctx context.Context, value V) error
	// A batch ends soon after BatchSize stored bytes or after BatchTime, by default 512 MiB and a minute.
	BatchSize int64
	BatchTime time.Duration
	// Overwrites says how to treat a new version of an object that was already read. The default is
	// [Refuse].
	Overwrites Overwrites
	// Adopt accepts a state that was made with other paths, settings or conditions, or whose value
	// has fields that V lacks. Records that were read are not read again. The state must exist.
	Adopt bool
	// Restart reads the objects that are partly read from their start, and so repeats some records.
	Restart bool
	// Store holds the state, if State is a URL. The default is the input's store. Set Store to
	// reach the state with other credentials.
	Store Store
}

// Overwrites is a way to deal with new versions of old objects.
type Overwrites int

// The choices for [Job.Overwrites].
const (
	Refuse Overwrites = iota // the run fails with [ErrOverwritten]
	Read                     // the new version is read whole, with any records that the old one had too
	Ignore                   // the new version is left out
)

func (o Overwrites) String() string { return [...]string{"Refuse", "Read", "Ignore"}[o] }

// A Store is a store that can hold a state, such as s3input.Store. Each call makes one attempt, and
// the job retries.
type Store interface {
	inputformat.Store
	// Put stores data at url, provided that the object there has the given etag. An empty etag
	// requires that no object is there. Put returns the new ETag, or [inputformat.ErrChanged] if
	// the condition fails.
	Put(ctx context.Context, url string, data []byte, etag string) (string, error)
	Delete(ctx context.Context, url string) error
}

// New returns a job with default settings, which can be changed before it is run.
func New[T, V any](in *inputformat.Input[T], state string, fn Func[T, V]) *Job[T, V] {
	return &Job[T, V]{Input: in, State: state, Func: fn}
}

// Run passes all new records to the job's Func, one batch after another, and returns the value of
// the last commit. If nothing is new, Func is not called.
//
// An error does not prove that the last commit has failed, since the store's response may have been
// lost. Only the value that the next run starts with shows whether the commit got through. So never
// delete output because Run has failed.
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
