package minio_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test/miniotest"
	"github.com/inputformat/inputformat/sink"
	"github.com/inputformat/inputformat/sink/toparquet"
)

func TestThePolicyInTheGuideIsEnough(t *testing.T) {
	type order struct {
		ID  int64
		Day string
	}
	srv := miniotest.Start(t)
	page, err := os.ReadFile("../../docs/guides/permissions.md")
	must(t, err)
	policy := regexp.MustCompile("(?s)```json\n(.*?)```").FindSubmatch(page)[1]
	keys := keysUnder(t, srv, string(policy))
	srv.Setenv()
	t.Setenv("AWS_ACCESS_KEY_ID", keys.AccessKeyID)
	t.Setenv("AWS_SECRET_ACCESS_KEY", keys.SecretAccessKey)
	t.Setenv("AWS_SESSION_TOKEN", keys.SessionToken)
	for _, name := range []string{"a", "b"} {
		srv.Put("s3://lake/orders/day=2026-03-01/"+name+".jsonl", []byte(`{"id":1}`))
		in, err := s3input.New(t.Context(), auto.Structs[order](), "s3://lake/orders/")
		must(t, err)
		out := sink.New("s3://lake/parquet/", toparquet.Format[order]{}, "day")
		_, err = sink.Incremental(in, out, "s3://lake/_state/parquet", func(o order, emit func(order) error) error { return emit(o) }).Run(t.Context())
		must(t, err)
	}
	in, err := s3input.New(t.Context(), auto.Structs[order](), "s3://lake/parquet/")
	must(t, err)
	if got, err := sample.All(in); err != nil || len(got) != 2 {
		t.Errorf("got %v, %v", got, err)
	}
}
