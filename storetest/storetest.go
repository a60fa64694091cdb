// Package storetest checks an [inputformat.Store] against its contract.
//
// A Store need not be able to write, so a [Harness] gives the suite functions that create and
// delete the test objects:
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

	// Put creates or replaces an object, and Delete removes an object. The store must show the
	// change once the function returns. The suite never calls them concurrently with each other or
	// with the store, but a body from Get may be open.
	Put    func(url string, data []byte) error
	Delete func(url string) error

	// PageSize is the most entries in a page of a listing, or 0 if a listing always has one page.
	// The suite writes more than PageSize objects, so make the pages small if you can.
	PageSize int
	// PathKeys says that the store keeps keys as paths of a file system. The suite then leaves out
	// the keys that a file system cannot hold or tell apart: "a//b", "a/../b", "a" beside "a/b" or
	// "A", and two spellings of one accent.
	PathKeys bool
}

// Check runs the checks below. It returns nil if all pass, and otherwise an error with a line for
// each failed check, which starts with the check's name.
//
//   - listing: List returns the objects that Prefix, Delimited and After ask for, once each and in
//     byte order, unless its pages are Unordered. It may add empty objects whose URLs end in a
//     slash, as markers of directories. After always starts with Prefix.
//   - paging: a page's token is enough to go on, and can be used again.
//   - keys: the store takes every character of a key literally.
//   - stat: Stat describes an object, and fails with [inputformat.ErrNotFound] for any URL that is
//     not an object.
//   - ranges: given only the fields that a split carries, Get returns exactly the bytes asked for,
//     and then an unwrapped io.EOF. The same holds with [inputformat.AnyETag].
//   - versions: after an overwrite or a delete, Get returns the old bytes or an error. So does a
//     body that was already open.
//   - modified: a body's Modified method, if it has one, agrees with Stat.
//   - cancellation: a call whose context has ended fails with the context's error, and a cancelled
//     body does not look complete.
//   - concurrency: calls and open bodies do not disturb each other.
//   - writing, for an [inputformat.WritableStore]: Put obeys its condition, an upload is invisible
//     until it is finished and cannot be finished once it is aborted, and Move moves.
//
// Check retries nothing and causes no outage, so it cannot tell whether the store marks transient
// errors as such.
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
