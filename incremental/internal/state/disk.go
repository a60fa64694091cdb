package state

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/atomicfile"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/glob"
	"github.com/inputformat/inputformat/internal/listing"
	"github.com/inputformat/inputformat/local"
)

// inDirectory is the name of the head, where a directory is given for a state.
const inDirectory = "state.json"

// urlOf returns that of the head, from a place as a user spells it.
func urlOf(place string) (string, error) {
	if place == "" {
		return "", errors.New("the job has no state")
	}
	pattern, err := listing.Absolute(glob.Escape(place))
	url, _ := glob.Literal(pattern)
	isDirectory := strings.HasSuffix(url, "/") || url == listing.Root(url)
	if isLocal(url) {
		info, err := os.Stat(pathOf(url))
		isDirectory = isDirectory || err == nil && info.IsDir()
	}
	if isDirectory {
		url = strings.TrimSuffix(url, "/") + "/" + inDirectory
	}
	if isLocal(url) { // a rename would replace a link, and not the state
		if target, err := filepath.EvalSymlinks(pathOf(url)); err == nil && isLink(pathOf(url)) {
			return urlOf(target)
		}
	}
	return url, err
}

func isLocal(url string) bool { return strings.HasPrefix(url, local.Scheme) }

func pathOf(url string) string {
	path := strings.TrimPrefix(url, local.Scheme)
	if filepath.VolumeName(path[1:]) != "" {
		path = path[1:]
	}
	return filepath.FromSlash(path)
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// lock keeps other runs from a local state. The system lets go of it when the process dies.
func lock(url string) (unlock func() error, _ error) {
	dir, name := filepath.Split(pathOf(url))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	file := flock.New(filepath.Join(dir, "."+name+".lock"))
	isOurs, err := file.TryLock()
	if err == nil && !isOurs {
		err = ErrConflict
	}
	return file.Unlock, err
}

// disk is the Store of local files. Its conditions hold for as long as the lock does.
type disk struct{ local.Store }

func (d disk) Put(ctx context.Context, url string, data []byte, etag string) (string, error) {
	present, err := d.Stat(ctx, url)
	if err != nil && !fault.IsMissing(err) {
		return "", err
	}
	if present.ETag != etag {
		return "", inputformat.ErrChanged
	}
	write := func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
	path := pathOf(url)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), atomicfile.Write(path, write)); err != nil {
		return "", err
	}
	stored, err := d.Stat(context.WithoutCancel(ctx), url)
	return stored.ETag, err
}

func (disk) Delete(_ context.Context, url string) error { return os.Remove(pathOf(url)) }
