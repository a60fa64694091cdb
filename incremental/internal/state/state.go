// Package state stores what an incremental job has done, so that it changes all at once or not at all.
//
//	STATE                    the head: value, rests, the newest entries, and the names of the parts
//	STATE.parts/SERIAL-…     older entries, 16 bytes for each object version
//
// A part is written once, before the head that names it. The head is replaced on the condition
// that it is still the one that was read, and that one write is the commit. docs/reference/stored.md
// has the form, which every later release must read.
package state

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/writing"
	"github.com/inputformat/inputformat/local"
)

// A State belongs to one goroutine, except for Owns.
type State struct {
	url       string
	store     *writing.Client
	unlock    func() error
	isChecked bool // the store is known to heed conditions

	head head
	etag string // of the head; empty if there is none yet
}

// Open reads the head of the state at a URL or local path. store is needed only for a URL.
func Open(ctx context.Context, place string, store writing.Store, t inputformat.Tuning) (*State, error) {
	url, err := urlOf(place)
	if err != nil {
		return nil, err
	}
	if writing.IsLocal(url) {
		store = local.Store{}
	}
	if store == nil {
		return nil, writing.At(url, inputformat.Advise(errors.New("the input's store cannot write a state"), inputformat.Remedy{Field: "Store"}))
	}
	s := &State{url: url, store: writing.NewClient(store, t)}
	s.unlock, err = writing.Lock(url)
	if err != nil {
		return nil, s.Locate(err)
	}
	s.head, s.etag, err = s.readHead(ctx)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close lets other runs at a local state.
func (s *State) Close() error { return s.unlock() }

// Locate says that an error is about the state.
func (s *State) Locate(err error) error { return writing.At(s.url, err) }

// Contents returns those of the last commit.
func (s *State) Contents() Contents { return s.head.Contents }

// URL returns where the head lies.
func (s *State) URL() string { return s.url }

// Serial returns the number of the last commit.
func (s *State) Serial() int64 { return s.head.Serial }

// IsNew reports that nothing was ever committed.
func (s *State) IsNew() bool { return s.etag == "" }

// Owns reports whether an object is part of the state, which may lie within the input.
func (s *State) Owns(url string) bool {
	return url == s.url || strings.HasPrefix(url, s.url) && strings.HasPrefix(url[len(s.url):], partsDir)
}

func (s *State) readHead(ctx context.Context) (h head, etag string, _ error) {
	o, err := s.store.Stat(ctx, s.url)
	if fault.IsMissing(err) {
		return h, "", nil
	} else if err != nil {
		return h, "", err
	}
	if o.Size > maxHead {
		return h, "", s.Locate(errNoState)
	}
	data, err := s.store.Read(ctx, o)
	if errors.Is(err, inputformat.ErrChanged) {
		return h, "", s.Locate(writing.ErrConflict)
	} else if err != nil {
		return h, "", err
	}
	return h, o.ETag, s.Locate(h.decode(data))
}

// Commit stores new contents, and adds some entries to those that are known.
func (s *State) Commit(ctx context.Context, c Contents, added Entries) error {
	next := s.head
	next.Contents, next.Recent = c, append(slices.Clip(next.Recent), added...)
	return s.replace(ctx, next)
}

// Rewrite is Commit, with some entries in the place of all that are known.
func (s *State) Rewrite(ctx context.Context, c Contents, all Entries) error {
	return s.replace(ctx, head{Contents: c, Recent: all})
}

func (s *State) replace(ctx context.Context, next head) error {
	if err := s.Check(ctx); err != nil {
		return err
	}
	next.Serial, next.ID = s.head.Serial+1, rand.Text()
	changesParts := len(next.Recent) > maxRecent || len(next.Parts) != len(s.head.Parts)
	if err := s.spill(ctx, &next); err != nil {
		return err
	}
	data, err := next.encode()
	if err != nil {
		return s.Locate(err)
	}
	etag, err := s.store.Put(ctx, s.url, data, s.etag)
	if errors.Is(err, inputformat.ErrChanged) {
		etag, err = s.recognise(ctx, next.ID)
	}
	if err != nil {
		return err
	}
	s.head, s.etag = next, etag
	if changesParts {
		s.sweep(ctx)
	}
	return nil
}

// recognise returns the head's ETag if that is of some commit. A write whose answer was
// lost is repeated, and then fails because of itself.
func (s *State) recognise(ctx context.Context, id string) (etag string, _ error) {
	present, etag, err := s.readHead(ctx)
	if err == nil && present.ID != id {
		err = s.Locate(fmt.Errorf("%w, or it was changed by hand", writing.ErrConflict))
	}
	return etag, err
}

var errUnconditional = errors.New("this store does not heed If-Match and If-None-Match on writes, " +
	"so two runs could count the same records; keep the state on a store that does, or in a local file")

// Check makes two writes that must be refused, unless it has done so before. It also shows,
// before any work is done, that the state may be written.
func (s *State) Check(ctx context.Context) error {
	if s.isChecked {
		return nil
	}
	var err error
	s.isChecked, err = s.store.HeedsConditions(ctx, s.url+partsDir+"probe")
	if err == nil && !s.isChecked {
		return s.Locate(errUnconditional)
	}
	return err
}
