//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/inputformat/inputformat"
)

// top is more than a reader needs of an object to go on from a hint.
const top = 256 << 10

// A gate stands between a function and S3. It decides how far an invocation
// gets and when it dies, so that no speed does.
type gate struct {
	url           string
	limit         atomic.Int64             // the offset at which an object's bytes stop coming
	open          atomic.Int64             // before this offset they do not come either, but for the top and a key
	crashAtCommit atomic.Bool              // the next write is stored, and then kills the caller
	caller        atomic.Pointer[function] // the one that is running
}

func startGate(t *testing.T, target string) *gate {
	u, err := url.Parse(target)
	if err != nil {
		t.Fatal(err)
	}
	g := &gate{}
	proxy := httputil.NewSingleHostReverseProxy(u)
	proxy.FlushInterval = -1
	proxy.ModifyResponse = g.pass
	proxy.ErrorLog = log.New(io.Discard, "", 0) // broken requests are the point
	srv := httptest.NewServer(proxy)
	t.Cleanup(srv.Close)
	g.url = srv.URL
	return g
}

func (g *gate) pass(r *http.Response) error {
	isCommit := r.Request.Method == http.MethodPut && r.StatusCode == http.StatusOK
	if isCommit && g.crashAtCommit.Load() {
		g.crashAtCommit.Store(false)
		g.caller.Load().kill()
		return errors.New("the caller is dead")
	}
	if r.StatusCode != http.StatusPartialContent {
		return nil
	}
	var start int64
	_, err := fmt.Sscanf(r.Header.Get("Content-Range"), "bytes %d-", &start)
	allowed := g.limit.Load() - start
	if start+inputformat.KeySize < g.open.Load() {
		allowed = max(0, top-start)
	}
	if allowed < r.ContentLength {
		r.Body = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(io.LimitReader(r.Body, allowed), silence{r.Request.Context()}), r.Body}
	}
	return err
}

// silence is a body that gives nothing until its client leaves.
type silence struct{ ctx context.Context }

func (s silence) Read([]byte) (int, error) {
	<-s.ctx.Done()
	return 0, s.ctx.Err()
}
