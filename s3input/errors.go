package s3input

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/inputformat/inputformat"
)

var errNotS3 = errors.New("the answer is not one that S3 gives (no listing or object); check the endpoint URL")

// sdkError is a short account of an SDK error, which errors.As can still reach.
type sdkError struct {
	message string
	kind    error
	cause   error
}

func (e *sdkError) Error() string   { return e.message }
func (e *sdkError) Unwrap() []error { return []error{e.kind, e.cause} }

// classify gives an SDK error its kind, and says what to check.
func classify(err error, bucket string) error {
	if err == nil {
		return nil
	}
	as := func(kind error, format string, args ...any) error {
		return &sdkError{kind.Error() + ": " + inputformat.Printable(fmt.Sprintf(format, args...)), kind, err}
	}
	const checkCredentials = "check AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
	if errors.As(err, new(*processcreds.ProviderError)) { // its text can hold the secret
		return fmt.Errorf("%w: the profile's credential_process failed or printed no valid credentials", inputformat.ErrDenied)
	}
	if _, why, ok := strings.Cut(err.Error(), "get identity: "); ok { // the SDK has no type for this
		return as(inputformat.ErrDenied, "no credentials; %s, or ask for anonymous access (%s)", checkCredentials, why)
	}
	if send, ok := errors.AsType[*smithyhttp.RequestSendError](err); ok {
		why := send.Err
		if u, ok := errors.AsType[*url.Error](why); ok {
			why = u.Err
		}
		if errors.As(why, new(*tls.CertificateVerificationError)) {
			return fmt.Errorf("%w; check the endpoint URL and AWS_CA_BUNDLE", why)
		}
		return as(inputformat.ErrUnreachable, "%v; check the endpoint URL and the network", why)
	}
	response, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok || response.Response == nil || response.Response.Response == nil {
		return err
	}

	status, code := response.HTTPStatusCode(), errorCode(err)
	said := fmt.Sprint(status, " ", code)
	if api, ok := errors.AsType[smithy.APIError](err); ok && api.ErrorMessage() != "" && api.ErrorMessage() != code && api.ErrorMessage() != http.StatusText(status) {
		said += " (" + api.ErrorMessage() + ")"
	}
	switch {
	case status >= 500 && status != http.StatusNotImplemented, status == http.StatusTooManyRequests, code == "SlowDown", code == "RequestTimeout":
		return as(inputformat.ErrUnavailable, "%s", said)
	case errors.Is(err, io.ErrUnexpectedEOF), errors.As(err, new(*net.OpError)), status < 300 && strings.Contains(err.Error(), "unexpected EOF"):
		return as(inputformat.ErrInterrupted, "%v", response.Err)
	case status < 300:
		return errNotS3
	case code == "NoSuchBucket":
		return as(inputformat.ErrNoBucket, "check the name %q and the endpoint", bucket)
	case code == "InvalidObjectState":
		return as(inputformat.ErrArchived, "restore it to read it")
	case status == http.StatusNotFound && (code == "NoSuchKey" || code == "NoSuchVersion" || isHead(err)),
		status == http.StatusMethodNotAllowed && response.Response.Header.Get("X-Amz-Delete-Marker") != "":
		return as(inputformat.ErrNotFound, "%s", said)
	case status == http.StatusPreconditionFailed, status == http.StatusRequestedRangeNotSatisfiable:
		return as(inputformat.ErrChanged, "%s", said)
	case code == "InvalidAccessKeyId", code == "SignatureDoesNotMatch", code == "ExpiredToken", code == "InvalidToken", code == "InvalidTokenId":
		return as(inputformat.ErrDenied, "%s; %s", said, checkCredentials)
	case status == http.StatusForbidden, status == http.StatusUnauthorized:
		return as(inputformat.ErrDenied, "%s; check the credentials, their permissions and whether the requester pays. Without s3:ListBucket a missing key looks like this too", said)
	case bucketRegion(err) != "" && status != http.StatusBadRequest:
		return fmt.Errorf("the bucket is in region %q, which this endpoint does not serve: %w", bucketRegion(err), err)
	}
	return as(errRefused, "%s; check the endpoint URL, the region and any encryption key", said)
}

var errRefused = errors.New("request refused")

// isHead tells the one request whose errors have no body to hold a code.
func isHead(err error) bool {
	op, ok := errors.AsType[*smithy.OperationError](err)
	return ok && op.Operation() == "HeadObject"
}

func errorCode(err error) string {
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		return api.ErrorCode()
	}
	return ""
}

// bucketRegion returns the region that a redirect or a refusal points to.
func bucketRegion(err error) string {
	response, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok || response.Response == nil || response.Response.Response == nil {
		return ""
	}
	switch response.HTTPStatusCode() {
	case http.StatusMovedPermanently, http.StatusTemporaryRedirect, http.StatusBadRequest:
		return response.Response.Header.Get("X-Amz-Bucket-Region")
	}
	return ""
}
