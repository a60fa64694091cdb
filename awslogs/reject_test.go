package awslogs_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/awslogs"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/sample"
)

// rejects reads a log with one bad record, which lies between good ones.
func rejects[T awslogs.Log](t *testing.T, before, bad, after string, records int) {
	t.Helper()
	data := []byte(before + bad + after)
	var rejected []string
	format := awslogs.Format[T]{Reject: func(record []byte, why *inputformat.Error) error {
		if !errors.Is(why, inputformat.ErrCorrupt) {
			return why
		}
		rejected = append(rejected, string(record))
		return nil
	}}
	typed, err := sample.Read(format, "log", data)
	texts, jsonErr := sample.Read(awslogs.JSON[T](format), "log", data)
	if len(typed) != records || len(texts) != records || !slices.Equal(rejected, []string{bad, bad}) {
		t.Errorf("%T: got %d records, %v; as JSON %d, %v; rejected %q", format, len(typed), err, len(texts), jsonErr, rejected)
	}
	format.Reject = func([]byte, *inputformat.Error) error { return nil }
	for _, data := range [][]byte{data, sample.Compress(codec.Gzip, data)} {
		if err := formattest.Check(format, "log", data); err != nil {
			t.Errorf("%T: %v", format, err)
		}
	}
}

func TestReject(t *testing.T) {
	rejects[awslogs.S3Access](t, s3Line, "cut short", "\n"+s3Line, 2)
	rejects[awslogs.VPCFlow](t, "srcaddr dstport\n10.0.0.1 1\n", "1 2 3", "\n10.0.0.2 2\n", 2)
	rejects[awslogs.CloudWatch](t, messages+"\n", `{"level":"info"}`, "\n"+control+"\n"+messages, 4)
	rejects[awslogs.CloudWatch](t, messages+"\n", `{"messageType":"DATA_MESSAGE","logEvents":[{},null]}`, "\n", 2)

	trail := []byte(`{"Records":[{"eventTime":"never"},{"eventName":"GetObject"}]}`)
	if got, err := sample.Read(awslogs.Format[awslogs.CloudTrail]{Reject: func([]byte, *inputformat.Error) error { return nil }}, "log", trail); len(got) != 1 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestARecordOfATransitGatewayAmongFlows(t *testing.T) {
	refused[awslogs.VPCFlow](t, "version account-id srcaddr\n2 1 10.0.0.1\n6 TransitGateway 1 tgw-0a 10.0.0.2\n", "transit gateway")
	refused[awslogs.VPCFlow](t, "version account-id srcaddr\n6 TransitGatewayAttachment 1\n", "transit gateway")
	typed, _ := read[awslogs.VPCFlow](t, "version resource-type srcaddr\n6 TransitGateway 10.0.0.2\n")
	same(t, typed[0].Extra, map[string]string{"resource-type": "TransitGateway"})
}
