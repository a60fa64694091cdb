package memstore_test

import (
	"testing"

	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/storetest"
)

func TestContract(t *testing.T) {
	store := memstore.Store{}
	err := storetest.Check(t.Context(), storetest.Harness{
		Store: store,
		Root:  "mem://bucket/",
		Put: func(url string, data []byte) error {
			store[url] = data
			return nil
		},
		Delete: func(url string) error {
			delete(store, url)
			return nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
}
