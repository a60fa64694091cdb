// Package memstore is a store in a map, for checking formats without a server.
package memstore

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
)

// Store maps URLs to contents. Between calls, contents may be replaced or
// deleted, but not written to.
type Store map[string][]byte

// List implements [inputformat.Store], in a single page.
func (s Store) List(ctx context.Context, req inputformat.ListRequest) (page inputformat.Page, _ error) {
	if err := ctx.Err(); err != nil {
		return page, err
	}
	for _, url := range slices.Sorted(maps.Keys(s)) {
		below, inside := strings.CutPrefix(url, req.Prefix)
		name, _, nested := strings.Cut(below, "/")
		isDir := nested && req.Delimited
		if isDir {
			url = req.Prefix + name + "/"
		}
		switch {
		case !inside || url <= req.After:
		case isDir:
			page.Dirs = append(page.Dirs, url)
		default:
			page.Objects = append(page.Objects, object(url, s[url]))
		}
	}
	page.Dirs = slices.Compact(page.Dirs)
	return page, nil
}

// Stat implements [inputformat.Store].
func (s Store) Stat(ctx context.Context, url string) (inputformat.Object, error) {
	data, err := s.find(ctx, url)
	if err != nil {
		return inputformat.Object{}, err
	}
	return object(url, data), nil
}

// Get implements [inputformat.Store]. Tests also write ranges by hand, so an
// object whose ETag is not of this store's making is pinned by its size alone.
func (s Store) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	data, err := s.find(ctx, o.URL)
	if err != nil {
		return nil, err
	}
	isStale := strings.HasPrefix(o.ETag, etagPrefix) && o.ETag != etag(data)
	if isStale || o.Size != int64(len(data)) {
		return nil, inputformat.ErrChanged
	}
	return io.NopCloser(bytes.NewReader(data[start:end])), nil
}

func (s Store) find(ctx context.Context, url string) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	data, ok := s[url]
	if !ok {
		return nil, inputformat.ErrNotFound
	}
	return data, nil
}

func object(url string, data []byte) inputformat.Object {
	return inputformat.Object{URL: url, Size: int64(len(data)), ETag: etag(data)}
}

const etagPrefix = "crc-"

// etag covers only the two ends of large contents: each Get works it out again,
// and that must not show in the formats' benchmarks.
func etag(data []byte) string {
	n := min(len(data), 32<<10)
	head, tail := data[:n], data[len(data)-n:]
	return fmt.Sprintf("%s%08x", etagPrefix, crc32.Update(crc32.ChecksumIEEE(head), crc32.IEEETable, tail))
}
