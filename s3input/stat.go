package s3input

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/local"
)

// Stat implements [inputformat.Store].
func (s *Store) Stat(ctx context.Context, url string) (inputformat.Object, error) {
	return s.StatVersion(ctx, url, "")
}

// StatVersion is like Stat, for one version of the object. An empty versionID means the current
// version.
func (s *Store) StatVersion(ctx context.Context, url, versionID string) (inputformat.Object, error) {
	if s.servesLocally(url) {
		return local.Store{}.Stat(ctx, url)
	}
	bucket, key, err := parse(url)
	if err != nil {
		return inputformat.Object{}, err
	}
	if key == "" {
		return inputformat.Object{}, inputformat.ErrNotFound
	}
	head, err := s.head(ctx, bucket, key, optional(versionID))
	if err != nil {
		return inputformat.Object{}, err
	}
	out := head.output
	switch {
	case isRecoded(head.response):
		return inputformat.Object{}, errRecoded
	case out.ETag == nil:
		return inputformat.Object{}, errNotS3
	case out.ContentLength == nil:
		return inputformat.Object{}, errors.New("the server does not tell the object's size, as when it inflates the object; if it is not S3, check the endpoint URL")
	}
	inArchive := isArchive(string(out.StorageClass)) || out.ArchiveStatus != ""
	restored := strings.Contains(aws.ToString(out.Restore), `ongoing-request="false"`)
	o := inputformat.Object{
		URL: url, Size: *out.ContentLength, ETag: *out.ETag, Modified: aws.ToTime(out.LastModified),
		VersionID: versionID, Archived: inArchive && !restored,
	}
	if s.config.PinVersions {
		o.VersionID = aws.ToString(out.VersionId)
	}
	return o, nil
}

func isArchive(storageClass string) bool {
	return storageClass == "GLACIER" || storageClass == "DEEP_ARCHIVE"
}

// head makes a HEAD request. Its refusal has no body, so an expired token, a
// throttle and a wrong setting look alike. A GET then tells them apart.
func (s *Store) head(ctx context.Context, bucket, key string, version *string) (answer[s3.HeadObjectOutput], error) {
	in := &s3.HeadObjectInput{Bucket: &bucket, Key: &key, VersionId: version, RequestPayer: s.payer}
	r := s.newRequest(bucket, in)
	head, err := callForStored(ctx, r, anyLength, in, s.client.HeadObject)
	if !isRefusal(statusOf(err)) {
		return head, err
	}
	err = s.tryGet(ctx, bucket, key, version)
	if err != nil {
		return head, err
	}
	head, err = callForStored(ctx, r, anyLength, in, s.client.HeadObject)
	if statusOf(err) == http.StatusBadRequest {
		return head, fmt.Errorf("%w: it serves GET but answers HEAD with 400, as when it throttles", inputformat.ErrUnavailable)
	}
	return head, err
}

// tryGet asks for an object's first byte. It returns only errors that a HEAD meets too.
func (s *Store) tryGet(ctx context.Context, bucket, key string, version *string) error {
	in := &s3.GetObjectInput{Bucket: &bucket, Key: &key, VersionId: version, Range: aws.String("bytes=0-0"), RequestPayer: s.payer}
	got, err := call(ctx, s.newRequest(bucket, in), in, s.client.GetObject)
	isEmpty := statusOf(err) == http.StatusRequestedRangeNotSatisfiable
	switch {
	case err == nil:
		got.discard()
	case !isEmpty && !errors.Is(err, inputformat.ErrArchived):
		return err
	}
	return nil
}
