package formattest

import (
	"context"
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
)

// keptRounds is how often records are kept. Once is not enough, since a sync.Pool
// need not hand out the buffer that it was last given.
const keptRounds = 24

// checkKept returns an error if a record changes after it was delivered.
func (c *checker[T]) checkKept() error {
	for round := range int64(keptRounds) {
		if err := c.tryKeeping(int64(len(c.data)) * round / keptRounds); err != nil {
			return fmt.Errorf("keeping records: %w", err)
		}
	}
	return nil
}

// tryKeeping keeps all records, overwrites the library's buffers, and then reads
// from an offset, so that a pool of the format's own gets other records than it held.
func (c *checker[T]) tryKeeping(offset int64) error {
	store := &watchedStore{Store: memstore.Store{c.url: c.data}}
	records, err := c.keep(store)
	if err != nil {
		return err
	}
	store.overwrite()
	if err := overwriteDecoded(); err != nil {
		return err
	}
	// The next read may put back the very bytes that were overwritten.
	if err := unchanged(records); err != nil {
		return err
	}
	o := c.object()
	tail := inputformat.Split{Ranges: []inputformat.Range{o.Range(offset, o.Size)}}
	if _, _, err := c.read(tail, 0, 1); err != nil {
		return err
	}
	return unchanged(records)
}

// kept is a record, and how it was shown on delivery.
type kept struct {
	record any
	was    string
}

func (c *checker[T]) keep(store inputformat.Store) (records []kept, _ error) {
	in := &inputformat.Input[T]{Store: store, Format: c.format}
	in.ChunkSize = int64(len(c.data)) // one request, so that the store sees every byte's buffer
	r, err := in.Open(context.Background(), c.cutAt())
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for r.Next() {
		records = append(records, kept{r.Record(), show(r.Record())})
	}
	return records, r.Err()
}

func unchanged(records []kept) error {
	for i, k := range records {
		now := show(k.record)
		if now != k.was {
			err := fmt.Errorf("record %d was %.200s, and became %.200s while the caller kept it: it needs memory of its own", i+1, k.was, now)
			return inputformat.Advise(err, inputformat.Remedy{When: "if the format lends its records", Field: "Layout.Lends"})
		}
	}
	return nil
}
