// Package awslogs reads the logs that AWS's services write to S3. The type of the record
// chooses the log:
//
//	in, err := s3input.New(ctx, awslogs.Format[awslogs.S3Access]{}, "s3://logs/access/")
//
// The logs are lines or JSON underneath, and are decompressed, split and resumed as packages text
// and jsonl do it. Give each kind of log its own path, since AWSLogs/ may hold the logs of several
// services.
//
// A condition uses AWS's names for the fields, as [JSON] has them: "sc-status >= 500",
// "userIdentity.type = 'Root'".
//
// # Values
//
// In a log of lines, a value becomes a string, a number, a [time.Time] in UTC, a [time.Duration] or
// a [net/netip.Addr]. A value that does not fit its field is an error. A dash leaves a field zero.
// Where zero could pass for a value, the field is a pointer, and a dash leaves it nil. Text is as
// AWS wrote it, with escapes such as %20 and \x22.
//
// AWS adds fields over time. A field that an older line lacks is treated as a dash. A field that is
// new to this package is in the record's Extra, under the header's name or else by its position,
// such as "field_28".
//
// # Files that are left out
//
// These are left out by their names, and counted in [inputformat.Stats.LeftOut]: CloudTrail's
// digests, the test files of load balancers and of log delivery, and a load balancer's logs of
// connections and health checks.
//
// # Errors
//
// Each of these is [inputformat.ErrCorrupt]:
//
//   - A line of another kind of log, or a line with too few fields.
//   - A CloudFront or VPC flow log with no header, or with a second header that has other names.
//   - A line below a header that seems to have been through a spreadsheet: half of its fields are
//     empty, or all of them are in quotes.
//   - A transit gateway's record below the header of a VPC's flow log. Below its own header, the
//     record is read.
//
// [Format.Reject] receives bad records in place of the error.
//
// The package is tested with logs that were made after AWS's documentation. None of them was
// written by AWS.
package awslogs

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
)

// Log lists the record types, one for each kind of log.
type Log interface {
	CloudFront | S3Access | ELB | VPCFlow | CloudWatch | CloudTrail
}

// Format is the format of the log whose records are of type T. The records are the caller's to
// keep. The zero Format is ready to use.
type Format[T Log] struct {
	// Reject, if set, is called with each bad record, and the read goes on unless Reject returns an
	// error: see [jsonl.Views]. In a log of lines, Reject gets a line, which may hold a signed URL.
	// In CloudWatch's log, it gets a whole message with all its events.
	Reject func(record []byte, why *inputformat.Error) error
	// Optional lists names that a condition may test even if neither this package nor any record
	// has them.
	Optional []string
	// MaxLength is the longest record in bytes. The default is 64 MiB, or a quarter
	// of a small memory budget.
	MaxLength int64
	// Codecs adds codecs or forces one.
	Codecs codec.Set
}

// JSON is like [Format], but delivers each record as a JSON object that has all the record's
// fields, under AWS's names. In a log of lines, each value is a string. A dash, or a field that an
// older line lacks, is null.
type JSON[T Log] Format[T]

// settings are those of any format here.
type settings struct {
	Reject    func(record []byte, why *inputformat.Error) error
	Optional  []string
	MaxLength int64
	Codecs    codec.Set
}

// Layout implements [inputformat.Format].
func (f Format[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := f.format().Layout(o, head)
	layout.Screen = screen
	return layout
}

// Open implements [inputformat.Format].
func (f Format[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	return f.format().Open(src)
}

func (f Format[T]) format() inputformat.Format[T] {
	var format any
	switch log := any(*new(T)).(type) {
	case CloudWatch:
		format = cloudWatch[*event, CloudWatch]{settings(f), typedEvent}
	case CloudTrail:
		format = cloudTrail[T](settings(f))
	case lineLog:
		format = lines[T]{settings(f), log, fieldsOf[T](), newFiller[T]}
	}
	return format.(inputformat.Format[T])
}

// Layout implements [inputformat.Format].
func (f JSON[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := f.format().Layout(o, head)
	layout.Screen = screen
	return layout
}

// Open implements [inputformat.Format].
func (f JSON[T]) Open(src *inputformat.Source) (inputformat.Decoder[json.RawMessage], error) {
	return f.format().Open(src)
}

func (f JSON[T]) format() inputformat.Format[json.RawMessage] {
	switch log := any(*new(T)).(type) {
	case CloudWatch:
		return cloudWatch[json.RawMessage, json.RawMessage]{settings(f), rawEvent}
	case lineLog:
		return lines[json.RawMessage]{settings(f), log, fieldsOf[T](), newPrinter}
	}
	return cloudTrail[json.RawMessage](settings(f))
}

// besideLogs matches the names of what lies among logs and holds none of their records.
var besideLogs = regexp.MustCompile(`^(?:` + strings.Join([]string{
	`ELB\w+TestFile$`, `aws-programmatic-access-test-object$`, `aws-logs-write-test$`, // written to see if the service may
	`\w+_CloudTrail-Digest_`,
	`(?:conn|health_check)_log[._]\d+_elasticloadbalancing_`,
}, "|") + `)`)

func screen(_ *inputformat.Screening, o inputformat.Object) inputformat.Test {
	if !besideLogs.MatchString(o.URL[strings.LastIndexByte(o.URL, '/')+1:]) {
		return nil
	}
	return func(context.Context) (bool, error) { return false, nil }
}
