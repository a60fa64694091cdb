package local

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"sync"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/atomicfile"
	"github.com/inputformat/inputformat/internal/fault"
)

// Put implements [inputformat.WritableStore]. If two processes create the same file, one of them
// gets [inputformat.ErrChanged]. But a file system cannot compare an ETag and replace the file in
// one step, so processes that replace the same file must share a lock.
func (s Store) Put(ctx context.Context, url string, data []byte, etag string) (string, error) {
	present, err := s.Stat(ctx, url)
	if err != nil && !fault.IsMissing(err) {
		return "", err
	}
	if present.ETag != etag {
		return "", inputformat.ErrChanged
	}
	name, err := makeRoom(ctx, url)
	if err != nil {
		return "", err
	}
	write := atomicfile.Write
	if etag == "" {
		write = atomicfile.Create
	}
	err = write(name, func(w io.Writer) error {
		_, err := bytes.NewReader(data).WriteTo(w)
		return err
	})
	if errors.Is(err, fs.ErrExist) {
		return "", inputformat.ErrChanged
	} else if err != nil {
		return "", classify(err)
	}
	stored, err := s.Stat(context.WithoutCancel(ctx), url)
	return stored.ETag, err
}

// makeRoom makes the directories above a file, and returns the file's name.
func makeRoom(ctx context.Context, url string) (string, error) {
	name, err := fileName(url)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return "", err
	}
	return name, os.MkdirAll(filepath.Dir(name), 0o777)
}

// Move implements [inputformat.WritableStore].
func (s Store) Move(ctx context.Context, from, to string) error {
	if _, err := s.Stat(ctx, from); err != nil {
		return err
	}
	source, _ := fileName(from) // Stat has checked it
	target, err := makeRoom(ctx, to)
	if err != nil {
		return err
	}
	return classify(atomicfile.Rename(source, target))
}

// Delete implements [inputformat.WritableStore].
func (Store) Delete(ctx context.Context, url string) error {
	name, err := fileName(url)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	if err := classify(os.Remove(name)); !fault.IsMissing(err) {
		return err
	}
	return nil
}

// Create implements [inputformat.WritableStore]. Until an upload to NAME is finished, its bytes are
// in the file .NAME.partial in the same directory.
func (Store) Create(url string) inputformat.Upload {
	dir, name := path.Split(url)
	return &upload{url: url, partial: dir + "." + name + ".partial"}
}

type upload struct {
	url, partial string

	mu     sync.Mutex
	parts  int  // one more than the last that was written
	isMade bool // the partial file, which must not be made again after an Abort
}

func (u *upload) WritePart(ctx context.Context, i int, data *io.SectionReader) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.parts = max(u.parts, i+1)
	return u.write(ctx, i, data)
}

func (u *upload) Finish(ctx context.Context, tail *io.SectionReader) error {
	if err := u.write(ctx, u.parts, tail); err != nil {
		return err
	}
	return Store{}.Move(ctx, u.partial, u.url)
}

// write copies data to the place of part i in the partial file. After the tail, it syncs the file.
func (u *upload) write(ctx context.Context, i int, data *io.SectionReader) error {
	name, err := makeRoom(ctx, u.partial)
	if err != nil {
		return err
	}
	flags := os.O_WRONLY
	if !u.isMade {
		flags |= os.O_CREATE | os.O_TRUNC
	}
	file, err := os.OpenFile(name, flags, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: its upload was aborted", inputformat.ErrChanged)
	} else if err != nil {
		return classify(err)
	}
	u.isMade = true
	_, err = io.Copy(io.NewOffsetWriter(file, int64(i)*inputformat.PartSize), io.NewSectionReader(data, 0, data.Size()))
	if err == nil && i == u.parts {
		err = file.Sync()
	}
	return classify(cmp.Or(err, file.Close()))
}

func (u *upload) Abort(ctx context.Context) error { return Store{}.Delete(ctx, u.partial) }
