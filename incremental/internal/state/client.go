package state

import (
	"context"
	"io"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/retry"
)

// A Store is as [incremental.Store] describes it.
type Store interface {
	inputformat.Store
	Put(ctx context.Context, url string, data []byte, etag string) (string, error)
	Delete(ctx context.Context, url string) error
}

// A client retries the calls of a store, and locates their errors.
type client struct {
	once    Store
	tuning  inputformat.Tuning
	retrier *retry.Retrier
}

func newClient(store Store, t inputformat.Tuning) *client {
	return &client{store, t, &retry.Retrier{Patience: t.RetryFor, Stall: t.StallTimeout, Logger: t.Logger, Gate: retry.NewGate(t.Requests)}}
}

func (c *client) do(ctx context.Context, url string, try func(context.Context) error) error {
	return at(url, c.retrier.Do(ctx, retry.Request{URL: url, Try: func(ctx context.Context, _ func()) error { return try(ctx) }}))
}

func (c *client) read(ctx context.Context, o inputformat.Object) ([]byte, error) {
	r := inputformat.NewRangeReader(ctx, c.once, o, c.tuning)
	defer r.Close()
	data := make([]byte, o.Size)
	_, err := io.ReadFull(r, data)
	return data, err
}

func (c *client) put(ctx context.Context, url string, data []byte, etag string) (stored string, err error) {
	err = c.do(ctx, url, func(ctx context.Context) error {
		stored, err = c.once.Put(ctx, url, data, etag)
		return err
	})
	return stored, err
}

func (c *client) delete(ctx context.Context, url string) error {
	return c.do(ctx, url, func(ctx context.Context) error { return c.once.Delete(ctx, url) })
}

func (c *client) list(ctx context.Context, dir string) (urls []string, _ error) {
	in := &inputformat.Input[struct{}]{
		Store: c.once, Paths: []string{inputformat.Escape(dir)}, Raw: true, Tuning: c.tuning,
		Skip: inputformat.Skip{Missing: true, Report: func(*inputformat.Error) {}},
	}
	for o, err := range in.ListStatus(ctx) {
		if err != nil {
			return nil, err
		}
		urls = append(urls, o.URL)
	}
	return urls, nil
}
