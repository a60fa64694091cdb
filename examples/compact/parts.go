package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"golang.org/x/sync/errgroup"

	"github.com/inputformat/inputformat/incremental"
)

// A part is the job's value: the last file that was committed.
type part struct {
	Number int
	Staged string // its key until it is published
}

type directory struct {
	client         *s3.Client
	bucket, prefix string
}

func (d directory) staging() string { return d.prefix + "_staging/" } // hidden from listings

// attempts starts the keys of all attempts at a part.
func (d directory) attempts(number int) string { return fmt.Sprintf("%s%08d-", d.staging(), number) }

// stage uploads a batch under a name that no other attempt has.
func (d directory) stage(ctx context.Context, batch *incremental.Batch[json.RawMessage], p *part) error {
	p.Number++
	p.Staged = d.attempts(p.Number) + rand.Text()
	body, pipe := io.Pipe()
	var upload errgroup.Group
	upload.Go(func() error {
		_, err := transfermanager.New(d.client).UploadObject(ctx, &transfermanager.UploadObjectInput{Bucket: &d.bucket, Key: &p.Staged, Body: body})
		body.CloseWithError(err)
		return err
	})
	pipe.CloseWithError(compress(pipe, batch)) // an error there fails the upload
	return upload.Wait()
}

func compress(w io.Writer, batch *incremental.Batch[json.RawMessage]) error {
	zipped := gzip.NewWriter(w)
	var line bytes.Buffer
	for record, err := range batch.Records() {
		if err != nil {
			return err
		}
		line.Reset()
		if err := json.Compact(&line, record); err != nil {
			return err
		}
		line.WriteByte('\n')
		if _, err := line.WriteTo(zipped); err != nil {
			return err
		}
	}
	return zipped.Close()
}

// publish moves the committed attempt into view, if it is still staged, and deletes those that lost.
func (d directory) publish(ctx context.Context, p part) error {
	key, source := fmt.Sprintf("%spart-%08d.jsonl.gz", d.prefix, p.Number), escape(d.bucket+"/"+p.Staged)
	_, err := d.client.CopyObject(ctx, &s3.CopyObjectInput{Bucket: &d.bucket, Key: &key, CopySource: &source})
	if refusal, ok := errors.AsType[smithy.APIError](err); err != nil && (!ok || refusal.ErrorCode() != "NoSuchKey") {
		return err
	}
	staged, err := d.client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: &d.bucket, Prefix: new(d.staging())})
	if err != nil {
		return err
	}
	for _, attempt := range staged.Contents {
		if *attempt.Key > d.attempts(p.Number+1) { // that may be another run's, and win
			break
		}
		if _, err := d.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &d.bucket, Key: attempt.Key}); err != nil {
			return err
		}
	}
	return nil
}

// escape leaves no plus sign, which some servers take for a space and some do not.
func escape(key string) string { return strings.ReplaceAll(url.QueryEscape(key), "+", "%20") }
