package awslogs_test

import (
	"testing"

	"github.com/inputformat/inputformat/awslogs"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/sample"
)

const (
	control  = `{"messageType":"CONTROL_MESSAGE","owner":"CloudwatchLogs","logGroup":"","logEvents":[{"id":"","timestamp":1,"message":"checking"}]}`
	messages = `{"messageType":"DATA_MESSAGE","owner":"1","logGroup":"/app/\"a\"","logStream":"s","subscriptionFilters":["all"],"logEvents":[` +
		`{"id":"7","timestamp":1772366405000,"message":"one\n\ttwo"},{ "id":"8","timestamp":1772366405000,"message":"","extractedFields":{"ip":"x"},"new":1}]}`
)

func TestCloudWatch(t *testing.T) {
	gzip := func(parts ...string) string {
		var all []byte
		for _, part := range parts {
			all = append(all, sample.Compress(codec.Gzip, []byte(part))...)
		}
		return string(all)
	}
	// Firehose may decompress them, add line ends, and compress them again.
	for _, data := range []string{gzip(control, messages), gzip(gzip(control, messages)), control + messages, control + "\n" + messages + "\n"} {
		typed, objects := read[awslogs.CloudWatch](t, data)
		same(t, typed, []awslogs.CloudWatch{
			{Owner: "1", LogGroup: `/app/"a"`, LogStream: "s", ID: "7", Time: noon, Message: "one\n\ttwo"},
			{Owner: "1", LogGroup: `/app/"a"`, LogStream: "s", ID: "8", Time: noon, ExtractedFields: map[string]string{"ip": "x"}},
		})
		same(t, []any{objects[1]["logGroup"], objects[1]["logStream"], objects[1]["new"]}, []any{`/app/"a"`, "s", 1.0})
	}
	splitsAndResumes[awslogs.CloudWatch](t, control+"\n", messages+"\n")
	for _, data := range []string{`{"level":"info"}`, `{"messageType":"DATA_MESSAGE"}`, `{"messageType":"DATA_MESSAGE","logEvents":[null]}`, trail} {
		refused[awslogs.CloudWatch](t, data, "no message of CloudWatch Logs")
	}
}

const trail = `{"Records":[{"eventTime":"2026-03-01T12:00:05Z","eventName":"GetObject","readOnly":"true","userIdentity":{"type":"IAMUser","arn":"arn:u"},` +
	`"requestParameters":{"key":"a"},"resources":[{"type":"AWS::S3::Object","ARN":"arn:o"}],"new":1},{"eventName":"PutObject","readOnly":false,"managementEvent":true}]}`

func TestCloudTrail(t *testing.T) {
	typed, objects := read[awslogs.CloudTrail](t, trail)
	get, put := typed[0], typed[1]
	same(t, []any{get.EventTime, get.EventName, bool(get.ReadOnly), get.UserIdentity.ARN, string(get.RequestParameters), get.Resources[0].ARN},
		[]any{noon, "GetObject", true, "arn:u", `{"key":"a"}`, "arn:o"})
	same(t, []any{bool(put.ReadOnly), bool(put.ManagementEvent), objects[0]["new"]}, []any{false, true, 1.0})
	refused[awslogs.CloudTrail](t, messages, "Records")
}
