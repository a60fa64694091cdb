package memo

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/inputformat/inputformat/internal/budget"
)

const mib = 1 << 20

// taking loads a value of some size, with twice that in hand meanwhile.
func taking(t *testing.T, a *budget.Account, size int64) Load {
	return func() (any, int64, error) {
		defer a.Give(2 * size)
		return size, size, a.Take(t.Context(), 2*size)
	}
}

func TestALoaderDoesNotWaitForTheOldestThatWaitsForIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := budget.New(256*mib, 16)
		m, group := New(b, 0), b.NewGroup(time.Hour)
		oldest, loader := group.Open(), group.Open()
		if err := oldest.Take(t.Context(), b.ForClaims()); err != nil {
			t.Fatal(err)
		}
		loaded := make(chan error)
		go func() {
			_, err := m.Get(t.Context(), loader, "key", taking(t, loader, 20*mib))
			loaded <- err
		}()
		synctest.Wait()
		go func() {
			_, err := m.Get(t.Context(), oldest, "key", nil)
			loaded <- err
		}()
		for range 2 {
			select {
			case err := <-loaded:
				if err != nil {
					t.Error(err)
				}
			case <-time.After(time.Minute):
				t.Fatal("each waits for the other")
			}
		}
	})
}

func TestAValueIsClaimedForAsLongAsItIsKept(t *testing.T) {
	b := budget.New(256*mib, 16)
	m, group := New(b, mib), b.NewGroup(time.Hour)
	loader := group.Open()
	fits := func(n int64) bool {
		other := group.Open()
		defer other.Close()
		return other.TryTake(n)
	}
	use, err := m.Get(t.Context(), loader, "large", taking(t, loader, 40*mib))
	if err != nil || fits(b.ForClaims()-39*mib) || !fits(b.ForClaims()-40*mib) {
		t.Errorf("while it is in use, the value takes other than its size; %v", err)
	}
	use.Release()
	again, againErr := m.Get(t.Context(), loader, "large", nil) // the last one stays, whatever its size
	again.Release()
	_, err = m.Get(t.Context(), loader, "small", taking(t, loader, mib))
	if err := errors.Join(againErr, err); err != nil || !fits(b.ForClaims()-mib) {
		t.Errorf("the idle value has not made room; %v", err)
	}
}
