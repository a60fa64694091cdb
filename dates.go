package inputformat

import (
	"fmt"

	"github.com/inputformat/inputformat/internal/dates"
	"github.com/inputformat/inputformat/internal/listing"
)

// Dates accepts what lies in the directories yyyy/mm/dd, or yyyy/mm/dd/hh, from first to last.
// They may stand at any depth, as AWS's logs have them below accounts and regions.
// Other months, days and hours are pruned unlisted.
//
// Both ends are included. Each is a day such as 2026-03-01, an hour such as 2026-03-01T07, a
// month, a year, or empty for no bound. An object outside such directories is left out,
// and if no path has any, the listing fails.
func Dates(first, last string) Filter {
	span, err := dates.NewSpan(first, last)
	if err != nil {
		return Filter{err: fmt.Errorf("dates: %w", err)}
	}
	object := func(o Object, rel string) (bool, error) { return span.Object(keyAndBase(o.URL, rel)) }
	dir := func(url, rel string) listing.Visit {
		switch all, none := span.Dir(keyAndBase(url, rel)); {
		case all:
			return listing.VisitAll
		case none:
			return listing.VisitNone
		}
		return listing.VisitEach
	}
	f := objectTest{object: object, dir: dir}.filter(nil)
	f.hasDates = true
	return f
}

func keyAndBase(url, rel string) (key string, base int) {
	key = url[len(listing.Root(url)):]
	return key, len(key) - len(rel)
}

// watching returns f, which also shows a watch all that it is asked about, if it has dates.
func (f Filter) watching(w *dates.Watch) Filter {
	if !f.hasDates {
		return f
	}
	see := func(url string, isObject bool) { w.See(url[len(listing.Root(url)):], isObject) }
	watcher := objectTest{
		object: func(o Object, _ string) (bool, error) {
			see(o.URL, true)
			return true, nil
		},
		dir: func(url, _ string) listing.Visit {
			see(url, false)
			return listing.VisitAll
		},
	}
	return All(watcher.filter(nil), f)
}
