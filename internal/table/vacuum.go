package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// checkPresent passes on the files of changes, and ends with an error if one of them, or of their deletes,
// is gone. A table keeps the files of its present snapshot, but is free to vacuum any others.
func checkPresent(ctx context.Context, req tabular.TableRequest, s *Snapshot, files iter.Seq2[File, error]) iter.Seq2[File, error] {
	return emitted(func(emit func(File) error) (err error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		c := &presence{req: req, asked: map[xxh3.Uint128]bool{}}
		c.requests, ctx = errgroup.WithContext(ctx)
		c.requests.SetLimit(maxOpenObjects)
		for file, failure := range files {
			if err = failure; err == nil {
				err = emit(file)
			}
			if err != nil || ctx.Err() != nil {
				break
			}
			if isPresentSnapshot := file.After == nil && file.Change.Commit == s.Place.Snapshot; !isPresentSnapshot {
				c.askAbout(ctx, file)
			}
		}
		if err != nil {
			cancel()
		}
		wasCancelled := ctx.Err()
		return cmp.Or(err, c.requests.Wait(), wasCancelled)
	})
}

// presence asks the store about each file once.
type presence struct {
	req      tabular.TableRequest
	requests *errgroup.Group
	asked    map[xxh3.Uint128]bool // by the hash of a URL, or the key of a [Common]
}

func (c *presence) isNew(key xxh3.Uint128) bool {
	const most = 1 << 17 // past that, a file may be asked about again
	if len(c.asked) == most {
		clear(c.asked)
	}
	wasAsked := c.asked[key]
	c.asked[key] = true
	return !wasAsked
}

func (c *presence) askAbout(ctx context.Context, file File) {
	if c.req.MayLack(file.URL, tabular.TablePart{Change: file.Change.name()}) {
		return
	}
	for _, url := range c.urlsOf(file) {
		if url == "" || !c.isNew(xxh3.HashString128(url)) {
			continue
		}
		c.requests.Go(func() error {
			_, err := c.req.Store.Stat(ctx, url)
			if errors.Is(err, inputformat.ErrNotFound) {
				return At(url, fmt.Errorf("%w (%w)", Rewritten("the changes of its commit %d need this file, which has been vacuumed", file.Change.Commit), inputformat.ErrNotFound))
			}
			return err
		})
	}
}

func (c *presence) urlsOf(file File) []string {
	urls := []string{file.URL}
	for _, deleted := range file.allDeleted() {
		d := cmp.Or(deleted.Deletes, &Deletes{})
		files := slices.Clone(d.Positions)
		for _, common := range d.Common {
			if c.isNew(common.key()) {
				files = append(files, common.Files...)
			}
		}
		for _, f := range files {
			urls = append(urls, f.URL)
		}
		if d.Vector != nil {
			urls = append(urls, d.Vector.URL)
		}
	}
	return urls
}
