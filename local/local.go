// Package local is the [inputformat.Store] of files on this machine, for
// development and tests. Its URLs are file:// and an absolute path.
package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"github.com/inputformat/inputformat"
)

const (
	// Scheme starts the URL of every file.
	Scheme = "file://"
	// Each page reads its directories again, so pages are large.
	pageSize = 20_000
)

// Store reads local files. It follows symbolic links, and a file's size and
// modification time stand in for an ETag.
type Store struct{}

// Stat implements [inputformat.Store].
func (Store) Stat(_ context.Context, url string) (inputformat.Object, error) {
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

// List implements [inputformat.Store]. An empty directory lists as a folder marker.
func (Store) List(ctx context.Context, req inputformat.ListRequest) (inputformat.Page, error) {
	if _, err := fileName(req.Prefix); err != nil {
		return inputformat.Page{}, err
	}
	req.After = max(req.After, req.Token)
	var page inputformat.Page
	err := list(ctx, req, req.Prefix[:strings.LastIndexByte(req.Prefix, '/')+1], &page)
	return page, err
}

func list(ctx context.Context, req inputformat.ListRequest, dir string, page *inputformat.Page) error {
	urls, err := readDir(dir, req.Prefix)
	if err != nil {
		return err
	}
	for _, url := range urls {
		inputformat.Alive(ctx)
		isDir := strings.HasSuffix(url, "/") && url != dir
		switch {
		case ctx.Err() != nil || page.Token != "":
			return ctx.Err()
		case isDir && !req.Delimited && url > req.After && strings.IndexAny(url[len(dir):], "._") == 0:
			// Ending the page with its marker lets the caller go on past a hidden
			// directory, which may well be unreadable or changing.
			page.Objects, page.Token = append(page.Objects, inputformat.Object{URL: url}), url
		case isDir && !req.Delimited && (url > req.After || strings.HasPrefix(req.After, url) && req.After != url+string(unicode.MaxRune)):
			if err := list(ctx, req, url, page); err != nil {
				return err
			}
			continue
		case url <= req.After:
			continue
		case isDir:
			page.Dirs = append(page.Dirs, url)
		case url == dir:
			page.Objects = append(page.Objects, inputformat.Object{URL: url})
		default:
			o, err := Store{}.Stat(ctx, url)
			if errors.Is(err, inputformat.ErrNotFound) { // just deleted
				continue
			} else if err != nil {
				return &inputformat.Error{URL: url, Offset: -1, Err: err}
			}
			page.Objects = append(page.Objects, o)
		}
		if len(page.Objects)+len(page.Dirs) == pageSize {
			page.Token = url
		}
	}
	return nil
}

// readDir returns the sorted URLs of the files and directories in dir that
// start with prefix.
func readDir(dir, prefix string) ([]string, error) {
	name, _ := fileName(dir)
	entries, err := os.ReadDir(name)
	if err := classify(err); errors.Is(err, inputformat.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, &inputformat.Error{URL: dir, Offset: -1, Err: err}
	}
	var urls []string
	if len(entries) == 0 {
		urls = append(urls, dir)
	}
	for _, entry := range entries {
		mode := entry.Type()
		if mode&fs.ModeSymlink != 0 {
			info, err := os.Stat(filepath.Join(name, entry.Name()))
			if errors.Is(err, fs.ErrNotExist) {
				continue // a dangling link holds no records
			} else if err != nil {
				return nil, &inputformat.Error{URL: dir + entry.Name(), Offset: -1, Err: classify(err)}
			}
			mode = info.Mode()
		}
		if mode.IsDir() {
			urls = append(urls, dir+entry.Name()+"/")
		} else if mode.IsRegular() {
			urls = append(urls, dir+entry.Name())
		}
	}
	slices.Sort(urls)
	return slices.DeleteFunc(urls, func(url string) bool { return !strings.HasPrefix(url, prefix) }), nil
}

// Get implements [inputformat.Store].
func (Store) Get(_ context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	name, err := fileName(o.URL)
	if err != nil {
		return nil, err
	}
	if o.ETag == "" {
		return nil, fmt.Errorf("%w: nothing pins the file's version; it needs an etag", inputformat.ErrBadSplit)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, classify(err)
	}
	info, err := file.Stat()
	if err == nil && (info.Size() != o.Size || object(o.URL, info).ETag != o.ETag) {
		err = inputformat.ErrChanged
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{io.NewSectionReader(file, start, end-start), file}, nil
}

func object(url string, info fs.FileInfo) inputformat.Object {
	etag := fmt.Sprintf("%x-%x", info.ModTime().UnixNano(), info.Size())
	return inputformat.Object{URL: url, Size: info.Size(), ETag: etag, Modified: info.ModTime()}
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
