// Package memstore is a store in a map, for checking formats without a server.
package memstore

import (
	"bytes"
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
)

// Store maps URLs to contents, which must not change.
type Store map[string][]byte

// List implements [inputformat.Store], in a single page.
func (s Store) List(ctx context.Context, req inputformat.ListRequest) (page inputformat.Page, _ error) {
	for _, url := range slices.Sorted(maps.Keys(s)) {
		below, inside := strings.CutPrefix(url, req.Prefix)
		if !inside || url <= req.After {
			continue
		}
		if dir, _, nested := strings.Cut(below, "/"); nested && req.Delimited {
			page.Dirs = append(page.Dirs, req.Prefix+dir+"/")
		} else {
			o, _ := s.Stat(ctx, url) // it is there
			page.Objects = append(page.Objects, o)
		}
	}
	page.Dirs = slices.Compact(page.Dirs)
	return page, nil
}

// Stat implements [inputformat.Store].
func (s Store) Stat(_ context.Context, url string) (inputformat.Object, error) {
	data, ok := s[url]
	if !ok {
		return inputformat.Object{}, inputformat.ErrNotFound
	}
	return inputformat.Object{URL: url, Size: int64(len(data)), ETag: "fixed"}, nil
}

// Get implements [inputformat.Store].
func (s Store) Get(_ context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	data, ok := s[o.URL]
	if !ok {
		return nil, inputformat.ErrNotFound
	}
	return io.NopCloser(bytes.NewReader(data[start:end])), nil
}
