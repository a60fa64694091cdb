// Package local is the [inputformat.Store] of files on this machine, for
// development and tests. Its URLs are file:// and an absolute path.
package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/inputformat/inputformat"
)

// Scheme starts the URL of every file.
const Scheme = "file://"

// Store reads and writes local files. Its zero value is ready to use. It follows symbolic links.
//
// A file's size and modification time stand in for an ETag. So the store cannot see an overwrite
// that keeps both, such as a write of the same size within one tick of the file system's clock.
type Store struct{}

// Stat implements [inputformat.Store].
func (Store) Stat(ctx context.Context, url string) (inputformat.Object, error) {
	if err := ctx.Err(); err != nil {
		return inputformat.Object{}, err
	}
	name, err := fileName(url)
	if err != nil {
		return inputformat.Object{}, err
	}
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return inputformat.Object{}, classify(err)
	case info.IsDir():
		return inputformat.Object{}, inputformat.ErrNotFound
	case !info.Mode().IsRegular():
		return inputformat.Object{}, errors.New("not a regular file, so it cannot be read by range")
	}
	return object(url, info), nil
}

func object(url string, info fs.FileInfo) inputformat.Object {
	return inputformat.Object{URL: url, Size: info.Size(), ETag: etag(info), Modified: info.ModTime()}
}

func etag(info fs.FileInfo) string {
	return fmt.Sprintf("%x-%x", info.ModTime().UnixNano(), info.Size())
}

func fileName(url string) (string, error) {
	name, ok := strings.CutPrefix(url, Scheme)
	if !ok || !strings.HasPrefix(name, "/") {
		return "", errors.New("not a local path")
	}
	if filepath.VolumeName(name[1:]) != "" {
		name = name[1:]
	}
	return filepath.FromSlash(name), nil
}

// classify drops the path from an error, since the caller adds the URL.
func classify(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return inputformat.ErrNotFound
	case errors.Is(err, fs.ErrPermission):
		return inputformat.ErrDenied
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
