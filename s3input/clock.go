package s3input

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// maxSkew is the SDK's own threshold. S3 allows 15 minutes, and some stores less.
const maxSkew = 4 * time.Minute

// skew returns how far the server's time was from the signature's, or 0 if that is unknown.
func (f failure) skew() time.Duration {
	signed, err := time.Parse("20060102T150405Z", f.sent.Header.Get("X-Amz-Date"))
	if err != nil {
		return 0
	}
	answered, err := http.ParseTime(f.response.Header.Get("Date"))
	if err != nil {
		return 0
	}
	return answered.Sub(signed).Abs()
}

// isSkewed goes by the times and not by the error's code, which a HEAD lacks.
func (f failure) isSkewed() bool { return isRefusal(f.status()) && f.skew() > maxSkew }

// serverClock is how far the server's clock is ahead of ours. The SDK keeps the
// like for plain signatures, but applies it to nothing of a session.
type serverClock struct{ ahead atomic.Int64 }

func (c *serverClock) set(response *http.Response) {
	now, err := http.ParseTime(response.Header.Get("Date"))
	if err == nil {
		c.ahead.Store(int64(time.Until(now)))
	}
}

func (c *serverClock) offset() time.Duration { return time.Duration(c.ahead.Load()) }

// clockedSigner signs by the server's clock.
type clockedSigner struct {
	signer s3.HTTPSignerV4
	clock  *serverClock
}

func (s clockedSigner) SignHTTP(ctx context.Context, c aws.Credentials, r *http.Request, payloadHash, service, region string, _ time.Time, options ...func(*v4.SignerOptions)) error {
	return s.signer.SignHTTP(ctx, c, r, payloadHash, service, region, time.Now().Add(s.clock.offset()), options...)
}
