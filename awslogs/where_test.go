package awslogs_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/awslogs"
	"github.com/inputformat/inputformat/internal/sample"
)

func countWhere[T any](format inputformat.Format[T], data, condition string) string {
	in := sample.Input(format, "a", []byte(data))
	in.Filters = []inputformat.Filter{inputformat.Where(condition)}
	records, err := sample.All(in)
	if errors.Is(err, inputformat.ErrCorrupt) {
		return "corrupt"
	}
	return fmt.Sprintf("%d %v", len(records), err)
}

// finds takes for each condition a count of records, or some words of its error.
func finds[T awslogs.Log](t *testing.T, data string, wants map[string]any) {
	t.Helper()
	for condition, want := range wants {
		for _, got := range []string{countWhere(awslogs.Format[T]{}, data, condition), countWhere(awslogs.JSON[T]{}, data, condition)} {
			words, isError := want.(string)
			if isError && !strings.Contains(got, words) || !isError && got != fmt.Sprint(want, " <nil>") {
				t.Errorf("%s: got %s, want %v", condition, got, want)
			}
		}
	}
}

func TestConditionsGoByAWSsNames(t *testing.T) {
	finds[awslogs.CloudFront](t, cloudFrontHeader+cloudFrontLine, map[string]any{
		"sc-bytes > 99": 1, "sc-bytes > 1000": 0, "cs(Referer) is null and \"cs(Host)\" like 'd1.%'": 1, "date >= 2026-03-01 and time > 9:00": 1,
		"sc-statsu = 1": `"sc-statsu"`, "cs-method > 5": `cannot be applied to "GET"`,
	})
	finds[awslogs.VPCFlow](t, flowHeader+strings.Repeat(flowLines, 2000), map[string]any{
		"dstport = 22": 2000, "dstport != 22": 0, "srcaddr is null": 2000, "vpc-id is null": 4000,
		"start between 2026-03-01T12:00 and '2026-03-01 12:01'": 4000, "start = 1772366405": 4000,
	})
	finds[awslogs.S3Access](t, s3Line, map[string]any{"time >= '2026-03-01 12:00'": 1, "time > 2026-03-01T12:01": 0, "time >= 2026-03-01 and time like '01/Mar/%'": 1, "field_40 is null": 1})
	finds[awslogs.CloudWatch](t, control+messages, map[string]any{
		"message like '%two'": 1, "extractedFields.IP = x": 1, "logStream = s and id >= 8": 1, "timestamp >= '2026-03-01'": 2, "timestamp < 5": 0,
		"extractedFields is null": 1, "mesage = x": `"mesage"`,
	})
	finds[awslogs.CloudTrail](t, trail, map[string]any{
		"userIdentity.type = IAMUser": 1, "readOnly = true": 1, "errorCode is null": 2, "requestParameters.bucketName = a": 0, "new = 1": 1,
		"eventTime >= '2026-03-01'": 1, "userIdentity.typ = Root": `"userIdentity.typ"`,
	})
	if got := countWhere(awslogs.Format[awslogs.CloudTrail]{Optional: []string{"later"}}, trail, "later is null"); got != "2 <nil>" {
		t.Errorf("got %s", got)
	}
}
