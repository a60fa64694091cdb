package delta

import (
	"context"
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
)

// A reference leads a reader to a snapshot, or to one of its files.
type reference struct {
	Root    string `json:"root"`
	Version int64  `json:"version"`
	File    string `json:"file,omitempty"`
}

func (s *snapshot) reference(file string) string {
	return table.JSON(reference{s.root, s.version, file})
}

func follow(ctx context.Context, lake table.Lake, to reference) (*snapshot, error) {
	s, err := newLog(lake, to.Root).snapshot(ctx, to.Version)
	return s, table.At(to.Root, err)
}

func resolveSchema(ctx context.Context, lake table.Lake, text string) (*table.Schema, error) {
	var to reference
	if err := table.Resolve(text, &to); err != nil {
		return nil, err
	}
	s, err := follow(ctx, lake, to)
	if err != nil {
		return nil, err
	}
	return s.schema, nil
}

// resolveDeletes finds a large vector that is in the log itself.
func resolveDeletes(src *inputformat.Source, lake table.Lake, text string) (*table.Deletes, error) {
	var to reference
	if err := table.Resolve(text, &to); err != nil {
		return nil, err
	}
	url := to.File
	to.File = ""
	all, err := inputformat.OnceFor(src, to, func(claim *inputformat.Claim) (map[string]*table.Deletes, error) {
		s, err := follow(src.Context(), lake, to)
		if err != nil {
			return nil, err
		}
		return s.referencedDeletes(src.Context(), claim)
	})
	if err == nil && all[url] == nil {
		err = fmt.Errorf("%w: version %d of its table has no such file", inputformat.ErrBadSplit, to.Version)
	}
	return all[url], err
}

// referencedDeletes returns, by their files, those that no split carries.
func (s *snapshot) referencedDeletes(ctx context.Context, claim *inputformat.Claim) (map[string]*table.Deletes, error) {
	all, size := map[string]*table.Deletes{}, 0
	for file, err := range s.files(ctx, &table.Filter{}) {
		if err == nil && file.IsReferenced() {
			all[file.URL], size = file.Deletes, size+len(file.URL)+len(file.Deletes.Vector.Inline)
			err = claim.Reserve(int64(size))
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}
