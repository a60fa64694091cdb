package fetch

import (
	"slices"
	"testing"

	"github.com/inputformat/inputformat/internal/budget"
	"github.com/inputformat/inputformat/internal/retry"
)

func TestAStreamWaitsInThePlaceOfTheOneBesideIt(t *testing.T) {
	c := NewPool(&retry.Retrier{Gate: retry.NewGate(1)}, budget.New(1<<20, 1), 1<<10, 1).NewConsumer()
	open := func() *Stream { return c.Open(t.Context(), Object{}, 0, 0, false) } // which wants nothing
	first, second := open(), open()
	late, later := second.OpenBeside(t.Context(), 0, 0), first.OpenBeside(t.Context(), 0, 0)
	if !slices.Equal(c.waiting, []*Stream{first, later, second, late}) {
		t.Error("the streams wait in another order")
	}
}
