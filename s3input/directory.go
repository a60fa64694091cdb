package s3input

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/inputformat/inputformat"
)

const (
	sessionScheme = "com.amazonaws.s3#sigv4express"
	// sessionWindow is how long before its end a session is renewed. It lasts five minutes.
	sessionWindow = time.Minute
	// sessionTimeout ends a CreateSession that hangs. Many requests share it, so none of them can.
	sessionTimeout = 10 * time.Second
)

// isDirectoryBucket knows those of S3 Express One Zone, and their access points.
func isDirectoryBucket(name string) bool {
	return strings.HasSuffix(name, "--x-s3") || strings.HasSuffix(name, "--xa-s3")
}

// zoneID matches the end of a name such as logs--usw2-az1--x-s3, or in a Local
// Zone logs--usw2-lax1-az1--x-s3.
var zoneID = regexp.MustCompile(`--([a-z]{2})(g?)([ns]?[ew]?|c)(\d+)-(?:[a-z]+\d+-)?az\d+--xa?-s3$`)

var compass = strings.NewReplacer("n", "north", "s", "south", "e", "east", "w", "west", "c", "central")

// zoneRegion returns the region that a directory bucket's name implies, if any.
// In another region its host does not exist, so no redirect would tell.
func zoneRegion(bucket string) string {
	match := zoneID.FindStringSubmatch(bucket)
	if match == nil {
		return ""
	}
	area, government, direction, number := match[1], match[2], match[3], match[4]
	if government != "" {
		area += "-gov"
	}
	return area + "-" + compass.Replace(direction) + "-" + number
}

// directories is what a store needs for directory buckets. It makes their
// sessions itself: the SDK would ask in the client's region, with the client's
// retries, and reduce a failure to text.
type directories struct {
	clock   serverClock
	schemes []smithyhttp.AuthScheme       // the client's, with sessions signing by clock
	custom  s3.ExpressCredentialsProvider // the caller's own source of sessions, if any
}

func newDirectories(client s3.Options) *directories {
	d := &directories{schemes: slices.Clone(client.AuthSchemes)}
	// The SDK exports neither its scheme for sessions nor its provider of them, but a new client has both.
	stock := s3.New(s3.Options{HTTPClient: client.HTTPClient, HTTPSignerV4: clockedSigner{client.HTTPSignerV4, &d.clock}}).Options()
	isForSessions := func(s smithyhttp.AuthScheme) bool { return s.SchemeID() == sessionScheme }
	theirs, ours := slices.IndexFunc(d.schemes, isForSessions), slices.IndexFunc(stock.AuthSchemes, isForSessions)
	if theirs >= 0 && ours >= 0 {
		d.schemes[theirs] = stock.AuthSchemes[ours]
	}
	if reflect.TypeOf(client.ExpressCredentials) != reflect.TypeOf(stock.ExpressCredentials) {
		d.custom = client.ExpressCredentials
	}
	return d
}

// A session is the short-lived credentials for one directory bucket.
type session struct {
	owner       string // the access key that asks for them
	credentials aws.CredentialsProvider
}

// sessionProvider is an attempt as an [s3.ExpressCredentialsProvider].
type sessionProvider struct{ *attempt }

func (p sessionProvider) Retrieve(ctx context.Context, bucket string) (aws.Credentials, error) {
	if custom := p.store.directories.custom; custom != nil {
		return p.retrieve(ctx, aws.CredentialsProviderFunc(func(ctx context.Context) (aws.Credentials, error) {
			return custom.Retrieve(ctx, bucket)
		}))
	}
	owner, err := p.retrieve(ctx, p.store.credentials)
	if err != nil {
		return aws.Credentials{}, err
	}
	return p.retrieve(ctx, p.store.session(p.bucket, owner.AccessKeyID).credentials)
}

func (s *Store) session(b *bucket, owner string) *session {
	for {
		current := b.session.Load()
		if current != nil && current.owner == owner {
			return current
		}
		create := func(ctx context.Context) (aws.Credentials, error) { return s.createSession(ctx, b) }
		renewEarly := func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = sessionWindow }
		b.session.CompareAndSwap(current, &session{owner, keep(aws.NewCredentialsCache(aws.CredentialsProviderFunc(create), renewEarly))})
	}
}

func (s *Store) createSession(ctx context.Context, b *bucket) (aws.Credentials, error) {
	ctx, cancel := context.WithTimeout(ctx, sessionTimeout)
	defer cancel()
	got, err := call(ctx, request{store: s, bucket: b}, &s3.CreateSessionInput{Bucket: &b.name}, s.client.CreateSession)
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("%w: no answer for %v", inputformat.ErrInterrupted, sessionTimeout)
	}
	if err != nil {
		return aws.Credentials{}, sessionError{err}
	}
	c := got.output.Credentials
	if c == nil || c.Expiration == nil || slices.Contains([]*string{c.AccessKeyId, c.SecretAccessKey, c.SessionToken}, nil) {
		return aws.Credentials{}, sessionError{errors.New("the answer holds no credentials; check the endpoint URL")}
	}
	return aws.Credentials{
		AccessKeyID: *c.AccessKeyId, SecretAccessKey: *c.SecretAccessKey, SessionToken: *c.SessionToken,
		CanExpire: true, Expires: c.Expiration.Add(-s.directories.clock.offset()),
	}, nil
}

// A sessionError is why CreateSession failed. Its cause has its kind already.
type sessionError struct{ cause error }

func (e sessionError) Error() string { return "s3express:CreateSession: " + e.cause.Error() }
func (e sessionError) Unwrap() error { return e.cause }
