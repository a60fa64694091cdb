package s3input

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/inputformat/inputformat"
)

// Put stores data at url, provided that the object there has some ETag or, if that is
// empty, that there is none. Otherwise it fails with [inputformat.ErrChanged]. It makes one
// attempt, and returns the new ETag. Package incremental writes its state with it.
func (s *Store) Put(ctx context.Context, url string, data []byte, etag string) (string, error) {
	bucket, key, err := parse(url)
	if err != nil {
		return "", err
	}
	in := &s3.PutObjectInput{Bucket: &bucket, Key: &key, RequestPayer: s.payer, IfNoneMatch: aws.String("*")}
	if etag != "" {
		in.IfNoneMatch, in.IfMatch = nil, aws.String(`"`+unquote(etag)+`"`)
	}
	s.encrypt(in)
	s.addChecksum(in, data)
	put := func(ctx context.Context, in *s3.PutObjectInput, options ...func(*s3.Options)) (*s3.PutObjectOutput, error) {
		in.Body = upload{bytes.NewReader(data), ctx} // anew for each pass
		return s.client.PutObject(ctx, in, options...)
	}
	stored, err := call(ctx, s.newRequest(bucket, in), in, put)
	switch status := statusOf(err); {
	case status == http.StatusConflict && codeOf(err) == "ConditionalRequestConflict":
		return "", fmt.Errorf("%w: another write to it is under way", inputformat.ErrUnavailable)
	case status == http.StatusNotFound && codeOf(err) == "NoSuchKey":
		return "", inputformat.ErrChanged
	case status == http.StatusNotImplemented:
		return "", fmt.Errorf("%w: %w", errors.ErrUnsupported, err)
	case err != nil:
		return "", err
	case stored.output.ETag == nil:
		return "", errNotS3
	}
	return *stored.output.ETag, nil
}

func (s *Store) encrypt(in *s3.PutObjectInput) {
	in.ServerSideEncryption = types.ServerSideEncryption(s.config.SSE)
	if s.config.SSEKMSKeyID != "" {
		in.ServerSideEncryption, in.SSEKMSKeyId = cmp.Or(in.ServerSideEncryption, types.ServerSideEncryptionAwsKms), &s.config.SSEKMSKeyID
	}
}

// addChecksum makes sure that a write has one, which Object Lock demands. People turn the SDK's own off for
// stores that know only Content-MD5, and only a directory bucket does not know that.
func (s *Store) addChecksum(in *s3.PutObjectInput, data []byte) {
	switch {
	case s.client.Options().RequestChecksumCalculation == aws.RequestChecksumCalculationWhenSupported:
	case isDirectoryBucket(*in.Bucket):
		in.ChecksumAlgorithm = types.ChecksumAlgorithmCrc32
	default:
		sum := md5.Sum(data)
		in.ContentMD5 = aws.String(base64.StdEncoding.EncodeToString(sum[:]))
	}
}

// upload keeps a write that is only slow from being taken for a stall.
type upload struct {
	io.ReadSeeker
	ctx context.Context
}

func (u upload) Read(p []byte) (int, error) {
	inputformat.Alive(u.ctx)
	return u.ReadSeeker.Read(p)
}

// Delete removes the object at url, if there is one. It makes one attempt.
func (s *Store) Delete(ctx context.Context, url string) error {
	bucket, key, err := parse(url)
	if err != nil {
		return err
	}
	in := &s3.DeleteObjectInput{Bucket: &bucket, Key: &key, RequestPayer: s.payer}
	_, err = call(ctx, s.newRequest(bucket, in), in, s.client.DeleteObject)
	return err
}
