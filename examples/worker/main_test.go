package main

import (
	"context"
	"crypto/md5"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/s3test"
)

// A queue imitates SQS. It delivers each message once, and calls drained when none is left.
type queue struct {
	mu      sync.Mutex
	bodies  []string
	next    int
	deleted []string
	drained func()
}

func (q *queue) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	q.mu.Lock()
	defer q.mu.Unlock()
	var request struct{ ReceiptHandle string }
	_ = json.NewDecoder(r.Body).Decode(&request)
	var messages []map[string]string
	switch {
	case strings.HasSuffix(r.Header.Get("X-Amz-Target"), "DeleteMessage"):
		q.deleted = append(q.deleted, request.ReceiptHandle)
	case q.next == len(q.bodies):
		q.drained()
	default:
		id, body := fmt.Sprint(q.next), q.bodies[q.next]
		messages = append(messages, map[string]string{"MessageId": id, "ReceiptHandle": id, "Body": body, "MD5OfBody": fmt.Sprintf("%x", md5.Sum([]byte(body)))})
		q.next++
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"Messages": messages})
}

func TestEachObjectIsAddedOnceAndCounted(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Setenv(t)
	arrive := func(key, data string) string {
		srv.Put("s3://lake/"+key, []byte(data))
		o, _ := srv.Store().Stat(t.Context(), "s3://lake/"+key)
		return fmt.Sprintf(`{"Records":[{"eventSource":"aws:s3","eventName":"ObjectCreated:Put","s3":{"bucket":{"name":"lake"},"object":{"key":%q,"size":%d,"eTag":%q}}}]}`, key, o.Size, o.ETag)
	}
	first, second := arrive("in/a.jsonl", "1\n2\n"), arrive("in/b.jsonl", "3\nbroken\n")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	q := &queue{bodies: []string{first, "no event", second, first}, drained: cancel}
	sqs := httptest.NewServer(q)
	defer sqs.Close()
	t.Setenv("AWS_ENDPOINT_URL_SQS", sqs.URL)
	reader := metric.NewManualReader()
	otel.SetMeterProvider(metric.NewMeterProvider(metric.WithReader(reader)))

	if err := run(ctx, sqs.URL+"/123456789012/arrivals", "s3://lake/out/"); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	rows, err := sample.All(&inputformat.Input[int]{Store: srv.Store(), Format: jsonl.Values[int]{}, Paths: []string{"s3://lake/out/"}})
	if slices.Sort(rows); err != nil || !slices.Equal(rows, []int{1, 2, 3}) || !slices.Equal(q.deleted, []string{"0", "2", "3"}) {
		t.Errorf("the rows are %v, and the deleted messages %v; %v", rows, q.deleted, err)
	}

	var collected metricdata.ResourceMetrics
	if err := reader.Collect(t.Context(), &collected); err != nil {
		t.Fatal(err)
	}
	counts := map[string]int64{}
	for _, m := range collected.ScopeMetrics[0].Metrics {
		counts[m.Name] = m.Data.(metricdata.Sum[int64]).DataPoints[0].Value
	}
	if counts["inputformat.records"] != 3 || counts["inputformat.dropped"] != 1 || counts["inputformat.requests"] == 0 {
		t.Error(counts)
	}
}
