package inputformat

import (
	"bytes"
	"context"
	"io"
	"slices"
	"time"

	"github.com/inputformat/inputformat/internal/fetch"
	"github.com/inputformat/inputformat/internal/hive"
	"github.com/inputformat/inputformat/internal/listing"
	"github.com/inputformat/inputformat/internal/retry"
	"github.com/inputformat/inputformat/internal/tablehook"
)

// A Store holds objects and knows them by URL. Package s3input has the store for
// S3, and package local the store for files.
//
// A Store makes one attempt at each call and must be safe for concurrent use.
// It marks errors by wrapping this package's Err values; the callers retry
// [ErrUnavailable], [ErrUnreachable] and [ErrInterrupted]. A call whose context
// is done fails with that context's error. Package storetest checks a Store
// against this contract. A call that is slow but not stuck should call [Alive].
type Store interface {
	// List returns one page of the objects whose URLs start with a prefix.
	List(ctx context.Context, req ListRequest) (Page, error)

	// Stat describes the object at url, or fails with [ErrNotFound].
	Stat(ctx context.Context, url string) (Object, error)

	// Get returns bytes [start, end) of exactly the version o, where
	// 0 <= start < end <= o.Size. If that version is gone it fails with
	// [ErrChanged] or [ErrNotFound]. Under [AnyETag], any version of that size will do.
	//
	// The body of a whole object is read to io.EOF before any of it is used, so
	// it may verify a checksum at its end; see [ErrUnverified]. A body with the
	// method Modified() time.Time gives that time to objects that come from a split.
	Get(ctx context.Context, o Object, start, end int64) (io.ReadCloser, error)
}

// A WritableStore is a [Store] that package sink can write to, as the stores of packages s3input
// and local are. Each call makes one attempt, and may be repeated after its answer is lost.
type WritableStore interface {
	Store

	// Put stores data at url, provided that the object there has the ETag etag or, if etag is empty, that there is no
	// object. It returns the new ETag, or fails with [ErrChanged] if the condition does not hold.
	Put(ctx context.Context, url string, data []byte, etag string) (string, error)

	// Create returns an upload to url. It makes no request.
	Create(url string) Upload

	// Move gives an object another URL in the same bucket, or fails with [ErrNotFound]. Readers of the
	// new URL see all of the object or nothing. After a crash, the object may be at both URLs.
	Move(ctx context.Context, from, to string) error

	// Delete removes the object at url, if there is one.
	Delete(ctx context.Context, url string) error
}

// PartSize is the size of each part of an [Upload]. It is the least that S3 takes.
const PartSize = 5 << 20

// An Upload writes an object that need not fit in memory. Nothing is at the object's URL until Finish.
type Upload interface {
	// WritePart stores the [PartSize] bytes from i*PartSize on. Parts may be written at once, and in any order.
	WritePart(ctx context.Context, i int, data *io.SectionReader) error

	// Finish makes the object from the parts and a tail of at most PartSize bytes. All parts must be written by then.
	Finish(ctx context.Context, tail *io.SectionReader) error

	// Abort discards every unfinished upload to the URL, even an upload that another process began. If that process
	// is still running, its calls may fail with [ErrChanged].
	Abort(ctx context.Context) error
}

// Alive restarts the [Tuning.StallTimeout] of a [Store] call that is slow but not stuck. Pass the context of that
// call. A body that delivers bytes need not call Alive.
func Alive(ctx context.Context) { retry.Heard(ctx) }

// AnyETag stands for the ETag of an object that is never overwritten, such as a table's file. Only the object's size
// is checked, so no request is needed to learn its ETag.
const AnyETag = "*"

// An Object is one version of a stored file.
type Object struct {
	// URL is scheme://bucket/key. The key is not escaped in any way, so do not pass the URL to url.Parse. [Escape]
	// turns it into a path for an [Input].
	URL       string
	Size      int64
	ETag      string // opaque; pins the version that is read
	VersionID string // if set, this version is read even after an overwrite
	// Where is the part of [Input.Filters] that the object's path does not decide, to be tested on its rows. It may
	// be empty.
	Where Selection
	// Table is set for an object that a table's metadata has named. Its type is tabular.TablePart.
	Table tablehook.Part

	// A listing sets these fields, and a [Split] does not carry them. The reader of a split knows only Modified, and
	// only if the store's responses include it.
	Modified time.Time
	Archived bool // cannot be read until it is restored
	Named    bool // a path or a manifest spells out its key

	inArchive int // how many bytes at the end of the URL name a [Member]
}

// Dirs returns the URLs of the directories that hold the object, from its bucket
// down. Each ends in a slash.
func (o Object) Dirs() []string { return slices.Collect(listing.DirsOf(o.URL, listing.Root(o.URL))) }

// A Partition is a directory named key=value, decoded as Hive encodes it.
type Partition struct {
	Key, Value string
	Null       bool // and then Value is empty
}

// Partitions returns the partitions in the object's URL, outermost first.
func (o Object) Partitions() (all []Partition) {
	for p := range hive.Partitions(o.URL[:max(0, len(o.URL)-o.inArchive)]) {
		all = append(all, Partition(p))
	}
	return all
}

// A ListRequest asks a [Store] for a page.
type ListRequest struct {
	Prefix    string // how the URLs start
	Delimited bool   // report subdirectories in place of what is in them
	After     string // if set, only URLs that sort after this one, which starts with Prefix
	Token     string // if set, continue where the page that gave it ended
}

// A Page is part of a listing. Within and across pages, URLs ascend by bytes.
type Page struct {
	Objects []Object
	Dirs    []string // URLs that end in a slash
	Token   string   // empty on the last page

	// Unordered says that the store does not sort its listings, and may ignore After.
	Unordered bool
}

// retrying is a Store whose calls are retried, counted and located in errors.
type retrying struct {
	once    Store
	retrier *retry.Retrier
	pool    *fetch.Pool
	totals  *totals
	owner   *resources
}

func (s *retrying) List(ctx context.Context, req ListRequest) (page Page, err error) {
	err = s.retrier.Do(ctx, retry.Request{URL: req.Prefix, Try: func(ctx context.Context, _ func()) (err error) {
		s.totals.lists.Add(1)
		page, err = s.once.List(ctx, req)
		return err
	}})
	if err != nil {
		return Page{}, locate(req.Prefix, -1, err)
	}
	return page, nil
}

func (s *retrying) Stat(ctx context.Context, url string) (o Object, err error) {
	err = s.retrier.Do(ctx, retry.Request{URL: url, Try: func(ctx context.Context, _ func()) (err error) {
		s.totals.heads.Add(1)
		o, err = s.once.Stat(ctx, url)
		return err
	}})
	if err != nil {
		return Object{}, locate(url, -1, err)
	}
	return o, nil
}

// Get holds all the bytes in memory, so it is for short ranges.
func (s *retrying) Get(ctx context.Context, o Object, start, end int64) (io.ReadCloser, error) {
	buf := make([]byte, end-start)
	if err := s.pool.ReadAt(ctx, s.remote(o, nil), buf, start); err != nil {
		return nil, locate(o.URL, -1, err)
	}
	return io.NopCloser(bytes.NewReader(buf)), nil
}

// remote describes o to the fetch pool. If modified is not nil, it is called with the modification time from each
// response.
func (s *retrying) remote(o Object, modified func(time.Time)) fetch.Object {
	return fetch.Object{URL: o.URL, Size: o.Size, Get: func(ctx context.Context, start, end int64) (io.ReadCloser, error) {
		body, err := s.once.Get(ctx, o, start, end)
		if dated, ok := body.(interface{ Modified() time.Time }); ok && err == nil && modified != nil {
			modified(dated.Modified())
		}
		return body, err
	}}
}
