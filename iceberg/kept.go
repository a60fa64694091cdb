package iceberg

import (
	"context"
	"slices"

	"github.com/inputformat/inputformat"
)

// keptEntries spare a [feed] from reading all the manifests of data again for each commit that has deletes.
type keptEntries struct {
	byManifest map[string][]inputformat.Located[entry]
}

// entries is [snapshot.entries] with statistics. It keeps these manifests, as far as they fit, and forgets any others.
func (k *keptEntries) entries(ctx context.Context, s *snapshot, manifests []*manifest) entries {
	return func(yield func(inputformat.Located[entry], error) bool) {
		kept, room := map[string][]inputformat.Located[entry]{}, s.lake.Room()/2
		var unread []*manifest
		for _, m := range manifests {
			all, isKept := k.byManifest[m.Path]
			if !isKept {
				unread = append(unread, m)
				continue
			}
			kept[m.Path] = all
			for _, e := range all {
				room -= e.Record.memory()
				if !yield(e, nil) {
					return
				}
			}
		}
		k.byManifest = nil // until the new ones are whole
		for e, err := range s.entries(ctx, unread, true) {
			if !yield(e, err) || err != nil {
				return
			}
			path := e.Record.manifest.Path
			room -= e.Record.memory()
			if room > 0 {
				kept[path] = append(kept[path], e)
			} else {
				delete(kept, path)
			}
		}
		k.byManifest = kept
	}
}

func (e *entry) memory() int64 {
	const perEntry, perStatistic = 768, 64
	size := perEntry + len(e.File.Path) + perStatistic*(len(e.File.Lower)+len(e.File.Upper)+len(e.File.Nulls))
	for _, bound := range slices.Concat(e.File.Lower, e.File.Upper) {
		size += len(bound.Value)
	}
	return int64(size)
}
