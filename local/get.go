package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/inputformat/inputformat"
)

// Get implements [inputformat.Store]. The body has the method Modified() time.Time,
// and fails with [inputformat.ErrChanged] once the file is written to.
func (Store) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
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
	modified, err := verify(file, o)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &body{file: file, section: io.NewSectionReader(file, start, end-start), version: o, modified: modified}, nil
}

// verify returns when a file was modified, or an error unless it is the version o.
func verify(file *os.File, o inputformat.Object) (modified time.Time, _ error) {
	info, err := file.Stat()
	if err != nil {
		return time.Time{}, classify(err)
	}
	if info.Size() != o.Size || etag(info) != o.ETag && o.ETag != inputformat.AnyETag {
		return time.Time{}, inputformat.ErrChanged
	}
	return info.ModTime(), nil
}

// body is a range of one version of a file.
type body struct {
	file     *os.File
	section  *io.SectionReader
	version  inputformat.Object
	modified time.Time
}

// Read verifies after each read, since an open file shows what is written to it later.
func (b *body) Read(p []byte) (int, error) {
	n, readErr := b.section.Read(p)
	if _, err := verify(b.file, b.version); err != nil {
		return 0, err
	}
	return n, readErr
}

func (b *body) Modified() time.Time { return b.modified }

func (b *body) Close() error { return b.file.Close() }
