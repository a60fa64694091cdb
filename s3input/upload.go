package s3input

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/fault"
)

// Create implements [inputformat.WritableStore]. An upload without parts is one PUT, and any other is a multipart upload.
func (s *Store) Create(url string) inputformat.Upload {
	u := &upload{store: s, url: url, parts: map[int]types.CompletedPart{}}
	u.bucket, u.key, u.badURL = parse(url)
	return u
}

type upload struct {
	store            *Store
	url, bucket, key string
	badURL           error

	mu      sync.Mutex
	id      *string // nil until the first part
	parts   map[int]types.CompletedPart
	hasTail bool // among the parts
}

// begin returns the id of the multipart upload, which it creates if need be.
func (u *upload) begin(ctx context.Context) (id *string, _ error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.id != nil || u.badURL != nil {
		return u.id, u.badURL
	}
	s := u.store
	in := &s3.CreateMultipartUploadInput{Bucket: &u.bucket, Key: &u.key, RequestPayer: s.payer, ChecksumAlgorithm: s.checksumAlgorithm(u.bucket)}
	in.ServerSideEncryption, in.SSEKMSKeyId = s.encryption()
	created, err := call(ctx, s.newRequest(u.bucket, in), in, s.client.CreateMultipartUpload)
	if err != nil {
		return nil, err
	}
	if created.output.UploadId == nil {
		return nil, errNotS3
	}
	u.id = created.output.UploadId
	return u.id, nil
}

func (u *upload) WritePart(ctx context.Context, i int, data *io.SectionReader) (err error) {
	s := u.store
	in := &s3.UploadPartInput{Bucket: &u.bucket, Key: &u.key, PartNumber: new(int32(i + 1)), RequestPayer: s.payer, ChecksumAlgorithm: s.checksumAlgorithm(u.bucket)}
	in.UploadId, err = u.begin(ctx)
	if err != nil {
		return err
	}
	in.ContentMD5, err = md5Unless(in.ChecksumAlgorithm, data)
	if err != nil {
		return err
	}
	send := func(ctx context.Context, in *s3.UploadPartInput, options ...func(*s3.Options)) (*s3.UploadPartOutput, error) {
		in.Body = newSentBody(ctx, data)
		return s.client.UploadPart(ctx, in, options...)
	}
	stored, err := call(ctx, s.newRequest(u.bucket, in), in, send)
	if codeOf(err) == noSuchUpload {
		return errAborted
	}
	if err != nil {
		return err
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.parts[i] = types.CompletedPart{PartNumber: in.PartNumber, ETag: stored.output.ETag, ChecksumCRC32: stored.output.ChecksumCRC32}
	return nil
}

func (u *upload) Finish(ctx context.Context, tail *io.SectionReader) error {
	s := u.store
	switch {
	case u.badURL != nil:
		return u.badURL
	case u.id == nil:
		_, err := s.putObject(ctx, &s3.PutObjectInput{Bucket: &u.bucket, Key: &u.key, RequestPayer: s.payer}, tail)
		return err
	case tail.Size() > 0 && !u.hasTail:
		if err := u.WritePart(ctx, len(u.parts), tail); err != nil {
			return err
		}
		u.hasTail = true
	}
	parts := slices.SortedFunc(maps.Values(u.parts), func(a, b types.CompletedPart) int { return cmp.Compare(*a.PartNumber, *b.PartNumber) })
	in := &s3.CompleteMultipartUploadInput{
		Bucket: &u.bucket, Key: &u.key, UploadId: u.id, RequestPayer: s.payer, MultipartUpload: &types.CompletedMultipartUpload{Parts: parts},
	}
	_, err := call(ctx, s.newRequest(u.bucket, in), in, s.client.CompleteMultipartUpload)
	if codeOf(err) == noSuchUpload {
		return u.findFinished(ctx, tail.Size())
	}
	return err
}

const noSuchUpload = "NoSuchUpload"

var errAborted = fmt.Errorf("%w: its upload was aborted", inputformat.ErrChanged)

// findFinished returns nil if an earlier attempt has finished the upload and its answer was lost.
func (u *upload) findFinished(ctx context.Context, tail int64) error {
	size := int64(len(u.parts)) * inputformat.PartSize
	if u.hasTail {
		size += tail - inputformat.PartSize
	}
	o, err := u.store.Stat(ctx, u.url)
	if fault.IsPassing(err) || err == nil && o.Size == size {
		return err
	}
	return errAborted
}

// Abort asks for the uploads of one key, since MinIO lists none by a shorter prefix. A directory
// bucket, by contrast, takes only a prefix that ends in a slash.
func (u *upload) Abort(ctx context.Context) error {
	if u.badURL != nil {
		return u.badURL
	}
	s, prefix := u.store, u.key
	if isDirectoryBucket(u.bucket) {
		prefix = prefix[:strings.LastIndexByte(prefix, '/')+1]
	}
	in := &s3.ListMultipartUploadsInput{Bucket: &u.bucket, Prefix: &prefix, RequestPayer: s.payer}
	for {
		page, err := call(ctx, s.newRequest(u.bucket, in), in, s.client.ListMultipartUploads)
		if err != nil {
			return unlessGone(err)
		}
		for _, open := range page.output.Uploads {
			if aws.ToString(open.Key) != u.key {
				continue
			}
			abort := &s3.AbortMultipartUploadInput{Bucket: &u.bucket, Key: &u.key, UploadId: open.UploadId, RequestPayer: s.payer}
			if _, err := call(ctx, s.newRequest(u.bucket, abort), abort, s.client.AbortMultipartUpload); unlessGone(err) != nil {
				return err
			}
		}
		if !aws.ToBool(page.output.IsTruncated) || len(page.output.Uploads) == 0 {
			return nil
		}
		in.KeyMarker, in.UploadIdMarker = page.output.NextKeyMarker, page.output.NextUploadIdMarker
	}
}

func unlessGone(err error) error {
	if codeOf(err) == noSuchUpload {
		return nil
	}
	return err
}
