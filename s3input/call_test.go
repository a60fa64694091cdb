package s3input_test

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3input"
)

// clockAhead is a server whose clock is ahead of ours, and which minds 15 minutes as S3 does.
func clockAhead(by time.Duration, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		now := time.Now().Add(by)
		w.Header().Set("Date", now.UTC().Format(http.TimeFormat))
		signed, _ := time.Parse(amzDate, r.Header.Get("X-Amz-Date"))
		if now.Sub(signed).Abs() > 15*time.Minute {
			reply(403, code("RequestTimeTooSkewed"))(w, r)
			return
		}
		next(w, r)
	}
}

func TestAWrongClockIsCorrected(t *testing.T) {
	eachOperation(t, func(t *testing.T, do func(*s3input.Store, string) error) {
		for _, by := range []time.Duration{time.Hour, -time.Hour} {
			must(t, do(scripted(t, s3input.Config{}, clockAhead(by, healthy)), "lake"))
		}
		uncorrected := func(o *s3.Options) { o.DisableClockSkewCorrection = true }
		err := do(ownClient(t, offline(clockAhead(time.Hour, healthy)), nil, uncorrected), "lake")
		if !errors.Is(err, inputformat.ErrDenied) || !strings.Contains(err.Error(), "clock") {
			t.Errorf("with correction off: %v", err)
		}
	})
}

func TestThrottlingWithA400IsWorthAWait(t *testing.T) {
	eachOperation(t, func(t *testing.T, do func(*s3input.Store, string) error) {
		for name := range retry.DefaultThrottleErrorCodes {
			err := do(ownClient(t, offline(reply(400, code(name))), nil), "lake")
			if !errors.Is(err, inputformat.ErrUnavailable) {
				t.Errorf("%s: got %v", name, err)
			}
		}
	})
}

func TestARefusedHEADIsExplainedByAGET(t *testing.T) {
	for name, c := range map[string]struct {
		refusals int32 // of HEAD
		get      http.HandlerFunc
		want     error
	}{
		"throttled once":  {1, healthy, nil},
		"throttled twice": {2, healthy, inputformat.ErrUnavailable},
		"empty":           {1, reply(416, code("InvalidRange")), nil},
		"archived":        {1, reply(403, code("InvalidObjectState")), nil},
		"missing":         {1, reply(404, code("NoSuchKey")), inputformat.ErrNotFound},
		"bad token":       {2, reply(400, code("InvalidToken")), inputformat.ErrDenied},
	} {
		var heads int32
		store := ownClient(t, offline(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Method == http.MethodGet:
				c.get(w, r)
			case heads < c.refusals:
				heads++
				w.WriteHeader(http.StatusBadRequest)
			default:
				healthy(w, r)
			}
		}), nil)
		_, err := store.Stat(t.Context(), object.URL)
		if !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestATemporaryRedirectIsSignedAnew(t *testing.T) {
	const temporary = "lake.s3-temporary.amazonaws.com"
	eachOperation(t, func(t *testing.T, do func(*s3input.Store, string) error) {
		for _, region := range []string{"", "us-east-1", "eu-west-2"} {
			must(t, do(routed(t, s3input.Config{}, func(w http.ResponseWriter, r *http.Request) {
				_, signedFor := scope(r)
				switch {
				case r.Host != temporary:
					reply(307, code("TemporaryRedirect"), "Location", "https://"+temporary+r.RequestURI, "X-Amz-Bucket-Region", region)(w, r)
				case region != "" && signedFor != region:
					reply(400, code("AuthorizationHeaderMalformed"))(w, r)
				default:
					signedOnly(healthy)(w, r)
				}
			}), "lake"))
		}
	})
}

func TestARedirectKeepsTheKeyAndTheQuery(t *testing.T) {
	var asked string
	store := scripted(t, s3input.Config{}, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/lake/") {
			reply(308, "", "Location", "/moved"+r.URL.EscapedPath())(w, r)
			return
		}
		asked = r.RequestURI
		signedOnly(healthy)(w, r)
	})
	body, err := store.Get(t.Context(), inputformat.Object{URL: "s3://lake/x/../a b", Size: 10, ETag: "e1", VersionID: "v"}, 2, 5)
	must(t, err)
	body.Close()
	if asked != "/moved/lake/x/../a%20b?versionId=v" {
		t.Errorf("asked for %s", asked)
	}
}

func TestNoSecretFollowsARedirectOutOfTheStore(t *testing.T) {
	var arrived http.Header
	client := s3.New(s3.Options{
		Region: "us-east-1", Credentials: credentials.NewStaticCredentialsProvider("id", secret, "token"),
		HTTPClient: offline(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Host != "node.test":
				reply(307, "", "Location", "https://node.test/hop")(w, r)
			case r.URL.Path == "/hop":
				reply(307, "", "Location", "/a")(w, r)
			default:
				arrived = r.Header
				healthy(w, r)
			}
		}),
	})
	must(t, operations["Get"](t.Context(), newStore(t, s3input.Config{Client: client, OnRequest: s3input.CustomerKey(make([]byte, 32))}), "lake"))
	for _, name := range []string{"Authorization", "X-Amz-Security-Token", "X-Amz-Server-Side-Encryption-Customer-Key"} {
		if arrived.Get(name) != "" {
			t.Errorf("%s went along", name)
		}
	}
}

func TestRedirectsThatAreNotFollowed(t *testing.T) {
	for location, most := range map[string]int{"": 1, "http://lake.s3.amazonaws.com/a": 1, "/again": 10} {
		requests := 0
		err := operations["Get"](t.Context(), ownClient(t, offline(func(w http.ResponseWriter, r *http.Request) {
			requests++
			reply(307, "", "Location", location)(w, r)
		}), nil), "lake")
		if err == nil || !strings.Contains(err.Error(), "redirect") || requests > most {
			t.Errorf("to %q: %d requests, %v", location, requests, err)
		}
	}
}

func TestOptionalHeadersAreDroppedIfRefused(t *testing.T) {
	var refusals atomic.Int32
	store := scripted(t, s3input.Config{}, func(w http.ResponseWriter, r *http.Request) {
		for name, status := range map[string]int{"x-amz-checksum-mode": 400, "x-amz-optional-object-attributes": 501} {
			if r.Header.Get(name) != "" {
				refusals.Add(1)
				reply(status, complaint("NotImplemented", "Header '"+name+"' not implemented"))(w, r)
				return
			}
		}
		signedOnly(healthy)(w, r)
	})
	for range 2 {
		for _, operation := range operations {
			must(t, operation(t.Context(), store, "lake"))
		}
	}
	if refusals.Load() != 2 {
		t.Errorf("%d refusals, want one for each header", refusals.Load())
	}
}
