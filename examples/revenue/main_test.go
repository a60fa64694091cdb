package main

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3test"
)

func expect(t *testing.T, want string, args ...string) {
	t.Helper()
	var out strings.Builder
	if err := run(t.Context(), &out, args); err != nil || out.String() != want {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestSampleTable(t *testing.T) { expect(t, "eu\t2499\nus\t2490\n") }

func TestATableOfACatalog(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Setenv(t)
	path, err := os.ReadFile("../../iceberg/testdata/orders.path")
	if err != nil {
		t.Fatal(err)
	}
	store := sample.Unzip(t, "../../iceberg/testdata/tables.zip", "s3://lake/iceberg/")
	store[string(path)] = bytes.ReplaceAll(store[string(path)], []byte(`"name":"id"`), []byte(`"name":"cents"`))
	for url, data := range store {
		srv.Put(url, data)
	}
	catalog := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/namespaces/db/tables/orders" {
			fmt.Fprintf(w, `{"metadata-location":%q,"metadata":%s}`, path, store[string(path)])
		} else {
			fmt.Fprint(w, `{"defaults":{},"overrides":{}}`)
		}
	}))
	defer catalog.Close()
	const large = 1 << 40 // is added to the ids from 16 to 23
	want := fmt.Sprintf("\t%d\neu\t%d\nus-east\t%d\n", 3*large+89, 2*large+84, 3*large+92)
	expect(t, want, catalog.URL, "db.orders")
	expect(t, want, string(path))
}
