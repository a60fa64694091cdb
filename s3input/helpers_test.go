package s3input_test

import (
	"context"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"go.uber.org/goleak"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/awsenv"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/text"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	secret   = "not-a-real-secret"
	content  = "0123456789"
	lastPage = "<IsTruncated>false</IsTruncated>"
	amzDate  = "20060102T150405Z"
)

var object = inputformat.Object{URL: "s3://lake/a", Size: 10, ETag: `"e1"`}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tempFile(t *testing.T, data string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(name, []byte(data), 0o600))
	return name
}

func newStore(t *testing.T, c s3input.Config) *s3input.Store {
	t.Helper()
	store, err := s3input.NewStore(t.Context(), c)
	must(t, err)
	t.Cleanup(func() { store.Close() })
	return store
}

// scripted returns a store whose server is a handler.
func scripted(t *testing.T, c s3input.Config, handler http.HandlerFunc) *s3input.Store {
	t.Helper()
	srv := httptest.NewServer(handler)
	t.Cleanup(srv.Close)
	awsenv.Set(t, awsenv.For(srv.URL, "us-east-1", "id", secret))
	return newStore(t, c)
}

// secureServer starts a server that offers HTTP/2, and makes the SDK trust it.
func secureServer(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	t.Helper()
	srv := httptest.NewUnstartedServer(handler)
	srv.EnableHTTP2 = true
	srv.Config.ErrorLog = log.New(io.Discard, "", 0)
	srv.StartTLS()
	t.Cleanup(srv.Close)
	t.Setenv("AWS_CA_BUNDLE", tempFile(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: srv.Certificate().Raw}))))
	return srv
}

// routed is like scripted, but sets no endpoint. Every host name leads to the
// handler on loopback, except those with "unknown" in them, and none is looked up.
func routed(t *testing.T, c s3input.Config, handler http.HandlerFunc) *s3input.Store {
	t.Helper()
	awsenv.Set(t, awsenv.For("", "us-east-1", "id", secret))
	srv := secureServer(t, handler)
	store := newStore(t, c)
	transport := store.Transport()
	transport.Proxy = nil
	transport.TLSClientConfig.ServerName = "example.com" // as in the test certificate
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if strings.Contains(address, "unknown") {
			return nil, &net.DNSError{Name: address, Err: "no such host", IsNotFound: true}
		}
		return new(net.Dialer).DialContext(ctx, network, srv.Listener.Addr().String())
	}
	return store
}

// offline is an HTTP client that calls a handler, so nothing is dialled and synctest's clock can run.
type offline http.HandlerFunc

func (handler offline) Do(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	handler(w, r)
	return w.Result(), r.Context().Err()
}

// ownClient returns a store over a caller's client. With no provider it has static credentials.
func ownClient(t *testing.T, client s3.HTTPClient, provider aws.CredentialsProvider, more ...func(*s3.Options)) *s3input.Store {
	t.Helper()
	if provider == nil {
		provider = credentials.NewStaticCredentialsProvider("id", secret, "")
	}
	return newStore(t, s3input.Config{Client: s3.New(s3.Options{Region: "us-east-1", HTTPClient: client, Credentials: provider}, more...)})
}

// reply answers with a status, a body and pairs of header name and value.
func reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		if r.Method != http.MethodHead {
			io.WriteString(w, body)
		}
	}
}

func code(name string) string { return "<Error><Code>" + name + "</Code></Error>" }

func complaint(name, message string) string {
	return "<Error><Code>" + name + "</Code><Message>" + message + "</Message></Error>"
}

func listing(inner string) string { return "<ListBucketResult>" + inner + "</ListBucketResult>" }

// healthy serves object under any key, and empty listings.
func healthy(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Has("list-type") {
		reply(200, listing(lastPage))(w, r)
		return
	}
	w.Header().Set("ETag", object.ETag)
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
}

// operations are a store's three calls, on the object "a" of a bucket.
var operations = map[string]func(context.Context, *s3input.Store, string) error{
	"List": func(ctx context.Context, s *s3input.Store, bucket string) error {
		_, err := s.List(ctx, inputformat.ListRequest{Prefix: "s3://" + bucket + "/"})
		return err
	},
	"Stat": func(ctx context.Context, s *s3input.Store, bucket string) error {
		_, err := s.Stat(ctx, "s3://"+bucket+"/a")
		return err
	},
	"Get": func(ctx context.Context, s *s3input.Store, bucket string) error {
		o := object
		o.URL = "s3://" + bucket + "/a"
		body, err := s.Get(ctx, o, 0, o.Size)
		if err != nil {
			return err
		}
		defer body.Close()
		_, err = io.Copy(io.Discard, body)
		return err
	},
}

// eachOperation runs a subtest for each of the operations.
func eachOperation(t *testing.T, test func(t *testing.T, do func(s *s3input.Store, bucket string) error)) {
	for name, operation := range operations {
		t.Run(name, func(t *testing.T) {
			test(t, func(s *s3input.Store, bucket string) error { return operation(t.Context(), s, bucket) })
		})
	}
}

func input(store inputformat.Store, paths ...string) *inputformat.Input[text.Line] {
	return &inputformat.Input[text.Line]{Store: store, Format: text.Lines{}, Paths: paths}
}

// read returns the lines that were delivered, each with a newline.
func read(t *testing.T, in *inputformat.Input[text.Line]) (string, error) {
	var all strings.Builder
	for line, err := range in.Records(t.Context()) {
		if err != nil {
			return all.String(), err
		}
		all.WriteString(line.Text + "\n")
	}
	return all.String(), nil
}

// listed returns the URLs of a path, each from its /t/ on.
func listed(t *testing.T, store inputformat.Store, path string) string {
	var all strings.Builder
	for o, err := range input(store, path).ListStatus(t.Context()) {
		must(t, err)
		all.WriteString(o.URL[strings.LastIndex(o.URL, "/t/"):] + " ")
	}
	return all.String()
}

// scope returns the access key and the region that a request is signed for.
func scope(r *http.Request) (accessKey, region string) {
	_, credential, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	parts := append(strings.Split(credential, "/"), "", "")
	return parts[0], parts[2]
}

// isWellSigned signs again what a server has received, as S3 does.
func isWellSigned(r *http.Request) bool {
	authorization := r.Header.Get("Authorization")
	_, names, _ := strings.Cut(authorization, "SignedHeaders=")
	names, _, _ = strings.Cut(names, ",")
	again := &http.Request{Method: r.Method, URL: new(*r.URL), Host: r.Host, Header: http.Header{}}
	for name := range strings.SplitSeq(names, ";") {
		if name != "host" {
			again.Header.Set(name, r.Header.Get(name))
		}
	}
	at, _ := time.Parse(amzDate, r.Header.Get("X-Amz-Date"))
	accessKey, region := scope(r)
	signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })
	keys := aws.Credentials{AccessKeyID: accessKey, SecretAccessKey: secret}
	err := signer.SignHTTP(r.Context(), keys, again, r.Header.Get("X-Amz-Content-Sha256"), "s3", region, at)
	return err == nil && again.Header.Get("Authorization") == authorization
}

// signedOnly refuses what is not well signed.
func signedOnly(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !isWellSigned(r) {
			reply(403, code("SignatureDoesNotMatch"))(w, r)
			return
		}
		next(w, r)
	}
}
