package committed

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"sync"

	"github.com/inputformat/inputformat/internal/fault"
)

// What it takes to hold a name in a set, and a file of a log until it is read.
const bytesPerName, bytesPerFile = 8, 512

var errTooMany = fmt.Errorf("%w: it names more files than fit in memory", fault.ErrTooLarge)

// names is a set that holds only hashes. Fill it from any goroutines, and sort it before the first lookup. With a
// million names, the chance of a false positive is one in 10¹³.
type names struct {
	memory int64
	seed   maphash.Seed

	mu     sync.Mutex
	hashes []uint64
}

func newNames(memory int64) *names { return &names{memory: memory, seed: maphash.MakeSeed()} }

func (n *names) add(all ...string) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if int64(len(n.hashes)+len(all))*bytesPerName > n.memory {
		return errTooMany
	}
	for _, name := range all {
		n.hashes = append(n.hashes, maphash.String(n.seed, name))
	}
	return nil
}

func (n *names) sort() { slices.Sort(n.hashes) }

func (n *names) has(name string) bool {
	_, found := slices.BinarySearch(n.hashes, maphash.String(n.seed, name))
	return found
}

// changes are the files that the entries of a log add and remove.
type changes struct{ added, removed *names }

// readAll fills the sets from some files of a log.
func (c changes) readAll(ctx context.Context, files []File, read func(context.Context, File) error) error {
	_, err := inParallel(ctx, files, func(ctx context.Context, f File) ([]struct{}, error) {
		if err := read(ctx, f); err != nil {
			return nil, fmt.Errorf("file %s: %w", f.name(), err)
		}
		return nil, nil
	})
	c.added.sort()
	c.removed.sort()
	return err
}
