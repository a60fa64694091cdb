package s3input

import (
	"context"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// maxMends bounds how often one call is changed and made again.
const maxMends = 6

// optionalHeaders are those that a read can do without, if a server rejects them.
var optionalHeaders = []string{checksumModeHeader, "x-amz-optional-object-attributes"}

// An operation is a method of [s3.Client].
type operation[In, Out any] func(context.Context, *In, ...func(*s3.Options)) (*Out, error)

// A request is what a call needs besides the SDK's input.
type request struct {
	store         *Store
	bucket        *bucket
	wantsChecksum bool
	acceptsGzip   bool

	redirect *redirect // nil until the server names another place
	renewed  bool      // the credentials were rejected once
}

type answer[Out any] struct {
	output   *Out
	response *http.Response
	contents []types.Object // of a listing, besides those in output
}

func (a answer[Out]) discard() { _ = a.response.Body.Close() } // nothing of it is used

// newRequest shows the input to [Config.OnRequest].
func (s *Store) newRequest(bucket string, input any) request {
	if s.config.OnRequest != nil {
		s.config.OnRequest(input)
	}
	return request{store: s, bucket: s.bucket(bucket)}
}

// call makes a request. It asks again only if the answer shows what to change;
// to wait and repeat is the caller's job.
func call[In, Out any](ctx context.Context, r request, in *In, op operation[In, Out]) (answer[Out], error) {
	_, streams := any(in).(*s3.GetObjectInput)
	_, lists := any(in).(*s3.ListObjectsV2Input)
	for mends := 0; ; mends++ {
		a := &attempt{request: r, streams: streams, lists: lists}
		out, err := op(ctx, in, a.configure)
		switch {
		case err == nil:
			return answer[Out]{out, a.response, a.contents}, nil
		case ctx.Err() != nil:
			return answer[Out]{}, ctx.Err()
		}
		f := failure{a, err}
		mended := mends < maxMends && r.mend(f)
		if !mended {
			return answer[Out]{}, f.explain()
		}
	}
}

// mend removes the cause of a failure if it can, and reports whether it did.
func (r *request) mend(f failure) bool {
	if f.response == nil {
		return false
	}
	region, redirect, header := f.otherRegion(), f.nextRedirect(), f.refusedHeader()
	switch {
	case region != "":
		r.bucket.region.Store(&region)
	case redirect != nil:
		r.redirect = redirect
	case f.isSkewed() && f.correctsClock:
		// The answer's Date has set the offset that the next signature uses.
	case f.isStale() && f.keeper != nil && !r.renewed:
		f.keeper.reject(f.signedWith)
		r.renewed = true
	case header != "":
		r.bucket.refusedHeaders.Store(header, true)
	default:
		return false
	}
	return true
}

// otherRegion returns the bucket's region, if the attempt failed for being made in another.
func (f failure) otherRegion() string {
	region := f.response.Header.Get("X-Amz-Bucket-Region")
	misdirected := isRedirect(f.status()) || f.status() == http.StatusBadRequest
	if misdirected && region != f.region {
		return region
	}
	return ""
}

// refusedHeader returns the optional header that the server complains of, if any.
func (f failure) refusedHeader() string {
	if f.status() != http.StatusBadRequest && f.status() != http.StatusNotImplemented {
		return ""
	}
	for _, name := range optionalHeaders {
		if f.sent.Header.Get(name) != "" && strings.Contains(strings.ToLower(f.message()), name) {
			return name
		}
	}
	return ""
}
