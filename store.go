package inputformat

import (
	"context"
	"io"
	"time"

	"github.com/inputformat/inputformat/internal/retry"
)

// A Store holds objects and knows them by URL. Package s3input has the one for
// S3, and package local the one for files.
//
// A Store makes one attempt at each call and must be safe for concurrent use.
// It marks errors by wrapping this package's Err values; the callers retry
// [ErrUnavailable], [ErrUnreachable] and [ErrInterrupted]. Package storetest
// checks one against this contract.
type Store interface {
	// List returns one page of the objects whose URLs start with a prefix.
	List(ctx context.Context, req ListRequest) (Page, error)

	// Stat describes the object at url, or fails with [ErrNotFound].
	Stat(ctx context.Context, url string) (Object, error)

	// Get returns bytes [start, end) of exactly the version o, where
	// 0 <= start < end <= o.Size. If that version is gone it fails with
	// [ErrChanged] or [ErrNotFound].
	//
	// The body of a whole object is read to io.EOF before any of it is used, so
	// it may verify a checksum at its end; see [ErrUnverified]. A body with the
	// method Modified() time.Time gives that time to objects that come from a split.
	Get(ctx context.Context, o Object, start, end int64) (io.ReadCloser, error)
}

// Alive says that a call to a [Store] is slow but not stuck, which starts its
// [Tuning.StallTimeout] anew. ctx is the call's. Bytes from a body say so by themselves.
func Alive(ctx context.Context) { retry.Heard(ctx) }

// An Object is one version of a stored file.
type Object struct {
	// URL is scheme://bucket/key. The key is not escaped in any way, so this is
	// no input for url.Parse. [Escape] turns it into a path for an [Input].
	URL       string
	Size      int64
	ETag      string // opaque; pins the version that is read
	VersionID string // if set, this version is read even after an overwrite

	// A listing knows these. A [Split] does not carry them.
	Modified time.Time
	Archived bool // cannot be read until it is restored
	Named    bool // a path or a manifest spells out its key
}

// A ListRequest asks a [Store] for a page.
type ListRequest struct {
	Prefix    string // how the URLs start
	Delimited bool   // report subdirectories in place of what is in them
	After     string // if set, only URLs that sort after this one
	Token     string // if set, continue where the page that gave it ended
}

// A Page is part of a listing. Within and across pages, URLs ascend by bytes.
type Page struct {
	Objects []Object
	Dirs    []string // URLs that end in a slash
	Token   string   // empty on the last page

	// Unordered excuses a store from sorting, and from honouring After.
	Unordered bool
}
