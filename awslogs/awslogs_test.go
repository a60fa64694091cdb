package awslogs_test

// The lines here are made after AWS's documentation.

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/awslogs"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var noon = time.Date(2026, 3, 1, 12, 0, 5, 0, time.UTC)

// read returns the records both ways.
func read[T awslogs.Log](t *testing.T, data string) (typed []T, objects []map[string]any) {
	t.Helper()
	typed, err := sample.Read(awslogs.Format[T]{}, "log", []byte(data))
	texts, jsonErr := sample.Read(awslogs.JSON[T]{}, "log", []byte(data))
	if err != nil || jsonErr != nil || len(typed) != len(texts) {
		t.Fatalf("%s: %d records, %v; %d as JSON, %v", data, len(typed), err, len(texts), jsonErr)
	}
	objects = make([]map[string]any, len(texts))
	for i, text := range texts {
		if err := json.Unmarshal(text, &objects[i]); err != nil {
			t.Fatal(err)
		}
	}
	return typed, objects
}

func same(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// refused expects the same error both ways.
func refused[T awslogs.Log](t *testing.T, data, says string) {
	t.Helper()
	_, err := sample.Read(awslogs.Format[T]{}, "log", []byte(data))
	_, jsonErr := sample.Read(awslogs.JSON[T]{}, "log", []byte(data))
	if !errors.Is(err, inputformat.ErrCorrupt) || !strings.Contains(err.Error(), says) || fmt.Sprint(jsonErr) != err.Error() {
		t.Errorf("%.200q: got %v and %v, want %q", data, err, jsonErr, says)
	}
}

// splitsAndResumes also reads enough for batches on other cores.
func splitsAndResumes[T awslogs.Log](t *testing.T, top, records string) {
	t.Helper()
	data := []byte(top + strings.Repeat(records, 3))
	parts := slices.Collect(slices.Chunk(data, len(data)/3))
	for _, data := range [][]byte{data, sample.Compress(codec.Gzip, parts...), sample.Compress(codec.Bzip2, parts[0], data[len(parts[0]):])} {
		if err := formattest.Check(awslogs.Format[T]{}, "log", data); err != nil {
			t.Error(err)
		}
	}
	if err := formattest.Check(awslogs.JSON[T]{}, "log", sample.Compress(codec.Gzip, parts...)); err != nil {
		t.Error(err)
	}
	in := sample.Input(awslogs.Format[T]{}, "log", sample.Compress(codec.Gzip, parts...))
	in.SplitSize = 50
	if splits, err := sample.Index(in); len(splits) < 2 || err != nil {
		t.Errorf("gzip was cut in %d, %v", len(splits), err)
	}

	times := 200_000 / len(records)
	once, objects := read[T](t, top+records)
	many, manyObjects := read[T](t, top+strings.Repeat(records, times))
	if len(once) == 0 || !reflect.DeepEqual(many, slices.Repeat(once, times)) || !reflect.DeepEqual(manyObjects, slices.Repeat(objects, times)) {
		t.Errorf("%d records are not %d times %d", len(many), times, len(once))
	}
}

func TestWhatLiesBesideLogsIsLeftOut(t *testing.T) {
	const logs = "s3://b/AWSLogs/111122223333/"
	const name = "111122223333_elasticloadbalancing_eu-west-1_app.web.1f_20260301T1205Z_10.0.0.9_x.log.gz"
	store := memstore.Store{
		logs + "ELBAccessLogTestFile":                                         []byte("Enable AccessLog for ELB: app/web/1f"),
		logs + "elasticloadbalancing/eu-west-1/2026/03/01/" + name:            sample.Compress(codec.Gzip, []byte(albLine)),
		logs + "elasticloadbalancing/eu-west-1/2026/03/01/conn_log_" + name:   []byte("no request"),
		logs + "elasticloadbalancing/2026/03/01/health_check_log_" + name:     []byte("no request"),
		logs + "CloudTrail/eu-west-1/2026/03/01/1_CloudTrail_eu_1.json":       []byte(trail),
		logs + "CloudTrail-Digest/2026/03/01/1_CloudTrail-Digest_eu_t_1.json": []byte(`{"awsAccountId":"1","logFiles":[]}`),
	}
	elb := &inputformat.Input[awslogs.ELB]{Store: store, Format: awslogs.Format[awslogs.ELB]{}, Paths: []string{logs + "[eE]*"}}
	if got, err := sample.All(elb); len(got) != 1 || err != nil || elb.Stats().LeftOut != 3 {
		t.Errorf("got %v, %v", got, err)
	}
	events := &inputformat.Input[json.RawMessage]{Store: store, Format: awslogs.JSON[awslogs.CloudTrail]{}, Paths: []string{logs + "CloudTrail*"}}
	if got, err := sample.All(events); len(got) != 2 || err != nil || events.Stats().LeftOut != 1 {
		t.Errorf("got %s, %v", got, err)
	}
}

func FuzzLines(f *testing.F) {
	for _, seed := range []string{s3Line, albLine, nlbLine, classicLine, flowHeader + flowLines, cloudFrontHeader + cloudFrontLine} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		survives[awslogs.S3Access](t, data)
		survives[awslogs.ELB](t, data)
		survives[awslogs.VPCFlow](t, data)
		survives[awslogs.CloudFront](t, data)
	})
}

func survives[T awslogs.Log](t *testing.T, data string) {
	_, err := sample.Read(awslogs.Format[T]{}, "log", []byte(data))
	if err != nil && !errors.Is(err, inputformat.ErrCorrupt) && !errors.Is(err, inputformat.ErrUnsupported) && !errors.Is(err, inputformat.ErrTooLarge) {
		t.Fatal(err)
	}
	texts, _ := sample.Read(awslogs.JSON[T]{}, "log", []byte(data))
	if i := slices.IndexFunc(texts, func(text json.RawMessage) bool { return !json.Valid(text) }); i >= 0 {
		t.Fatalf("%s is not JSON", texts[i])
	}
}

func BenchmarkLogs(b *testing.B) {
	b.Run("s3-access", func(b *testing.B) {
		sample.Benchmark(b, awslogs.Format[awslogs.S3Access]{}, "log", []byte(strings.Repeat(s3Line, 100_000)))
	})
	b.Run("elb", func(b *testing.B) {
		sample.Benchmark(b, awslogs.Format[awslogs.ELB]{}, "log", []byte(strings.Repeat(albLine, 100_000)))
	})
	b.Run("vpc-flow", func(b *testing.B) {
		sample.Benchmark(b, awslogs.Format[awslogs.VPCFlow]{}, "log", []byte(flowHeader+strings.Repeat(flowLines, 100_000)))
	})
}
