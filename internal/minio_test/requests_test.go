package minio_test

import (
	"bytes"
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test/miniotest"
)

// firstCalls makes a listing and a HEAD, each as the first call of a new client.
func firstCalls(t *testing.T, newClient func() *s3.Client) {
	t.Helper()
	_, err := configured(t, s3input.Config{Client: newClient()}, "").Store.List(t.Context(), inputformat.ListRequest{Prefix: "s3://lake/signed"})
	must(t, err)
	_, err = configured(t, s3input.Config{Client: newClient()}, "").Store.Stat(t.Context(), "s3://lake/signed")
	must(t, err)
}

// wrongClock signs by synctest's clock, which shows the year 2000.
func wrongClock(t *testing.T, srv *miniotest.Server) {
	srv.Put("s3://lake/signed", []byte("a\n"))
	synctest.Test(t, func(t *testing.T) {
		firstCalls(t, func() *s3.Client { return over(srv, unpooled()) })
	})
}

// renewal starts with temporary credentials that the server does not know.
func renewal(t *testing.T, srv *miniotest.Server) {
	srv.Put("s3://lake/signed", []byte("a\n"))
	firstCalls(t, func() *s3.Client {
		return s3.New(srv.Client().Options(), func(o *s3.Options) { o.Credentials = aws.NewCredentialsCache(&issuer{next: "forgotten"}) })
	})
}

type issuer struct{ next string }

func (i *issuer) Retrieve(context.Context) (aws.Credentials, error) {
	c := aws.Credentials{AccessKeyID: i.next, SecretAccessKey: miniotest.SecretKey, CanExpire: true, Expires: time.Now().Add(time.Hour)}
	i.next = miniotest.AccessKey
	return c, nil
}

func contentEncoding(t *testing.T, srv *miniotest.Server) {
	data := numbers("zipped", 400_000)
	_, err := srv.Client().PutObject(t.Context(), &s3.PutObjectInput{
		Bucket: aws.String("lake"), Key: aws.String("zipped.log"), Body: bytes.NewReader(sample.Compress(codec.Gzip, data)),
		ContentEncoding: aws.String("gzip"), ChecksumAlgorithm: "CRC32",
	})
	must(t, err)
	expect(t, open(t, "s3://lake/zipped.log"), nil, data)
	expect(t, short(open(t, "s3://lake/zipped*")), nil, data)
}
