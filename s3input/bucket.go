package s3input

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/inputformat/inputformat/internal/listing"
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
	if !strings.HasPrefix(url, scheme) {
		return "", "", errors.New("not an s3:// URL")
	}
	root := listing.Root(url)
	bucket = strings.TrimSuffix(root[len(scheme):], "/")
	if bucket == "" {
		return "", "", errors.New("the URL names no bucket")
	}
	return bucket, url[len(root):], nil
}
