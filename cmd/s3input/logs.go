package main

import (
	"encoding/json"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/awslogs"
	"github.com/inputformat/inputformat/jsonl"
)

// An awsLog is a --format that the rest of the command takes for JSON.
type awsLog struct {
	format   func(jsonl.Views) inputformat.Format[json.RawMessage]
	hasLines bool // so its records have the same columns
}

var logNames = []string{"cloudfront", "s3-access", "elb", "vpc-flow", "cloudwatch", "cloudtrail"}

var logs = map[string]awsLog{
	"cloudfront": {logFormat[awslogs.CloudFront], true},
	"s3-access":  {logFormat[awslogs.S3Access], true},
	"elb":        {logFormat[awslogs.ELB], true},
	"vpc-flow":   {logFormat[awslogs.VPCFlow], true},
	"cloudwatch": {logFormat[awslogs.CloudWatch], false},
	"cloudtrail": {logFormat[awslogs.CloudTrail], false},
}

// logFormat takes the settings that logs share with JSON.
func logFormat[T awslogs.Log](f jsonl.Views) inputformat.Format[json.RawMessage] {
	return awslogs.JSON[T]{Reject: f.Reject, Optional: f.Optional, MaxLength: f.MaxLength, Codecs: f.Codecs}
}
