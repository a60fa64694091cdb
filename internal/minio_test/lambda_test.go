package minio_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3lambda"
	"github.com/inputformat/inputformat/s3test/miniotest"
	"github.com/inputformat/inputformat/text"
)

func TestAnEventOfAnOlderVersion(t *testing.T) {
	srv := miniotest.Start(t)
	srv.Put("s3://lake", nil)
	bucket, key, enabled := "lake", "a b", &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled}
	_, err := srv.Client().PutBucketVersioning(t.Context(), &s3.PutBucketVersioningInput{Bucket: &bucket, VersioningConfiguration: enabled})
	if err != nil {
		t.Fatal(err)
	}
	old, err := srv.Client().PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: strings.NewReader("old")})
	if err != nil {
		t.Fatal(err)
	}
	srv.Put("s3://lake/a b", []byte("newer"))
	expect := func(payload, want string) {
		t.Helper()
		var got strings.Builder
		h := &s3lambda.Handler[text.Line, int]{Input: &inputformat.Input[text.Line]{Store: srv.Store(), Format: text.Lines{}}}
		h.Func = func(_ context.Context, b *s3lambda.Batch[text.Line]) (int, error) {
			for line, err := range b.Records() {
				if err != nil {
					return 0, err
				}
				got.WriteString(line.Text)
			}
			return 0, nil
		}
		if answer, err := h.Invoke(t.Context(), []byte(payload)); got.String() != want || err != nil {
			t.Errorf("got %q, %s, %v", got.String(), answer, err)
		}
	}
	event := fmt.Sprintf(`{"detail-type":"Object Created","source":"aws.s3","detail":{"bucket":{"name":"lake"},`+
		`"object":{"key":"a+b","size":3,"etag":%s,"version-id":%q}}}`, *old.ETag, *old.VersionId)
	expect(event, "old")
	expect(fmt.Sprintf(`{"invocationSchemaVersion":"1.0","invocationId":"i","job":{"id":"j"},`+
		`"tasks":[{"taskId":"t","s3Key":"a+b","s3VersionId":%q,"s3BucketArn":"arn:aws:s3:::lake"}]}`, *old.VersionId), "old")

	if _, err := srv.Client().DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: &bucket, Key: &key, VersionId: old.VersionId}); err != nil {
		t.Fatal(err)
	}
	expect(event, "") // since the version has expired
}
