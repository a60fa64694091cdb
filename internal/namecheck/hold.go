package namecheck

import (
	"cmp"
	"fmt"
	"iter"
)

const (
	// So many objects wait while a name is in doubt, so that a small input fails before its first record.
	maxHeldBack = 100
	// perHeldObject is about the memory that an object takes meanwhile.
	perHeldObject = 320
)

// A Hold says how long a plan's objects wait while a name may yet prove to be mistyped.
type Hold struct {
	most int // objects
	// isForGood is set for the first run of an incremental job, which commits what it reads. No object then passes while there is doubt.
	isForGood bool
}

// Briefly is the hold of a read that commits nothing by itself.
func Briefly() Hold { return Hold{most: maxHeldBack} }

// Within is the hold of an incremental job, which may take so many bytes.
func Within(memory int64, isFirstRun bool) Hold {
	return Hold{most: int(memory / perHeldObject), isForGood: isFirstRun}
}

// holdBack passes items on, but keeps them back while doubt returns an error. Once too many have
// waited, it keeps no more. If verdict returns an error after the last item, that comes in place of the kept items.
func holdBack[Item any](items iter.Seq2[Item, error], h Hold, doubt, verdict func() error) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		var held []Item
		var none Item
		isHolding := true
		for item, err := range items {
			why := doubt()
			mustWait := why != nil && h.isForGood
			if mustWait && len(held) >= h.most {
				err = cmp.Or(err, fmt.Errorf("as far as its first %d objects show, %w", len(held), why))
			}
			if err != nil {
				if mustWait || yieldAll(held, yield) {
					yield(none, err)
				}
				return
			}
			held = append(held, item)
			isHolding = isHolding && (len(held) < h.most || mustWait)
			if isHolding && why != nil {
				continue
			}
			if !yieldAll(held, yield) {
				return
			}
			held = held[:0]
		}
		if err := verdict(); err != nil {
			yield(none, err)
		} else {
			yieldAll(held, yield)
		}
	}
}

func yieldAll[Item any](items []Item, yield func(Item, error) bool) bool {
	for _, item := range items {
		if !yield(item, nil) {
			return false
		}
	}
	return true
}
