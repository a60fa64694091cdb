package s3input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/local"
)

// Get implements [inputformat.Store]. The body of a whole object verifies the
// checksum that S3 has stored for it, if there is one.
func (s *Store) Get(ctx context.Context, o inputformat.Object, start, end int64) (io.ReadCloser, error) {
	if s.servesLocally(o.URL) {
		return local.Store{}.Get(ctx, o, start, end)
	}
	bucket, key, err := parse(o.URL)
	if err != nil {
		return nil, err
	}
	if o.ETag == "" && o.VersionID == "" {
		return nil, fmt.Errorf("%w: nothing pins the object's version; it needs an etag", inputformat.ErrBadSplit)
	}
	in := &s3.GetObjectInput{Bucket: &bucket, Key: &key, VersionId: optional(o.VersionID), RequestPayer: s.payer}
	if o.ETag != "" && o.ETag != inputformat.AnyETag {
		in.IfMatch = aws.String(`"` + unquote(o.ETag) + `"`)
	}
	// A range that covers everything is no substitute: MinIO then sends no
	// checksum, and S3 has sent a composite one without the mark of its kind.
	whole := end-start == o.Size
	if !whole {
		in.Range = aws.String(fmt.Sprintf("bytes=%d-%d", start, end-1))
	}
	r := s.newRequest(bucket, in)
	r.wantsChecksum = whole

	got, err := callForStored(ctx, r, end-start, in, s.client.GetObject)
	if err != nil {
		return nil, err
	}
	err = checkAnswer(got, o, start, end)
	if err != nil {
		got.discard()
		return nil, err
	}
	content := got.output.Body
	if whole {
		content = verified(content, got.response.Header)
	}
	return body{content, aws.ToTime(got.output.LastModified)}, nil
}

type body struct {
	io.ReadCloser
	modified time.Time
}

// Modified returns when the object was written, or zero if the server does not say.
func (b body) Modified() time.Time { return b.modified }

// checkAnswer is needed because the SDK takes any answer for the one that was asked.
func checkAnswer(got answer[s3.GetObjectOutput], o inputformat.Object, start, end int64) error {
	out := got.output
	err := checkVersion(out, o)
	if err != nil {
		return err
	}
	sent, asked := aws.ToString(out.ContentRange), fmt.Sprintf("bytes %d-%d/%d", start, end-1, o.Size)
	rangeIgnored := sent == "" && end-start < o.Size
	otherRange := sent != "" && sent != asked
	otherLength := hasLength(got.response) && lengthOf(got.response) != end-start
	switch {
	case isRecoded(got.response):
		return errRecoded
	case rangeIgnored && lengthOf(got.response) != o.Size:
		return errors.New("the server ignored the Range header, as when it inflates the object")
	case rangeIgnored:
		return errors.New("the server ignored the Range header")
	case otherRange && strings.HasSuffix(sent, fmt.Sprint("/", o.Size)):
		return fmt.Errorf("the server sent the range %q for %q", sent, asked)
	case otherRange, otherLength:
		return fmt.Errorf("%w, or the server inflates it: its range or length does not fit a size of %d", inputformat.ErrChanged, o.Size)
	}
	return nil
}

func checkVersion(out *s3.GetObjectOutput, o inputformat.Object) error {
	if o.ETag == inputformat.AnyETag {
		return nil
	}
	sent, pinned := aws.ToString(out.VersionId), o.VersionID
	if o.ETag != "" {
		if out.ETag == nil {
			return errors.New("the server sent no ETag, so its answer may be of another version")
		}
		sent, pinned = unquote(strings.TrimPrefix(*out.ETag, weakMark)), unquote(o.ETag)
	}
	if sent != pinned {
		return inputformat.ErrChanged
	}
	return nil
}

// unquote makes ETags comparable: listings quote them and events do not.
func unquote(etag string) string { return strings.Trim(etag, `"`) }
