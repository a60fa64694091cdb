package avro

import (
	"errors"
	"fmt"

	"github.com/inputformat/inputformat"
)

var errNoRoom = errors.New("there is no memory to spare")

// needed is a budget for what cannot be done with less, such as all of a block of Snappy.
type needed struct {
	src  *inputformat.Source
	size int64
}

func (b *needed) MaxScratch() int64 { return b.src.MaxScratch() }

func (b *needed) Reserve(n int64) error {
	if n > b.src.MaxNeed() {
		err := fmt.Errorf("%w: a block needs %d bytes, and the memory budget allows %d", inputformat.ErrTooLarge, n, b.src.MaxNeed())
		return inputformat.Advise(err, inputformat.RaiseMemory(3*n)) // n may be that of the stored bytes alone
	}
	for b.size < n {
		more := min(n-b.size, b.MaxScratch())
		if err := b.src.NewClaim().Reserve(more); err != nil {
			return err
		}
		b.size += more
	}
	return nil
}
