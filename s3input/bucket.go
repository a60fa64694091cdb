package s3input

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
)

const scheme = "s3://"

// A bucket is what a store has learned from the answers about one.
type bucket struct {
	name string

	region         atomic.Pointer[string] // nil for the client's
	refusedHeaders sync.Map               // those of optionalHeaders that the server rejects
	inflates       atomic.Bool            // it took Accept-Encoding: gzip to get the stored bytes
	omitsLengths   atomic.Bool            // answers lack a length whatever is asked
	session        atomic.Pointer[session]
}

func (s *Store) bucket(name string) *bucket {
	known, ok := s.buckets.Load(name)
	if ok {
		return known.(*bucket)
	}
	b := &bucket{name: name}
	if region := zoneRegion(name); region != "" {
		b.region.Store(&region)
	}
	known, _ = s.buckets.LoadOrStore(name, b)
	return known.(*bucket)
}

func isARN(bucket string) bool { return strings.HasPrefix(bucket, "arn:") }

// parse takes a URL apart. An access point's ARN may stand for the bucket.
func parse(url string) (bucket, key string, err error) {
	rest, ok := strings.CutPrefix(url, scheme)
	if !ok {
		return "", "", errors.New("not an s3:// URL")
	}
	segments := bucketSegments(rest)
	parts := strings.SplitN(rest, "/", segments+1)
	if len(parts) > segments {
		key, parts = parts[segments], parts[:segments]
	}
	bucket = strings.Join(parts, "/")
	if bucket == "" {
		return "", "", errors.New("the URL names no bucket")
	}
	return bucket, key, nil
}

// bucketSegments returns how many segments of a path name the bucket.
func bucketSegments(path string) int {
	first, _, _ := strings.Cut(path, "/")
	switch {
	case !isARN(first):
		return 1
	case strings.Contains(first, ":outpost"):
		return 4 // outpost/ID/accesspoint/NAME
	}
	return 2 // accesspoint/NAME
}
