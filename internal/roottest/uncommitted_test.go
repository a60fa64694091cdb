package roottest_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/text"
)

// manifestOf names some objects of a store, as a list of URLs does or else as an inventory.
func manifestOf(store inputformat.Store, isInventory bool, urls ...string) *inputformat.Input[text.Line] {
	return &inputformat.Input[text.Line]{Store: store, Format: text.Lines{}, Manifest: func(context.Context, inputformat.Store, inputformat.Tuning) iter.Seq2[inputformat.Object, error] {
		return func(yield func(inputformat.Object, error) bool) {
			for _, url := range urls {
				if !yield(inputformat.Object{URL: url, Named: !isInventory}, nil) {
					return
				}
			}
		}
	}}
}

func TestAManifestMayNotNameTheFilesOfATable(t *testing.T) {
	for marker, file := range map[string]string{
		"_delta_log/0.json": "day=1/a.parquet", ".hoodie/hoodie.properties": "a.parquet", "metadata/v1.metadata.json": "data/a.avro", "day=1/base_0000001/bucket_00000": "day=1/a.orc",
		"_delta_log/1.json": "day=1.5/20260301_120000_00001_abcde_0f8fad5b-d9cb-469f-a165-70867728950e", "day=2/base_0000001/bucket_00000": "day=2/000000_0", // as Trino and Hive name them
	} {
		store := memstore.Store{"mem://b/db/t/" + marker: []byte("x"), "mem://b/db/t/" + file: []byte("x"), "mem://b/db/plain/a.parquet": []byte("x")}
		for _, isInventory := range []bool{false, true} {
			in := manifestOf(store, isInventory, "mem://b/db/plain/a.parquet", "mem://b/db/t/"+file)
			if err := sample.Drain(in); !errors.Is(err, inputformat.ErrUnsupported) || !strings.HasPrefix(err.Error(), "mem://b/db/t/: ") || !strings.HasSuffix(err.Error(), "set Raw") {
				t.Errorf("beside %s: got %v", marker, err)
			}
			in.Raw = true
			if got, err := sample.All(in); len(got) != 2 {
				t.Errorf("beside %s, raw: got %v, %v", marker, got, err)
			}
		}
	}
}

func TestEachDirectoryOfAManifestIsListedOnce(t *testing.T) {
	const dirs = 1000
	store, urls := memstore.Store{}, []string{}
	for i := range 3 * dirs {
		url := fmt.Sprintf("mem://b/%d/%d/%d", i%10, i%dirs, i)
		store[url], urls = []byte("x"), append(urls, url)
	}
	in := manifestOf(store, false, urls...)
	if got, err := sample.All(in); len(got) != len(urls) || in.Stats().Lists != 1+10+dirs {
		t.Errorf("got %d records, %v, after %d listings", len(got), err, in.Stats().Lists)
	}
}

type unlistable struct{ memstore.Store }

func (unlistable) List(context.Context, inputformat.ListRequest) (inputformat.Page, error) {
	return inputformat.Page{}, inputformat.ErrDenied
}

func TestAManifestSaysOnceThatMarkersCannotBeLookedFor(t *testing.T) {
	in := manifestOf(unlistable{memstore.Store{"mem://b/1/a": []byte("x"), "mem://b/2/a": []byte("x")}}, false, "mem://b/1/a", "mem://b/2/a")
	var told []error
	in.OnUncommitted = func(found *inputformat.Error) error {
		told = append(told, found)
		return nil
	}
	if got, err := sample.All(in); len(got) != 2 || len(told) != 1 || !errors.Is(told[0], inputformat.ErrDenied) || !strings.Contains(told[0].Error(), "cannot be looked for") {
		t.Errorf("got %v, %v, and was told %v", got, err, told)
	}
}
