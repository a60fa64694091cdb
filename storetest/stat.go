package storetest

import (
	"context"
	"errors"
	"fmt"

	"github.com/inputformat/inputformat"
)

func checkStat(ctx context.Context, f *fixture) error {
	if err := f.putAll("object", "dir/object"); err != nil {
		return err
	}
	if _, err := f.putAndStat(ctx, "empty", nil); err != nil {
		return err
	}
	for _, key := range []string{"none", "none/object", "obj", "object/below", "dir"} {
		if err := f.expectAbsent(ctx, f.dir+key); err != nil {
			return err
		}
	}
	return nil
}

// stat describes an object that is held.
func (f *fixture) stat(ctx context.Context, url string) (inputformat.Object, error) {
	o, err := f.Store.Stat(ctx, url)
	size := int64(len(f.held[url]))
	switch {
	case err != nil:
		return o, fmt.Errorf("Stat(%q): %w", url, err)
	case o.URL != url || o.Size != size:
		return o, fmt.Errorf("Stat(%q) gives %q of %d bytes, but it has %d", url, o.URL, o.Size, size)
	}
	return o, nil
}

func (f *fixture) expectAbsent(ctx context.Context, url string) error {
	_, err := f.Store.Stat(ctx, url)
	switch {
	case err == nil:
		return fmt.Errorf("Stat(%q) finds an object where there is none", url)
	case !isMissingObject(err):
		return fmt.Errorf("Stat(%q) must fail with ErrNotFound, and not ErrNoBucket: %w", url, err)
	}
	return nil
}

// isMissingObject leaves out a missing bucket, which no reader may skip.
func isMissingObject(err error) bool {
	return errors.Is(err, inputformat.ErrNotFound) && !errors.Is(err, inputformat.ErrNoBucket)
}
