package sink

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/writing"
	"github.com/inputformat/inputformat/local"
)

// A destination holds these names. Readers pass over those that start with an underscore.
//
//	KEY=VALUE/part-ATTEMPT-N.EXTENSION    a published file
//	_rejects/part-ATTEMPT-N.jsonl         dead letters
//	_sink/staged/ATTEMPT-N                a file until it is published; it has no extension, so that no glob takes it
//	_sink/staged/ATTEMPT-N.upload         a marker, which says that an upload of that file was begun in parts
//	_sink/receipts/…                      the commits of [Mirror] and [Once]
const (
	partPrefix   = "part-"
	ownDir       = "_sink/"
	stagedDir    = ownDir + "staged/"
	receiptsDir  = ownDir + "receipts/"
	markerSuffix = ".upload"
)

// Staged names the files of one attempt. Its JSON is stored in states and receipts.
type Staged struct {
	Attempt string `json:"attempt"`
	// Paths are where, below the destination, the files are published.
	Paths []string `json:"paths"`
}

var attemptName = regexp.MustCompile(`^[-0-9a-z]+$`)

// validate makes sure that stored text leads to no other file than those of its attempt.
func (s Staged) validate() error {
	if !attemptName.MatchString(s.Attempt) {
		return fmt.Errorf("%w: a commit names the attempt %.200q, which no sink has made", inputformat.ErrCorrupt, s.Attempt)
	}
	for i, name := range s.Paths {
		isOwn := strings.HasPrefix(path.Base(name), fmt.Sprintf("%s%s-%d", partPrefix, s.Attempt, i))
		if !fs.ValidPath(name) || strings.Contains(name, `\`) || !isOwn {
			return fmt.Errorf("%w: a commit names %.200q, which no sink has written", inputformat.ErrCorrupt, name)
		}
	}
	return nil
}

// A destination is the directory of an output, in its store.
type destination struct {
	*writing.Client
	store inputformat.WritableStore
	dir   string // a URL that ends in a slash
}

func newDestination[In, Out any](in *inputformat.Input[In], out *Output[Out]) (*destination, error) {
	if out.Path == "" {
		return nil, errors.New("the output has no path")
	}
	url, err := writing.URLOf(out.Path)
	if err != nil {
		return nil, err
	}
	store := out.Store
	switch {
	case store != nil:
	case writing.IsLocal(url):
		store = local.Store{}
	default:
		store, _ = in.Store.(inputformat.WritableStore)
	}
	if _, isLocal := store.(local.Store); store == nil || isLocal && !writing.IsLocal(url) {
		return nil, writing.At(url, inputformat.Advise(errors.New("the input's store cannot write here"), inputformat.Remedy{Field: "Output.Store"}))
	}
	return &destination{writing.NewClient(store, in.Settings()), store, strings.TrimSuffix(url, "/") + "/"}, nil
}

func (d *destination) stagedURL(attempt string, i int) string {
	return fmt.Sprintf("%s%s%s-%d", d.dir, stagedDir, attempt, i)
}

// each calls do for the numbers from 0 up to n, many at once, and returns the first error.
func (d *destination) each(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(d.Requests, 64))
	for i := range n {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}

// writeWhole stores a small object, in the place of any that is there.
func (d *destination) writeWhole(ctx context.Context, url string, data []byte) error {
	upload, rest := d.store.Create(url), bytes.NewReader(data)
	offset := int64(0)
	for i := 0; rest.Size()-offset > inputformat.PartSize; i++ {
		part := io.NewSectionReader(rest, offset, inputformat.PartSize)
		if err := d.Do(ctx, url, func(ctx context.Context) error { return upload.WritePart(ctx, i, part) }); err != nil {
			return err
		}
		offset += inputformat.PartSize
	}
	return d.Do(ctx, url, func(ctx context.Context) error {
		return upload.Finish(ctx, io.NewSectionReader(rest, offset, rest.Size()-offset))
	})
}

// exists reports whether there is an object at a URL.
func (d *destination) exists(ctx context.Context, url string) (bool, error) {
	_, err := d.Stat(ctx, url)
	if fault.IsMissing(err) {
		return false, nil
	}
	return err == nil, err
}

// publish moves the files of a commit into view. Another run may be doing the same. It outlasts
// the context, so that a job which is asked to stop leaves no commit half visible.
func (d *destination) publish(ctx context.Context, s Staged) error {
	return d.each(context.WithoutCancel(ctx), len(s.Paths), func(ctx context.Context, i int) error { return d.move(ctx, s, i) })
}

func (d *destination) move(ctx context.Context, s Staged, i int) error {
	from, to := d.stagedURL(s.Attempt, i), d.dir+s.Paths[i]
	err := d.DoSlow(ctx, to, func(ctx context.Context) error { return d.store.Move(ctx, from, to) })
	if !fault.IsMissing(err) {
		return err
	}
	if isThere, err := d.exists(ctx, to); isThere || err != nil {
		return err
	}
	return writing.At(from, fmt.Errorf("%w: this file was committed, but something deleted it before it was published, and its records are lost", inputformat.ErrNotFound))
}

// republish finishes a publish that may have been cut short. A file that is no longer staged has been published, though
// its readers may have deleted it since. No file is copied twice, since readers would take the copy for a new version.
func (d *destination) republish(ctx context.Context, s Staged) error {
	if len(s.Paths) == 0 {
		return nil
	}
	if err := s.validate(); err != nil {
		return writing.At(d.dir, err)
	}
	staged, err := d.urlsUnder(ctx, d.dir+stagedDir+s.Attempt)
	if err != nil {
		return err
	}
	return d.each(ctx, len(s.Paths), func(ctx context.Context, i int) error {
		if !staged[d.stagedURL(s.Attempt, i)] {
			return nil
		}
		if isThere, err := d.exists(ctx, d.dir+s.Paths[i]); isThere || err != nil {
			return err // the sweep deletes the staged file
		}
		return d.move(ctx, s, i)
	})
}

func (d *destination) urlsUnder(ctx context.Context, prefix string) (map[string]bool, error) {
	objects, err := d.List(ctx, prefix)
	urls := map[string]bool{}
	for _, o := range objects {
		urls[o.URL] = true
	}
	return urls, err
}

func everything(string) bool { return true }

// sweep deletes the staged files and the unfinished uploads of dead attempts. It looks at the attempts whose names start
// with owner, and gives isDead the rest of each name. A failure is only logged, since the next sweep tries again.
func (d *destination) sweep(ctx context.Context, owner string, isDead func(rest string) bool) {
	prefixes := []string{d.dir + stagedDir + owner}
	if writing.IsLocal(d.dir) { // where an unfinished upload is a hidden file
		prefixes = append(prefixes, d.dir+stagedDir+"."+owner)
	}
	for _, prefix := range prefixes {
		found, err := d.List(ctx, prefix)
		if err == nil {
			err = d.each(ctx, len(found), func(ctx context.Context, i int) error {
				if !isDead(found[i].URL[len(prefix):]) {
					return nil
				}
				return d.discard(ctx, found[i].URL)
			})
		}
		if err != nil {
			d.Logger.WarnContext(ctx, "files of failed attempts are left", "url", d.dir+stagedDir, "error", err)
		}
	}
}

// discard deletes a staged file or a marker. It takes a marker to find an upload, since MinIO lists uploads only by their whole key.
func (d *destination) discard(ctx context.Context, url string) error {
	if file, isMarker := strings.CutSuffix(url, markerSuffix); isMarker {
		if err := d.Do(ctx, file, d.store.Create(file).Abort); err != nil {
			return err
		}
	}
	return d.Delete(ctx, url)
}

func (d *destination) logPublished(ctx context.Context, t Totals) {
	d.Logger.InfoContext(ctx, "published", "url", d.dir, "files", t.Files, "bytes", t.Bytes, "records", t.Written, "rejected", t.Rejected)
}
