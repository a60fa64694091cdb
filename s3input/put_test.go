package s3input_test

import (
	"errors"
	"io"
	"net/http"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3input"
)

func TestAWriteHasExactlyOneChecksum(t *testing.T) {
	for _, calculation := range []aws.RequestChecksumCalculation{0, aws.RequestChecksumCalculationWhenRequired, aws.RequestChecksumCalculationWhenSupported} {
		var sums []string
		store := ownClient(t, offline(func(w http.ResponseWriter, r *http.Request) {
			for _, name := range []string{"Content-MD5", "X-Amz-Checksum-Crc32", "X-Amz-Trailer"} {
				sums = append(sums, r.Header.Values(name)...)
			}
			_, _ = io.Copy(io.Discard, r.Body)
			w.Header().Set("ETag", `"e"`)
		}), nil, func(o *s3.Options) { o.RequestChecksumCalculation = calculation })
		_, err := store.Put(t.Context(), "s3://lake/a", []byte("abc"), "")
		isRight := len(sums) == 1 && (sums[0] == "kAFQmDzST7DWlj99KOF/cg==" || calculation == aws.RequestChecksumCalculationWhenSupported)
		if err != nil || !isRight {
			t.Errorf("under the setting %d: sent %q, %v", calculation, sums, err)
		}
	}
}

func TestAWriteThatCollidesIsWorthAnotherTry(t *testing.T) {
	store := scripted(t, s3input.Config{}, reply(http.StatusConflict, code("OperationAborted")))
	_, err := store.Put(t.Context(), "s3://lake/a", []byte("abc"), "")
	if !errors.Is(err, inputformat.ErrUnavailable) || !errors.Is(store.Delete(t.Context(), "s3://lake/a"), inputformat.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}
