package main

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/awslogs"
	"github.com/inputformat/inputformat/cmd/s3input/internal/schema"
	"github.com/inputformat/inputformat/jsonl"
)

// An awsLog is a --format that the rest of the command takes for JSON.
type awsLog struct {
	format   func(jsonl.Views) inputformat.Format[json.RawMessage]
	hasLines bool   // so its records have the same columns
	telltale string // columns, of which a record of other data would have none
}

var logNames = []string{"cloudfront", "s3-access", "elb", "vpc-flow", "cloudwatch", "cloudtrail"}

var logs = map[string]awsLog{
	"cloudfront": {logFormat[awslogs.CloudFront], true, "x-edge-location x-edge-request-id x-edge-result-type sc-status"},
	"s3-access":  {logFormat[awslogs.S3Access], true, "bucket_owner"},
	"elb":        {logFormat[awslogs.ELB], true, "elb"},
	"vpc-flow":   {logFormat[awslogs.VPCFlow], true, "srcaddr interface-id log-status"},
	"cloudwatch": {logFormat[awslogs.CloudWatch], false, "logEvents"},
	"cloudtrail": {logFormat[awslogs.CloudTrail], false, "eventID"},
}

// logFormat takes the settings that logs share with JSON.
func logFormat[T awslogs.Log](f jsonl.Views) inputformat.Format[json.RawMessage] {
	return awslogs.JSON[T]{Reject: f.Reject, Optional: f.Optional, MaxLength: f.MaxLength, Codecs: f.Codecs}
}

// adviseLog returns the advice to name the format, if an object that was taken for text or JSON is one of AWS's logs.
func adviseLog(ctx context.Context, s *session[sketch], r inputformat.Range, what sketch) string {
	if s.name != "auto" {
		return ""
	}
	for _, name := range logNames {
		log, columns := logs[name], what.lines
		if log.hasLines {
			columns = columnsAs(ctx, s, r, what.kind, log)
		}
		if slices.ContainsFunc(columns, func(c schema.Line) bool { return slices.Contains(strings.Fields(log.telltale), c.Name) }) {
			return "This looks like a log of AWS: use --format " + name
		}
	}
	return ""
}

// columnsAs returns the columns of a text's first record under the format of a log, or nil if that format refuses the text.
func columnsAs(ctx context.Context, s *session[sketch], r inputformat.Range, kind auto.Kind, log awsLog) []schema.Line {
	if kind != auto.Text {
		return nil
	}
	r.End = min(r.Size, inputformat.HeadSize)
	in := &inputformat.Input[json.RawMessage]{Store: s.in.Store, Format: log.format(jsonl.Views{}), Tuning: s.in.Tuning}
	reader, err := in.Open(ctx, inputformat.Split{Ranges: []inputformat.Range{r}})
	if err != nil {
		return nil
	}
	defer reader.Close()
	var record schema.Type
	if reader.Next() {
		record.AddJSON(reader.Record())
	}
	return record.Lines()
}
