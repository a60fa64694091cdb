package incremental

import (
	"context"
	"errors"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/incremental/internal/state"
)

// Forget drops from the state the objects that are no longer under the input's paths, and returns
// how many versions it has dropped. It ignores the input's filters. An object that is put back
// later is read again. A path that matches nothing is an error, so that an unmounted disk is not
// taken for an empty directory.
//
// A state takes 16 bytes for each version, so few jobs need this. It is not for tables and manifests.
func (j *Job[T, V]) Forget(ctx context.Context) (int, error) {
	s, err := j.open(ctx)
	if err != nil {
		return 0, err
	}
	defer s.Close()
	if _, err := newSource(j.Input, s, j.Adopt); err != nil {
		return 0, s.Locate(err)
	}
	if len(j.Input.Paths) == 0 || len(s.Contents().Tables) > 0 {
		return 0, s.Locate(errors.New("only a listing of plain objects shows which can be forgotten"))
	}
	known, err := s.Load(ctx, nil)
	if err != nil {
		return 0, err
	}
	isThere := make([]bool, len(known))
	all := &inputformat.Input[T]{Store: j.Input.Store, Paths: j.Input.Paths, Hidden: true, Raw: true, Tuning: j.Input.Tuning}
	for o, err := range all.ListStatus(ctx) {
		if err != nil {
			return 0, err
		}
		for i, end := known.Versions(state.EntryOf(o)); i < end; i++ {
			isThere[i] = true
		}
	}
	kept := state.Entries(known[:0])
	for i, entry := range known {
		if isThere[i] {
			kept = append(kept, entry)
		}
	}
	if len(kept) == len(known) {
		return 0, nil
	}
	return len(known) - len(kept), s.Rewrite(ctx, s.Contents(), kept)
}
