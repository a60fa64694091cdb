package s3input_test

import (
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/awsenv"
	"github.com/inputformat/inputformat/s3input"
)

func at(endpoint string) func(*s3.Options) {
	return func(o *s3.Options) { o.BaseEndpoint = &endpoint }
}

func TestOnlyHTTP1IsSpoken(t *testing.T) {
	srv := secureServer(t, func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor != 1 {
			t.Errorf("%s %s came over %s", r.Method, r.URL, r.Proto)
		}
		w.Header().Set("Connection", "close")
		healthy(w, r)
	})
	awsenv.Set(t, awsenv.For(srv.URL, "us-east-1", "id", secret))
	trusting := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.TLSClientConfig = &tls.Config{RootCAs: srv.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs}
	})
	ours := newStore(t, s3input.Config{})
	for _, store := range []*s3input.Store{ours, ownClient(t, trusting, nil, at(srv.URL))} {
		must(t, operations["Get"](t.Context(), store, "lake"))
	}
	_, err := ours.Client().DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: aws.String("lake"), Key: aws.String("a")})
	must(t, err)
}

func TestAStreamResetIsAnInterruption(t *testing.T) {
	for _, c := range []struct {
		status int
		start  string
	}{{200, ""}, {200, "<ListBucketResult><Contents><Key>a"}, {400, "<Error><Code>Thrott"}} {
		answered := make(chan struct{})
		srv := secureServer(t, func(w http.ResponseWriter, r *http.Request) {
			reply(c.status, c.start)(w, r)
			w.(http.Flusher).Flush()
			<-answered
			panic(http.ErrAbortHandler)
		})
		overHTTP2 := clientFunc(func(r *http.Request) (*http.Response, error) {
			defer close(answered)
			return srv.Client().Do(r)
		})
		err := operations["List"](t.Context(), ownClient(t, overHTTP2, nil, at(srv.URL)), "lake")
		if !errors.Is(err, inputformat.ErrInterrupted) || !strings.Contains(err.Error(), "stream error") {
			t.Errorf("%v: got %v", c, err)
		}
	}
}

type clientFunc func(*http.Request) (*http.Response, error)

func (f clientFunc) Do(r *http.Request) (*http.Response, error) { return f(r) }

// trickle gives a byte each second, until its request is cancelled.
type trickle struct {
	io.Reader
	request *http.Request
}

func (s trickle) Read(p []byte) (int, error) {
	select {
	case <-time.After(time.Second):
		return s.Reader.Read(p[:1])
	case <-s.request.Context().Done():
		return 0, s.request.Context().Err()
	}
}

func TestASlowListingIsNoStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := clientFunc(func(r *http.Request) (*http.Response, error) {
			page := strings.NewReader(listing(lastPage + "<Contents><Key>a</Key><Size>0</Size></Contents>"))
			return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(trickle{page, r})}, nil
		})
		in := input(ownClient(t, slow, nil), "s3://lake/")
		in.StallTimeout = 5 * time.Second
		_, err := read(t, in)
		if err != nil || in.Stats().Retries > 0 {
			t.Errorf("%d retries, %v", in.Stats().Retries, err)
		}
	})
}
