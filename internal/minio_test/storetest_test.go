package minio_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test/miniotest"
	"github.com/inputformat/inputformat/storetest"
)

func TestStoreContract(t *testing.T) {
	srv := miniotest.Start(t)
	for _, c := range []struct {
		bucket                 string
		versioned, pinVersions bool
	}{
		{bucket: "plain"},
		{bucket: "pinned", versioned: true, pinVersions: true},
	} {
		t.Run(c.bucket, func(t *testing.T) {
			_, err := srv.Client().CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &c.bucket})
			must(t, err)
			if c.versioned {
				enabled := &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled}
				_, err = srv.Client().PutBucketVersioning(t.Context(), &s3.PutBucketVersioningInput{Bucket: &c.bucket, VersioningConfiguration: enabled})
				must(t, err)
			}
			store, err := s3input.NewStore(t.Context(), s3input.Config{Client: srv.Client(), PinVersions: c.pinVersions})
			must(t, err)
			defer store.Close()
			must(t, storetest.Check(t.Context(), bucketHarness(t, store, c.bucket)))
		})
	}
}

func bucketHarness(t *testing.T, store *s3input.Store, bucket string) storetest.Harness {
	root := "s3://" + bucket + "/"
	keyOf := func(url string) *string { return new(strings.TrimPrefix(url, root)) }
	return storetest.Harness{
		Store: store,
		Root:  root,
		Put: func(url string, data []byte) error {
			_, err := store.Client().PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: keyOf(url), Body: bytes.NewReader(data)})
			return err
		},
		Delete: func(url string) error {
			_, err := store.Client().DeleteObject(t.Context(), &s3.DeleteObjectInput{Bucket: &bucket, Key: keyOf(url)})
			return err
		},
		PageSize: 1000,
		PathKeys: true, // MinIO keeps objects as directories
	}
}
