package seqfile

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/inputformat/inputformat"
)

// bloomMagic is the version, -1, that starts a BloomMapFile's filter.
const bloomMagic = "\xff\xff\xff\xff"

// screenIndex leaves out the "index" and "bloom" of each MapFile. Their contents
// must confirm it, so that no ordinary file is lost for its name.
func screenIndex(s *inputformat.Screening, o inputformat.Object) inputformat.Test {
	dir := o.URL[:strings.LastIndexByte(o.URL, '/')+1]
	confirm := isIndex
	switch o.URL[len(dir):] {
	case "index":
	case "bloom":
		confirm = isBloom
	default:
		return nil
	}
	return func(ctx context.Context) (bool, error) {
		confirmed, err := confirm(ctx, s.Store, o, dir)
		if unreadable(err) { // for its reader to report, if it is o
			return true, nil
		}
		return !confirmed, err
	}
}

func unreadable(err error) bool {
	return errors.Is(err, inputformat.ErrNotFound) || errors.Is(err, inputformat.ErrArchived) || errors.Is(err, inputformat.ErrChanged)
}

// isIndex holds if index maps the keys of the data beside it to offsets.
func isIndex(ctx context.Context, store inputformat.Store, index inputformat.Object, dir string) (bool, error) {
	key, value, err := classes(ctx, store, index)
	if err != nil || value != Long.Class {
		return false, err
	}
	data, err := store.Stat(ctx, dir+"data")
	if err != nil {
		return false, err
	}
	dataKey, _, err := classes(ctx, store, data)
	if unreadable(err) { // skipping that must not turn its index into records
		return true, nil
	}
	return dataKey == key, err
}

func isBloom(ctx context.Context, store inputformat.Store, bloom inputformat.Object, dir string) (bool, error) {
	head, err := readHead(ctx, store, bloom)
	if err != nil || !strings.HasPrefix(head, bloomMagic) {
		return false, err
	}
	index, err := store.Stat(ctx, dir+"index")
	if err != nil {
		return false, err
	}
	return isIndex(ctx, store, index, dir)
}

func classes(ctx context.Context, store inputformat.Store, o inputformat.Object) (key, value string, _ error) {
	head, err := readHead(ctx, store, o)
	if err != nil || !Detect([]byte(head)) {
		return "", "", err
	}
	p := &headerParser{r: strings.NewReader(head[len(signature)+1:]), room: maxHeader}
	return p.text(), p.text(), nil
}

// readHead returns enough of an object for two class names.
func readHead(ctx context.Context, store inputformat.Store, o inputformat.Object) (string, error) {
	if o.Size == 0 {
		return "", nil
	}
	body, err := store.Get(ctx, o, 0, min(o.Size, 1<<10))
	if err != nil {
		return "", err
	}
	defer body.Close()
	head, err := io.ReadAll(body)
	return string(head), err
}
