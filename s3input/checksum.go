package s3input

import (
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"net/http"

	"github.com/cespare/xxhash/v2"
	"github.com/minio/crc64nvme"
	"github.com/zeebo/xxh3"

	"github.com/inputformat/inputformat"
)

// algorithms are those that S3 stores, the cheap ones first. The SDK can verify
// only six of them, and would log each answer that has none.
var algorithms = []struct {
	name    string
	newHash func() hash.Hash
}{
	{"CRC64NVME", func() hash.Hash { return crc64nvme.New() }},
	{"CRC32C", func() hash.Hash { return crc32.New(crc32.MakeTable(crc32.Castagnoli)) }},
	{"CRC32", func() hash.Hash { return crc32.NewIEEE() }},
	{"XXHASH3", func() hash.Hash { return xxh3.New() }},
	{"XXHASH128", func() hash.Hash { return xxhash128{xxh3.New()} }},
	{"XXHASH64", func() hash.Hash { return xxhash.New() }},
	{"SHA256", sha256.New},
	{"SHA1", sha1.New},
	{"SHA512", sha512.New},
	{"MD5", md5.New},
}

type xxhash128 struct{ *xxh3.Hasher }

func (xxhash128) Size() int { return 16 }

func (h xxhash128) Sum(b []byte) []byte {
	sum := h.Sum128().Bytes()
	return append(b, sum[:]...)
}

// verified makes the body of a whole object check the checksum in its header.
// A composite one sums the sums of an upload's parts, so it cannot be checked.
func verified(content io.ReadCloser, header http.Header) io.ReadCloser {
	if header.Get("X-Amz-Checksum-Type") == "COMPOSITE" {
		return content
	}
	for _, algorithm := range algorithms {
		// The -N that ends a composite checksum is not base64.
		stored, err := base64.StdEncoding.DecodeString(header.Get("X-Amz-Checksum-" + algorithm.name))
		if err != nil || len(stored) == 0 {
			continue
		}
		sum := algorithm.newHash()
		if sum.Size() == len(stored) {
			return &checkedBody{content, algorithm.name, sum, stored}
		}
	}
	return content
}

// checkedBody returns io.EOF only if its bytes have the stored checksum. Any
// other end is [inputformat.ErrUnverified].
type checkedBody struct {
	io.ReadCloser
	algorithm string
	sum       hash.Hash
	stored    []byte
}

func (b *checkedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.sum.Write(p[:n])
	switch err {
	case nil:
		return n, nil
	case io.EOF:
		return n, b.verdict()
	}
	return n, fmt.Errorf("%w: %w", inputformat.ErrUnverified, err)
}

func (b *checkedBody) verdict() error {
	got := b.sum.Sum(nil)
	if bytes.Equal(got, b.stored) {
		return io.EOF
	}
	text := base64.StdEncoding.EncodeToString
	return fmt.Errorf("%w: the bytes have the %s %s, but %s is stored", inputformat.ErrUnverified, b.algorithm, text(got), text(b.stored))
}
