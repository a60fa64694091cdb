package local

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/inputformat/inputformat"
)

// Each page reads its directories again, so pages are large.
const pageSize = 20_000

// List implements [inputformat.Store]. An empty directory lists as a folder marker.
func (Store) List(ctx context.Context, req inputformat.ListRequest) (inputformat.Page, error) {
	if err := ctx.Err(); err != nil {
		return inputformat.Page{}, err
	}
	if _, err := fileName(req.Prefix); err != nil {
		return inputformat.Page{}, err
	}
	req.After = max(req.After, req.Token)
	l := lister{ListRequest: req}
	err := l.walk(ctx, req.Prefix[:strings.LastIndexByte(req.Prefix, '/')+1])
	return l.page, err
}

// A lister fills one page. The page is complete once it has a token, which is its last URL.
type lister struct {
	inputformat.ListRequest
	page inputformat.Page
}

func (l *lister) walk(ctx context.Context, dir string) error {
	urls, err := readDir(dir, l.Prefix)
	if err != nil {
		return err
	}
	for _, url := range urls {
		inputformat.Alive(ctx)
		if ctx.Err() != nil || l.page.Token != "" {
			return ctx.Err()
		}
		if err := l.visit(ctx, dir, url); err != nil {
			return err
		}
	}
	return nil
}

// visit adds an entry of dir to the page, or what lies below it.
func (l *lister) visit(ctx context.Context, dir, url string) error {
	isDir := strings.HasSuffix(url, "/") && url != dir
	descends := isDir && !l.Delimited
	isHidden := strings.IndexAny(url[len(dir):], "._") == 0
	isNew := url > l.After
	isPartlyListed := strings.HasPrefix(l.After, url) && l.After != url+string(unicode.MaxRune)
	switch {
	case descends && isNew && isHidden:
		// Ending the page with its marker lets the caller go on past a hidden
		// directory, which may well be unreadable or changing.
		l.page.Objects = append(l.page.Objects, inputformat.Object{URL: url})
		l.page.Token = url
	case descends && (isNew || isPartlyListed):
		return l.walk(ctx, url)
	case !isNew:
		return nil
	case isDir:
		l.page.Dirs = append(l.page.Dirs, url)
	case url == dir:
		l.page.Objects = append(l.page.Objects, inputformat.Object{URL: url})
	default:
		o, err := Store{}.Stat(ctx, url)
		if errors.Is(err, inputformat.ErrNotFound) { // just deleted
			return nil
		}
		if err != nil {
			return &inputformat.Error{URL: url, Offset: -1, Err: err}
		}
		l.page.Objects = append(l.page.Objects, o)
	}
	if len(l.page.Objects)+len(l.page.Dirs) == pageSize {
		l.page.Token = url
	}
	return nil
}

// readDir returns the sorted URLs of the files and directories in dir that
// start with prefix.
func readDir(dir, prefix string) ([]string, error) {
	name, _ := fileName(dir)
	entries, err := os.ReadDir(name)
	err = classify(err)
	if errors.Is(err, inputformat.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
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
			}
			if err != nil {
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
