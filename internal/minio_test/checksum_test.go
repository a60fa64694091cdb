package minio_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test/miniotest"
)

// over returns a client of the server whose requests go through transport.
func over(srv *miniotest.Server, transport s3.HTTPClient) *s3.Client {
	return s3.New(srv.Client().Options(), func(o *s3.Options) { o.HTTPClient = transport })
}

func unpooled() *http.Client {
	return &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
}

// flipper spoils a bit in some of the first answers to GET.
type flipper struct{ left atomic.Int32 }

func (f *flipper) Do(r *http.Request) (*http.Response, error) {
	response, err := unpooled().Do(r)
	if err != nil || r.Method != http.MethodGet {
		return response, err
	}
	sent := response.Body
	defer sent.Close()
	data, err := io.ReadAll(sent)
	left := f.left.Add(-1)
	if err == nil && left >= 0 {
		data[len(data)/2] ^= 1
	}
	response.Body = io.NopCloser(bytes.NewReader(data))
	return response, err
}

// flipping returns an input that fetches an object with one request.
func flipping(t *testing.T, srv *miniotest.Server, url string, times int32) *input {
	f := new(flipper)
	f.left.Store(times)
	in := configured(t, s3input.Config{Client: over(srv, f)}, url)
	in.ChunkSize = 16 << 20
	return in
}

func expectVerified(t *testing.T, srv *miniotest.Server, url string, data []byte) {
	t.Helper()
	expect(t, flipping(t, srv, url, 0), nil, data)
	expect(t, flipping(t, srv, url, 1), nil, data)
	got, err := readBack(t, flipping(t, srv, url, 1000), nil)
	if !errors.Is(err, inputformat.ErrCorrupt) || len(got) > 0 {
		t.Errorf("always flipped: got %d bytes, %v", len(got), err)
	}
}

func putWithChecksum(t *testing.T, srv *miniotest.Server, key string, data []byte, algorithm types.ChecksumAlgorithm) {
	_, err := srv.Client().PutObject(t.Context(), &s3.PutObjectInput{Bucket: aws.String("lake"), Key: &key, Body: bytes.NewReader(data), ChecksumAlgorithm: algorithm})
	must(t, err)
}

func checksums(t *testing.T, srv *miniotest.Server) {
	data := numbers("sum", 20_000)
	for _, algorithm := range []types.ChecksumAlgorithm{"CRC32", "CRC32C", "CRC64NVME", "SHA1", "SHA256"} {
		t.Run(string(algorithm), func(t *testing.T) {
			putWithChecksum(t, srv, "sum", data, algorithm)
			expectVerified(t, srv, "s3://lake/sum", data)
		})
	}
}

// checksumNeedsNoRange pins the reason why a whole object is asked for without a range.
func checksumNeedsNoRange(t *testing.T, srv *miniotest.Server) {
	putWithChecksum(t, srv, "ranged", []byte("0123456789"), "CRC32")
	out, err := srv.Client().GetObject(t.Context(), &s3.GetObjectInput{
		Bucket: aws.String("lake"), Key: aws.String("ranged"), Range: aws.String("bytes=0-9"), ChecksumMode: types.ChecksumModeEnabled,
	}, func(o *s3.Options) { o.DisableLogOutputChecksumValidationSkipped = true })
	must(t, err)
	defer out.Body.Close()
	if out.ChecksumCRC32 != nil {
		t.Error("a range that covers the object has its checksum")
	}
}

func multipartChecksums(t *testing.T, srv *miniotest.Server) {
	data := numbers("parts", 350_000)
	uploadInParts(t, srv, "composite", data, types.ChecksumTypeComposite)
	expect(t, flipping(t, srv, "s3://lake/composite", 0), nil, data)
	uploadInParts(t, srv, "full", data, types.ChecksumTypeFullObject)
	expectVerified(t, srv, "s3://lake/full", data)
}

func uploadInParts(t *testing.T, srv *miniotest.Server, key string, data []byte, kind types.ChecksumType) {
	client, bucket := srv.Client(), aws.String("lake")
	upload, err := client.CreateMultipartUpload(t.Context(), &s3.CreateMultipartUploadInput{Bucket: bucket, Key: &key, ChecksumAlgorithm: "CRC32", ChecksumType: kind})
	must(t, err)
	var parts []types.CompletedPart
	for part := range slices.Chunk(data, 5<<20) {
		number := aws.Int32(int32(len(parts) + 1))
		out, err := client.UploadPart(t.Context(), &s3.UploadPartInput{
			Bucket: bucket, Key: &key, UploadId: upload.UploadId, PartNumber: number, Body: bytes.NewReader(part), ChecksumAlgorithm: "CRC32",
		})
		must(t, err)
		parts = append(parts, types.CompletedPart{ETag: out.ETag, PartNumber: number, ChecksumCRC32: out.ChecksumCRC32})
	}
	_, err = client.CompleteMultipartUpload(t.Context(), &s3.CompleteMultipartUploadInput{
		Bucket: bucket, Key: &key, UploadId: upload.UploadId, ChecksumType: kind, MultipartUpload: &types.CompletedMultipartUpload{Parts: parts},
	})
	must(t, err)
}
