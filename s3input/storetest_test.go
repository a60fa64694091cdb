package s3input_test

import (
	"testing"

	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/storetest"
)

func TestStoreContract(t *testing.T) {
	const pageSize = 5
	srv := s3test.NewServer()
	defer srv.Close()
	srv.SetNetwork(s3test.Network{PageSize: pageSize})
	srv.SetFaults(s3test.Faults{Seed: 1, EmptyPage: 0.1})
	err := storetest.Check(t.Context(), storetest.Harness{
		Store: srv.Store(),
		Root:  "s3://lake/",
		Put: func(url string, data []byte) error {
			srv.Put(url, data)
			return nil
		},
		Delete: func(url string) error {
			srv.Delete(url)
			return nil
		},
		PageSize: pageSize,
	})
	if err != nil {
		t.Fatal(err)
	}
}
