package sink

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/fault"
)

// Mirror calls fn for each record that the input has now, and makes the emitted records the
// contents of out. It returns the totals of that output, and needs no state. It replaces the files
// of earlier calls of Mirror, and touches no other files. The old files stay until all new files
// are stored. At the end, the file _SUCCESS lists the URLs of the output's files, in a form that
// package manifest reads.
//
// version names the behaviour of fn: change it whenever fn would give other output. A split is not
// read again if a run of the same version has left its files, so a run after a crash does only the
// remaining work. If version is empty, or if the input's Skip allows any skipping, every split is
// read again.
//
// Shards may share a destination. Each shard then replaces its own files, and the files of runs
// with another number of shards. No shard writes _SUCCESS.
func Mirror[In, Out any](ctx context.Context, in *inputformat.Input[In], out *Output[Out], version string, fn Func[In, Out]) (Totals, error) {
	w, err := newWriter(in, out)
	if err != nil {
		return Totals{}, err
	}
	defer w.pool.close()
	if version == "" || in.Skip.Corrupt || in.Skip.Missing || in.Skip.Archived { // or files that lack a skipped object would stay for good
		version = rand.Text()
	}
	m := &mirror{destination: w.destination, shard: inputformat.Shard{Index: in.Shard.Index, Count: max(1, in.Shard.Count)}}
	m.settingsOf = func(o inputformat.Object) string {
		return fmt.Sprintf("%q %T %q %q %q", version, out.Format, out.PartitionBy, out.Compression, in.Format.Layout(o, nil).Settings)
	}
	if err := out.checkConditions(ctx, w.destination); err != nil {
		return Totals{}, err
	}
	m.Logger.InfoContext(ctx, "run began", "url", m.dir)
	unlock, err := m.claim(ctx)
	if err != nil {
		return Totals{}, err
	}
	defer unlock() //nolint:errcheck // the run's result stands either way
	if err := m.findEarlier(ctx); err != nil {
		return Totals{}, err
	}
	if err := stageSplits(ctx, m, in, w, fn); err != nil {
		return Totals{}, err
	}
	return m.replace(ctx)
}

// A mirror is one run of [Mirror]. The names of its attempts and receipts are mirror-COUNT-INDEX-KEY-RANDOM, where
// COUNT and INDEX are the shard's, and KEY stands for a split and all else that decides the split's output.
type mirror struct {
	*destination
	shard      inputformat.Shard
	settingsOf func(inputformat.Object) string
	claimed    claim

	earlier []receipt          // the receipts that this run keeps or else deletes
	whole   map[string]receipt // of those, the ones that lack no file, by their names up to RANDOM

	mu          sync.Mutex
	kept, fresh []receipt
}

const mirrorPrefix = "mirror-"

func (m *mirror) ownerOf(split inputformat.Split) string {
	key := sha256.New()
	for _, r := range split.Ranges {
		fmt.Fprintln(key, m.settingsOf(r.Object()))
	}
	fmt.Fprintln(key, split.ID())
	return fmt.Sprintf("%s%d-%d-%.16x-", mirrorPrefix, m.shard.Count, m.shard.Index, key.Sum(nil))
}

// replaces reports whether an attempt is this run's to keep or delete. rest follows the name's "mirror-".
func (m *mirror) replaces(rest string) bool {
	count := fmt.Sprintf("%d-", m.shard.Count)
	return !strings.HasPrefix(rest, count) || strings.HasPrefix(rest, fmt.Sprintf("%s%d-", count, m.shard.Index))
}

// findEarlier reads the receipts of earlier runs, and looks whether their files are still there.
func (m *mirror) findEarlier(ctx context.Context) error {
	prefix := m.dir + receiptsDir + mirrorPrefix
	found, err := m.List(ctx, prefix)
	found = slices.DeleteFunc(found, func(o inputformat.Object) bool { return !m.replaces(o.URL[len(prefix):]) })
	if err != nil || len(found) == 0 {
		return err
	}
	m.earlier, m.whole = make([]receipt, len(found)), map[string]receipt{}
	err = m.each(ctx, len(found), func(ctx context.Context, i int) (err error) {
		m.earlier[i], err = m.readReceipt(ctx, found[i])
		if fault.IsMissing(err) { // another shard has deleted it
			return nil
		}
		return err
	})
	m.earlier = slices.DeleteFunc(m.earlier, func(r receipt) bool { return r.Attempt == "" })
	if err != nil {
		return err
	}
	present, err := m.urlsUnder(ctx, m.dir)
	for _, r := range m.earlier {
		isWhole := true
		for i, name := range r.Paths {
			isWhole = isWhole && (present[m.dir+name] || present[m.stagedURL(r.Attempt, i)])
		}
		if isWhole {
			m.whole[r.Attempt[:strings.LastIndexByte(r.Attempt, '-')+1]] = r
		}
	}
	return err
}

// stageSplits commits the output of each split that has none yet.
func stageSplits[In, Out any](ctx context.Context, m *mirror, in *inputformat.Input[In], w *writer[Out], fn Func[In, Out]) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	job := in.Resume(func(yield func(inputformat.Split, error) bool) {
		for split, err := range in.Splits(ctx) {
			if (err != nil || !m.keep(split)) && !yield(split, err) {
				return
			}
		}
	})
	defer job.Close()
	var commits errgroup.Group // so that a worker goes on while its files are uploaded
	commits.SetLimit(2 * w.Workers)
	err := job.Scan(ctx, func(_ context.Context, r *inputformat.RecordReader[In]) error {
		a := w.newAttempt(ctx, m.ownerOf(r.Split()))
		worker := w.newWorker(a)
		err := cmp.Or(take(worker, r, fn), r.Err())
		if err != nil {
			a.abandon()
			return err
		}
		worker.handOver()
		clear(worker.byKey)
		commits.Go(func() error {
			err := commitSplit(ctx, m, worker)
			if err != nil {
				cancel(err)
			}
			return err
		})
		return nil
	})
	return cmp.Or(commits.Wait(), err)
}

// keep reports whether an earlier run has left the output of a split.
func (m *mirror) keep(split inputformat.Split) bool {
	r, isWhole := m.whole[m.ownerOf(split)]
	if isWhole {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.kept = append(m.kept, r)
	}
	return isWhole
}

func commitSplit[T any](ctx context.Context, m *mirror, w *worker[T]) (err error) {
	var r receipt
	r.Staged, r.Totals, err = finish(w.attempt, w)
	if err != nil {
		w.attempt.abandon()
		return err
	}
	// No other receipt has this name, so a refusal follows an answer that was lost.
	if err := m.writeReceipt(ctx, m.dir+receiptsDir+r.Attempt, r); err != nil && !errors.Is(err, inputformat.ErrChanged) {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.fresh = append(m.fresh, r)
	return nil
}
