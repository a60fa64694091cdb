package sink

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/internal/listing"
	"github.com/inputformat/inputformat/internal/writing"
)

// A Commit is the value in the state of an [Incremental] job.
type Commit struct {
	// Totals add up all the job's commits so far.
	Totals
	Number      int64  `json:"number"`
	Destination string `json:"destination"`
	// Layout shows the partitions and the format of the files, as in "day=*/*.parquet".
	Layout string `json:"layout"`
	// Staged are the files of this commit.
	Staged
}

// Incremental returns a job that calls fn for each new record of the input, and adds the emitted
// records to out. state is a local path or a URL, as for [incremental.New]. Call the job's Run, or
// Follow to keep the job running.
//
// Each batch is one commit. The batch's files become visible after the state names them. If a crash
// comes in between, the next run makes them visible. You may change any field of the job but Func.
// To act after each commit, wrap the job's Publish.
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
	identity := fmt.Appendf(nil, "%q %v", state, j.Input.Shard)
	for _, path := range j.Input.Paths {
		url, _ := listing.Absolute(path)
		identity = fmt.Appendf(identity, " %q", listing.TableRoot(url))
	}
	return fmt.Sprintf("%.6x-", sha256.Sum256(identity))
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
	c.Number, c.Destination, c.Layout = c.Number+1, w.dir, layoutOf(j.out, w.encoding)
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
	if err != nil || c.Number == 0 {
		return err
	}
	if err := j.checkOutput(c, d); err != nil {
		return err
	}
	switch c.Attempt {
	case j.published:
		return nil
	case j.staged:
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

// checkOutput refuses to go on in a directory that lacks the earlier files, or with files of another kind beside them.
func (j *incrementalJob[In, Out]) checkOutput(c Commit, d *destination) error {
	encoding, err := j.out.encoding()
	was, now := c.Destination+c.Layout, d.dir+layoutOf(j.out, encoding)
	if err != nil || was == now || j.Adopt {
		return err
	}
	err = fmt.Errorf("%w: its output so far is %s, and not %s", incremental.ErrOtherJob, inputformat.Printable(was), inputformat.Printable(now))
	return inputformat.Advise(err, inputformat.Remedy{When: "to go on all the same, after a run that ended well and until the next commit", Field: "Adopt"})
}

func layoutOf[T any](out *Output[T], e Encoding[T]) string {
	return strings.Join(append(slices.Clone(out.PartitionBy), "*"+e.Extension), "=*/")
}
