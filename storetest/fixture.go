package storetest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"

	"github.com/inputformat/inputformat"
)

// A fixture is the directory of one part of the suite, and what that has put in it.
type fixture struct {
	Harness
	dir  string
	held map[string][]byte // by URL
}

func newFixture(h Harness, name string) *fixture {
	return &fixture{Harness: h, dir: h.Root + name + "/", held: map[string][]byte{}}
}

func (f *fixture) put(key string, data []byte) error {
	url := f.dir + key
	f.held[url] = data
	if err := f.Put(url, data); err != nil {
		return fmt.Errorf("the harness's Put(%q): %w", url, err)
	}
	return nil
}

// putAll gives each key bytes of its own.
func (f *fixture) putAll(keys ...string) error {
	for _, key := range keys {
		if err := f.put(key, noise(key, 8+len(key))); err != nil {
			return err
		}
	}
	return nil
}

// putAndStat returns a new object as the store describes it.
func (f *fixture) putAndStat(ctx context.Context, key string, data []byte) (inputformat.Object, error) {
	if err := f.put(key, data); err != nil {
		return inputformat.Object{}, err
	}
	return f.stat(ctx, f.dir+key)
}

func (f *fixture) remove(key string) error {
	url := f.dir + key
	delete(f.held, url)
	if err := f.Delete(url); err != nil {
		return fmt.Errorf("the harness's Delete(%q): %w", url, err)
	}
	return nil
}

// noise returns bytes in which a wrong offset shows. A seed always gives the same.
func noise(seed string, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8(sha256.Sum256([]byte(seed))).Read(data) // never fails
	return data
}
