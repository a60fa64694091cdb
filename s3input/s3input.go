// Package s3input reads from Amazon S3 and stores that speak its protocol.
//
// Most programs need only [New], which finds credentials, region and endpoint as the AWS CLI does.
// For other settings, or for your own client, call [NewStore] and put the store in an
// [inputformat.Input].
//
// # Checksums
//
// When one request fetches a whole object, the object's stored checksum is verified before any of
// its records is delivered. After a mismatch the object is fetched again, and the third mismatch is
// [inputformat.ErrCorrupt]. The algorithms are CRC32, CRC32C, CRC64NVME, SHA1, SHA256, SHA512, MD5,
// XXHASH64, XXHASH3 and XXHASH128. These objects are not verified:
//
//   - An object that is read in ranges, since S3 has no checksum for a range. That is any object
//     that is cut into splits, or is larger than [inputformat.Tuning.ChunkSize].
//   - An object that was stored with no checksum, or with the composite checksum of a multipart
//     upload.
//   - An object whose response breaks off more than eight times. It is then resumed in ranges.
//
// # Failures that a read survives
//
//   - If the bucket is in another region, the request and all later requests go there.
//   - After a 307 or 308, the request is signed anew for the same host, or from one AWS host to
//     another. Any other host gets the request unsigned and without an SSE-C key. No redirect from
//     HTTPS to HTTP is followed.
//   - If this machine's clock is wrong, requests are signed by the server's clock, unless
//     AWS_DISABLE_CLOCK_SKEW_CORRECTION is set.
//   - A 5xx other than 501, a 408, a 429, a 409 OperationAborted, and a 400 such as
//     ThrottlingException are retried, with fewer requests at once.
//   - If the token has expired, the credentials are renewed, once for all requests in flight.
//   - If a renewal fails or hangs, the old credentials are used until the server rejects them, and
//     renewal is tried every 10 seconds. After that, renewal is retried for
//     [inputformat.Tuning.RetryFor], unless the issuer has refused.
//   - If a HEAD gets 400, 401 or 403, a GET of one byte finds the reason, since the response to a
//     HEAD has no body.
//   - If the server rejects x-amz-checksum-mode or x-amz-optional-object-attributes by name, that
//     header is left out for the bucket.
//
// # Directory buckets
//
// Buckets whose names end in --x-s3, and access points whose names end in --xa-s3, are S3 Express
// One Zone. The zone in the name gives the region: logs--usw2-az1--x-s3 is read in us-west-2. Their
// listings are unordered, so their keys are sorted in memory.
//
// Reading them needs s3express:CreateSession. All requests to a bucket share one session, which is
// renewed a minute before it ends. If the session cannot be made, the error has the kind of its
// cause, such as [inputformat.ErrNoBucket], and throttling is retried.
//
// # Objects that a server inflates
//
// Google Cloud Storage and Cloudflare R2 may decompress an object that has Content-Encoding: gzip
// as they send it. Its size and ranges then do not match the listing. After such a response, the
// store asks again and accepts gzip, which gets the stored bytes. It remembers that for the bucket.
// If the server still inflates the object, the read fails and says so. Store such an object with
// Cache-Control: no-transform, or without Content-Encoding.
package s3input

import (
	"context"
	"crypto/md5"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/local"
)

// New returns the input of the given paths, with default settings that can be
// changed before its first use. It makes no request.
//
// A path is s3://bucket/key (or s3a://, s3n://) or a local path, and names an object, a directory
// or a glob. The input can read local files only if at least one of paths is local. New fails as
// [NewStore] does.
func New[T any](ctx context.Context, format inputformat.Format[T], paths ...string) (*inputformat.Input[T], error) {
	store, err := NewStore(ctx, Config{LocalFiles: slices.ContainsFunc(paths, isLocal)})
	if err != nil {
		return nil, err
	}
	return &inputformat.Input[T]{Store: store, Format: format, Paths: paths}, nil
}

// Client returns the S3 client of an input, for example to write results. It returns nil unless the
// input's store is a [Store], or embeds a Store.
func Client[T any](in *inputformat.Input[T]) *s3.Client {
	if store, ok := in.Store.(interface{ Client() *s3.Client }); ok {
		return store.Client()
	}
	return nil
}

func isLocal(path string) bool {
	return strings.HasPrefix(path, local.Scheme) || !strings.Contains(path, "://")
}

// Config says how to reach S3. The zero value takes every setting from the environment.
type Config struct {
	// Client, if set, is your own client. The store turns the client's retries off for the store's
	// own calls. Expired credentials are renewed only if they are an [aws.CredentialsCache], as
	// they are from config.LoadDefaultConfig.
	//
	// If Client has the SDK's HTTP client, the store uses a copy of that with a larger connection
	// pool, and with only HTTP/1.1. Any other HTTPClient is used as it is, with its own protocols
	// and redirects.
	Client *s3.Client

	// These override the environment when there is no Client.
	Endpoint  string // such as http://minio:9000
	Region    string // only a first guess: buckets elsewhere are followed
	Profile   string
	Anonymous bool
	// VirtualHost addresses a bucket at a custom endpoint as bucket.host, not as
	// host/bucket. It has no effect on an IP address, or when there is a Client.
	VirtualHost bool

	// RequesterPays accepts the charges of a requester-pays bucket.
	RequesterPays bool
	// PinVersions reads the version that was listed even after it is replaced or
	// deleted. It needs s3:ListBucketVersions and s3:GetObjectVersion.
	PinVersions bool
	// SSE is the server-side encryption that writes ask for, where a bucket's policy demands one: "AES256",
	// "aws:kms" or "aws:kms:dsse". SSEKMSKeyID names the key for the last two, and implies "aws:kms".
	SSE, SSEKMSKeyID string
	// LocalFiles lets the store read local paths too. Leave it off if splits come from a sender
	// that you do not trust, since a split could then name any local file.
	LocalFiles bool

	// OnRequest may edit each request: an *s3.GetObjectInput, *s3.HeadObjectInput,
	// *s3.ListObjectsV2Input or *s3.ListObjectVersionsInput. For states and sinks it also gets the inputs
	// of PutObject, CopyObject, DeleteObject and the steps of a multipart upload. It is called concurrently.
	OnRequest func(input any)
}

// CustomerKey returns a [Config.OnRequest] for objects that are encrypted with
// a 256-bit key of your own (SSE-C).
func CustomerKey(key []byte) func(input any) {
	sum := md5.Sum(key)
	algorithm := aws.String("AES256")
	encoded := aws.String(base64.StdEncoding.EncodeToString(key))
	digest := aws.String(base64.StdEncoding.EncodeToString(sum[:]))
	return func(input any) {
		switch in := input.(type) {
		case *s3.GetObjectInput:
			in.SSECustomerAlgorithm, in.SSECustomerKey, in.SSECustomerKeyMD5 = algorithm, encoded, digest
		case *s3.PutObjectInput:
			in.SSECustomerAlgorithm, in.SSECustomerKey, in.SSECustomerKeyMD5 = algorithm, encoded, digest
		case *s3.CreateMultipartUploadInput:
			in.SSECustomerAlgorithm, in.SSECustomerKey, in.SSECustomerKeyMD5 = algorithm, encoded, digest
		case *s3.UploadPartInput:
			in.SSECustomerAlgorithm, in.SSECustomerKey, in.SSECustomerKeyMD5 = algorithm, encoded, digest
		case *s3.CompleteMultipartUploadInput:
			in.SSECustomerAlgorithm, in.SSECustomerKey, in.SSECustomerKeyMD5 = algorithm, encoded, digest
		case *s3.CopyObjectInput:
			in.SSECustomerAlgorithm, in.SSECustomerKey, in.SSECustomerKeyMD5 = algorithm, encoded, digest
			in.CopySourceSSECustomerAlgorithm, in.CopySourceSSECustomerKey, in.CopySourceSSECustomerKeyMD5 = algorithm, encoded, digest
		case *s3.HeadObjectInput:
			in.SSECustomerAlgorithm, in.SSECustomerKey, in.SSECustomerKeyMD5 = algorithm, encoded, digest
		}
	}
}
