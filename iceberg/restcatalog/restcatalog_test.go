package restcatalog_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/iceberg/restcatalog"
	"github.com/inputformat/inputformat/internal/fakecatalog"
	"github.com/inputformat/inputformat/s3input"
)

// inMemory is a transport that reaches a handler and no network.
type inMemory struct{ http.Handler }

func (m inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	m.ServeHTTP(w, r)
	return w.Result(), nil
}

func clientOf(handler http.HandlerFunc) *http.Client {
	return &http.Client{Transport: inMemory{handler}}
}

var signature = regexp.MustCompile(`Credential=([^/]*)/\d+/([^/]*)/([^/]*)`)

// tableIn has an S3 whose every object has, for its ETag, who asked for it: the key, the region and the host.
func tableIn(catalog http.Handler) restcatalog.Table {
	store := clientOf(func(w http.ResponseWriter, r *http.Request) {
		m := signature.FindStringSubmatch(r.Header.Get("Authorization"))
		w.Header().Set("Etag", fmt.Sprint(m[1], " ", m[2], " ", r.URL.Host))
		w.Header().Set("Content-Length", "1")
		w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
	})
	return restcatalog.Table{
		URL: "http://127.0.0.1:1/v1/", Warehouse: fakecatalog.Warehouse, Name: fakecatalog.Table, Credential: fakecatalog.Credential, HTTPClient: clientOf(catalog.ServeHTTP),
		S3: s3input.Config{Client: s3.New(s3.Options{
			Region: "us-east-1", BaseEndpoint: new("http://127.0.0.1:2"), UsePathStyle: true, HTTPClient: store,
			Credentials: credentials.NewStaticCredentialsProvider("own", "own-secret", "own-token"),
		})},
	}
}

func keys(id string) map[string]string {
	return map[string]string{"s3.access-key-id": id, "s3.secret-access-key": "vended-secret", "s3.session-token": "vended-token"}
}

func open(t *testing.T, table restcatalog.Table) (whoAsks func(url string) string) {
	store, err := restcatalog.NewStore(t.Context(), table)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return func(url string) string {
		o, err := store.Stat(t.Context(), url)
		if err != nil {
			t.Fatal(err)
		}
		return strings.Trim(o.ETag, `"`)
	}
}

func TestEachDirectoryGetsItsCredentials(t *testing.T) {
	config := keys("of-config")
	config["client.region"], config["s3.endpoint"] = "eu-west-1", "http://127.0.0.1:3"
	whoAsks := open(t, tableIn(&fakecatalog.Catalog{Answer: func(int) map[string]any {
		return map[string]any{
			"metadata-location": "s3a://lake/t/metadata/1.metadata.json", "config": config,
			"metadata":            map[string]any{"location": "s3://lake/t", "properties": map[string]string{"write.data.path": "s3://data/t"}},
			"storage-credentials": []map[string]any{{"prefix": "s3://lake/t/secret", "config": keys("deep")}, {"prefix": "s3://lake", "config": keys("short")}},
		}
	}}))
	for url, want := range map[string]string{
		"s3://lake/t/a": "short eu-west-1 127.0.0.1:3", "s3://lake/t/secret/a": "deep eu-west-1 127.0.0.1:3", "s3://data/t/a": "of-config eu-west-1 127.0.0.1:3",
		"s3://lake/t.state": "own us-east-1 127.0.0.1:2",
	} {
		if got := whoAsks(url); got != want {
			t.Errorf("%s: got %s, want %s", url, got, want)
		}
	}
}

func TestCredentialsAreRenewedBeforeTheyExpire(t *testing.T) {
	for key, life := range map[string]time.Duration{"s3.session-token-expires-at-ms": time.Hour, "expiration-time": 4 * time.Minute, "unstated": 15 * time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			expiries := map[string]time.Time{}
			catalog := &fakecatalog.Catalog{Answer: func(n int) map[string]any {
				config := keys(fmt.Sprint(n))
				expiries[fmt.Sprint(n)], config[key] = time.Now().Add(life), fmt.Sprint(time.Now().Add(life).UnixMilli())
				return map[string]any{"metadata-location": "s3://lake/t/1.metadata.json", "config": config}
			}}
			whoAsks := open(t, tableIn(catalog))
			for i := range 300 {
				id, _, _ := strings.Cut(whoAsks("s3://lake/t/a"), " ")
				if left := time.Until(expiries[id]); left < time.Minute {
					t.Fatalf("%s: the key %s has %v left", key, id, left)
				}
				if time.Sleep(life / 100); i == 150 {
					catalog.Revoke()
				}
			}
			if len(expiries) > 7 {
				t.Errorf("%s: the catalog was asked %d times", key, len(expiries))
			}
		})
	}
}

func TestAWSsCatalogsGetSignedRequests(t *testing.T) {
	var signed []string
	table := tableIn(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		signed = signature.FindStringSubmatch(r.Header.Get("Authorization"))[1:]
		fmt.Fprint(w, `{"metadata-location":"s3://lake/t/1.metadata.json"}`)
	}))
	table.URL, table.Credential = "https://s3tables.eu-west-1.amazonaws.com/iceberg", "" // which inMemory answers for
	if got := open(t, table)("s3://lake/t/a"); fmt.Sprint(signed) != "[own eu-west-1 s3tables]" || !strings.HasPrefix(got, "own") {
		t.Errorf("the catalog was asked by %s, and S3 by %s", signed, got)
	}
}

func TestAnErrorNamesItsCauseAndNoSecret(t *testing.T) {
	answering := func(status int, body string) func(*restcatalog.Table) {
		return func(table *restcatalog.Table) {
			table.Credential, table.Token, table.HTTPClient = "", "my-secret", clientOf(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Location", "http://127.0.0.1:4/")
				w.WriteHeader(status)
				fmt.Fprint(w, body)
			})
		}
	}
	for _, c := range []struct {
		change func(*restcatalog.Table)
		kind   error
		words  string
	}{
		{func(table *restcatalog.Table) { table.Credential = "reader:wrong-secret" }, inputformat.ErrDenied, "invalid_client"},
		{func(table *restcatalog.Table) { table.Credential, table.Token = "", "wrong-secret" }, inputformat.ErrDenied, "not signed in"},
		{func(table *restcatalog.Table) { table.Name = "sales.other" }, inputformat.ErrNotFound, `404 Not Found for the table "sales.other"`},
		{func(table *restcatalog.Table) { table.Name = "sales..orders" }, nil, "a name such as"},
		{func(table *restcatalog.Table) { table.URL = "http://me:my-secret@127.0.0.1:1" }, nil, "no user name"},
		{answering(http.StatusServiceUnavailable, `{"message":"busy"}`), inputformat.ErrUnavailable, "busy"},
		{answering(http.StatusFound, ""), inputformat.ErrUnsupported, "302"},
		{answering(http.StatusOK, `<html>my-secret`), inputformat.ErrUnsupported, "not that of an Iceberg REST catalog"},
		{answering(http.StatusOK, `{"metadata-location":"file:///t/1.metadata.json"}`), inputformat.ErrUnsupported, "not in S3"},
	} {
		synctest.Test(t, func(t *testing.T) { // in which retries take no time
			table := tableIn(&fakecatalog.Catalog{})
			c.change(&table)
			_, err := restcatalog.NewStore(t.Context(), table)
			if text := fmt.Sprint(err); c.kind != nil && !errors.Is(err, c.kind) || !strings.Contains(text, c.words) || strings.Contains(text, "-secret") {
				t.Errorf("got %v, want %s", err, c.words)
			}
		})
	}
}
