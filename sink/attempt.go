package sink

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/listing"
	"github.com/inputformat/inputformat/sink/internal/spool"
)

const (
	maxPartitions = 100_000
	// File systems and MinIO take names of up to maxName bytes, and S3 takes keys of up to maxKey.
	maxName, maxKey = 255, 1024
)

var errLongName = fmt.Errorf("%w: a directory's name may have %d bytes, and a key %d", inputformat.ErrTooLarge, maxName, maxKey)

// An attempt writes the files of one commit, where readers do not see them. It is safe for concurrent use.
type attempt struct {
	*workshop
	name    string
	ctx     context.Context // ends once an upload has failed
	cancel  context.CancelCauseFunc
	uploads sync.WaitGroup
	bytes   atomic.Int64

	mu         sync.Mutex
	partitions map[string]*partition
	files      []string
}

// A partition is a directory that an attempt writes to.
type partition struct {
	dir     string // below the destination
	packing *packing

	mu   sync.Mutex
	rows *spool.Buffer // not yet enough for a block

	filing sync.Mutex
	file   *file // nil unless one is open
}

// newAttempt gives the attempt a name that starts with owner, and that no other attempt has.
func (w *workshop) newAttempt(ctx context.Context, owner string) *attempt {
	a := &attempt{workshop: w, name: owner + strings.ToLower(rand.Text()[:12]), partitions: map[string]*partition{}}
	a.ctx, a.cancel = context.WithCancelCause(ctx)
	return a
}

// partition refuses a directory whose files could be committed but never published.
func (a *attempt) partition(dir string) (*partition, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if p := a.partitions[dir]; p != nil {
		return p, nil
	}
	p := &partition{dir: dir, packing: a.packing, rows: a.pool.spool.NewBuffer()}
	if dir == rejectsDir {
		p.packing = &packing{extension: ".jsonl"}
	}
	url := a.dir + a.fileName(p, maxPartitions)
	isLong := func(name string) bool { return len(name) > maxName }
	switch isInput, err := a.isInput(url); {
	case err != nil:
		return nil, err
	case isInput:
		return nil, a.insideInput(dir)
	case len(url)-len(listing.Root(url)) > maxKey, slices.ContainsFunc(strings.Split(dir, "/"), isLong):
		return nil, fmt.Errorf("%w; partition by a shorter value than %.100q", errLongName, dir)
	case len(a.partitions) == maxPartitions:
		return nil, fmt.Errorf("%w: one commit may write to %d partitions; partition by a column with fewer values", inputformat.ErrTooLarge, maxPartitions)
	}
	a.partitions[dir] = p
	return p, nil
}

// fileName returns the path of a file below the destination.
func (a *attempt) fileName(p *partition, number int) string {
	return fmt.Sprintf("%s%s%s-%d%s", p.dir, partPrefix, a.name, number, p.packing.extension)
}

// add gives a partition some rows. If that makes enough for a block, the caller's goroutine packs the block.
func (a *attempt) add(p *partition, rows []byte) error {
	var full *spool.Buffer
	p.mu.Lock()
	err := p.rows.Append(rows)
	if p.rows.Len() >= a.pool.blockSize {
		full = p.rows.Cut(p.rows.Len())
	}
	p.mu.Unlock()
	if err == nil && full != nil {
		err = a.pack(p, full)
	}
	return cmp.Or(context.Cause(a.ctx), err)
}

// pack turns some rows into a block of the partition's file, and frees the rows.
func (a *attempt) pack(p *partition, rows *spool.Buffer) (err error) {
	k, release := a.pool.takePacker(rows.Len())
	defer release()
	k.rows = slices.Grow(k.rows[:0], int(rows.Len()))[:rows.Len()]
	_, err = rows.ReadAt(k.rows, 0)
	rows.Free()
	block, note := k.rows, []byte(nil)
	if err == nil && p.packing.pack != nil {
		k.block, note, err = p.packing.pack(k.block[:0], k.rows)
		block = k.block
	}
	if err != nil {
		return err
	}
	p.filing.Lock()
	defer p.filing.Unlock()
	return a.addBlock(p, block, note)
}

// finish closes all files, and returns once they are stored.
func (a *attempt) finish() (Staged, error) {
	var packing errgroup.Group
	packing.SetLimit(cap(a.pool.packers))
	for _, p := range a.partitions {
		packing.Go(func() (err error) {
			defer fault.Recover(&err)
			if p.rows.Len() > 0 && a.ctx.Err() == nil {
				err = a.pack(p, p.rows)
			}
			if p.file != nil && err == nil {
				err = a.closeFile(p)
			}
			return err
		})
	}
	err := packing.Wait()
	a.uploads.Wait()
	err = cmp.Or(context.Cause(a.ctx), err)
	a.cancel(nil)
	return Staged{Attempt: a.name, Paths: a.files}, err
}

// abandon deletes what the attempt has stored. It is only for an attempt that no commit can name.
func (a *attempt) abandon() {
	const patience = 10 * time.Second // a later run sweeps what is left
	a.cancel(nil)
	a.uploads.Wait()
	if len(a.files) > 0 {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(a.ctx), patience)
		defer cancel()
		a.sweep(ctx, a.name, everything)
	}
}
