package s3test_test

import (
	"bytes"
	"fmt"
	"io"
	"math/bits"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

func server(t *testing.T) *s3test.Server {
	srv := s3test.NewServer()
	t.Cleanup(srv.Close)
	srv.Put("s3://lake/a", []byte("0123456789"))
	return srv
}

// get returns the status and body of a plain request, or how it broke.
func get(t *testing.T, url string, header ...string) string {
	t.Helper()
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	for pair := range slices.Chunk(header, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	resp, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Do(req)
	if err != nil {
		return "reset"
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return "cut"
	}
	if resp.StatusCode >= 300 {
		body = nil
	}
	return fmt.Sprint(resp.StatusCode, " ", string(body))
}

func TestFaults(t *testing.T) {
	srv := server(t)
	for faults, want := range map[s3test.Faults]string{
		{}: "412 ", {IgnoreIfMatch: true}: "206 234", {IgnoreIfMatch: true, IgnoreRange: true}: "200 0123456789",
		{Throttle: 1}: "503 ", {Fail: 1}: "500 ", {Reset: 1}: "reset", {Cut: 1, IgnoreIfMatch: true}: "cut",
	} {
		srv.SetFaults(faults)
		if got := get(t, srv.URL+"/lake/a", "Range", "bytes=2-4", "If-Match", `"stale"`); got != want {
			t.Errorf("%+v: got %q, want %q", faults, got, want)
		}
	}
}

func TestFaultsFollowTheSeed(t *testing.T) {
	srv := server(t)
	run := func(seed uint64) (all string) {
		srv.SetFaults(s3test.Faults{Seed: seed, Throttle: 0.3, Cut: 0.3})
		for range 20 {
			all += get(t, srv.URL+"/lake/a")
		}
		return all
	}
	if first := run(1); run(1) != first || run(2) == first {
		t.Error("the seed does not decide the faults")
	}
}

func TestNetworkAndCounters(t *testing.T) {
	srv := server(t)
	srv.SetNetwork(s3test.Network{Latency: 20 * time.Millisecond, Bandwidth: 500})
	began := time.Now()
	get(t, srv.URL+"/lake/a")
	if took, stats := time.Since(began), srv.Stats(); took < 40*time.Millisecond || stats.Gets != 1 || stats.Bytes != 10 || stats.Dialed != 1 {
		t.Errorf("%v, %+v", took, stats)
	}
}

func TestRangeOfAnUploadPassesTheSDKsChecksum(t *testing.T) {
	client := s3.New(server(t).Client().Options(), func(o *s3.Options) {
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenSupported
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenSupported
	})
	bucket, key := aws.String("lake"), aws.String("b")
	if _, err := client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: bucket, Key: key, Body: bytes.NewReader([]byte("abcdef"))}); err != nil {
		t.Fatal(err)
	}
	out, err := client.GetObject(t.Context(), &s3.GetObjectInput{Bucket: bucket, Key: key, Range: aws.String("bytes=1-2")})
	if err != nil {
		t.Fatal(err)
	}
	defer out.Body.Close()
	if got, err := io.ReadAll(out.Body); err != nil || string(got) != "bc" {
		t.Errorf("got %q, %v", got, err)
	}
}

func lines(srv *s3test.Server, path string) string {
	return fmt.Sprint(sample.All(&inputformat.Input[text.Line]{Store: srv.Store(), Format: text.Lines{}, Paths: []string{path}}))
}

func TestAnOverwriteDropsTheUploadsChecksum(t *testing.T) {
	srv := server(t)
	upload := &s3.PutObjectInput{Bucket: aws.String("lake"), Key: aws.String("a"), Body: strings.NewReader("old"), ChecksumAlgorithm: "CRC32C"}
	_, err := srv.Client().PutObject(t.Context(), upload)
	if err != nil {
		t.Fatal(err)
	}
	srv.Put("s3://lake/a", []byte("new"))
	if got := lines(srv, "s3://lake/a"); got != "[{0 new}] <nil>" {
		t.Error(got)
	}
}

func TestFlipChangesOneBitOfTheAnswerAlone(t *testing.T) {
	srv := server(t)
	srv.SetFaults(s3test.Faults{Flip: 1})
	flipped := get(t, srv.URL+"/lake/a")
	srv.SetFaults(s3test.Faults{})
	stored, wrong := get(t, srv.URL+"/lake/a"), 0
	for i := range stored {
		wrong += bits.OnesCount8(stored[i] ^ flipped[i])
	}
	if wrong != 1 || stored != "200 0123456789" {
		t.Errorf("got %q, then %q", flipped, stored)
	}
}

func TestAccessPoint(t *testing.T) {
	srv := server(t)
	srv.Put("s3://lake/t/b c", []byte("b\n"))
	for _, key := range []string{"/t/b c", "/t", "/*/b*"} {
		if got := lines(srv, srv.AccessPoint("lake")+key); got != "[{0 b}] <nil>" {
			t.Errorf("%s: %s", key, got)
		}
	}
}

func TestDelimitedPages(t *testing.T) {
	srv := server(t)
	for _, key := range []string{"/lead", "d/1", "d/2", "d/3", "e \x01", "f/1"} {
		srv.Put("s3://lake/"+key, nil)
	}
	var got []string
	in := &s3.ListObjectsV2Input{Bucket: aws.String("lake"), Delimiter: aws.String("/"), MaxKeys: aws.Int32(1), EncodingType: "url"}
	for pages := s3.NewListObjectsV2Paginator(srv.Client(), in); pages.HasMorePages(); {
		page, err := pages.NextPage(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, dir := range page.CommonPrefixes {
			got = append(got, *dir.Prefix)
		}
		for _, o := range page.Contents {
			got = append(got, *o.Key)
		}
	}
	if want := "/ a d/ e+%01 f/"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
