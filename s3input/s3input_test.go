package s3input_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"go.uber.org/goleak"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/awsenv"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const secret = "not-a-real-secret"

var object = inputformat.Object{URL: "s3://lake/a", Size: 10, ETag: `"e1"`}

// scripted returns a store whose server is a handler.
func scripted(t *testing.T, c s3input.Config, handler http.HandlerFunc) *s3input.Store {
	t.Helper()
	srv := httptest.NewServer(handler)
	t.Cleanup(srv.Close)
	awsenv.Set(t, awsenv.For(srv.URL, "us-east-1", "id", secret))
	store, err := s3input.NewStore(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return store
}

// reply answers with a status, a body and pairs of header name and value.
func reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		io.WriteString(w, body)
	}
}

func code(name string) string { return "<Error><Code>" + name + "</Code></Error>" }

func listing(inner string) string { return "<ListBucketResult>" + inner + "</ListBucketResult>" }

const lastPage = "<IsTruncated>false</IsTruncated>"

func TestNewUsesTheEnvironment(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/a", []byte("remote\n"))
	srv.Setenv(t)
	// A host name must not turn the bucket into a subdomain, and a region is optional.
	t.Setenv("AWS_ENDPOINT_URL_S3", strings.Replace(srv.URL, "127.0.0.1", "localhost", 1))
	t.Setenv("AWS_REGION", "")
	file := filepath.Join(t.TempDir(), "b")
	if err := os.WriteFile(file, []byte("local\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	in, err := s3input.New(t.Context(), text.Lines{}, "s3://lake/a", file)
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	if lines, err := sample.All(in); fmt.Sprint(lines) != "[{0 remote} {0 local}]" {
		t.Errorf("got %v, %v", lines, err)
	}

	if in, err = s3input.New(t.Context(), text.Lines{}, "s3://lake/a"); err != nil {
		t.Fatal(err)
	}
	if _, err := in.Store.Stat(t.Context(), "file://"+file); err == nil {
		t.Error("an input of S3 paths read a local file")
	}
}

func TestRequestOptions(t *testing.T) {
	var seen []http.Header
	store := scripted(t, s3input.Config{RequesterPays: true, Anonymous: true, OnRequest: s3input.CustomerKey(make([]byte, 32))},
		func(w http.ResponseWriter, r *http.Request) {
			seen = append(seen, r.Header)
			w.WriteHeader(http.StatusInternalServerError)
		})
	_, listErr := store.List(t.Context(), inputformat.ListRequest{Prefix: "s3://lake/"})
	_, statErr := store.Stat(t.Context(), object.URL)
	_, getErr := store.Get(t.Context(), object, 2, 5)
	if len(seen) != 3 {
		t.Fatalf("the SDK retried: %d requests; %v", len(seen), errors.Join(listErr, statErr, getErr))
	}
	for i, h := range seen {
		hasKey := h.Get("X-Amz-Server-Side-Encryption-Customer-Key-Md5") == "cLyPS3KoaSFGi/joRB3OUQ=="
		if h.Get("X-Amz-Request-Payer") != "requester" || h.Get("Authorization") != "" || hasKey != (i > 0) {
			t.Errorf("request %d: %v", i, h)
		}
	}
	if h := seen[2]; h.Get("Range") != "bytes=2-4" || h.Get("If-Match") != `"e1"` || h.Get("Accept-Encoding") != "identity" || h.Get("X-Amz-Checksum-Mode") != "" {
		t.Errorf("GET: %v", h)
	}
}

func TestBucketInAnotherRegion(t *testing.T) {
	for _, status := range []int{http.StatusMovedPermanently, http.StatusBadRequest} {
		requests := 0
		store := scripted(t, s3input.Config{}, func(w http.ResponseWriter, r *http.Request) {
			if requests++; strings.Contains(r.Header.Get("Authorization"), "/eu-west-2/") {
				reply(200, listing(lastPage))(w, r)
			} else {
				reply(status, code("PermanentRedirect"), "X-Amz-Bucket-Region", "eu-west-2")(w, r)
			}
		})
		for range 2 {
			if _, err := store.List(t.Context(), inputformat.ListRequest{Prefix: "s3://lake/"}); err != nil {
				t.Fatal(err)
			}
		}
		if requests != 3 {
			t.Errorf("after a %d: %d requests, want 3", status, requests)
		}
	}
}

func TestGetChecksTheAnswer(t *testing.T) {
	for name, c := range map[string]struct {
		answer http.HandlerFunc
		kind   error
		says   string
	}{
		"range ignored":    {reply(200, "0123456789", "ETag", `"e1"`), nil, "ignored the Range"},
		"wrong range":      {reply(206, "012", "ETag", `"e1"`, "Content-Range", "bytes 0-2/10"), nil, "sent the range"},
		"no etag":          {reply(206, "234", "Content-Range", "bytes 2-4/10"), nil, "no ETag"},
		"other size":       {reply(206, "234", "ETag", `"e1"`, "Content-Range", "bytes 2-4/11"), inputformat.ErrChanged, ""},
		"If-Match ignored": {reply(206, "234", "ETag", `"e2"`, "Content-Range", "bytes 2-4/10"), inputformat.ErrChanged, ""},
		"412":              {reply(412, code("PreconditionFailed")), inputformat.ErrChanged, ""},
		"416":              {reply(416, code("InvalidRange")), inputformat.ErrChanged, ""},
		"deleted":          {reply(404, code("NoSuchKey")), inputformat.ErrNotFound, ""},
		"purged version":   {reply(404, code("NoSuchVersion")), inputformat.ErrNotFound, ""},
		"delete marker":    {reply(405, code("MethodNotAllowed"), "X-Amz-Delete-Marker", "true"), inputformat.ErrNotFound, ""},
		"no bucket":        {reply(404, code("NoSuchBucket")), inputformat.ErrNoBucket, "lake"},
		"a web server":     {reply(404, "<html>no</html>"), nil, "check the endpoint"},
		"archived":         {reply(403, code("InvalidObjectState")), inputformat.ErrArchived, "restore"},
		"denied":           {reply(403, code("AccessDenied")), inputformat.ErrDenied, "s3:ListBucket"},
		"bad secret":       {reply(403, code("SignatureDoesNotMatch")), inputformat.ErrDenied, "AWS_SECRET_ACCESS_KEY"},
		"expired":          {reply(400, code("ExpiredToken")), inputformat.ErrDenied, "ExpiredToken"},
		"throttled":        {reply(503, code("SlowDown")), inputformat.ErrUnavailable, ""},
		"bad gateway":      {reply(502, "<html>"), inputformat.ErrUnavailable, ""},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := scripted(t, s3input.Config{}, c.answer).Get(t.Context(), object, 2, 5)
			if err == nil || c.kind != nil && !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.says) || strings.Contains(err.Error(), secret) {
				t.Errorf("got %v", err)
			}
			if c.kind == nil && errors.Is(err, inputformat.ErrNotFound) {
				t.Errorf("%v would be skipped as missing", err)
			}
		})
	}
}

func TestGetAcceptsWhatS3Sends(t *testing.T) {
	unquoted := object
	unquoted.ETag = "e1" // as in events
	store := scripted(t, s3input.Config{}, reply(200, "0123456789", "ETag", `"e1"`, "Content-Encoding", "gzip", "X-Amz-Checksum-Crc32", "AAAAAA=="))
	body, err := store.Get(t.Context(), unquoted, 0, 10)
	if err != nil {
		t.Fatal(err)
	}
	defer body.Close()
	if got, err := io.ReadAll(body); err != nil || string(got) != "0123456789" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestListingsThatAreRefused(t *testing.T) {
	more := "<IsTruncated>true</IsTruncated>"
	for says, answer := range map[string]http.HandlerFunc{
		"no continuation token": reply(200, listing(more)),
		"repeated":              reply(200, listing(more+"<NextContinuationToken>x</NextContinuationToken>")),
		"no listing":            reply(200, ""),
		"check the endpoint":    reply(200, "<html><body>It works</body></html>"),
		"out of order": func(w http.ResponseWriter, r *http.Request) {
			page := more + "<NextContinuationToken>x</NextContinuationToken><Contents><Key>b</Key><Size>0</Size></Contents>"
			if r.URL.Query().Has("continuation-token") {
				page = lastPage + "<Contents><Key>a</Key><Size>0</Size></Contents>"
			}
			reply(200, listing(page))(w, r)
		},
	} {
		in := &inputformat.Input[text.Line]{Store: scripted(t, s3input.Config{}, answer), Format: text.Lines{}, Paths: []string{"s3://lake/"}}
		if _, err := sample.All(in); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestListingCutCleanlyIsWorthARetry(t *testing.T) {
	for _, body := range []string{"<ListBucketResult><Contents><Key>a", "<ListBucketResult>" + lastPage} {
		_, err := scripted(t, s3input.Config{}, reply(200, body)).List(t.Context(), inputformat.ListRequest{Prefix: "s3://lake/"})
		if !errors.Is(err, inputformat.ErrInterrupted) {
			t.Errorf("%s: got %v", body, err)
		}
	}
}

func TestASlowListingIsNoStall(t *testing.T) {
	store := scripted(t, s3input.Config{}, func(w http.ResponseWriter, _ *http.Request) {
		for _, b := range []byte(listing(lastPage + "<Contents><Key>a</Key><Size>0</Size></Contents>")) {
			_, _ = w.Write([]byte{b})
			w.(http.Flusher).Flush()
			time.Sleep(10 * time.Millisecond)
		}
	})
	in := &inputformat.Input[text.Line]{Store: store, Format: text.Lines{}, Paths: []string{"s3://lake/"}}
	in.StallTimeout, in.RetryFor = 500*time.Millisecond, 5*time.Second
	if _, err := sample.All(in); err != nil {
		t.Error(err)
	}
}

func TestKeysAreDecodedOnlyIfEncoded(t *testing.T) {
	for echo, want := range map[string]string{"<EncodingType>url</EncodingType>": "s3://lake/a b+", "": "s3://lake/a+b%2B"} {
		answer := reply(200, listing(lastPage+echo+"<Contents><Key>a+b%2B</Key><Size>1</Size><StorageClass>NEW</StorageClass></Contents>"))
		page, err := scripted(t, s3input.Config{}, answer).List(t.Context(), inputformat.ListRequest{Prefix: "s3://lake/"})
		if err != nil || page.Objects[0].URL != want || page.Objects[0].Archived {
			t.Errorf("got %+v, %v", page, err)
		}
	}
}

// offline is an HTTP client that answers by itself, so nothing is dialled.
type offline func(*http.Request) string

func (f offline) Do(r *http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(bytes.NewBufferString(f(r))), Request: r}, nil
}

func offlineInput(t *testing.T, path string, answer offline) *inputformat.Input[text.Line] {
	store, err := s3input.NewStore(t.Context(), s3input.Config{Client: s3.New(s3.Options{
		Region: "us-east-1", HTTPClient: answer, DisableS3ExpressSessionAuth: aws.Bool(true),
		Credentials: credentials.NewStaticCredentialsProvider("id", secret, ""),
	})})
	if err != nil {
		t.Fatal(err)
	}
	return &inputformat.Input[text.Line]{Store: store, Paths: []string{path}}
}

func urls(t *testing.T, in *inputformat.Input[text.Line]) (all string) {
	for o, err := range in.ListStatus(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		all += o.URL[strings.LastIndex(o.URL, "/t/"):] + " "
	}
	return all
}

func TestDirectoryBucket(t *testing.T) {
	in := offlineInput(t, "s3://fast--use1-az4--x-s3/t/p*", func(r *http.Request) string {
		switch q := r.URL.Query(); {
		case q.Has("start-after") || !strings.HasSuffix(q.Get("prefix"), "/"):
			t.Errorf("a directory bucket refuses %s", r.URL)
		case q.Get("prefix") == "t/pending/": // an unfinished upload
			return listing(lastPage)
		case q.Has("continuation-token"):
			return listing(lastPage + "<Contents><Key>t/p1</Key><Size>1</Size></Contents><Contents><Key>t/a</Key><Size>1</Size></Contents>")
		}
		return listing("<IsTruncated>true</IsTruncated><NextContinuationToken>x</NextContinuationToken>" +
			"<Contents><Key>t/p2</Key><Size>1</Size></Contents><CommonPrefixes><Prefix>t/pending/</Prefix></CommonPrefixes>")
	})
	if got := urls(t, in); got != "/t/p1 /t/p2 " {
		t.Errorf("got %s", got)
	}
}

func TestAccessPoint(t *testing.T) {
	in := offlineInput(t, "s3://arn:aws:s3:us-east-1:123456789012:accesspoint/reports/t/", func(r *http.Request) string {
		if !strings.HasPrefix(r.URL.Host, "reports-123456789012.s3-accesspoint.") || r.URL.Query().Get("prefix") != "t/" {
			t.Errorf("asked for %s", r.URL)
		}
		return listing(lastPage + "<Contents><Key>t/a</Key><Size>1</Size></Contents>")
	})
	if got := urls(t, in); got != "/t/a " {
		t.Errorf("got %s", got)
	}
}

func TestExpiredCredentialsAreRenewed(t *testing.T) {
	srv := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Authorization"), "Credential=id1/") {
			reply(400, code("ExpiredToken"))(w, r)
		} else {
			reply(200, listing(lastPage))(w, r)
		}
	}))
	defer srv.Close()
	issued := 0
	store, err := s3input.NewStore(t.Context(), s3input.Config{Client: s3.New(s3.Options{
		Region: "us-east-1", BaseEndpoint: &srv.URL,
		Credentials: aws.NewCredentialsCache(aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			issued++
			return aws.Credentials{AccessKeyID: fmt.Sprint("id", issued), SecretAccessKey: secret, CanExpire: true, Expires: time.Now().Add(time.Hour)}, nil
		})),
	})})
	if err == nil {
		_, err = store.List(t.Context(), inputformat.ListRequest{Prefix: "s3://lake/"})
	}
	if err != nil {
		t.Error(err)
	}
}

func TestSecretsStayOutOfErrors(t *testing.T) {
	config := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(config, []byte("[profile p]\ncredential_process = echo "+secret+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_CONFIG_FILE", config)
	_, err := scripted(t, s3input.Config{Profile: "p"}, reply(200, "")).Stat(t.Context(), object.URL)
	if !errors.Is(err, inputformat.ErrDenied) || strings.Contains(err.Error(), secret) {
		t.Errorf("from a credential process: %v", err)
	}
	_, err = s3input.NewStore(t.Context(), s3input.Config{Endpoint: "http://user:" + secret + "@localhost:9000"})
	if err == nil || strings.Contains(err.Error(), secret) {
		t.Errorf("from an endpoint: %v", err)
	}
}
