package sink

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/internal/listing"
	"github.com/inputformat/inputformat/internal/writing"
)

// A Commit is the value in the state of an [Incremental] job.
type Commit struct {
	// Totals are those of all the job's commits so far.
	Totals
	Number      int64  `json:"number"`
	Destination string `json:"destination"`
	// Staged are the files of this commit.
	Staged
}

// Incremental returns a job that adds to out what fn makes of the records that are new in an input. The state is
// a local path or a URL, as for [incremental.New]. Call the job's Run, or Follow to keep it running.
//
// Each batch is one commit. Its files become visible after the state names them, and the next run finishes
// that after a crash. Change any setting of the job but Func. To act after each commit, wrap its Publish.
func Incremental[In, Out any](in *inputformat.Input[In], out *Output[Out], state string, fn Func[In, Out]) *incremental.Job[In, Commit] {
	j := &incrementalJob[In, Out]{out: out, fn: fn}
	j.Job = incremental.New(in, state, j.stage)
	j.Publish = j.publish
	return j.Job
}

type incrementalJob[In, Out any] struct {
	*incremental.Job[In, Commit]
	out *Output[Out]
	fn  Func[In, Out]

	mu        sync.Mutex
	staged    string // the last attempt that this process has finished
	totals    Totals // of that attempt
	published string // the last attempt that this process knows to be visible
}

// owner starts the names of the job's attempts, which go on with the number of their commit. Jobs that share a destination
// must not sweep each other's files. The same local state on two machines is two jobs, which differ by their paths or their shard.
func (j *incrementalJob[In, Out]) owner() string {
	state, _ := writing.URLOf(j.State) // the run has checked the state and the paths
	identity := fmt.Sprintf("%q %v", state, j.Input.Shard)
	for _, path := range j.Input.Paths {
		url, _ := listing.Absolute(path)
		identity += fmt.Sprintf(" %q", listing.TableRoot(url))
	}
	return fmt.Sprintf("%.6x-", sha256.Sum256([]byte(identity)))
}

// numbered gives numbers that sort as text does.
func numbered(commit int64) string { return fmt.Sprintf("%010d-", commit) }

func (j *incrementalJob[In, Out]) stage(ctx context.Context, batch *incremental.Batch[In], c *Commit) error {
	if err := j.publish(ctx, *c); err != nil { // in case the job's Publish was replaced
		return err
	}
	w, err := newWriter(j.Input, j.out)
	if err != nil {
		return err
	}
	defer w.pool.close()
	a, workers := w.newAttempt(ctx, j.owner()+numbered(c.Number+1)), make([]*worker[Out], w.Workers)
	for i := range workers {
		workers[i] = w.newWorker(a)
	}
	err = batch.Scan(func(_ context.Context, r *inputformat.RecordReader[In]) error {
		return take(workers[r.Worker()], r, j.fn)
	})
	var totals Totals
	if err == nil {
		c.Staged, totals, err = finish(a, workers...)
	}
	if err != nil {
		a.abandon()
		return err
	}
	c.Number, c.Destination = c.Number+1, w.dir
	c.add(totals)
	j.mu.Lock()
	defer j.mu.Unlock()
	j.staged, j.totals = a.name, totals
	return nil
}

// publish makes a commit's files visible. It then sweeps the attempts at that commit and at earlier ones, none of
// which can win any more. An attempt at a later commit may be that of another run, and win.
func (j *incrementalJob[In, Out]) publish(ctx context.Context, c Commit) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	d, err := newDestination(j.Input, j.out)
	switch {
	case err != nil, c.Number == 0:
		return err
	case c.Destination != d.dir && !j.Adopt:
		err := fmt.Errorf("%w: its output is in %s, and %s would lack that", incremental.ErrOtherJob, inputformat.Printable(c.Destination), inputformat.Printable(d.dir))
		return inputformat.Advise(err, inputformat.Remedy{When: "if the output was moved, or the last run there ended well and only new records are wanted here", Field: "Adopt"})
	case c.Attempt == j.published:
		return nil
	case c.Attempt == j.staged:
		j.staged = ""
		err = d.publish(ctx, c.Staged)
		if err == nil {
			d.logPublished(ctx, j.totals)
		}
	default:
		err = d.republish(ctx, c.Staged)
	}
	if err != nil {
		return err
	}
	j.published = c.Attempt
	d.sweep(ctx, j.owner(), func(rest string) bool { return rest < numbered(c.Number+1) })
	return nil
}
