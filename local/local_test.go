package local

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/storetest"
)

// disk writes files in place. It has a clock of its own, because the system's
// may give two writes one time.
type disk struct{ now time.Time }

func newDisk() *disk { return &disk{time.Date(2020, 1, 2, 3, 4, 5, 0, time.UTC)} }

func (d *disk) put(url string, data []byte) error {
	name := strings.TrimPrefix(url, Scheme)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(name, data, 0o600); err != nil {
		return err
	}
	d.now = d.now.Add(time.Minute)
	return os.Chtimes(name, d.now, d.now)
}

func TestContract(t *testing.T) {
	err := storetest.Check(t.Context(), storetest.Harness{
		Store:    Store{},
		Root:     Scheme + t.TempDir() + "/",
		Put:      newDisk().put,
		Delete:   func(url string) error { return os.Remove(strings.TrimPrefix(url, Scheme)) },
		PageSize: pageSize,
		PathKeys: true,
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestABodyKnowsWhenItsFileWasModified(t *testing.T) {
	url, d := Scheme+t.TempDir()+"/a", newDisk()
	if err := d.put(url, []byte("abc")); err != nil {
		t.Fatal(err)
	}
	o, err := Store{}.Stat(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	body, err := Store{}.Get(t.Context(), inputformat.Object{URL: url, Size: o.Size, ETag: o.ETag}, 1, 2)
	if err != nil {
		t.Fatal(err)
	}
	defer body.Close()
	dated, ok := body.(interface{ Modified() time.Time })
	if !ok || !dated.Modified().Equal(d.now) {
		t.Errorf("%#v does not give the time %v", body, d.now)
	}
}
