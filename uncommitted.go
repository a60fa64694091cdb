package inputformat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/inputformat/inputformat/internal/committed"
)

// newProber returns what a listing looks for markers with, or nil if it is not to.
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

// eventGuard is a guard that the calls of [Input.Admit] share for a while.
type eventGuard struct {
	*committed.Guard
	expires time.Time
}

// refuseTables fails for an event's object that is part of a table. What it learns of a directory holds
// for a minute only, since the first files of a new table come before its marker.
func (in *Input[T]) refuseTables(ctx context.Context, o Object) error {
	if in.Raw {
		return nil
	}
	shared := &in.resources().eventGuard
	guard := shared.Load()
	if guard == nil || time.Now().After(guard.expires) {
		guard = &eventGuard{in.newGuard(), time.Now().Add(time.Minute)}
		shared.Store(guard)
	}
	found, err := guard.Look(ctx, o.URL, o.Dirs())
	if err != nil {
		shared.Store(nil) // or it would remember the failure
		return err
	}
	return guard.Report(found)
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
	// The cause goes in as text: a log that is missing or corrupt is nothing to skip.
	return &Error{URL: f.Dir, Offset: -1, Err: Advise(fmt.Errorf("%w: %s", ErrUnsupported, f.Why.Error()), remedies...)}
}
