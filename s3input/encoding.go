package s3input

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/inputformat/inputformat"
)

const (
	anyLength = -1
	weakMark  = "W/" // starts the ETag of an answer that is not the stored bytes
)

var errRecoded = fmt.Errorf("%w: the server inflates or compresses the object as it sends it; "+
	"store it with Cache-Control: no-transform, or without Content-Encoding", inputformat.ErrUnsupported)

// callForStored makes a GET or HEAD whose answer should be of length stored bytes.
//
// No Accept-Encoding gets those from every server. Google Cloud Storage and R2
// inflate an object that has Content-Encoding: gzip unless gzip is accepted, and
// a proxy may compress a plain object if it is. So gzip is accepted only after a
// doubtful answer, and what it brings is used only if it leaves no doubt.
func callForStored[In, Out any](ctx context.Context, r request, length int64, in *In, op operation[In, Out]) (answer[Out], error) {
	b := r.bucket
	withGzip := r
	withGzip.acceptsGzip = true
	if b.inflates.Load() && length != anyLength {
		zipped, err := call(ctx, withGzip, in, op)
		if err != nil || isStored(zipped.response, length) {
			return zipped, err
		}
		zipped.discard()
		b.inflates.Store(false)
	}

	plain, err := call(ctx, r, in, op)
	if err != nil || isStored(plain.response, length) {
		return plain, err
	}
	onlyLacksLength := !hasLength(plain.response) && !isRecoded(plain.response) && length != anyLength
	if onlyLacksLength && b.omitsLengths.Load() {
		return plain, nil
	}

	zipped, err := call(ctx, withGzip, in, op)
	switch {
	case err != nil:
		plain.discard()
		return zipped, err
	case isStored(zipped.response, length):
		plain.discard()
		b.inflates.Store(true)
		return zipped, nil
	}
	zipped.discard()
	b.omitsLengths.Store(onlyLacksLength)
	return plain, nil
}

func isStored(response *http.Response, length int64) bool {
	fits := length == anyLength || lengthOf(response) == length
	return hasLength(response) && fits && !isRecoded(response)
}

// isRecoded reports whether an answer admits to another encoding than the stored one.
func isRecoded(response *http.Response) bool {
	header := response.Header
	inflatedByGoogle := header.Get("X-Goog-Stored-Content-Encoding") == "gzip" && header.Get("Content-Encoding") != "gzip"
	return inflatedByGoogle || strings.HasPrefix(header.Get("ETag"), weakMark)
}

func hasLength(response *http.Response) bool { return lengthOf(response) >= 0 }

func lengthOf(response *http.Response) int64 {
	length, err := strconv.ParseInt(response.Header.Get("Content-Length"), 10, 64)
	if err != nil {
		return -1
	}
	return length
}
