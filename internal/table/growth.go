package table

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"

	"github.com/inputformat/inputformat"
)

// A Place names a snapshot for good. Its JSON is the Snapshot of an [inputformat.Mark].
type Place struct {
	Kind     string `json:"kind"`
	Table    string `json:"table"` // the id that it was created with
	Snapshot int64  `json:"snapshot"`
}

// Rewritten returns the error for a table that cannot be read on from where it was left.
func Rewritten(format string, args ...any) error {
	return fmt.Errorf("%w: %s; to read it anew, start with another state", inputformat.ErrRewritten, fmt.Sprintf(format, args...))
}

// keepToGrowth narrows Files to what earlier reads have left.
func (s *Snapshot) keepToGrowth(since func(string) (inputformat.Mark, error)) error {
	if since == nil || s.Place == (Place{}) {
		return nil
	}
	mark, err := since(JSON(s.Place))
	if err != nil {
		return err
	}
	var from Place
	if json.Unmarshal([]byte(mark.Snapshot), &from) != nil || from.Kind != s.Place.Kind || from.Table != s.Place.Table {
		return Rewritten("another table has taken its place")
	}
	if from == s.Place && !mark.IsRead {
		return nil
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
