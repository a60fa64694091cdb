package table

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/tablehook"
)

// A Place names a snapshot for good. Its JSON is a snapshot of a [tablehook.Position].
type Place struct {
	Kind     string `json:"kind"`
	Table    string `json:"table"` // the id that it was created with
	Snapshot int64  `json:"snapshot"`
}

func (p Place) at(snapshot int64) Place { return Place{p.Kind, p.Table, snapshot} }

// Rewritten returns the error for a table that cannot be read on from where it was left.
func Rewritten(format string, args ...any) error {
	return fmt.Errorf("%w: %s; to read it anew, start with another state", inputformat.ErrRewritten, fmt.Sprintf(format, args...))
}

// keepToGrowth narrows Files to what earlier reads have left.
func (s *Snapshot) keepToGrowth(since func(string) (tablehook.Position, error)) error {
	mark, err := since(JSON(s.Place))
	if err != nil {
		return err
	}
	var from, seen Place
	if errors.Join(json.Unmarshal([]byte(mark.From), &from), json.Unmarshal([]byte(mark.Seen), &seen)) != nil || s.Place.at(from.Snapshot) != from {
		return Rewritten("another table has taken its place")
	}
	if err := s.Follows(seen.Snapshot); err != nil || from == s.Place && !mark.IsRead {
		return err
	}
	s.Files = func(ctx context.Context, filter *Filter) iter.Seq2[File, error] {
		parts := []iter.Seq2[File, error]{s.FilesAt(ctx, filter, from.Snapshot), s.AddedSince(ctx, filter, from.Snapshot)}
		if mark.IsRead {
			parts = parts[1:]
		}
		return func(yield func(File, error) bool) {
			for _, files := range parts {
				for file, err := range files {
					if !yield(file, err) || err != nil {
						return
					}
				}
			}
		}
	}
	return nil
}
