// Package s3test is an S3 that runs inside a test, with the latency, bandwidth
// and faults of a distant S3. Use it to try your own jobs:
//
//	srv := s3test.NewServer()
//	defer srv.Close()
//	srv.Put("s3://lake/logs/a.log", data)
//	srv.SetFaults(s3test.Faults{Seed: 1, Throttle: 0.1, Cut: 0.1})
//	in := &inputformat.Input[text.Line]{Store: srv.Store(), Format: text.Lines{}, Paths: paths}
//
// These calls set up the cases that a job should survive:
//
//	throttling, errors, broken or damaged bodies    the probabilities in Faults
//	a write that fails, or whose answer is lost     Faults.FailWrite, Faults.LoseAnswer
//	a server that ignores Range or If-Match         the switches in Faults
//	an object that comes late                       PutAt, or a multipart upload
//	an outage                                       Outage
//	a path through an access point's ARN            AccessPoint, with Server.Store
//	an object that changes during a read            Put, Delete, Archive, Restore
//
// The server is gofakes3, corrected where gofakes3 differs from S3. If-Match is enforced. A whole
// object carries a checksum, and a range does not. Listings are encoded and paged as in S3. A
// multipart upload gets S3's ETag, and is dated by its start.
//
// The server checks no credentials. Package miniotest starts a server that does.
package s3test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/inputformat/inputformat/internal/awsenv"
	"github.com/inputformat/inputformat/s3input"
)

const region, accessKey, secretKey = "us-east-1", "s3test", "s3test-secret"

// A Server is an S3 on loopback that keeps its objects in memory. It is safe
// for concurrent use.
type Server struct {
	URL string // the endpoint

	http    *httptest.Server
	fake    http.Handler
	backend *s3mem.Backend
	store   *s3input.Store
	closed  chan struct{}

	// storing is held to change an object, and shared to look at one, so that its label fits it.
	storing sync.RWMutex
	labels  map[[3]string]label  // by bucket, key and MD5
	uploads map[string]time.Time // when each multipart upload began

	mu        sync.Mutex
	network   Network
	faults    Faults
	random    *rand.Rand
	downUntil time.Time
	archives  map[string]archiveState // by bucket/key
	stats     Stats
}

// Stats count a server's work.
type Stats struct {
	Lists, Heads, Gets int64
	Writes             int64 // requests that store or delete something
	Bytes              int64 // of objects, sent
	Faults             int64 // injected
	Dialed             int64 // connections accepted
	Open               int64 // connections open now
}

type archiveState int

const (
	archived archiveState = iota + 1
	restored
)

// NewServer starts a server with no buckets. The caller closes it.
func NewServer() *Server {
	s := &Server{backend: s3mem.New(), closed: make(chan struct{}), archives: map[string]archiveState{}}
	s.labels, s.uploads = map[[3]string]label{}, map[string]time.Time{}
	s.fake = gofakes3.New(s.backend).Server()
	s.SetFaults(Faults{})
	s.http = httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	s.http.Config.ConnState = s.countConnection
	s.http.Start()
	s.URL = s.http.URL

	client := s3.New(s3.Options{
		BaseEndpoint: aws.String(s.URL), Region: region, UsePathStyle: true,
		Credentials: credentials.NewStaticCredentialsProvider(accessKey, secretKey, ""),
		HTTPClient:  awshttp.NewBuildableClient().WithTransportOptions(s.routeToServer),
	})
	var err error
	s.store, err = s3input.NewStore(context.Background(), s3input.Config{Client: client})
	must(err)
	return s
}

// Close stops the server and drops its connections.
func (s *Server) Close() {
	close(s.closed)
	s.http.CloseClientConnections()
	s.http.Close()
	must(s.store.Close())
}

// Store returns a store that reads from the server.
func (s *Server) Store() *s3input.Store { return s.store }

// Client returns a client of the server.
func (s *Server) Client() *s3.Client { return s.store.Client() }

// Env returns the NAME=value settings that point the AWS SDK at the server.
func (s *Server) Env() []string { return awsenv.For(s.URL, region, accessKey, secretKey) }

// Setenv applies [Server.Env] for the rest of a test, so that [s3input.New]
// reads from the server.
func (s *Server) Setenv(t interface{ Setenv(name, value string) }) { awsenv.Set(t, s.Env()) }

// Put stores data at s3://bucket/key, and makes the bucket if need be. With no
// key it makes only the bucket. Like the other methods that take a URL, it
// panics if that is malformed.
func (s *Server) Put(url string, data []byte) { s.PutAt(url, data, time.Now()) }

// PutAt is like Put, but gives the object the modification time modified.
func (s *Server) PutAt(url string, data []byte, modified time.Time) {
	bucket, key := split(url)
	err := s.backend.CreateBucket(bucket)
	if !gofakes3.IsAlreadyExists(err) {
		must(err)
	}
	if key == "" {
		return
	}
	s.storing.Lock()
	defer s.storing.Unlock()
	meta := map[string]string{"Last-Modified": modified.UTC().Format(http.TimeFormat)}
	_, err = s.backend.PutObject(bucket, key, meta, bytes.NewReader(data), int64(len(data)), nil)
	must(err)
	s.relabel(bucket, key, label{modified: modified})
}

// Delete removes an object.
func (s *Server) Delete(url string) {
	s.storing.Lock()
	defer s.storing.Unlock()
	_, err := s.backend.DeleteObject(split(url))
	must(err)
}

// Archive moves an object to the GLACIER class, where it cannot be read.
func (s *Server) Archive(url string) { s.setArchive(url, archived) }

// Restore makes an archived object readable. The object keeps its storage class.
func (s *Server) Restore(url string) { s.setArchive(url, restored) }

func (s *Server) setArchive(url string, state archiveState) {
	bucket, key := split(url)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.archives, bucket+"/"+key)
	if state != 0 {
		s.archives[bucket+"/"+key] = state
	}
}

func (s *Server) archiveOf(bucket, key string) archiveState {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.archives[bucket+"/"+key]
}

// Stats returns the counts since the server started or was last reset.
func (s *Server) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stats
}

// ResetStats sets all counts but Open to zero.
func (s *Server) ResetStats() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stats = Stats{Open: s.stats.Open}
}

func (s *Server) count(counter *int64, n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*counter += int64(n)
}

func (s *Server) countConnection(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		s.count(&s.stats.Dialed, 1)
		s.count(&s.stats.Open, 1)
	case http.StateClosed, http.StateHijacked:
		s.count(&s.stats.Open, -1)
	default:
	}
}

func split(url string) (bucket, key string) {
	rest, ok := strings.CutPrefix(url, "s3://")
	bucket, key, _ = strings.Cut(rest, "/")
	if !ok || bucket == "" {
		must(fmt.Errorf("%q is not s3://bucket/key", url))
	}
	return bucket, key
}

func must(err error) {
	if err != nil {
		panic("s3test: " + err.Error())
	}
}
