package s3input_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/smithy-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3input"
)

// An issuer gives out credentials that last an hour, as STS does, and knows which are still good.
type issuer struct {
	mu      sync.Mutex
	expires map[string]time.Time // by access key
	asked   int
	trouble func() error
}

func (i *issuer) setTrouble(trouble func() error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.trouble = trouble
}

func (i *issuer) Retrieve(context.Context) (aws.Credentials, error) {
	i.mu.Lock()
	i.asked++
	accessKey, trouble := fmt.Sprint("id", i.asked), i.trouble
	i.mu.Unlock()
	if trouble != nil {
		return aws.Credentials{}, trouble()
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	i.expires[accessKey] = time.Now().Add(time.Hour)
	return aws.Credentials{AccessKeyID: accessKey, SecretAccessKey: secret, CanExpire: true, Expires: i.expires[accessKey]}, nil
}

func (i *issuer) timesAsked() int {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.asked
}

func (i *issuer) revokeAll() {
	i.mu.Lock()
	defer i.mu.Unlock()
	clear(i.expires)
}

// issued returns a store that renews its credentials five minutes early, and their issuer.
func issued(t *testing.T, refusal http.HandlerFunc) (*s3input.Store, *issuer) {
	i := &issuer{expires: map[string]time.Time{}}
	cache := aws.NewCredentialsCache(i, func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = 5 * time.Minute })
	return ownClient(t, offline(func(w http.ResponseWriter, r *http.Request) {
		accessKey, _ := scope(r)
		i.mu.Lock()
		isGood := time.Now().Before(i.expires[accessKey])
		i.mu.Unlock()
		if isGood {
			healthy(w, r)
		} else {
			refusal(w, r)
		}
	}), cache), i
}

var expired = reply(400, code("ExpiredToken"))

func TestExpiredCredentialsAreRenewed(t *testing.T) {
	eachOperation(t, func(t *testing.T, do func(*s3input.Store, string) error) {
		for _, refusal := range []http.HandlerFunc{expired, reply(403, code("InvalidAccessKeyId"))} {
			store, sts := issued(t, refusal)
			must(t, do(store, "lake"))
			sts.revokeAll()
			must(t, do(store, "lake"))
		}
	})
}

func TestRequestsThatFailTogetherRenewOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var refused atomic.Int64
		store, sts := issued(t, func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(time.Duration(refused.Add(1)) * time.Millisecond)
			expired(w, r)
		})
		must(t, operations["List"](t.Context(), store, "lake"))
		sts.revokeAll()
		var requests sync.WaitGroup
		for range 20 {
			requests.Go(func() {
				err := operations["List"](t.Context(), store, "lake")
				if err != nil {
					t.Error(err)
				}
			})
		}
		requests.Wait()
		if sts.timesAsked() != 2 {
			t.Errorf("asked for credentials %d times", sts.timesAsked())
		}
	})
}

func TestOldCredentialsServeWhileRenewalFails(t *testing.T) {
	for name, takes := range map[string]time.Duration{"fails": 0, "hangs": 3 * time.Minute} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				store, sts := issued(t, expired)
				list := func() error { return operations["List"](t.Context(), store, "lake") }
				must(t, list())
				sts.setTrouble(func() error {
					time.Sleep(takes)
					return errors.New("connection refused")
				})

				time.Sleep(56 * time.Minute)
				began := time.Now()
				for range 50 {
					must(t, list())
				}
				if time.Since(began) > 2*time.Second || sts.timesAsked() != 2 {
					t.Errorf("took %v, and asked for credentials %d times", time.Since(began), sts.timesAsked())
				}

				time.Sleep(5 * time.Minute)
				err := list()
				if !errors.Is(err, inputformat.ErrUnavailable) || !strings.Contains(err.Error(), "connection refused") {
					t.Errorf("once they have expired: %v", err)
				}
				sts.setTrouble(nil)
				must(t, list())
			})
		})
	}
}

func TestCredentialsAreRenewedBeforeTheyExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, _ := issued(t, func(http.ResponseWriter, *http.Request) { t.Error("expired credentials were used") })
		for range 200 {
			must(t, operations["List"](t.Context(), store, "lake"))
			time.Sleep(time.Minute)
		}
	})
}

func TestWhyThereAreNoCredentialsDecidesWhetherToWait(t *testing.T) {
	for cause, want := range map[error]error{
		&smithy.GenericAPIError{Code: "Throttling"}:   inputformat.ErrUnavailable,
		&smithy.GenericAPIError{Code: "AccessDenied"}: inputformat.ErrDenied,
		errors.New("no role found"):                   inputformat.ErrDenied,
	} {
		store, sts := issued(t, expired)
		sts.setTrouble(func() error { return cause })
		_, err := store.Stat(t.Context(), object.URL)
		if !errors.Is(err, want) || !errors.Is(err, cause) {
			t.Errorf("%v: got %v", cause, err)
		}
	}
}

// everything returns the text of an error and of all that it wraps.
func everything(err error) string {
	switch e := err.(type) { //nolint:errorlint // it unwraps
	case nil:
		return ""
	case interface{ Unwrap() []error }:
		all := []string{err.Error()}
		for _, inner := range e.Unwrap() {
			all = append(all, everything(inner))
		}
		return strings.Join(all, "\n")
	}
	return err.Error() + "\n" + everything(errors.Unwrap(err))
}

func TestSecretsStayOutOfErrors(t *testing.T) {
	t.Setenv("AWS_CONFIG_FILE", tempFile(t, "[profile p]\ncredential_process = echo "+secret+"\n"))
	for _, bucket := range []string{"lake", fast} {
		err := operations["Stat"](t.Context(), scripted(t, s3input.Config{Profile: "p"}, healthy), bucket)
		if !errors.Is(err, inputformat.ErrDenied) || strings.Contains(everything(err), secret) {
			t.Errorf("from a credential process: %s", everything(err))
		}
	}
	_, err := s3input.NewStore(t.Context(), s3input.Config{Endpoint: "http://user:" + secret + "@localhost:9000"})
	if err == nil || strings.Contains(everything(err), secret) {
		t.Errorf("from an endpoint: %v", err)
	}
}

func TestSecretsThatAServerQuotesStayOutOfErrorsAndLogs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const token = "not-a-real-token"
		store := ownClient(t, offline(func(w http.ResponseWriter, r *http.Request) {
			reply(500, complaint("InternalError", "cannot parse "+r.Header.Get("X-Amz-Security-Token")))(w, r)
		}), credentials.NewStaticCredentialsProvider("id", secret, token))
		var log strings.Builder
		in := input(store, "s3://lake/")
		in.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
		_, err := read(t, in)
		for _, text := range []string{fmt.Sprint(err), log.String()} {
			if !strings.Contains(text, "cannot parse") || strings.Contains(text, token) {
				t.Errorf("%.300s", text)
			}
		}
	})
}
