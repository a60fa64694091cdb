package storetest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/inputformat/inputformat"
)

// checkWriting passes a store that cannot write.
func checkWriting(ctx context.Context, f *fixture) error {
	store, isWritable := f.Store.(inputformat.WritableStore)
	if !isWritable {
		return nil
	}
	w := writes{ctx, store, f.dir}
	for _, check := range []func() error{w.put, w.upload, w.abort, w.move} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

type writes struct {
	ctx   context.Context
	store inputformat.WritableStore
	dir   string
}

// expect checks the object at a URL, where nil stands for no object.
func (w writes) expect(after, url string, want []byte) error {
	o, err := w.store.Stat(w.ctx, url)
	switch {
	case want == nil && errors.Is(err, inputformat.ErrNotFound):
		return nil
	case want == nil:
		return fmt.Errorf("after %s, Stat(%q) gives %d bytes and the error %w, and not ErrNotFound", after, url, o.Size, err)
	case err != nil:
		return fmt.Errorf("after %s, Stat(%q): %w", after, url, err)
	}
	r := inputformat.NewRangeReader(w.ctx, w.store, o, inputformat.Tuning{})
	defer r.Close()
	if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, want) {
		return errors.Join(fmt.Errorf("after %s, %q has %d bytes that are not the %d which were written", after, url, len(got), len(want)), err)
	}
	return nil
}

// putAgain repeats a Put that finds its connection gone. MinIO drops a connection on which it has refused a write.
func (w writes) putAgain(url string, data []byte, etag string) (stored string, err error) {
	for range 3 {
		stored, err = w.store.Put(w.ctx, url, data, etag)
		if !errors.Is(err, inputformat.ErrUnreachable) {
			break
		}
	}
	return stored, err
}

func (w writes) put() error {
	url := w.dir + "put"
	refuses := func(etag string) error {
		if _, err := w.putAgain(url, []byte("refused"), etag); !errors.Is(err, inputformat.ErrChanged) {
			return errors.Join(fmt.Errorf("a Put under the wrong ETag %q does not fail with ErrChanged", etag), err)
		}
		return nil
	}
	first, err := w.putAgain(url, []byte("first"), "")
	if err := cmp.Or(err, refuses("")); err != nil {
		return err
	}
	_, err = w.putAgain(url, []byte("the second"), first)
	return cmp.Or(err, refuses(first), w.expect("Put", url, []byte("the second")),
		w.store.Delete(w.ctx, url), w.store.Delete(w.ctx, url), w.expect("Delete", url, nil))
}

func section(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// upload writes the parts backwards, and one of them twice.
func (w writes) upload() error {
	const part = inputformat.PartSize
	for _, size := range []int{0, 100, part, 2*part + 100} {
		url := fmt.Sprint(w.dir, "upload-", size)
		data, upload := noise(url, size), w.store.Create(url)
		for _, i := range [][]int{nil, {0}, {1, 0, 1}}[size/part] {
			if err := upload.WritePart(w.ctx, i, section(data[i*part:][:part])); err != nil {
				return err
			}
		}
		err := cmp.Or(w.expect("WritePart", url, nil), upload.Finish(w.ctx, section(data[size/part*part:])), w.expect("Finish", url, data),
			upload.Abort(w.ctx), w.expect("Finish and Abort", url, data))
		if err != nil {
			return err
		}
	}
	return nil
}

// abort discards an upload through another, as a later process does.
func (w writes) abort() error {
	url := w.dir + "aborted"
	data, upload := noise(url, inputformat.PartSize), w.store.Create(url)
	if err := cmp.Or(upload.WritePart(w.ctx, 0, section(data)), w.store.Create(url).Abort(w.ctx), w.expect("Abort", url, nil)); err != nil {
		return err
	}
	if upload.Finish(w.ctx, section(nil)) == nil {
		return errors.New("an upload can be finished after another upload to its URL was aborted")
	}
	return w.expect("Abort and Finish", url, nil)
}

func (w writes) move() error {
	from, to, data := w.dir+"from a+b%2F é", w.dir+"day=a%2Fb/to a+b", []byte("moved")
	err := cmp.Or(w.store.Create(from).Finish(w.ctx, section(data)), w.store.Move(w.ctx, from, to), w.expect("Move", to, data), w.expect("Move", from, nil))
	if err != nil {
		return err
	}
	if err := w.store.Move(w.ctx, from, to); !errors.Is(err, inputformat.ErrNotFound) {
		return errors.Join(errors.New("a second Move does not fail with ErrNotFound"), err)
	}
	return w.expect("a second Move", to, data)
}
