package formattest

import (
	"context"
	"io"
	"sync"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/text"
)

// watchedStore remembers the buffers that the top of an object is read into. Those
// are always the library's. Any other may be a format's own, given to ReadAt.
type watchedStore struct {
	inputformat.Store

	mu      sync.Mutex
	buffers [][]byte
}

func (s *watchedStore) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	body, err := s.Store.Get(ctx, o, start, end)
	if err != nil || start > 0 {
		return body, err
	}
	return watchedBody{body, s}, nil
}

// overwrite changes every byte that was read. The reader must be closed.
func (s *watchedStore) overwrite() {
	for _, buf := range s.buffers {
		for i := range buf {
			buf[i]++
		}
	}
}

type watchedBody struct {
	io.ReadCloser
	store *watchedStore
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.store.mu.Lock()
	defer b.store.mu.Unlock()
	b.store.buffers = append(b.store.buffers, p[:n])
	return n, err
}

// overwriteDecoded fills the buffer that a codec gave back last. All codecs decode
// into buffers from one pool, so it reads a line under one that makes up its text.
func overwriteDecoded() error {
	const url = "mem://sample/filler"
	filling := &codec.Codec{Name: "filler", NewReader: func(io.Reader, codec.Budget) (io.ReadCloser, error) {
		return io.NopCloser(filler{}), nil
	}}
	in := &inputformat.Input[text.View]{Store: memstore.Store{url: {0}}, Format: text.Views{Codecs: codec.Set{Force: filling}}}
	whole := inputformat.Object{URL: url, Size: 1}.Range(0, 1)
	r, err := in.Open(context.Background(), inputformat.Split{Ranges: []inputformat.Range{whole}})
	if err != nil {
		return err
	}
	defer r.Close()
	r.Next()
	return r.Err()
}

// filler is lines without end.
type filler struct{}

func (filler) Read(p []byte) (int, error) {
	n := copy(p, "overwritten\n")
	for n < len(p) {
		n += copy(p[n:], p[:n])
	}
	return n, nil
}
