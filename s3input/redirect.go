package s3input

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"
)

// customerKeyHeader holds an SSE-C key.
const customerKeyHeader = "X-Amz-Server-Side-Encryption-Customer-Key"

// A redirect is where a 307 or 308 sends one request, as S3 does for a new
// bucket. net/http cannot follow it, since the signature covers the host.
type redirect struct {
	to      *url.URL
	foreign bool // the way has left the store, so no secret goes along
}

func isRedirect(status int) bool { return status/100 == 3 }

// nextRedirect returns nil unless the answer is a redirect that may be followed.
func (f failure) nextRedirect() *redirect {
	if f.status() != http.StatusTemporaryRedirect && f.status() != http.StatusPermanentRedirect {
		return nil
	}
	from := f.sent.URL
	// Resolving it against from would clean the dots out of a key.
	to, err := url.Parse(f.response.Header.Get("Location"))
	if err != nil || !strings.HasPrefix(cmp.Or(to.Path, "/"), "/") || *to == (url.URL{}) {
		return nil
	}
	to.Scheme, to.Host, to.User = cmp.Or(to.Scheme, from.Scheme), cmp.Or(to.Host, from.Host), nil
	to.RawQuery = cmp.Or(to.RawQuery, from.RawQuery) // without it, a listing would be of everything
	if to.Scheme != from.Scheme && to.Scheme != "https" {
		return nil
	}
	sameStore := to.Host == from.Host || isAWS(to.Hostname()) && isAWS(from.Hostname())
	presigned := to.Query().Has("X-Amz-Signature")
	return &redirect{to: to, foreign: f.redirect.isForeign() || !sameStore || presigned}
}

func (d *redirect) isForeign() bool { return d != nil && d.foreign }

func (d *redirect) apply(r *http.Request) {
	r.URL, r.Host = new(*d.to), ""
	if d.foreign {
		r.Header.Del(customerKeyHeader)
	}
}

func isAWS(host string) bool {
	return strings.HasSuffix(host, ".amazonaws.com") || strings.HasSuffix(host, ".amazonaws.com.cn")
}
