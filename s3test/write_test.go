package s3test_test

import (
	"crypto/md5"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3test"
)

const url = "s3://lake/a"

// described returns the object, on which Stat, a listing and a pinned read must agree.
func described(t *testing.T, srv *s3test.Server) inputformat.Object {
	t.Helper()
	o, statErr := srv.Store().Stat(t.Context(), url)
	page, listErr := srv.Store().List(t.Context(), inputformat.ListRequest{Prefix: url})
	body, getErr := srv.Store().Get(t.Context(), o, 0, o.Size)
	if err := errors.Join(statErr, listErr, getErr); err != nil {
		t.Fatal(err)
	}
	defer body.Close()
	listed := page.Objects[0]
	if _, err := io.ReadAll(body); err != nil || listed.ETag != o.ETag || !listed.Modified.Truncate(time.Second).Equal(o.Modified) {
		t.Errorf("listed as %v, and is %v; %v", listed, o, err)
	}
	return listed
}

func TestPutAt(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	then := time.Date(2020, 1, 2, 3, 4, 5, 6e6, time.UTC)
	srv.PutAt(url, []byte("a"), then)
	o := described(t, srv)
	if _, err := srv.Store().Put(t.Context(), url, []byte("a"), o.ETag); err != nil || !o.Modified.Equal(then) || !described(t, srv).Modified.After(then) {
		t.Errorf("got %v, and then %v", o.Modified, err)
	}
}

func TestAMultipartUploadHasItsOwnETagAndTheTimeOfItsStart(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake", nil)
	bucket, key, client := "lake", "a", srv.Client()
	upload, err := client.CreateMultipartUpload(t.Context(), &s3.CreateMultipartUploadInput{Bucket: &bucket, Key: &key})
	if err != nil {
		t.Fatal(err)
	}
	begun := time.Now()
	var parts types.CompletedMultipartUpload
	var sums []byte
	for i, data := range []string{strings.Repeat("a", 5<<20), "b"} {
		number, sum := int32(i+1), md5.Sum([]byte(data))
		part, err := client.UploadPart(t.Context(), &s3.UploadPartInput{Bucket: &bucket, Key: &key, UploadId: upload.UploadId, PartNumber: &number, Body: strings.NewReader(data)})
		if err != nil {
			t.Fatal(err)
		}
		parts.Parts, sums = append(parts.Parts, types.CompletedPart{ETag: part.ETag, PartNumber: &number}), append(sums, sum[:]...)
	}
	_, err = client.CompleteMultipartUpload(t.Context(), &s3.CompleteMultipartUploadInput{Bucket: &bucket, Key: &key, UploadId: upload.UploadId, MultipartUpload: &parts})
	o := described(t, srv)
	if err != nil || o.ETag != fmt.Sprintf(`"%x-2"`, md5.Sum(sums)) || o.Modified.After(begun) {
		t.Errorf("got %v, %v", o, err)
	}
	if etag, err := srv.Store().Put(t.Context(), url, []byte("c"), o.ETag); err != nil || described(t, srv).ETag != etag {
		t.Errorf("replacing it: %v", err)
	}
}

func TestWritesWithConditionsAndFaults(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	for _, c := range []struct {
		faults    s3test.Faults
		url, etag string
		want      error
		size      int64
	}{
		{s3test.Faults{}, url, "", inputformat.ErrChanged, 1},
		{s3test.Faults{}, url, "stale", inputformat.ErrChanged, 1},
		{s3test.Faults{}, url + "bsent", "stale", inputformat.ErrChanged, 1},
		{s3test.Faults{IgnoreWriteConditions: true}, url, "stale", nil, 2},
		{s3test.Faults{FailWrite: 1}, url, fmt.Sprintf("%x", md5.Sum([]byte("a"))), inputformat.ErrUnavailable, 1},
		{s3test.Faults{LoseAnswer: 1}, url, fmt.Sprintf("%x", md5.Sum([]byte("a"))), inputformat.ErrUnreachable, 2},
	} {
		srv.Put(url, []byte("a"))
		srv.SetFaults(c.faults)
		srv.ResetStats()
		_, err := srv.Store().Put(t.Context(), c.url, []byte("bb"), c.etag)
		if !errors.Is(err, c.want) || described(t, srv).Size != c.size || srv.Stats().Writes != 1 {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
