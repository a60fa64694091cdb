package iceberg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
	"github.com/inputformat/inputformat/local"
	"github.com/inputformat/inputformat/text"
)

const hintPath = "/metadata/version-hint.text"

var errNoHint = fmt.Errorf("%w: this is no Iceberg table with a metadata/version-hint.text, so only a catalog can say which metadata file is current; "+
	"give the path of that file, which ends in .metadata.json", inputformat.ErrNotFound)

// locate returns the metadata file that a path stands for.
func locate(ctx context.Context, lake table.Lake, url string) (inputformat.Object, error) {
	if strings.HasSuffix(url, ".json") || strings.HasSuffix(url, ".json.gz") {
		return lake.Stat(ctx, url)
	}
	root := strings.TrimSuffix(strings.TrimSuffix(url, hintPath), "/")
	hint, err := readHint(ctx, lake, root+hintPath)
	if err != nil {
		return inputformat.Object{}, err
	}
	dir := root + "/metadata/"
	version, err := strconv.ParseUint(hint, 10, 62)
	if err != nil { // some writers put the file's name there
		return lake.Stat(ctx, dir+strings.TrimSuffix(hint, ".metadata.json")+".metadata.json")
	}
	// A commit is the creation of the next file, and the hint is written after that.
	current, err := statVersion(ctx, lake, dir, version)
	for ; ; version++ {
		next, failure := statVersion(ctx, lake, dir, version+1)
		if isAbsent(failure) {
			return current, err
		} else if failure != nil {
			return next, failure
		}
		current, err = next, nil
	}
}

// isAbsent allows for S3, which denies what is not there to those who may not list.
func isAbsent(err error) bool {
	return errors.Is(err, inputformat.ErrNotFound) || errors.Is(err, inputformat.ErrDenied)
}

func readHint(ctx context.Context, lake table.Lake, url string) (string, error) {
	o, err := lake.Stat(ctx, url)
	if errors.Is(err, inputformat.ErrNotFound) && !errors.Is(err, inputformat.ErrNoBucket) {
		return "", errNoHint
	} else if err != nil {
		return "", err
	}
	for line, err := range table.Read(ctx, lake, text.Lines{MaxLength: 1 << 10}, o) {
		if hint := strings.TrimSpace(line.Record.Text); hint != "" || err != nil {
			return hint, err
		}
	}
	return "", table.At(url, broken("its version hint is empty"))
}

// statVersion returns the error of the usual name if the file has none of them.
func statVersion(ctx context.Context, lake table.Lake, dir string, version uint64) (_ inputformat.Object, first error) {
	for _, name := range []string{"v%d.metadata.json", "v%d.gz.metadata.json", "v%d.metadata.json.gz"} {
		o, err := lake.Stat(ctx, dir+fmt.Sprintf(name, version))
		if !isAbsent(err) {
			return o, err
		}
		first = cmp.Or(first, err)
	}
	return inputformat.Object{}, first
}

// A home turns the paths in a table's metadata into URLs.
type home struct {
	url string // of the metadata file
	// A table that was copied or moved has its files below to, and still says that they are below from.
	from, to string
	// base, in a local table, is what its relative paths start from.
	base string
}

// settle finds out if the table has moved, from where one of its files in metadata/ is. It returns that file.
func (h *home) settle(ctx context.Context, lake table.Lake, location, path string) (inputformat.Object, error) {
	dir := h.url[:strings.LastIndexByte(h.url, '/')]
	root, isInMetadata := strings.CutSuffix(dir, "/metadata")
	location = strings.TrimSuffix(location, "/")
	if base, isWithin := strings.CutSuffix(root, "/"+strings.TrimPrefix(location, "./")); isWithin && strings.HasPrefix(base, local.Scheme) {
		h.base = strings.TrimPrefix(base, local.Scheme) + "/"
	}
	written, err := h.urlOf(path)
	if name, isAtHome := strings.CutPrefix(path, location+"/metadata/"); isAtHome && isInMetadata && written != dir+"/"+name {
		beside, failure := lake.Stat(ctx, dir+"/"+name)
		if !isAbsent(failure) {
			h.from, h.to = location+"/", root+"/"
			return beside, failure
		}
	}
	if err != nil {
		return inputformat.Object{}, err
	}
	return lake.Stat(ctx, written)
}

func (h *home) urlOf(path string) (string, error) {
	if rest, hasMoved := strings.CutPrefix(path, h.from); hasMoved && h.from != "" {
		return h.to + rest, nil
	}
	if !table.IsAbsolute(path) {
		path = h.base + path
	}
	return table.URL(h.url, path)
}
