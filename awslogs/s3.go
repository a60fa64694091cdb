package awslogs

import (
	"errors"
	"net/netip"
	"strings"
	"time"
	"unicode"
)

// S3Access is a request in S3's server access logs. In [JSON], the time has no brackets. Requester
// may hold spaces, as CloudFront's Origin Access Identity does.
//
// S3 escapes no quotes in RequestURI, Referer and UserAgent, so the end of each is found by the
// fields that must follow it. A client cannot use quotes to forge the other fields. But if a
// referer holds `" "`, the rest of that referer appears at the start of UserAgent.
type S3Access struct {
	BucketOwner        string         `log:"bucket_owner"`
	Bucket             string         `log:"bucket"`
	Time               time.Time      `log:"time,apache"`
	RemoteIP           netip.Addr     `log:"remote_ip"`
	Requester          string         `log:"requester"`
	RequestID          string         `log:"request_id"`
	Operation          string         `log:"operation"`
	Key                string         `log:"key"` // URL-encoded, for some operations twice
	RequestURI         string         `log:"request_uri"`
	HTTPStatus         int            `log:"http_status"`
	ErrorCode          string         `log:"error_code"`
	BytesSent          int64          `log:"bytes_sent"` // S3 writes a dash for zero
	ObjectSize         *int64         `log:"object_size"`
	TotalTime          *time.Duration `log:"total_time,ms"`
	TurnAroundTime     *time.Duration `log:"turn_around_time,ms"`
	Referer            string         `log:"referer"`
	UserAgent          string         `log:"user_agent"`
	VersionID          string         `log:"version_id"`
	HostID             string         `log:"host_id"`
	SignatureVersion   string         `log:"signature_version"`
	CipherSuite        string         `log:"cipher_suite"`
	AuthenticationType string         `log:"authentication_type"`
	HostHeader         string         `log:"host_header"`
	TLSVersion         string         `log:"tls_version"`
	AccessPointARN     string         `log:"access_point_arn"`
	ACLRequired        string         `log:"acl_required"` // "Yes", or empty
	SourceRegion       string         `log:"source_region"`

	Extra map[string]string // the further fields, as field_28 and so on
}

func (S3Access) name() string                                    { return "s3-access" }
func (S3Access) grammar(func() (string, error)) (grammar, error) { return s3Grammar{}, nil }

var s3Schema = &schema{strings.Fields(`bucket_owner bucket time remote_ip requester request_id operation key request_uri
	http_status error_code bytes_sent object_size total_time turn_around_time referer user_agent version_id host_id
	signature_version cipher_suite authentication_type host_header tls_version access_point_arn acl_required source_region`)}

var errNotS3 = errors.New("a line is cut short, or is none of S3's access logs")

type s3Grammar struct{ positional }

// cut expects S3 to escape nothing. The user agent ends at the last quote that fits, so
// that no client can forge the fields after it.
func (s3Grammar) cut(line string, cells []string) (*schema, []string, error) {
	const oldest = 18 // fields, up to the version's id
	c := cutter{rest: strings.TrimSpace(line), cells: cells}
	c.words(2)
	moment, rest, isClosed := strings.Cut(c.rest, "] ")
	if !isClosed || !strings.HasPrefix(moment, "[") {
		return nil, c.cells, errNotS3
	}
	c.cells, c.rest = append(c.cells, moment[1:]), rest
	c.words(1)
	c.phrase(s3Operation)
	c.words(3)
	c.quoted(firstQuote, s3Status)
	hasStatus := s3Status(c.rest)
	c.words(6)
	c.quoted(firstQuote, anotherQuote, anything)
	c.quoted(lastQuote, s3Signature, anything)
	c.all()
	if c.isBroken || !hasStatus || len(c.cells) < oldest {
		return nil, c.cells, errNotS3
	}
	return s3Schema, c.cells, nil
}

// s3Operation holds for a request's id and an operation, such as REST.GET.OBJECT. They follow the requester, who
// may be "arn:aws:iam::cloudfront:user/CloudFront Origin Access Identity E2QWRUHAPOMQZL".
func s3Operation(after string) bool {
	kind, _, hasDot := strings.Cut(word(after, 1), ".")
	return hasDot && kind != "" && !strings.ContainsFunc(kind, func(r rune) bool { return !unicode.IsUpper(r) && !unicode.IsDigit(r) })
}

// s3Status holds for a status, an error's code and a number of bytes.
func s3Status(after string) bool {
	return isNumberOrNull(word(after, 0)) && isNumberOrNull(word(after, 2))
}

// s3Signature holds for the fields from the version's id to that of TLS.
func s3Signature(after string) bool {
	signature := word(after, 2)
	return (signature == null || strings.HasPrefix(signature, "Sig")) && word(after, 6) != ""
}
