package main

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// A directory holds a job's output. It must be safe for concurrent use.
type directory interface {
	List(ctx context.Context) (names map[string]bool, err error)
	// Put stores all of data or, after any failure, none.
	Put(ctx context.Context, name string, data []byte) error
	// Delete succeeds if there is no such name.
	Delete(ctx context.Context, name string) error
	URL(name string) string
}

type s3Directory struct {
	client         *s3.Client
	bucket, prefix string
}

func newS3Directory(client *s3.Client, url string) (*s3Directory, error) {
	path, isS3 := strings.CutPrefix(url, "s3://")
	if !isS3 || !strings.HasSuffix(path, "/") {
		return nil, fmt.Errorf("the output %q is not of the form s3://bucket/directory/", url)
	}
	bucket, prefix, _ := strings.Cut(path, "/")
	return &s3Directory{client, bucket, prefix}, nil
}

func (d *s3Directory) List(ctx context.Context) (map[string]bool, error) {
	names := map[string]bool{}
	pages := s3.NewListObjectsV2Paginator(d.client, &s3.ListObjectsV2Input{Bucket: &d.bucket, Prefix: &d.prefix, Delimiter: new("/")})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, o := range page.Contents {
			names[strings.TrimPrefix(*o.Key, d.prefix)] = true
		}
	}
	return names, nil
}

func (d *s3Directory) Put(ctx context.Context, name string, data []byte) error {
	_, err := d.client.PutObject(ctx, &s3.PutObjectInput{Bucket: &d.bucket, Key: new(d.prefix + name), Body: bytes.NewReader(data)})
	return err
}

func (d *s3Directory) Delete(ctx context.Context, name string) error {
	_, err := d.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &d.bucket, Key: new(d.prefix + name)})
	return err
}

func (d *s3Directory) URL(name string) string { return "s3://" + d.bucket + "/" + d.prefix + name }
