package storetest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/inputformat/inputformat"
)

// largeSize is more than the usual buffers hold, and a multiple of none.
const largeSize = 300_007

func checkRanges(ctx context.Context, f *fixture) error {
	for _, size := range []int64{1, 5, largeSize} {
		key := fmt.Sprint(size)
		data := noise(key, int(size))
		o, err := f.putAndStat(ctx, key, data)
		if err != nil {
			return err
		}
		cuts := []int64{0, 1, size / 2, size - 1, size}
		for _, start := range cuts {
			for _, end := range cuts {
				if start >= end {
					continue
				}
				ofTable := inputformat.Object{URL: o.URL, Size: o.Size, ETag: inputformat.AnyETag}
				if err := cmp.Or(f.expectBytes(ctx, span{o, start, end}, data), f.expectBytes(ctx, span{ofTable, start, end}, data)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func checkModified(ctx context.Context, f *fixture) error {
	o, err := f.putAndStat(ctx, "object", noise("modified", 10))
	if err != nil {
		return err
	}
	l, err := f.expectListing(ctx, inputformat.ListRequest{Prefix: o.URL})
	if err != nil {
		return err
	}
	for _, listed := range l.objects() {
		if listed.Modified.IsZero() && !o.Modified.IsZero() {
			return fmt.Errorf("the time of %q is known to Stat, but not to a listing", o.URL)
		}
	}
	for _, s := range []span{whole(o), {o, 2, 5}} {
		if err := f.expectModified(ctx, s); err != nil {
			return fmt.Errorf("%v: %w", s, err)
		}
	}
	return nil
}

func (f *fixture) expectModified(ctx context.Context, s span) error {
	body, err := f.open(ctx, s)
	if err != nil {
		return err
	}
	defer body.Close()
	dated, ok := body.(interface{ Modified() time.Time })
	if !ok {
		return nil
	}
	got, want := dated.Modified(), s.object.Modified
	if got.Sub(want).Abs() >= time.Second { // HTTP's dates have no fractions
		return fmt.Errorf("the body was modified at %v, but Stat says %v", got, want)
	}
	return nil
}

// expectReadable reads all that is held, both as it is listed and as Stat describes it.
func (f *fixture) expectReadable(ctx context.Context) error {
	l, err := f.expectListing(ctx, inputformat.ListRequest{Prefix: f.dir})
	if err != nil {
		return err
	}
	for _, listed := range l.objects() {
		if listed.Size == 0 {
			continue
		}
		stated, err := f.stat(ctx, listed.URL)
		if err != nil {
			return err
		}
		for _, o := range []inputformat.Object{listed, stated} {
			if err := f.expectBytes(ctx, whole(o), f.held[o.URL]); err != nil {
				return err
			}
		}
	}
	return nil
}

// A span is the arguments of a Get.
type span struct {
	object     inputformat.Object
	start, end int64
}

func whole(o inputformat.Object) span { return span{o, 0, o.Size} }

func (s span) of(data []byte) []byte { return data[s.start:s.end] }

func (s span) String() string {
	return fmt.Sprintf("Get(%q, %d, %d)", s.object.URL, s.start, s.end)
}

// open tells the store no more of the object than a split carries.
func (f *fixture) open(ctx context.Context, s span) (io.ReadCloser, error) {
	o := inputformat.Object{URL: s.object.URL, Size: s.object.Size, ETag: s.object.ETag, VersionID: s.object.VersionID}
	return f.Store.Get(ctx, o, s.start, s.end)
}

// expectBytes gets a span of the version that holds data.
func (f *fixture) expectBytes(ctx context.Context, s span, data []byte) error {
	body, err := f.open(ctx, s)
	if err == nil {
		err = expectRest(body, s.of(data))
		err = errors.Join(err, body.Close())
	}
	if err != nil {
		return fmt.Errorf("%v: %w", s, err)
	}
	return nil
}

// errWrongBytes tells a body that misleads from one that fails.
var errWrongBytes = errors.New("wrong bytes")

// expectNext reads len(want) bytes of a body.
func expectNext(body io.Reader, want []byte) error {
	return expectRest(io.LimitReader(body, int64(len(want))), want)
}

// expectRest reads a body to its end.
func expectRest(body io.Reader, want []byte) error {
	got, err := io.ReadAll(io.LimitReader(body, int64(len(want))+1))
	switch {
	case len(got) > len(want):
		return fmt.Errorf("%w: the body goes on past its end", errWrongBytes)
	case !bytes.HasPrefix(want, got):
		return fmt.Errorf("%w: they are of another place or version", errWrongBytes)
	case errors.Is(err, io.EOF):
		return fmt.Errorf("the body must end in io.EOF itself, not in %w", err)
	case err != nil:
		return fmt.Errorf("reading the body: %w", err)
	case len(got) < len(want):
		return fmt.Errorf("%w: the body ends %d short, without an error", errWrongBytes, len(want)-len(got))
	}
	return nil
}

// expectNoWrongBytes disturbs a body after its first byte. It may then fail, but not mislead.
func (f *fixture) expectNoWrongBytes(ctx context.Context, s span, data []byte, disturb func() error) error {
	body, err := f.open(ctx, s)
	if err != nil {
		return err
	}
	defer body.Close()
	want := s.of(data)
	if err := expectNext(body, want[:1]); err != nil {
		return err
	}
	if err := disturb(); err != nil {
		return err
	}
	err = expectRest(body, want[1:])
	if errors.Is(err, errWrongBytes) {
		return err
	}
	return nil
}
