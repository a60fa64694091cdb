package prefetch

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/inputformat/inputformat/internal/fault"
)

const (
	// HeadSize is how many of an object's first bytes a format is shown.
	HeadSize = 16 << 10
	// tailSize holds most footers.
	tailSize = 32 << 10
	// Only so many objects have their tail fetched. The footers of later objects come while earlier objects are read.
	maxTails = 4
)

// Ends are the first bytes of an object, and perhaps its last.
type Ends struct{ Head, Tail []byte }

// FetchEnds fetches the head of an object. A format that reads at random begins with a footer,
// so for the first few such objects it fetches the tail beside the head. That spares a round trip.
func (p *Prefetcher) FetchEnds(ctx context.Context, o Object) (Ends, error) {
	remote, access := o.Remote(), o.AccessByName()
	ends := Ends{Head: make([]byte, min(remote.Size, HeadSize))}
	hasFooter := (access == Random || access == Sparse) && remote.Size >= HeadSize+tailSize
	if !hasFooter || p.tails.Add(1) > maxTails {
		return ends, p.pool.ReadAt(ctx, remote, ends.Head, 0)
	}
	ends.Tail = make([]byte, tailSize)
	both, ctx := errgroup.WithContext(ctx)
	for offset, buf := range map[int64][]byte{0: ends.Head, remote.Size - tailSize: ends.Tail} {
		both.Go(func() (err error) {
			defer fault.Recover(&err)
			return p.pool.ReadAt(ctx, remote, buf, offset)
		})
	}
	return ends, both.Wait()
}
