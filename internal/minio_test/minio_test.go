// Package minio_test is the suite against real MinIO.
package minio_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/errgroup"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test/miniotest"
	"github.com/inputformat/inputformat/text"
)

type input = inputformat.Input[text.Line]

func open(t *testing.T, paths ...string) *input {
	t.Helper()
	in, err := s3input.New(t.Context(), text.Lines{}, paths...)
	must(t, err)
	t.Cleanup(func() { in.Close() })
	return in
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func numbers(label string, n int) (data []byte) {
	for i := range n {
		data = fmt.Appendln(data, label, "line", i)
	}
	return data
}

// readBack returns an input's lines as text, and calls midway after the first.
func readBack(t *testing.T, in *input, midway func()) (data []byte, _ error) {
	for line, err := range in.Records(t.Context()) {
		if err != nil {
			return data, err
		}
		if data == nil && midway != nil {
			midway()
		}
		data = append(append(data, line.Text...), '\n')
	}
	return data, nil
}

func expect(t *testing.T, in *input, midway func(), want []byte) {
	t.Helper()
	if got, err := readBack(t, in, midway); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("got %d bytes, want %d; %v\n%.300q", len(got), len(want), err, got)
	}
}

// short makes an input read only a little ahead.
func short(in *input) *input {
	in.Memory, in.SplitSize = 1<<20, 1<<20
	return in
}

func TestMinIO(t *testing.T) {
	srv := miniotest.Start(t)
	srv.Setenv()
	srv.Put("s3://lake", nil)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *miniotest.Server)
	}{
		{"ManyKeys", manyKeys}, {"AwkwardKeys", awkwardKeys}, {"Multipart", multipart}, {"Overwrite", overwrite},
		{"Versions", versions}, {"Credentials", badCredentials}, {"Anonymous", anonymous}, {"Restart", restart},
		{"Checksums", checksums}, {"MultipartChecksums", multipartChecksums}, {"ChecksumNeedsNoRange", checksumNeedsNoRange},
		{"WrongClock", wrongClock}, {"Renewal", renewal}, {"ContentEncoding", contentEncoding},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, srv) })
	}
}

func manyKeys(t *testing.T, srv *miniotest.Server) {
	var keys []string
	var uploads errgroup.Group
	uploads.SetLimit(8)
	for i := range 3300 {
		key := fmt.Sprintf("many/%04x%s", i*7919%65536, []string{"", "/x", ".log"}[i%3])
		keys = append(keys, key)
		uploads.Go(func() error {
			_, err := srv.Client().PutObject(t.Context(), &s3.PutObjectInput{Bucket: aws.String("lake"), Key: &key, Body: strings.NewReader(key)})
			return err
		})
	}
	must(t, uploads.Wait())
	slices.Sort(keys)
	expect(t, open(t, "s3://lake/many"), nil, []byte(strings.Join(keys, "\n")+"\n"))
	logs := slices.DeleteFunc(keys, func(key string) bool { return !strings.HasSuffix(key, ".log") })
	expect(t, open(t, "s3://lake/many/*.log"), nil, []byte(strings.Join(logs, "\n")+"\n"))
}

func awkwardKeys(t *testing.T, srv *miniotest.Server) {
	keys := []string{"odd/ lead", "odd/a b+c%20#?&=", "odd/ctl\x01", "odd/e\u0301", "odd/glob*[x]{a,b}", "odd/\u00e9", "odd/東京/🙂"}
	var exact []string
	for _, key := range keys {
		srv.Put("s3://lake/"+key, []byte(key))
		exact = append(exact, inputformat.Escape("s3://lake/"+key))
	}
	for _, empty := range []string{"empty", "dir/", "dir_$folder$", "_SUCCESS"} {
		srv.Put("s3://lake/odd/"+empty, nil)
	}
	want := []byte(strings.Join(keys, "\n") + "\n")
	in := open(t, "s3://lake/odd")
	expect(t, in, nil, want)
	if listed := in.Stats().Listed; listed != int64(len(keys))+1 {
		t.Errorf("listed %d objects", listed)
	}
	expect(t, open(t, append(exact, "s3://lake/odd/empty")...), nil, want)
}

func multipart(t *testing.T, srv *miniotest.Server) {
	data, client := numbers("multi", 700_000), srv.Client()
	upload, err := client.CreateMultipartUpload(t.Context(), &s3.CreateMultipartUploadInput{Bucket: aws.String("lake"), Key: aws.String("multi")})
	must(t, err)
	var parts []types.CompletedPart
	for part := range slices.Chunk(data, 5<<20) {
		number := aws.Int32(int32(len(parts) + 1))
		out, err := client.UploadPart(t.Context(), &s3.UploadPartInput{Bucket: upload.Bucket, Key: upload.Key, UploadId: upload.UploadId, PartNumber: number, Body: bytes.NewReader(part)})
		must(t, err)
		parts = append(parts, types.CompletedPart{ETag: out.ETag, PartNumber: number})
	}
	_, err = client.CompleteMultipartUpload(t.Context(), &s3.CompleteMultipartUploadInput{
		Bucket: upload.Bucket, Key: upload.Key, UploadId: upload.UploadId, MultipartUpload: &types.CompletedMultipartUpload{Parts: parts},
	})
	must(t, err)
	expect(t, open(t, "s3://lake/multi"), nil, data)
	expect(t, short(open(t, "s3://lake/mult*")), nil, data)
}

func overwrite(t *testing.T, srv *miniotest.Server) {
	old := numbers("old", 400_000)
	for want, change := range map[error]func(){
		inputformat.ErrChanged: func() { srv.Put("s3://lake/moving", numbers("new", 400_000)) },
		inputformat.ErrNotFound: func() {
			_, err := srv.Client().DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: aws.String("lake"), Key: aws.String("moving")})
			must(t, err)
		},
	} {
		srv.Put("s3://lake/moving", old)
		if got, err := readBack(t, short(open(t, "s3://lake/moving")), change); !errors.Is(err, want) || !bytes.HasPrefix(old, got) {
			t.Errorf("got %d bytes and %v, want old ones and %v", len(got), err, want)
		}
	}
}

// restart kills the server under a read, which must wait for it and lose nothing.
func restart(t *testing.T, srv *miniotest.Server) {
	data := numbers("restart", 1_000_000)
	srv.Put("s3://lake/restart", data)
	in := short(open(t, "s3://lake/restart"))
	var back sync.WaitGroup
	defer back.Wait()
	expect(t, in, func() {
		srv.Kill()
		back.Go(func() {
			for in.Stats().Retries == 0 && t.Context().Err() == nil && !t.Failed() {
				time.Sleep(10 * time.Millisecond)
			}
			srv.Restart()
		})
	}, data)
	if in.Stats().Retries == 0 {
		t.Error("the read did not meet the outage")
	}
}

func configured(t *testing.T, c s3input.Config, path string) *input {
	store, err := s3input.NewStore(t.Context(), c)
	must(t, err)
	t.Cleanup(func() { store.Close() })
	return &input{Store: store, Format: text.Lines{}, Paths: []string{path}}
}

func versions(t *testing.T, srv *miniotest.Server) {
	srv.Put("s3://kept", nil)
	_, err := srv.Client().PutBucketVersioning(t.Context(), &s3.PutBucketVersioningInput{
		Bucket: aws.String("kept"), VersioningConfiguration: &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled},
	})
	must(t, err)
	srv.Put("s3://kept/t/deleted", []byte("gone\n"))
	_, err = srv.Client().DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: aws.String("kept"), Key: aws.String("t/deleted")})
	must(t, err)
	old := numbers("old", 400_000)
	for _, path := range []string{"s3://kept/t/", "s3://kept/t/a b"} {
		srv.Put("s3://kept/t/a b", old)
		expect(t, short(configured(t, s3input.Config{PinVersions: true}, path)), func() { srv.Put("s3://kept/t/a b", []byte("new\n")) }, old)
	}
}

func badCredentials(t *testing.T, _ *miniotest.Server) {
	if _, err := sample.All(open(t, "s3://no-such-lake/a")); !errors.Is(err, inputformat.ErrNoBucket) {
		t.Errorf("a missing bucket: %v", err)
	}
	t.Setenv("AWS_SECRET_ACCESS_KEY", "a-wrong-secret")
	in := open(t, "s3://lake/a")
	_, err := sample.All(in)
	if !errors.Is(err, inputformat.ErrDenied) || !strings.Contains(err.Error(), "AWS_SECRET_ACCESS_KEY") || in.Stats().Retries > 0 {
		t.Errorf("a wrong secret: %v, %+v", err, in.Stats())
	}
}

// anonymous may get objects but not list them.
func anonymous(t *testing.T, srv *miniotest.Server) {
	srv.Put("s3://public/t/a", []byte("open\n"))
	_, err := srv.Client().PutBucketPolicy(t.Context(), &s3.PutBucketPolicyInput{Bucket: aws.String("public"), Policy: aws.String(
		`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":"*","Action":"s3:GetObject","Resource":"arn:aws:s3:::public/*"}]}`)})
	must(t, err)
	expect(t, configured(t, s3input.Config{Anonymous: true}, "s3://public/t/a"), nil, []byte("open\n"))
	_, err = sample.All(configured(t, s3input.Config{Anonymous: true}, "s3://public/t/"))
	remedies := inputformat.Remedies(err)
	if !errors.Is(err, inputformat.ErrDenied) || len(remedies) != 1 || remedies[0].String() != "do not set Anonymous" {
		t.Errorf("listing: %v", err)
	}
	expect(t, configured(t, s3input.Config{}, "s3://public/t/"), nil, []byte("open\n"))
}
