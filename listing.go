package inputformat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/inputformat/inputformat/internal/committed"
	"github.com/inputformat/inputformat/internal/dates"
	"github.com/inputformat/inputformat/internal/filter"
	"github.com/inputformat/inputformat/internal/glob"
	"github.com/inputformat/inputformat/internal/hive"
	"github.com/inputformat/inputformat/internal/listing"
	"github.com/inputformat/inputformat/internal/ordered"
)

// screenWindow is how many objects may wait behind one whose test is running.
const screenWindow = 64

// Escape returns the path that names exactly s, whatever characters it holds.
func Escape(s string) string { return glob.Escape(s) }

// SplitPaths cuts a list of paths, as Hadoop writes it, at the commas that are
// not part of a glob.
func SplitPaths(list string) []string { return glob.SplitList(list) }

// A Manifest yields the objects to read, in place of a listing. Package manifest reads the usual manifest files. Keys
// are literal, and a missing object is an error.
//
// An object without an ETag is looked up in the store, and is read once even if the manifest repeats it. An object
// with its Size and ETag costs no request and no memory, and the manifest must not repeat it. An object that is not
// [Object.Named] is treated as if a listing of its bucket had found it, so hidden names and side files are left out.
type Manifest func(ctx context.Context, store Store, t Tuning) iter.Seq2[Object, error]

// ListStatus yields the objects to read, each once: paths in the order given, and keys in byte order. It streams, so
// the first object follows the first page.
//
// Paths that are missing or match nothing are one error, which names them all and comes before any object. An error
// ends the sequence.
//
// A path that the format reads as a table gives the objects that its metadata names, in that order; see
// [Layout.Table]. Otherwise the files of a Delta, Iceberg, Hudi or transactional Hive table are [ErrUnsupported], and
// files that Spark's streaming sink or Databricks did not commit are left out. Among a manifest's objects, the files
// of tables are refused and all others are read. None of these checks applies to a file that a path names in full, or
// under [Input.Raw].
//
// The checks look for markers, such as _delta_log/, which costs a few LIST requests for each path. A directory that
// may not be listed is not checked, nor is a directory above the target of a local link. If a directory below the
// path has its marker on a later page than its first files, the read may fail after some of their records.
func (in *Input[T]) ListStatus(ctx context.Context) iter.Seq2[Object, error] {
	return in.list(ctx, nil)
}

// list is ListStatus without the objects that earlier runs have finished. past may be nil.
func (in *Input[T]) list(ctx context.Context, past *past) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		if err := in.checkListable(); err != nil {
			yield(Object{}, err)
			return
		}
		// If the listing ends up empty, the user may have meant these left-out files; see explainEmpty.
		var sideFile Object
		var unlogged committed.Finding
		var dated dates.Watch
		all := All(in.Filters...)
		if all.hasDates {
			all.tree = filter.All(filter.Watching[Object](&dated).Tree(), all.tree)
		}
		shared, l := in.resources(), in.newListing(all)
		l.Sieve.Report = func(f committed.Finding) error {
			if f.MayBeStale && !f.Refused {
				unlogged = f
			}
			return in.reportUncommitted(f)
		}
		l.MayBeEmpty = past.hadPath
		search := in.newChecker(ctx, past).NewSearch(ctx, l.Keys)
		entries := in.throughTables(ctx, l.Paths(ctx, in.Paths), all, past, func() { search.HasTables = true })
		if in.Manifest != nil {
			l.Guard = in.newGuard()
			entries = l.Named(ctx, entriesOf(in.Manifest(ctx, in.Store, shared.tuning)))
		}
		if past != nil {
			entries = past.unread(entries, l.LeftOut)
		}
		screening := &Screening{Store: shared.store}
		leaveOut := func(o Object) {
			shared.totals.leftOut.Add(1)
			sideFile = o
		}
		screen := func(e entry) ordered.Task[Object] {
			e.Object.Named = e.Named
			return in.screen(screening, e.Object, leaveOut)
		}
		objects := ordered.Map(ctx, entries, func() int { return screenWindow }, screen)
		if l.Keys.IsWatching() {
			objects = search.Over(objects, dated.Err)
		}
		isEmpty := true
		for o, err := range objects {
			if err == nil {
				shared.totals.listed.Add(1)
			}
			if !yield(o, err) || err != nil {
				return
			}
			isEmpty = false
		}
		err := dated.Err()
		if isEmpty && len(in.Filters) == 0 && !past.isBegun() {
			err = in.explainEmpty(sideFile, unlogged)
		}
		if err != nil {
			yield(Object{}, err)
		}
	}
}

// explainEmpty returns the error for a listing that is empty because side files or a Spark sink's unlogged files were
// left out. Otherwise it returns nil.
func (in *Input[T]) explainEmpty(sideFile Object, unlogged committed.Finding) error {
	switch {
	case unlogged.Why != nil:
		unlogged.Refused, unlogged.Why = true, fmt.Errorf("%w, and no other matches", unlogged.Why)
		return in.reportUncommitted(unlogged)
	case sideFile.URL != "":
		err := fmt.Errorf("%w: the input has only files that lie beside data, such as this one", ErrUnsupported)
		return locate(sideFile.URL, -1, Advise(err, Remedy{When: "to read those", Field: "Raw"}))
	}
	return nil
}

func (in *Input[T]) checkListable() error {
	switch {
	case in.Store == nil:
		return errors.New("the input has no store")
	case len(in.Paths) == 0 && in.Manifest == nil:
		return errors.New("the input has no paths")
	case len(in.Paths) > 0 && in.Manifest != nil:
		return errors.New("the input has both paths and a manifest")
	case in.Manifest != nil && in.isTable("", ""):
		return errors.New("a table is read by its path, and not from a manifest")
	case slices.Contains(in.Paths, ""):
		return errors.New("a path is empty")
	}
	return cmp.Or(in.Shard.validate(), All(in.Filters...).Err())
}

type entry = listing.Entry[Object]

func entryOf(o Object) entry { return entry{URL: o.URL, Size: o.Size, Object: o} }

func entriesOf(manifest iter.Seq2[Object, error]) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		for o, err := range manifest {
			if !yield(entry{URL: o.URL, Size: o.Size, Named: o.Named, IsUnknown: o.ETag == "", Object: o}, err) {
				return
			}
		}
	}
}

func (in *Input[T]) newListing(f Filter) *listing.Listing[Object] {
	shared := in.resources()
	var rule listing.Filter[Object]
	if len(in.Filters) > 0 {
		isUntyped := func(o Object) bool { return in.layoutByName(o).Schema.IsUntyped }
		rule.Object, rule.Dir = selecting(f.tree.Rows, isUntyped), f.tree.Visit
	}
	return &listing.Listing[Object]{
		Filter: rule, Keys: hive.NewWatch(f.tree.Columns()), Shallow: in.Shallow, Hidden: in.Hidden, Requests: shared.tuning.Requests,
		List: func(ctx context.Context, req listing.Request) (listing.Page[Object], error) {
			page, err := shared.store.List(ctx, ListRequest(req))
			entries := make([]entry, len(page.Objects), len(page.Objects)+len(page.Dirs))
			for i, o := range page.Objects {
				entries[i] = entryOf(o)
			}
			return listing.Page[Object]{Objects: entries, Dirs: page.Dirs, Token: page.Token, Unordered: page.Unordered}, err
		},
		Stat: func(ctx context.Context, url string) (entry, error) {
			o, err := shared.store.Stat(ctx, url)
			return entryOf(o), err
		},
		Tables: listing.Tables{
			IsNamed: func(url string) bool { return in.isTable(url, "") },
			Markers: func(dir string) []string { return in.layoutByName(Object{URL: dir}).Table.Markers },
		},
		Locate:  locateOnce,
		Skips:   in.newSkipper().skipsAnswer,
		LeftOut: func() { shared.totals.leftOut.Add(1) },
		Prober:  in.newProber(),

		OnSubdirectory: in.OnSubdirectory,
	}
}

// layoutByName returns the layout that the format gives from the object's name alone.
func (in *Input[T]) layoutByName(o Object) Layout {
	if in.Format == nil {
		return Layout{}
	}
	return in.Format.Layout(o, nil)
}

// screen returns the task that yields o, unless its format leaves it out.
func (in *Input[T]) screen(s *Screening, o Object, leaveOut func(Object)) ordered.Task[Object] {
	if test := in.testOf(s, o); test != nil {
		return tested(o, test, leaveOut)
	}
	return ordered.Just(o)
}

// testOf returns the format's [Layout.Screen] test for an object, or nil if the object is kept without a test.
func (in *Input[T]) testOf(s *Screening, o Object) Test {
	testFor := in.layoutByName(o).Screen
	if testFor == nil || o.Named || in.Raw || o.Table.IsSet() {
		return nil
	}
	return testFor(s, o)
}

func tested(o Object, test Test, leaveOut func(Object)) ordered.Task[Object] {
	var keep bool
	return ordered.Task[Object]{
		Work: func(ctx context.Context) (err error) {
			keep, err = test(ctx)
			return err
		},
		Then: func() ([]ordered.Task[Object], error) {
			if !keep {
				leaveOut(o)
				return nil, nil
			}
			return []ordered.Task[Object]{ordered.Just(o)}, nil
		},
	}
}

// selecting returns the listing's test of objects. The test sets Object.Where to the part of the condition that the
// object's path does not decide.
func selecting(rowsOf func(o Object, url, rel string) (Condition, error), isUntyped func(Object) bool) func(*Object, string) (bool, error) {
	var selector filter.Selector
	return func(o *Object, rel string) (bool, error) {
		rows, err := rowsOf(*o, o.URL, rel)
		if err != nil {
			return false, err
		}
		where, isWanted := selector.Select(rows, func() bool { return isUntyped(*o) })
		if where != "" {
			o.Where = Selection(where)
		}
		return isWanted, nil
	}
}

// newProber returns the prober with which a listing looks for markers, or nil under Raw.
func (in *Input[T]) newProber() *committed.Prober {
	if in.Raw {
		return nil
	}
	return &committed.Prober{List: listForMarkers(in.resources().store), Memory: in.Settings().Memory / 8}
}

// newGuard is newProber for objects that come without a listing.
func (in *Input[T]) newGuard() *committed.Guard {
	if in.Raw {
		return nil
	}
	return committed.NewGuard(listForMarkers(in.resources().store), in.Settings().Memory/16, in.reportUncommitted)
}

func listForMarkers(store *retrying) committed.List {
	return func(ctx context.Context, prefix, token string) (committed.Page, error) {
		page, err := store.List(ctx, ListRequest{Prefix: prefix, Delimited: true, Token: token})
		files := make([]committed.File, len(page.Objects))
		for i, o := range page.Objects {
			files[i] = committed.File{URL: o.URL, Size: o.Size, ReadAt: func(ctx context.Context, p []byte, offset int64) error {
				return store.pool.ReadAt(ctx, store.remote(o, nil), p, offset)
			}}
		}
		return committed.Page{Files: files, Dirs: page.Dirs, Token: page.Token}, err
	}
}

func (in *Input[T]) reportUncommitted(f committed.Finding) error {
	found := &Error{URL: f.Dir, Offset: -1, Err: f.Why}
	if f.Refused {
		found = refusalOf(f)
	}
	switch {
	case in.OnUncommitted != nil:
		return in.OnUncommitted(found)
	case f.Refused:
		return found
	}
	message := "left out"
	if errors.Is(f.Why, ErrDenied) {
		message = "not checked"
	}
	in.Settings().Logger.Warn(message, "url", found.URL, "reason", found.Err)
	return nil
}

func refusalOf(f committed.Finding) *Error {
	remedies := []Remedy{{When: "to read the files as they lie, with any deleted, repeated or uncommitted rows", Field: "Raw"}}
	if errors.Is(f.Why, ErrTooLarge) {
		remedies = slices.Insert(remedies, 0, Remedy{When: "to allow it more", Field: "Memory"})
	}
	// The cause is not wrapped, or Skip could take a missing or corrupt log for an object to skip.
	return &Error{URL: f.Dir, Offset: -1, Err: Advise(fmt.Errorf("%w: %s", ErrUnsupported, f.Why.Error()), remedies...)}
}
