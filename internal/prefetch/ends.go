package prefetch

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/fetch"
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

// FetchEnds fetches the head of an object, and for the first few objects with a footer also the tail.
func (p *Prefetcher) FetchEnds(ctx context.Context, o Object) (Ends, error) {
	return p.fetchEnds(ctx, o.Remote(), p.grantTail(o))
}

// grantTail reports whether the tail of an object is to be fetched beside its head. A format that reads
// at random begins with a footer, so this spares a round trip. The first objects that ask get the tails.
func (p *Prefetcher) grantTail(o Object) bool {
	access := o.AccessByName()
	hasFooter := (access == Random || access == Sparse) && o.Remote().Size >= HeadSize+tailSize
	return hasFooter && p.tails.Add(1) <= maxTails
}

func (p *Prefetcher) fetchEnds(ctx context.Context, remote fetch.Object, withTail bool) (Ends, error) {
	ends := Ends{Head: make([]byte, min(remote.Size, HeadSize))}
	if !withTail {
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
