package storetest_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/inputformat/inputformat/local"
	"github.com/inputformat/inputformat/storetest"
)

func ExampleCheck() {
	dir, err := os.MkdirTemp("", "storetest")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	// This store tells versions apart by their times, so each write gets its own.
	clock := time.Now()
	put := func(url string, data []byte) error {
		name := strings.TrimPrefix(url, local.Scheme)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(name, data, 0o600); err != nil {
			return err
		}
		clock = clock.Add(time.Minute)
		return os.Chtimes(name, clock, clock)
	}
	fmt.Println(storetest.Check(context.Background(), storetest.Harness{
		Store:    local.Store{},
		Root:     local.Scheme + dir + "/",
		Put:      put,
		Delete:   func(url string) error { return os.Remove(strings.TrimPrefix(url, local.Scheme)) },
		PathKeys: true,
	}))
	// Output: <nil>
}
