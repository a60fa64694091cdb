package s3input

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/inputformat/inputformat"
)

const checkCredentials = "check AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"

var (
	errNotS3   = errors.New("the answer is not one that S3 gives (no listing or object); check the endpoint URL")
	errRefused = errors.New("request refused")
)

// sdkError is a short account of an SDK error, which errors.As can still reach.
type sdkError struct {
	message string
	kind    error
	cause   error
	status  int // of the answer; 0 if none came
}

func (e *sdkError) Error() string   { return e.message }
func (e *sdkError) Unwrap() []error { return []error{e.kind, e.cause} }

// A failure is an attempt and the SDK's error for it.
type failure struct {
	*attempt
	err error
}

func (f failure) status() int { return f.response.StatusCode }

func (f failure) code() string { return codeOf(f.err) }

func (f failure) message() string {
	if api, ok := errors.AsType[smithy.APIError](f.err); ok {
		return api.ErrorMessage()
	}
	return ""
}

// explain gives the failure its kind, and says what to check or to set.
func (f failure) explain() error {
	switch {
	case f.credentialsErr != nil:
		return f.explainCredentials()
	case f.response == nil:
		return f.store.advise(f.explainSilence(), f.remediesForSilence()...)
	}
	return f.store.advise(f.explainAnswer(), f.remediesForAnswer()...)
}

func (f failure) explainCredentials() error {
	cause := f.credentialsErr
	if session, ok := errors.AsType[sessionError](cause); ok {
		return session
	}
	if errors.Is(cause, inputformat.ErrDenied) { // as a catalog's are, whose credentials no profile replaces
		return f.as(inputformat.ErrDenied, "renewing credentials: %v", cause)
	}
	status := httpStatusIn(cause)
	isTurnedDown := status/100 == 4
	mayPass := isOverload(status, codeOf(cause)) || f.keeper.hasServed() && !isTurnedDown
	if errors.As(cause, new(*processcreds.ProviderError)) { // its text can hold the secret
		cause = errors.New("the profile's credential_process failed or printed no valid credentials")
	}
	f.err = cause
	if mayPass {
		return f.as(inputformat.ErrUnavailable, "getting credentials: %v", cause)
	}
	err := f.as(inputformat.ErrDenied, "no credentials (%v); %s", cause, checkCredentials)
	return f.store.advise(err, useProfile, beAnonymous)
}

func (f failure) explainSilence() error {
	send, ok := errors.AsType[*smithyhttp.RequestSendError](f.err)
	if !ok {
		return f.err
	}
	why := send.Err
	if withURL, ok := errors.AsType[*url.Error](why); ok {
		why = withURL.Err
	}
	if errors.As(why, new(*tls.CertificateVerificationError)) {
		return fmt.Errorf("%w; check the endpoint URL and AWS_CA_BUNDLE", why)
	}
	return f.as(inputformat.ErrUnreachable, "%v; check the endpoint URL and the network", why)
}

func (f failure) explainAnswer() error {
	status, code, said := f.status(), f.code(), f.said()
	// A body with no length can end early without an error from the connection.
	endsEarly := errors.Is(f.err, io.ErrUnexpectedEOF) || status/100 == 2 && strings.Contains(f.err.Error(), "unexpected EOF")
	switch {
	case isOverload(status, code):
		return f.as(inputformat.ErrUnavailable, "%s", said)
	case f.bodyErr != nil:
		return f.as(inputformat.ErrInterrupted, "%v", f.bodyErr)
	case endsEarly:
		return f.as(inputformat.ErrInterrupted, "the answer ends early")
	case status/100 == 2:
		return errNotS3
	case code == "NoSuchBucket":
		return f.as(inputformat.ErrNoBucket, "check the name %q and the endpoint", f.bucket.name)
	case code == "InvalidObjectState":
		return f.as(inputformat.ErrArchived, "restore it to read it")
	case f.isMissing():
		return f.as(inputformat.ErrNotFound, "%s", said)
	case status == http.StatusPreconditionFailed, status == http.StatusRequestedRangeNotSatisfiable:
		return f.as(inputformat.ErrChanged, "%s", said)
	case f.isSkewed():
		return f.as(inputformat.ErrDenied, "%s; this machine's clock is %v off the server's", said, f.skew())
	case f.forbidsPathStyle():
		return f.as(errRefused, "%s", said)
	case f.isStale(), isBadCredentials(code):
		return f.as(inputformat.ErrDenied, "%s; %s", said, checkCredentials)
	case isDenial(status):
		return f.as(inputformat.ErrDenied, "%s; check the credentials and their permissions%s", said, f.permissionHint())
	case isRedirect(status):
		return f.explainRedirect()
	}
	return f.as(errRefused, "%s; check the endpoint URL, the region and any encryption key", said)
}

func (f failure) explainRedirect() error {
	region := f.response.Header.Get("X-Amz-Bucket-Region")
	if region != "" && f.status() == http.StatusMovedPermanently {
		return f.as(errRefused, "the bucket is in region %q, which this endpoint does not serve", region)
	}
	return f.as(errRefused, "%s; the redirect leads nowhere, in a circle or away from HTTPS; check the endpoint URL", f.said())
}

// said is the server's own account.
func (f failure) said() string {
	said := fmt.Sprint(f.status(), " ", f.code())
	switch f.message() {
	case "", "UnknownError", f.code(), http.StatusText(f.status()): // the SDK fills in the second
		return said
	}
	return said + " (" + f.message() + ")"
}

func (f failure) permissionHint() string {
	if isDirectoryBucket(f.bucket.name) {
		return ""
	}
	return ". Without s3:ListBucket a missing key looks like this too"
}

// isMissing wants S3's own word for it, since any web server can answer 404.
func (f failure) isMissing() bool {
	switch f.status() {
	case http.StatusNotFound:
		return f.code() == "NoSuchKey" || f.code() == "NoSuchVersion" || f.sent.Method == http.MethodHead
	case http.StatusMethodNotAllowed:
		return f.response.Header.Get("X-Amz-Delete-Marker") != ""
	}
	return false
}

// as returns an error of a kind, whose message is safe to show.
func (f failure) as(kind error, format string, args ...any) error {
	detail := inputformat.Printable(f.redact(fmt.Sprintf(format, args...)))
	err := &sdkError{message: kind.Error() + ": " + detail, kind: kind, cause: f.err}
	if f.response != nil {
		err.status = f.status()
	}
	return err
}

// statusOf returns the status that a call failed with. It is 0 if the call
// failed earlier, as in getting credentials or a session.
func statusOf(err error) int {
	explained, ok := errors.AsType[*sdkError](err)
	if !ok || errors.As(err, new(sessionError)) {
		return 0
	}
	return explained.status
}

// redact removes secrets, since a server's message may quote the request.
func (f failure) redact(text string) string {
	const shortest = 8 // a shorter one is a placeholder, and would match plain words
	secrets := []string{f.signedWith.SecretAccessKey, f.signedWith.SessionToken}
	if f.sent != nil {
		secrets = append(secrets, f.sent.Header.Get(customerKeyHeader), f.sent.Header.Get("Authorization"))
	}
	for _, secret := range secrets {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	return text
}

// isOverload tells the answers that are worth a wait, whatever their status.
func isOverload(status int, code string) bool {
	_, throttles := retry.DefaultThrottleErrorCodes[code]
	_, timedOut := retry.DefaultRetryableErrorCodes[code]
	serverFails := status >= http.StatusInternalServerError && status != http.StatusNotImplemented
	collides := code == "OperationAborted" // with another request for the same object
	return throttles || timedOut || collides || serverFails || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
}

func isDenial(status int) bool {
	return status == http.StatusForbidden || status == http.StatusUnauthorized
}

// isRefusal tells the statuses that a bad signature or token may get.
func isRefusal(status int) bool { return isDenial(status) || status == http.StatusBadRequest }

func isBadCredentials(code string) bool {
	switch code {
	case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "InvalidTokenId":
		return true
	}
	return false
}

func codeOf(err error) string {
	var coded interface{ ErrorCode() string }
	if errors.As(err, &coded) {
		return coded.ErrorCode()
	}
	return ""
}

func httpStatusIn(err error) int {
	var answered interface{ HTTPStatusCode() int }
	if errors.As(err, &answered) {
		return answered.HTTPStatusCode()
	}
	return 0
}
