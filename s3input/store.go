package s3input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/local"
)

const scheme = "s3://"

// Store is the [inputformat.Store] for S3. It is safe for concurrent use.
type Store struct {
	config  Config
	client  *s3.Client
	pool    *http.Client // nil if the connections are the caller's
	payer   types.RequestPayer
	regions sync.Map // bucket → region, where that is not the client's
}

// NewStore returns a store. It makes no request.
func NewStore(ctx context.Context, c Config) (*Store, error) {
	client := c.Client
	if client == nil {
		var err error
		if client, err = defaultClient(ctx, c); err != nil {
			return nil, err
		}
	}
	s := &Store{config: c, client: client, pool: widePool(client.Options().HTTPClient)}
	if c.RequesterPays {
		s.payer = types.RequestPayerRequester
	}
	return s, nil
}

// Client returns the store's client, for writing results with.
func (s *Store) Client() *s3.Client { return s.client }

// Close drops idle connections. The store remains usable.
func (s *Store) Close() error {
	if s.pool != nil {
		s.pool.CloseIdleConnections()
	}
	return nil
}

// Open returns a reader of the object at url, whose key is taken literally.
func (s *Store) Open(ctx context.Context, url string) (*inputformat.RangeReader, error) {
	return inputformat.OpenObject(ctx, s, url, inputformat.Tuning{})
}

func (s *Store) servesLocally(url string) bool {
	return s.config.LocalFiles && strings.HasPrefix(url, local.Scheme)
}

// parse takes a URL apart. An access point's ARN may stand for the bucket.
func parse(url string) (bucket, key string, err error) {
	rest, ok := strings.CutPrefix(url, scheme)
	if !ok {
		return "", "", errors.New("not an s3:// URL")
	}
	slashes := 0 // in the bucket
	if strings.HasPrefix(rest, "arn:") {
		slashes = 1
		if strings.Contains(rest[:max(0, strings.IndexByte(rest, '/'))], ":outpost") {
			slashes = 3
		}
	}
	parts := strings.SplitN(rest, "/", slashes+2)
	if len(parts) == slashes+2 {
		key, parts = parts[slashes+1], parts[:slashes+1]
	}
	if bucket = strings.Join(parts, "/"); bucket == "" {
		return "", "", errors.New("the URL names no bucket")
	}
	return bucket, key, nil
}

// call makes one request. It asks again only to follow a bucket to its region,
// or with credentials that have been renewed.
func call[In, Out any](ctx context.Context, s *Store, bucket string, in *In, op func(context.Context, *In, ...func(*s3.Options)) (*Out, error)) (*Out, error) {
	if s.config.OnRequest != nil {
		s.config.OnRequest(in)
	}
	var region string
	var credentials aws.CredentialsProvider
	options := func(o *s3.Options) {
		o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0
		// Ranges carry no checksum of their own, and a whole object's would not match.
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		o.DisableLogOutputChecksumValidationSkipped = true
		if s.pool != nil {
			o.HTTPClient = s.pool
		}
		if _, streams := any(in).(*s3.GetObjectInput); !streams {
			o.HTTPClient = audible{o.HTTPClient}
		}
		if known, ok := s.regions.Load(bucket); ok {
			o.Region = known.(string)
		}
		region, credentials = o.Region, o.Credentials
	}
	out, err := op(ctx, in, options)
	if err == nil {
		return out, nil
	}
	if elsewhere := bucketRegion(err); elsewhere != "" && elsewhere != region {
		s.regions.Store(bucket, elsewhere)
		out, err = op(ctx, in, options)
	} else if cache, ok := credentials.(*aws.CredentialsCache); ok && errorCode(err) == "ExpiredToken" {
		cache.Invalidate()
		out, err = op(ctx, in, options)
	}
	return out, classify(err, bucket)
}

// Stat implements [inputformat.Store].
func (s *Store) Stat(ctx context.Context, url string) (inputformat.Object, error) {
	if s.servesLocally(url) {
		return local.Store{}.Stat(ctx, url)
	}
	bucket, key, err := parse(url)
	if err != nil {
		return inputformat.Object{}, err
	}
	if key == "" {
		return inputformat.Object{}, inputformat.ErrNotFound
	}
	out, err := call(ctx, s, bucket, &s3.HeadObjectInput{Bucket: &bucket, Key: &key, RequestPayer: s.payer}, s.client.HeadObject)
	if err != nil {
		return inputformat.Object{}, err
	}
	if out.ETag == nil || out.ContentLength == nil {
		return inputformat.Object{}, errNotS3
	}
	restored := strings.Contains(aws.ToString(out.Restore), `ongoing-request="false"`)
	o := inputformat.Object{
		URL: url, Size: *out.ContentLength, ETag: *out.ETag, Modified: aws.ToTime(out.LastModified),
		Archived: (isArchive(string(out.StorageClass)) || out.ArchiveStatus != "") && !restored,
	}
	if s.config.PinVersions {
		o.VersionID = aws.ToString(out.VersionId)
	}
	return o, nil
}

func isArchive(storageClass string) bool {
	return storageClass == "GLACIER" || storageClass == "DEEP_ARCHIVE"
}

// Get implements [inputformat.Store]. The SDK takes any answer for the range
// that was asked, so Get checks it.
func (s *Store) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	if s.servesLocally(o.URL) {
		return local.Store{}.Get(ctx, o, start, end)
	}
	bucket, key, err := parse(o.URL)
	if err != nil {
		return nil, err
	}
	if o.ETag == "" && o.VersionID == "" {
		return nil, fmt.Errorf("%w: nothing pins the object's version; it needs an etag", inputformat.ErrBadSplit)
	}
	in := &s3.GetObjectInput{Bucket: &bucket, Key: &key, Range: aws.String(fmt.Sprintf("bytes=%d-%d", start, end-1)), RequestPayer: s.payer}
	if o.ETag != "" {
		in.IfMatch = aws.String(`"` + unquote(o.ETag) + `"`)
	}
	if o.VersionID != "" {
		in.VersionId = &o.VersionID
	}
	out, err := call(ctx, s, bucket, in, s.client.GetObject)
	if err != nil {
		return nil, err
	}
	if err := verify(out, o, start, end); err != nil {
		_ = out.Body.Close() // unread
		return nil, err
	}
	return out.Body, nil
}

func verify(out *s3.GetObjectOutput, o inputformat.Object, start, end int64) error {
	got, want := aws.ToString(out.ContentRange), fmt.Sprintf("bytes %d-%d/%d", start, end-1, o.Size)
	switch {
	case o.ETag != "" && out.ETag == nil:
		return errors.New("the server sent no ETag, so its answer may be of another version")
	case o.ETag != "" && unquote(*out.ETag) != unquote(o.ETag), o.ETag == "" && aws.ToString(out.VersionId) != o.VersionID:
		return inputformat.ErrChanged
	case got == "" && end-start < o.Size:
		return errors.New("the server ignored the Range header")
	case got != "" && got != want && strings.HasSuffix(got, fmt.Sprint("/", o.Size)):
		return fmt.Errorf("the server sent the range %q for %q", got, want)
	case got != "" && got != want, out.ContentLength != nil && *out.ContentLength >= 0 && *out.ContentLength != end-start:
		return fmt.Errorf("%w: the server's range or length does not fit a size of %d", inputformat.ErrChanged, o.Size)
	}
	return nil
}

// unquote makes ETags comparable: listings quote them and events do not.
func unquote(etag string) string { return strings.Trim(etag, `"`) }
