package storetest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/inputformat/inputformat"
)

// maxPages is where a listing counts as endless.
const maxPages = 10_000

func checkPaging(ctx context.Context, f *fixture) error {
	// Each key is an entry of a delimited listing too, so both kinds overflow a page.
	var keys []string
	for i := range f.PageSize + 10 {
		keys = append(keys, fmt.Sprintf("%06d%s", i, []string{"", "/x", " +%2F&"}[i%3]))
	}
	if err := f.putAll(keys...); err != nil {
		return err
	}
	for _, delimited := range []bool{false, true} {
		req := inputformat.ListRequest{Prefix: f.dir, Delimited: delimited}
		l, err := f.expectListing(ctx, req)
		if err != nil {
			return err
		}
		if len(l) == 1 && f.PageSize > 0 {
			return fmt.Errorf("%d entries came in one page, so the harness's PageSize of %d is wrong", len(keys), f.PageSize)
		}
		if err := f.expectTokenAgain(ctx, req, l); err != nil {
			return err
		}
	}
	return f.expectBothListings(ctx, f.dir, f.dir+keys[1])
}

// expectTokenAgain goes on from the first page of l once more, as a retry does.
func (f *fixture) expectTokenAgain(ctx context.Context, req inputformat.ListRequest, l listing) error {
	if len(l) == 1 {
		return nil
	}
	req.Token = l[0].Token
	rest, err := readListing(ctx, f.Store, req)
	if err == nil {
		err = f.compareListing(slices.Concat(l[:1], rest), req)
	}
	if err != nil {
		return fmt.Errorf("List(%s) for the second time: %w", describeRequest(req), err)
	}
	return nil
}

// A listing is all the pages that answer a request.
type listing []inputformat.Page

// readListing follows tokens as the library does, without repeating After.
func readListing(ctx context.Context, store inputformat.Store, req inputformat.ListRequest) (listing, error) {
	var l listing
	used := map[string]bool{}
	for len(l) < maxPages {
		page, err := store.List(ctx, req)
		if err != nil {
			return nil, err
		}
		l = append(l, page)
		if page.Token == "" {
			return l, nil
		}
		if used[page.Token] {
			return nil, fmt.Errorf("the token %q came twice", page.Token)
		}
		used[page.Token] = true
		req.After, req.Token = "", page.Token
	}
	return nil, fmt.Errorf("it has no end after %d pages", len(l))
}

func (l listing) objects() (all []inputformat.Object) {
	for _, page := range l {
		all = append(all, page.Objects...)
	}
	return all
}

func (l listing) entries() (all []entry) {
	for _, page := range l {
		objects, dirs := entriesOf(page)
		all = append(append(all, objects...), dirs...)
	}
	return all
}

func entriesOf(page inputformat.Page) (objects, dirs []entry) {
	for _, o := range page.Objects {
		objects = append(objects, entry{url: o.URL, size: o.Size})
	}
	for _, url := range page.Dirs {
		dirs = append(dirs, entry{url: url, isDir: true})
	}
	return objects, dirs
}

func (l listing) unordered() bool {
	return slices.ContainsFunc(l, func(page inputformat.Page) bool { return page.Unordered })
}

// checkOrder follows the pages up to the first that is Unordered.
func (l listing) checkOrder() error {
	var reached string // the last URL of the pages so far
	for _, page := range l {
		if page.Unordered && reached != "" {
			return errors.New("a page is Unordered, but entries came before it that were not")
		}
		if page.Unordered {
			return nil
		}
		objects, dirs := entriesOf(page)
		before := reached
		for _, run := range [][]entry{objects, dirs} {
			previous := before
			for _, e := range run {
				if e.url <= previous {
					return fmt.Errorf("%q follows %q, but URLs must ascend", e.url, previous)
				}
				previous = e.url
			}
			reached = max(reached, previous)
		}
	}
	return nil
}
