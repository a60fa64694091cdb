// Package miniotest starts a real MinIO server for a test:
//
//	srv := miniotest.Start(t)
//	srv.Put("s3://lake/logs/a.log", data)
//
// If S3TEST_MINIO_IMAGE names an image, [Start] runs that image with testcontainers-go. Otherwise
// Start runs the program minio from PATH. If there is neither, Start skips the test, or fails the
// test if S3TEST_REQUIRE_MINIO is 1. It never pulls an image that you did not name.
//
// MinIO no longer publishes images, so there is no default image. conda-forge has the binary, as minio-server.
package miniotest

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/inputformat/inputformat/internal/awsenv"
	"github.com/inputformat/inputformat/s3input"
)

// The credentials of the server's root user.
const (
	AccessKey = "minioadmin"
	SecretKey = "minioadmin"
)

const (
	region       = "us-east-1"
	startTimeout = time.Minute
	howToGet     = "no MinIO: put a minio binary on PATH (conda-forge has one, as minio-server), or name an image in S3TEST_MINIO_IMAGE"
)

// A Server is a MinIO that lives until its test ends. Its methods fail the test
// if they cannot do their job.
type Server struct {
	URL string // the endpoint

	t       testing.TB
	runtime runtime
	store   *s3input.Store
}

// runtime runs MinIO at one address, over one set of data.
type runtime interface {
	start() error
	kill() error
}

// Start starts a server with no buckets.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{t: t}
	address, err := freeAddress()
	s.check(err)
	s.URL = "http://" + address
	binary, notOnPath := exec.LookPath("minio")
	switch image := os.Getenv("S3TEST_MINIO_IMAGE"); {
	case image != "":
		s.runtime = newContainer(t, image, address)
	case notOnPath == nil:
		s.runtime = newProcess(t, binary, address)
	case os.Getenv("S3TEST_REQUIRE_MINIO") == "1":
		t.Fatal(howToGet)
	default:
		t.Skip(howToGet)
	}

	client := s3.New(s3.Options{
		BaseEndpoint: &s.URL, Region: region, UsePathStyle: true,
		Credentials: credentials.NewStaticCredentialsProvider(AccessKey, SecretKey, ""),
	})
	s.store, err = s3input.NewStore(context.Background(), s3input.Config{Client: client})
	s.check(err)
	t.Cleanup(func() { s.check(s.store.Close()) })
	s.Restart()
	return s
}

// Kill stops the server abruptly, as a crash would.
func (s *Server) Kill() {
	s.t.Helper()
	s.check(s.runtime.kill())
}

// Restart brings a killed server back, with its address and its data.
func (s *Server) Restart() {
	s.t.Helper()
	s.check(s.runtime.start())
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	// The health check passes before requests do, so ask what a test would.
	for {
		_, err := s.Client().ListBuckets(ctx, nil, func(o *s3.Options) {
			o.Retryer = aws.NopRetryer{}
			o.HTTPClient = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
		})
		if err == nil || ctx.Err() != nil {
			s.check(err)
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// Store returns a store that reads from the server.
func (s *Server) Store() *s3input.Store { return s.store }

// Client returns a client of the server.
func (s *Server) Client() *s3.Client { return s.store.Client() }

// Env returns the NAME=value settings that point the AWS SDK at the server.
func (s *Server) Env() []string { return awsenv.For(s.URL, region, AccessKey, SecretKey) }

// Setenv applies [Server.Env] for the rest of the test, so that [s3input.New]
// reads from the server.
func (s *Server) Setenv() { awsenv.Set(s.t, s.Env()) }

// Put stores data at s3://bucket/key, and makes the bucket if need be. With no
// key it makes only the bucket.
func (s *Server) Put(url string, data []byte) {
	s.t.Helper()
	ctx := context.Background()
	bucket, key, _ := strings.Cut(strings.TrimPrefix(url, "s3://"), "/")
	put := func() error {
		_, err := s.Client().PutObject(ctx, &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: bytes.NewReader(data)})
		return err
	}
	if key != "" {
		err := put()
		if err == nil {
			return
		}
	}
	_, err := s.Client().CreateBucket(ctx, &s3.CreateBucketInput{Bucket: &bucket})
	if !errors.As(err, new(*types.BucketAlreadyOwnedByYou)) {
		s.check(err)
	}
	if key != "" {
		s.check(put())
	}
}

func (s *Server) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatalf("miniotest: %v", err)
	}
}
