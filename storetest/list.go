package storetest

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/inputformat/inputformat"
)

// tree sorts by bytes in another way than by directory ('-' and '.' are before
// '/'), by letter, or by UTF-16 (which has the emoji before U+FF5E).
var tree = []string{".dot", "B", "_hidden/x", "a-", "a.b", "a/b", "a/c/d", "a/c/e", "a0", "ab/x", "z", "\uff5e", "🙂"}

func checkListing(ctx context.Context, f *fixture) error {
	if err := f.putAll(tree...); err != nil {
		return err
	}
	if err := f.put("empty", nil); err != nil {
		return err
	}
	// A parallel listing starts at guessed keys, which need not exist.
	afters := []string{"0", "B", "_hidden/", "a", "a.b", "a/", "a/b", "a/c/d", "a/" + string(unicode.MaxRune), "m", "\uff5e", "🙂"}
	for _, prefix := range []string{"", "a", "a/", "a/c", "a/b", "z/", "none", "none/"} {
		if err := f.expectBothListings(ctx, f.dir+prefix, ""); err != nil {
			return err
		}
		for _, after := range afters {
			if !strings.HasPrefix(after, prefix) {
				continue // the library never asks that, and some servers refuse it
			}
			if err := f.expectBothListings(ctx, f.dir+prefix, f.dir+after); err != nil {
				return err
			}
		}
	}
	return f.expectReadable(ctx)
}

func (f *fixture) expectBothListings(ctx context.Context, prefix, after string) error {
	for _, delimited := range []bool{false, true} {
		_, err := f.expectListing(ctx, inputformat.ListRequest{Prefix: prefix, Delimited: delimited, After: after})
		if err != nil {
			return err
		}
	}
	return nil
}

// expectListing reads a listing to its end, and compares it with what is held.
func (f *fixture) expectListing(ctx context.Context, req inputformat.ListRequest) (listing, error) {
	l, err := readListing(ctx, f.Store, req)
	if err == nil {
		err = f.compareListing(l, req)
	}
	if err != nil {
		return nil, fmt.Errorf("List(%s): %w", describeRequest(req), err)
	}
	return l, nil
}

func describeRequest(req inputformat.ListRequest) string {
	text := fmt.Sprintf("Prefix %q", req.Prefix)
	if req.Delimited {
		text += ", Delimited"
	}
	if req.After != "" {
		text += fmt.Sprintf(", After %q", req.After)
	}
	if req.Token != "" {
		text += fmt.Sprintf(", Token %q", req.Token)
	}
	return text
}

func (f *fixture) compareListing(l listing, req inputformat.ListRequest) error {
	if err := l.checkOrder(); err != nil {
		return err
	}
	got := l.entries()
	if l.unordered() { // it may ignore After, and meet a directory more than once
		got = slices.DeleteFunc(got, func(e entry) bool { return e.url <= req.After })
		slices.SortFunc(got, byURL)
		got = slices.CompactFunc(got, func(a, b entry) bool { return a.isDir && a == b })
	}
	missing := f.wanted(req)
	for _, e := range got {
		if !missing[e] && !e.isMarkerIn(req) {
			return fmt.Errorf("it has %v, which does not belong or came before", e)
		}
		delete(missing, e)
	}
	if len(missing) > 0 {
		return fmt.Errorf("it lacks %v", slices.MinFunc(slices.Collect(maps.Keys(missing)), byURL))
	}
	return nil
}

// wanted returns the entries that answer a request.
func (f *fixture) wanted(req inputformat.ListRequest) map[entry]bool {
	entries := map[entry]bool{}
	for url, data := range f.held {
		below, inside := strings.CutPrefix(url, req.Prefix)
		name, _, nested := strings.Cut(below, "/")
		e := entry{url: url, size: int64(len(data))}
		if nested && req.Delimited {
			e = entry{url: req.Prefix + name + "/", isDir: true}
		}
		if inside && e.url > req.After {
			entries[e] = true
		}
	}
	return entries
}

// An entry is an object or a directory of a listing.
type entry struct {
	url   string
	size  int64
	isDir bool
}

func byURL(a, b entry) int { return strings.Compare(a.url, b.url) }

func (e entry) String() string {
	if e.isDir {
		return fmt.Sprintf("the directory %q", e.url)
	}
	return fmt.Sprintf("the object %q of %d bytes", e.url, e.size)
}

// isMarkerIn reports whether e only marks a directory, in a place that req covers.
func (e entry) isMarkerIn(req inputformat.ListRequest) bool {
	isMarker := !e.isDir && e.size == 0 && strings.HasSuffix(e.url, "/")
	below, inside := strings.CutPrefix(e.url, req.Prefix)
	tooDeep := req.Delimited && below != ""
	return isMarker && inside && !tooDeep && e.url > req.After
}
