// Package awslogs reads the logs that AWS's services write to S3. The type of the record
// chooses the log:
//
//	in, err := s3input.New(ctx, awslogs.Format[awslogs.S3Access]{}, "s3://logs/access/")
//
// They are lines or JSON underneath, and are decompressed, split and resumed as those are.
// A service's test files and CloudTrail's digests are left out.
//
// In a log of lines, a dash leaves a field zero. Where zero could pass for a value, the field is a
// pointer. Text is as AWS wrote it, with its percent signs and other escapes. AWS adds fields over
// time: those that an older line lacks are zero, and those that are new to this package are in Extra.
//
// A condition goes by AWS's names, as [JSON] has them: "sc-status >= 500", "userIdentity.type = 'Root'".
package awslogs

import (
	"context"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
)

// Log is the types of record.
type Log interface {
	CloudFront | S3Access | ELB | VPCFlow | CloudWatch | CloudTrail
}

// Format is the format of the log whose records are of type T. They are the caller's to
// keep. Its zero value is ready to use.
type Format[T Log] struct {
	// Reject, if set, gets each bad record in place of the read failing, as for [jsonl.Views]. In a log
	// of lines that is a line, which may hold a signed URL. In CloudWatch's it is a message, with all its events.
	Reject func(record []byte, why *inputformat.Error) error
	// Optional names may be asked about in a condition, though neither this package nor any record has them.
	Optional []string
	// MaxLength is the longest record in bytes. The default is 64 MiB, or a quarter
	// of a small memory budget.
	MaxLength int64
	// Codecs adds codecs or forces one.
	Codecs codec.Set
}

// JSON is [Format] with each record as a JSON object that has all its fields, under AWS's
// names. In a log of lines, each value is a string, or null for a dash.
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
