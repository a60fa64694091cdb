package listing

import (
	"fmt"

	"github.com/inputformat/inputformat/internal/committed"
	"github.com/inputformat/inputformat/internal/glob"
)

// An inventory is a listing that somebody else has made, of whole buckets and in no order.
type inventory[O any] struct {
	buckets map[string]*target[O]
	markers committed.Scanner
}

// wouldList reports whether a listing of its bucket would come to an entry of an inventory.
// No order tells which files a log covers, so any marker among the wanted directories is a refusal.
func (l *Listing[O]) wouldList(e Entry[O]) (bool, error) {
	t, err := l.bucketOf(e.URL)
	if err != nil {
		return false, err
	}
	if l.Prober != nil {
		l.inventory.markers.See(e.URL)
	}
	for _, sign := range l.inventory.markers.Take() {
		if sign.Kind == committed.MaybeIceberg || l.descend(t, t.base, sign.Dir).closed() {
			continue
		}
		why := fmt.Errorf("it has %s, so some of its files may be deleted or uncommitted, and an inventory does not tell which; "+
			"leave this directory out, and read it by its path", sign.Marker)
		if err := l.Sieve.Report(committed.Finding{Dir: sign.Dir, Why: why, Refused: true}); err != nil {
			return false, err
		}
	}
	return l.matches(l.descend(t, t.base, e.URL), e), nil
}

func (l *Listing[O]) bucketOf(url string) (*target[O], error) {
	root := Root(url)
	if t := l.inventory.buckets[root]; t != nil {
		return t, nil
	}
	if l.inventory.buckets == nil {
		l.inventory.buckets = map[string]*target[O]{}
	}
	t := &target[O]{path: glob.Escape(root)}
	l.inventory.buckets[root] = t
	return t, l.parseTarget(t)
}
