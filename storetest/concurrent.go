package storetest

import (
	"context"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"
)

const callers = 8

func checkConcurrency(ctx context.Context, f *fixture) error {
	for i := range callers {
		key := fmt.Sprint(i)
		if err := f.put(key, noise(key, 50_000)); err != nil {
			return err
		}
	}
	if err := f.expectSeparateBodies(ctx); err != nil {
		return fmt.Errorf("with several bodies open: %w", err)
	}
	var group errgroup.Group
	for range callers {
		group.Go(func() error { return f.expectReadable(ctx) })
	}
	return group.Wait()
}

// expectSeparateBodies reads bodies by turns on one goroutine, so that a shared
// cursor or buffer shows whatever the scheduler does.
func (f *fixture) expectSeparateBodies(ctx context.Context) error {
	const turn, turns = 5000, 4
	var spans []span
	var bodies []io.Reader
	for i := range int64(4) {
		o, err := f.stat(ctx, f.dir+fmt.Sprint(i/2)) // two of each object
		if err != nil {
			return err
		}
		s := span{o, i * turn, o.Size}
		body, err := f.open(ctx, s)
		if err != nil {
			return fmt.Errorf("%v: %w", s, err)
		}
		defer body.Close() // before its end, as when a reader stops
		spans, bodies = append(spans, s), append(bodies, body)
	}
	for at := 0; at < turn*turns; at += turn {
		for i, s := range spans {
			want := s.of(f.held[s.object.URL])[at : at+turn]
			if err := expectNext(bodies[i], want); err != nil {
				return fmt.Errorf("%v: %w", s, err)
			}
		}
	}
	return nil
}
