package restcatalog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/retry"
	"github.com/inputformat/inputformat/s3input"
)

// A Store is an [s3input.Store] that reads one table's files with the credentials that the table's catalog hands out.
type Store struct {
	*s3input.Store
	config s3input.Config
	link   string // stands for the current metadata file

	asking chan struct{} // held while the client is in use
	client *client
	latest atomic.Pointer[grants]

	mu    sync.Mutex
	byDir map[string]*s3input.Store // with the catalog's settings
}

// NewStore returns the store of a table. It loads the table from the catalog, and fails as [New] does.
func NewStore(ctx context.Context, table Table) (_ *Store, err error) {
	s := &Store{config: table.S3, asking: make(chan struct{}, 1), byDir: map[string]*s3input.Store{}}
	if s.Store, err = s3input.NewStore(ctx, table.S3); err != nil {
		return nil, err
	}
	if s.client, err = newClient(table, s.Client().Options()); err != nil {
		return nil, err
	}
	t := new(inputformat.Input[struct{}]).Settings()
	retrier := &retry.Retrier{Patience: t.RetryFor, Stall: t.StallTimeout, Logger: t.Logger, Gate: retry.NewGate(1)}
	err = retrier.Do(ctx, retry.Request{URL: s.client.URL, Try: func(ctx context.Context, _ func()) error {
		_, err := s.ask(ctx)
		return err
	}})
	if err != nil {
		return nil, &inputformat.Error{URL: s.client.URL, Offset: -1, Err: err}
	}
	s.link = dirOf(s.latest.Load().metadata) + "current.metadata.json"
	return s, nil
}

// Path returns the path to give to an input. The path works like a symbolic link: [Store.Stat] of it asks the
// catalog, and describes the table's current metadata file.
func (s *Store) Path() string { return inputformat.Escape(s.link) }

// ask loads the table from the catalog.
func (s *Store) ask(ctx context.Context) (*grants, error) {
	select {
	case s.asking <- struct{}{}:
		defer func() { <-s.asking }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	a, err := s.client.loadTable(ctx)
	if err != nil {
		return nil, err
	}
	g := grantsOf(a)
	if !strings.HasPrefix(g.metadata, scheme) {
		return nil, fmt.Errorf("%w: the catalog has the table's metadata at %.300q, which is not in S3", inputformat.ErrUnsupported, a.MetadataLocation)
	}
	s.latest.Store(g)
	return g, nil
}

// storeFor returns the store with the right credentials for a URL.
func (s *Store) storeFor(ctx context.Context, url string) (_ *s3input.Store, err error) {
	dir, settings := s.latest.Load().find(url)
	if settings.keys().AccessKeyID == "" && settings[endpointKey] == "" {
		return s.Store, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byDir[dir] == nil {
		config := s.config
		config.Client = s.clientFor(dir, settings)
		s.byDir[dir], err = s3input.NewStore(ctx, config)
	}
	return s.byDir[dir], err
}

// List implements [inputformat.Store].
func (s *Store) List(ctx context.Context, req inputformat.ListRequest) (inputformat.Page, error) {
	store, err := s.storeFor(ctx, req.Prefix)
	if err != nil {
		return inputformat.Page{}, err
	}
	return store.List(ctx, req)
}

// Stat implements [inputformat.Store].
func (s *Store) Stat(ctx context.Context, url string) (inputformat.Object, error) {
	if url == s.link {
		g, err := s.ask(ctx)
		if err != nil {
			return inputformat.Object{}, err
		}
		url = g.metadata
	}
	store, err := s.storeFor(ctx, url)
	if err != nil {
		return inputformat.Object{}, err
	}
	o, err := store.Stat(ctx, url)
	return o, s.explain(store, url, err)
}

// Get implements [inputformat.Store].
func (s *Store) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	store, err := s.storeFor(ctx, o.URL)
	if err != nil {
		return nil, err
	}
	body, err := store.Get(ctx, o, start, end)
	return body, s.explain(store, o.URL, err)
}

// explain says whose settings a request was denied under.
func (s *Store) explain(used *s3input.Store, url string, err error) error {
	if used == s.Store || !errors.Is(err, inputformat.ErrDenied) {
		return err
	}
	return &inputformat.Error{URL: url, Offset: -1, Err: fmt.Errorf("with the settings and credentials that its catalog hands out: %w", err)}
}

// Close drops idle connections. The store remains usable.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.client.http.CloseIdleConnections()
	err := s.Store.Close()
	for _, store := range s.byDir {
		err = errors.Join(err, store.Close())
	}
	return err
}
