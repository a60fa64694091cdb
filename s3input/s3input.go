// Package s3input reads from Amazon S3 and stores that speak its protocol.
//
// [New] is the front door. It finds credentials, region and endpoint as the AWS
// CLI does. For anything else, such as your own client, make a [Store] and put
// it in an [inputformat.Input].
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
// A path is s3://bucket/key (or s3a://, s3n://) or a local path, and names an
// object, a directory or a glob. Local files can be read only if a path is local.
func New[T any](ctx context.Context, format inputformat.Format[T], paths ...string) (*inputformat.Input[T], error) {
	store, err := NewStore(ctx, Config{LocalFiles: slices.ContainsFunc(paths, isLocal)})
	if err != nil {
		return nil, err
	}
	return &inputformat.Input[T]{Store: store, Format: format, Paths: paths}, nil
}

// Client returns the S3 client of an input, for writing results with. It is nil
// unless the input's store is a [Store], or embeds one.
func Client[T any](in *inputformat.Input[T]) *s3.Client {
	if store, ok := in.Store.(interface{ Client() *s3.Client }); ok {
		return store.Client()
	}
	return nil
}

func isLocal(path string) bool {
	return strings.HasPrefix(path, local.Scheme) || !strings.Contains(path, "://")
}

// Config says how to reach S3. The zero value leaves all to the environment.
type Config struct {
	// Client is your own client. Its retries are turned off for our calls.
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
	// LocalFiles also serves local paths. Leave it off where splits come from others.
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
