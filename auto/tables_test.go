package auto_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
)

// unlisted fails a listing that would show data files, so no plan can rest on one.
type unlisted struct{ memstore.Store }

func (s unlisted) List(ctx context.Context, req inputformat.ListRequest) (inputformat.Page, error) {
	if strings.HasSuffix(req.Prefix, "/orders/") {
		return inputformat.Page{}, errors.New("the data is listed")
	}
	return s.Store.List(ctx, req)
}

type key struct{ ID int64 }

func TestTablesAndFilesInOneInput(t *testing.T) {
	store := sample.Unzip(t, "../delta/testdata/tables.zip", "mem://b/delta/")
	store["mem://b/tree"], _ = os.ReadFile("../avro/testdata/tree.avro")
	store["mem://b/more/a.metadata.json"] = []byte(`{"id":99}`)
	in := &inputformat.Input[key]{Store: unlisted{store}, Format: auto.Structs[key]()}
	in.Paths = []string{"mem://b/tree", "mem://b/delta/orders", "mem://b/more/a.metadata.json", "mem://b/delta/orders/"}
	if keys, err := sample.All(in); len(keys) != 2+40+1 || keys[0].ID != 1 || keys[42].ID != 99 {
		t.Errorf("got %v, %v", keys, err)
	}
	for _, path := range []string{"mem://b/delta/", "mem://b/delta/o*", "mem://b/delta/orders/day=2026-03-01/"} {
		if keys, err := sample.All(&inputformat.Input[key]{Store: store, Format: in.Format, Paths: []string{path}}); keys != nil || !errors.Is(err, inputformat.ErrUnsupported) {
			t.Errorf("%s: got %v, %v", path, keys, err)
		}
	}
}

// meeting answers the search for a table's marker only once the first page was asked for.
type meeting struct {
	memstore.Store
	asked chan struct{}
}

func (s meeting) List(ctx context.Context, req inputformat.ListRequest) (inputformat.Page, error) {
	switch req.Prefix {
	case "mem://b/plain/":
		close(s.asked)
	case "mem://b/plain/_":
		<-s.asked
	}
	return s.Store.List(ctx, req)
}

func TestTheFirstPageDoesNotWaitForTheSearchForATable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := meeting{memstore.Store{"mem://b/plain/a.json": []byte(`{"id":1}`)}, make(chan struct{})}
		in := &inputformat.Input[key]{Store: store, Format: auto.Structs[key](), Paths: []string{"mem://b/plain/"}}
		if keys, err := sample.All(in); len(keys) != 1 {
			t.Errorf("got %v, %v", keys, err)
		}
	})
}

func TestAnAssumedTableIsReadAsOneEvenIfRaw(t *testing.T) {
	format := auto.Structs[key]()
	format.Assume = auto.Delta
	store := sample.Unzip(t, "../delta/testdata/tables.zip", "mem://b/delta/")
	if keys, err := sample.All(&inputformat.Input[key]{Store: store, Format: format, Paths: []string{"mem://b/delta/orders"}, Raw: true}); len(keys) != 40 {
		t.Errorf("got %d keys, %v", len(keys), err)
	}
}
