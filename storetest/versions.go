package storetest

import (
	"context"
	"errors"
	"fmt"

	"github.com/inputformat/inputformat"
)

// versionSize fits a socket's buffers, since a server may hold writes back while it sends.
const versionSize = 20_000

// A change replaces an object.
type change struct {
	name string
	data []byte // nil deletes it
}

func checkVersions(ctx context.Context, f *fixture) error {
	for _, c := range []change{
		{"an overwrite of the same size", noise("same", versionSize)},
		{"a longer overwrite", noise("longer", 2*versionSize)},
		{"a shorter overwrite", noise("shorter", 10)},
		{"a delete", nil},
	} {
		if err := f.expectPinned(ctx, c); err != nil {
			return fmt.Errorf("with %s: %w", c.name, err)
		}
	}
	return nil
}

func (f *fixture) expectPinned(ctx context.Context, c change) error {
	const key = "object"
	old := noise(c.name, versionSize)
	stated, err := f.putAndStat(ctx, key, old)
	if err != nil {
		return err
	}
	listed, err := f.expectListing(ctx, inputformat.ListRequest{Prefix: stated.URL})
	if err != nil {
		return err
	}

	// A part is used as it arrives, so no error at its end can take wrong bytes back.
	part := span{stated, 1, versionSize}
	err = f.expectNoWrongBytes(ctx, part, old, func() error { return f.apply(c, key) })
	if err != nil {
		return fmt.Errorf("the open body of %v: %w", part, err)
	}

	for _, o := range append(listed.objects(), stated) {
		if o.URL != stated.URL {
			continue
		}
		for _, s := range []span{whole(o), {o, 0, 5}, {o, versionSize - 5, versionSize}} {
			if err := f.expectOldOrGone(ctx, s, old, c); err != nil {
				return err
			}
		}
	}
	if c.data == nil {
		if err := f.expectAbsent(ctx, stated.URL); err != nil {
			return err
		}
	}
	return f.expectReadable(ctx)
}

func (f *fixture) apply(c change, key string) error {
	if c.data == nil {
		return f.remove(key)
	}
	return f.put(key, c.data)
}

// expectOldOrGone gets a span of a version that has been replaced.
func (f *fixture) expectOldOrGone(ctx context.Context, s span, old []byte, c change) error {
	err := f.expectBytes(ctx, s, old)
	isGone := errors.Is(err, inputformat.ErrChanged) || isMissingObject(err)
	mustBeKept := s.object.VersionID != "" && c.data != nil
	switch {
	case err == nil:
		return nil
	case mustBeKept:
		return fmt.Errorf("the VersionID %q must outlast it: %w", s.object.VersionID, err)
	case !isGone:
		return fmt.Errorf("want the old bytes, ErrChanged or ErrNotFound: %w", err)
	}
	return nil
}
