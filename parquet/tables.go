package parquet

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/inputformat/inputformat"
)

// A marker is a directory that makes the one above it a table.
type marker struct {
	table, dir string
	file       *regexp.Regexp // if set, the name of a file that it must hold
}

var markers = []marker{
	{"a Delta", "_delta_log/", nil},
	{"a Hudi", ".hoodie/", nil},
	// Its manifests may fill the pages before its metadata files.
	{"an Iceberg", "metadata/", regexp.MustCompile(`^(v\d+|\d+-[-[:xdigit:]]+)(\.gz)?\.metadata\.json|-m\d+\.avro$`)},
}

// refuseTables looks for a marker in every directory above an object, since a
// path may well lead into the middle of a table.
func refuseTables(s *inputformat.Screening, o inputformat.Object) inputformat.Test {
	fresh := slices.DeleteFunc(o.Dirs(), func(dir string) bool {
		// Partitions are many and seldom tables, so the first stands for all of its key.
		if key, _, isPartition := strings.Cut(path.Base(dir), "="); isPartition {
			dir = key + "="
		}
		return !s.First("parquet " + dir)
	})
	if len(fresh) == 0 {
		return nil
	}
	return func(ctx context.Context) (bool, error) {
		errs := make([]error, len(fresh))
		var checks sync.WaitGroup
		for i, dir := range fresh {
			checks.Go(func() { errs[i] = checkDir(ctx, s.Store, dir) })
		}
		checks.Wait()
		return true, errors.Join(errs...)
	}
}

func checkDir(ctx context.Context, store inputformat.Store, dir string) error {
	// One page of the directory mostly shows that it has no marker.
	page, isWhole, err := list(ctx, store, dir)
	for _, m := range markers {
		if err != nil || isWhole && !slices.Contains(page.Dirs, dir+m.dir) {
			continue
		}
		var found bool
		found, err = m.isIn(ctx, store, dir)
		if found {
			return &inputformat.Error{URL: dir, Offset: -1, Err: fmt.Errorf(
				"%w: this is %s table, whose files include deleted rows; read it with an engine that knows its log, or have one export its rows",
				inputformat.ErrUnsupported, m.table)}
		}
	}
	return err
}

func (m marker) isIn(ctx context.Context, store inputformat.Store, dir string) (bool, error) {
	page, _, err := list(ctx, store, dir+m.dir)
	if m.file == nil {
		return len(page.Objects)+len(page.Dirs) > 0, err
	}
	return slices.ContainsFunc(page.Objects, func(o inputformat.Object) bool { return m.file.MatchString(path.Base(o.URL)) }), err
}

// list returns the first page that is not empty. What we may not list, we cannot judge.
func list(ctx context.Context, store inputformat.Store, dir string) (page inputformat.Page, isWhole bool, err error) {
	const maxEmptyPages = 100
	for range maxEmptyPages {
		page, err = store.List(ctx, inputformat.ListRequest{Prefix: dir, Delimited: true, Token: page.Token})
		if err != nil || page.Token == "" || len(page.Objects)+len(page.Dirs) > 0 {
			break
		}
	}
	if errors.Is(err, inputformat.ErrDenied) {
		return inputformat.Page{}, true, nil
	}
	return page, page.Token == "", err
}
