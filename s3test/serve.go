package s3test

import (
	"bytes"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

// paceStep is how much of a body is sent at a time.
const paceStep = 256 << 10

// serve shapes reads, listings and writes, and leaves the rest to gofakes3.
func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	resolveAccessPoint(r)
	bucket, key := target(r)
	isList := r.Method == http.MethodGet && key == "" && r.URL.Query().Get("list-type") == "2"
	isRead := (r.Method == http.MethodGet || r.Method == http.MethodHead) && key != "" && !r.URL.Query().Has("uploadId")
	switch {
	case key != "" && r.Method != http.MethodGet && r.Method != http.MethodHead, r.URL.Query().Has("delete"):
		s.write(w, r, bucket, key)
		return
	case !isList && !isRead:
		s.fake.ServeHTTP(w, r)
		return
	}

	out := &response{ResponseWriter: w, server: s, request: r, fate: s.draw(isList), isObject: isRead}
	wait, counter := out.Latency, &s.stats.Gets
	if isList {
		wait, counter = out.ListLatency, &s.stats.Lists
	} else if r.Method == http.MethodHead {
		counter = &s.stats.Heads
	}
	s.count(counter, 1)
	if out.fault == slow {
		wait += out.SlowBy
	}
	out.sleep(wait)

	switch {
	case out.fault == throttle:
		writeError(w, http.StatusServiceUnavailable, "SlowDown")
	case out.fault == fail:
		writeError(w, http.StatusInternalServerError, "InternalError")
	case out.fault == reset:
		panic(http.ErrAbortHandler)
	case isList:
		s.list(out, r.URL.Query(), bucket)
	default:
		s.read(out, r, bucket, key)
	}
}

func target(r *http.Request) (bucket, key string) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	return bucket, key
}

func (s *Server) read(out *response, r *http.Request, bucket, key string) {
	switch s.archiveOf(bucket, key) {
	case archived:
		if r.Method == http.MethodGet {
			writeError(out.ResponseWriter, http.StatusForbidden, "InvalidObjectState")
			return
		}
		out.Header().Set("X-Amz-Storage-Class", "GLACIER")
	case restored:
		out.Header().Set("X-Amz-Storage-Class", "GLACIER")
		out.Header().Set("X-Amz-Restore", `ongoing-request="false", expiry-date="Fri, 01 Jan 2100 00:00:00 GMT"`)
	}
	if out.IgnoreRange {
		r.Header.Del("Range")
	}
	s.storing.RLock()
	out.release = sync.OnceFunc(s.storing.RUnlock)
	defer out.release()
	s.fake.ServeHTTP(out, r)
	out.WriteHeader(http.StatusOK) // a HEAD writes nothing
}

func writeError(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, code) // the client may have left
}

// response mends an answer's header, then paces and breaks its body.
type response struct {
	http.ResponseWriter
	fate
	server   *Server
	request  *http.Request
	isObject bool
	release  func() // lets the object change again, once its header is known

	status  int
	refused bool
	began   time.Time
	sent    int64
	breakAt int64 // -1 for never
	flipAt  int64 // likewise
}

func (o *response) WriteHeader(status int) {
	if o.status != 0 {
		return
	}
	o.status, o.began, o.breakAt, o.flipAt = status, time.Now(), -1, -1
	header := o.Header()
	o.setChecksum()
	if o.isObject {
		bucket, key := target(o.request)
		o.server.labelOf(bucket, key, header.Get("ETag")).apply(header)
		o.release()
	}
	// Comparing with the answer's own ETag leaves no gap for an overwrite.
	want := strings.Trim(o.request.Header.Get("If-Match"), `"`)
	isStale := want != "" && want != "*" && want != strings.Trim(header.Get("ETag"), `"`)
	if status < 300 && isStale && !o.IgnoreIfMatch {
		o.refused = true
		clear(header)
		writeError(o.ResponseWriter, http.StatusPreconditionFailed, "PreconditionFailed")
		return
	}
	length, _ := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
	faultAt := int64(float64(length) * o.share)
	switch {
	case status >= 300:
	case o.fault == cut, o.fault == stall:
		o.breakAt = faultAt
	case o.fault == flip:
		o.flipAt = faultAt
	}
	o.ResponseWriter.WriteHeader(status)
}

func (o *response) Write(p []byte) (int, error) {
	o.WriteHeader(http.StatusOK)
	if at := o.flipAt - o.sent; at >= 0 && at < int64(len(p)) {
		p = bytes.Clone(p) // it is the stored object
		p[at] ^= 1
	}
	for rest := p; len(rest) > 0 && !o.refused; {
		size := int64(min(len(rest), paceStep))
		if o.sent == o.breakAt {
			o.flush()
			if o.fault == stall {
				o.sleep(time.Hour)
			}
			panic(http.ErrAbortHandler)
		} else if o.breakAt > 0 {
			size = min(size, o.breakAt-o.sent)
		}
		if o.Bandwidth > 0 {
			o.flush()
			o.sleep(time.Until(o.began.Add(time.Duration(float64(o.sent+size) / float64(o.Bandwidth) * float64(time.Second)))))
		}
		if o.isObject && o.status < 300 {
			o.server.count(&o.server.stats.Bytes, int(size))
		}
		_, err := o.ResponseWriter.Write(rest[:size])
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		o.sent, rest = o.sent+size, rest[size:]
	}
	return len(p), nil
}

func (o *response) flush() {
	_ = http.NewResponseController(o.ResponseWriter).Flush() // a broken connection fails the next write
}

// sleep waits, and abandons the request if the client or the server goes away.
func (o *response) sleep(d time.Duration) {
	if d <= 0 {
		return
	}
	select {
	case <-time.After(d):
	case <-o.request.Context().Done():
		panic(http.ErrAbortHandler)
	case <-o.server.closed:
		panic(http.ErrAbortHandler)
	}
}
