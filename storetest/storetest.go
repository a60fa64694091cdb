// Package storetest checks an [inputformat.Store] against its contract.
//
// A Store need not write, so a [Harness] tells the suite how to write what it is to find:
//
//	func TestStore(t *testing.T) {
//		bucket := newEmptyBucket(t)
//		err := storetest.Check(t.Context(), storetest.Harness{
//			Store: NewStore(bucket), Root: "my://bucket/",
//			Put: bucket.Put, Delete: bucket.Delete, PageSize: 1000,
//		})
//		if err != nil {
//			t.Fatal(err)
//		}
//	}
//
// Run it with the race detector, which sees most faults of concurrent use.
package storetest

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/inputformat/inputformat"
)

// A Harness is a store and the means to change what it holds.
type Harness struct {
	Store inputformat.Store
	// Root is the URL of an empty directory, and ends in a slash. The suite writes
	// below it, and does not clean up.
	Root string

	// Put makes or replaces an object, and Delete removes one. The store must show
	// the change once they return. They never overlap each other or a call to the
	// store, but a body may be open.
	Put    func(url string, data []byte) error
	Delete func(url string) error

	// PageSize is the most entries in a page of a listing, or 0 if there is only
	// ever one page. The suite writes more objects than that, so make it small if you can.
	PageSize int
	// PathKeys says that keys are kept as paths of a file system. That spares the
	// store keys which one cannot hold or tell apart: "a//b", "a/../b", "a" beside
	// "a/b" or "A", and two spellings of one accent.
	PathKeys bool
}

// Check returns an error unless the store does all of these. The error has a
// line for each that fails, which starts with its name.
//
//   - listing: it lists what Prefix, Delimited and After ask for, once each and
//     in byte order, unless its pages are Unordered. It may add empty objects
//     whose URLs end in a slash, as markers of directories. After always
//     starts with Prefix.
//   - paging: a token is enough to go on, and can be used again.
//   - keys: it takes every character of a key literally.
//   - stat: it describes objects, and fails with [inputformat.ErrNotFound] for all else.
//   - ranges: given only what a split carries, it returns exactly the bytes
//     asked for, and then io.EOF itself. So it does under [inputformat.AnyETag].
//   - versions: after an overwrite or a delete it returns the old bytes or an
//     error, also from a body that was open.
//   - modified: a body's Modified method, if it has one, agrees with Stat.
//   - cancellation: a call fails with the error of a context that has ended, and
//     a body that is cancelled does not pass for a complete one.
//   - concurrency: calls and open bodies do not disturb each other.
//   - writing: if it is an [inputformat.WritableStore], Put heeds its condition, an upload shows
//     nothing until it is finished and cannot be finished once it is aborted, and Move moves.
//
// Check retries nothing and causes no outage, so it cannot tell whether passing
// faults are marked as such.
func Check(ctx context.Context, h Harness) error {
	if h.Store == nil || h.Put == nil || h.Delete == nil {
		return errors.New("storetest: the harness needs a Store, Put and Delete")
	}
	if !strings.HasSuffix(h.Root, "/") {
		return fmt.Errorf("storetest: the root %q does not end in a slash", h.Root)
	}
	var failures []error
	for _, part := range []struct {
		name  string
		check func(context.Context, *fixture) error
	}{
		{"listing", checkListing},
		{"paging", checkPaging},
		{"keys", checkKeys},
		{"stat", checkStat},
		{"ranges", checkRanges},
		{"versions", checkVersions},
		{"modified", checkModified},
		{"cancellation", checkCancellation},
		{"concurrency", checkConcurrency},
		{"writing", checkWriting},
	} {
		err := part.check(ctx, newFixture(h, part.name))
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", part.name, err))
		}
	}
	return errors.Join(failures...)
}
