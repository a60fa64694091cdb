// Package writing has what both a job's state and its sink need to write to a store: calls that are retried, a check
// that the store honours conditional writes, and a lock for local files.
package writing

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/retry"
)

// ErrConflict says that two runs have met.
var ErrConflict = errors.New("another run is using this state")

// A Store is the part of [inputformat.WritableStore] that a state needs.
type Store interface {
	inputformat.Store
	Put(ctx context.Context, url string, data []byte, etag string) (string, error)
	Delete(ctx context.Context, url string) error
}

// A Client retries the calls of a store, and locates their errors. It is safe for concurrent use.
type Client struct {
	inputformat.Tuning
	once          Store
	usual, silent *retry.Retrier
}

// NewClient takes a tuning whose defaults are filled in.
func NewClient(store Store, t inputformat.Tuning) *Client {
	const longestSilence = 5 * time.Minute
	gate := retry.NewGate(t.Requests)
	return &Client{
		Tuning: t, once: store,
		usual:  &retry.Retrier{Patience: t.RetryFor, Stall: t.StallTimeout, Logger: t.Logger, Gate: gate},
		silent: &retry.Retrier{Patience: t.RetryFor, Stall: max(t.StallTimeout, longestSilence), Logger: t.Logger, Gate: gate},
	}
}

// Do repeats a call until it succeeds or fails for good.
func (c *Client) Do(ctx context.Context, url string, try func(context.Context) error) error {
	return do(ctx, c.usual, url, try)
}

// DoSlow is Do for a call that is silent while the store works on it, as a copy is.
func (c *Client) DoSlow(ctx context.Context, url string, try func(context.Context) error) error {
	return do(ctx, c.silent, url, try)
}

func do(ctx context.Context, r *retry.Retrier, url string, try func(context.Context) error) error {
	return At(url, r.Do(ctx, retry.Request{URL: url, Try: func(ctx context.Context, _ func()) error { return try(ctx) }}))
}

// Stat is [inputformat.Store.Stat].
func (c *Client) Stat(ctx context.Context, url string) (inputformat.Object, error) {
	return inputformat.Stat(ctx, c.once, url, c.Tuning)
}

// Read returns all of an object.
func (c *Client) Read(ctx context.Context, o inputformat.Object) ([]byte, error) {
	r := inputformat.NewRangeReader(ctx, c.once, o, c.Tuning)
	defer r.Close()
	data := make([]byte, o.Size)
	_, err := io.ReadFull(r, data)
	return data, err
}

// Put is [inputformat.WritableStore.Put]. A write whose answer was lost is repeated, and then fails because of itself.
func (c *Client) Put(ctx context.Context, url string, data []byte, etag string) (stored string, err error) {
	err = c.Do(ctx, url, func(ctx context.Context) error {
		stored, err = c.once.Put(ctx, url, data, etag)
		return err
	})
	return stored, err
}

// Delete is [inputformat.WritableStore.Delete].
func (c *Client) Delete(ctx context.Context, url string) error {
	return c.Do(ctx, url, func(ctx context.Context) error { return c.once.Delete(ctx, url) })
}

// List returns the objects whose URLs start with a prefix. It leaves out the markers of directories.
func (c *Client) List(ctx context.Context, prefix string) (objects []inputformat.Object, _ error) {
	for req := (inputformat.ListRequest{Prefix: prefix}); ; {
		var page inputformat.Page
		err := c.Do(ctx, prefix, func(ctx context.Context) (err error) {
			page, err = c.once.List(ctx, req)
			return err
		})
		for _, o := range page.Objects {
			if !strings.HasSuffix(o.URL, "/") {
				objects = append(objects, o)
			}
		}
		req.Token = page.Token
		if err != nil || req.Token == "" {
			return objects, err
		}
	}
}

// HeedsConditions makes two writes to probe that the store must refuse. So it also shows that the place may be written.
func (c *Client) HeedsConditions(ctx context.Context, probe string) (bool, error) {
	if IsLocal(probe) {
		return true, nil
	}
	write := func(etag string) error {
		_, err := c.Put(ctx, probe, []byte("probe\n"), etag)
		return err
	}
	err := write("")
	if err == nil { // so there was no probe yet
		err = write("")
	}
	if errors.Is(err, inputformat.ErrChanged) {
		err = write(strings.Repeat("0", 32))
	}
	switch {
	case errors.Is(err, inputformat.ErrChanged):
		return true, nil
	case errors.Is(err, errors.ErrUnsupported):
		return false, nil
	}
	return false, err
}

// At says which object an error is about. It returns nil for nil.
func At(url string, err error) error {
	if err == nil {
		return nil
	}
	return &inputformat.Error{URL: url, Offset: -1, Err: err}
}
