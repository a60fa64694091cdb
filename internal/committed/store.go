package committed

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/inputformat/inputformat/internal/fault"
)

// A List returns one page of the files and subdirectories that start with a prefix.
type List func(ctx context.Context, prefix, token string) (Page, error)

// A Page is the answer of a [List].
type Page struct {
	Files []File
	Dirs  []string
	Token string // empty on the last page
}

// A File is a listed object.
type File struct {
	URL    string
	Size   int64
	ReadAt func(ctx context.Context, p []byte, offset int64) error
}

// pages yields the pages of a prefix that are not empty, and the last one.
func (list List) pages(ctx context.Context, prefix string) iter.Seq2[Page, error] {
	const maxEmptyPages = 1000
	return func(yield func(Page, error) bool) {
		token, seen := "", map[string]bool{}
		for empty := 0; empty < maxEmptyPages; empty++ {
			page, err := list(ctx, prefix, token)
			if err == nil && seen[page.Token] {
				err = fmt.Errorf("listing %q: the store repeated a continuation token", prefix)
			}
			if err != nil || page.Token == "" {
				yield(page, err)
				return
			}
			token, seen[page.Token] = page.Token, true
			if len(page.Files)+len(page.Dirs) == 0 {
				continue
			}
			empty = 0
			if !yield(page, nil) {
				return
			}
		}
		yield(Page{}, fmt.Errorf("listing %q: the store returns only empty pages", prefix))
	}
}

// first returns the first page of a prefix. If listing is denied it returns an empty page, so the directory is not
// judged.
func (list List) first(ctx context.Context, prefix string) (page Page, err error) {
	for page, err = range list.pages(ctx, prefix) {
		break
	}
	if errors.Is(err, fault.ErrDenied) || errors.Is(err, fault.ErrNotFound) {
		return Page{}, nil
	}
	return page, err
}

// files yields all the files that start with a prefix.
func (list List) files(ctx context.Context, prefix string) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		for page, err := range list.pages(ctx, prefix) {
			if err != nil {
				yield(File{}, err)
				return
			}
			for _, f := range page.Files {
				if strings.HasPrefix(f.URL, prefix) && !yield(f, nil) {
					return
				}
			}
		}
	}
}

func (f File) name() string {
	_, name := split(f.URL)
	return name
}

// open returns the file's bytes, which it fetches a piece at a time.
func (f File) open(ctx context.Context) io.Reader {
	const piece = 1 << 20
	return bufio.NewReaderSize(io.NewSectionReader(readerAt{ctx, f}, 0, f.Size), int(min(f.Size, piece)))
}

type readerAt struct {
	ctx  context.Context
	file File
}

func (r readerAt) ReadAt(p []byte, offset int64) (int, error) {
	if err := r.file.ReadAt(r.ctx, p, offset); err != nil {
		return 0, err
	}
	return len(p), nil
}
