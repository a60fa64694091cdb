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
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/inputformat/inputformat"
)

// Put implements [inputformat.WritableStore].
func (s *Store) Put(ctx context.Context, url string, data []byte, etag string) (string, error) {
	bucket, key, err := parse(url)
	if err != nil {
		return "", err
	}
	in := &s3.PutObjectInput{Bucket: &bucket, Key: &key, RequestPayer: s.payer, IfNoneMatch: aws.String("*")}
	if etag != "" {
		in.IfNoneMatch, in.IfMatch = nil, aws.String(`"`+unquote(etag)+`"`)
	}
	stored, err := s.putObject(ctx, in, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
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

func (s *Store) putObject(ctx context.Context, in *s3.PutObjectInput, data *io.SectionReader) (_ answer[s3.PutObjectOutput], err error) {
	in.ServerSideEncryption, in.SSEKMSKeyId = s.encryption()
	in.ChecksumAlgorithm = s.checksumAlgorithm(*in.Bucket)
	in.ContentMD5, err = md5Unless(in.ChecksumAlgorithm, data)
	if err != nil {
		return answer[s3.PutObjectOutput]{}, err
	}
	put := func(ctx context.Context, in *s3.PutObjectInput, options ...func(*s3.Options)) (*s3.PutObjectOutput, error) {
		in.Body = newSentBody(ctx, data)
		return s.client.PutObject(ctx, in, options...)
	}
	return call(ctx, s.newRequest(*in.Bucket, in), in, put)
}

func (s *Store) encryption() (_ types.ServerSideEncryption, kmsKeyID *string) {
	way := types.ServerSideEncryption(s.config.SSE)
	if s.config.SSEKMSKeyID == "" {
		return way, nil
	}
	return cmp.Or(way, types.ServerSideEncryptionAwsKms), &s.config.SSEKMSKeyID
}

// checksumAlgorithm is empty where a write is to have a Content-MD5. Object Lock demands one or the other. People turn
// the SDK's own checksums off for stores that know only Content-MD5, and only a directory bucket does not know that.
func (s *Store) checksumAlgorithm(bucket string) types.ChecksumAlgorithm {
	if s.client.Options().RequestChecksumCalculation == aws.RequestChecksumCalculationWhenSupported || isDirectoryBucket(bucket) {
		return types.ChecksumAlgorithmCrc32
	}
	return ""
}

// md5Unless returns the Content-MD5 of data, or nil if the write has another checksum.
func md5Unless(other types.ChecksumAlgorithm, data *io.SectionReader) (*string, error) {
	if other != "" {
		return nil, nil
	}
	sum := md5.New()
	_, err := io.Copy(sum, io.NewSectionReader(data, 0, data.Size()))
	return new(base64.StdEncoding.EncodeToString(sum.Sum(nil))), err
}

// sentBody keeps a write that is only slow from being taken for a stall.
type sentBody struct {
	io.ReadSeeker
	ctx context.Context
}

// newSentBody starts at the top of data, as each pass through the SDK must.
func newSentBody(ctx context.Context, data *io.SectionReader) sentBody {
	return sentBody{io.NewSectionReader(data, 0, data.Size()), ctx}
}

func (u sentBody) Read(p []byte) (int, error) {
	inputformat.Alive(u.ctx)
	return u.ReadSeeker.Read(p)
}

// Move implements [inputformat.WritableStore], by a copy within S3 and a delete. S3 copies up to 5 GiB in this way.
func (s *Store) Move(ctx context.Context, from, to string) error {
	bucket, source, err := parse(from)
	if err != nil {
		return err
	}
	_, key, err := parse(to)
	if err != nil {
		return err
	}
	in := &s3.CopyObjectInput{Bucket: &bucket, Key: &key, CopySource: copySource(bucket, source), RequestPayer: s.payer}
	in.ServerSideEncryption, in.SSEKMSKeyId = s.encryption()
	if _, err := call(ctx, s.newRequest(bucket, in), in, s.client.CopyObject); err != nil {
		return err
	}
	return s.Delete(ctx, from)
}

// copySource leaves no plus sign, which some servers take for a space and some do not.
func copySource(bucket, key string) *string {
	if isARN(bucket) {
		bucket += "/object"
	}
	return new(bucket + "/" + strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(key)))
}

// Delete implements [inputformat.WritableStore].
func (s *Store) Delete(ctx context.Context, url string) error {
	bucket, key, err := parse(url)
	if err != nil {
		return err
	}
	in := &s3.DeleteObjectInput{Bucket: &bucket, Key: &key, RequestPayer: s.payer}
	_, err = call(ctx, s.newRequest(bucket, in), in, s.client.DeleteObject)
	return err
}
