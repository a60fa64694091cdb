package s3lambda_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-lambda-go/lambdacontext"
	"go.uber.org/goleak"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3lambda"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	batch   = s3lambda.Batch[text.Line]
	handler = s3lambda.Handler[text.Line, int]
)

// job commits its lines to memory.
type job struct {
	lines []string
	most  int // in one batch
}

func (j *job) run(ctx context.Context, b *batch) (int, error) {
	var lines []string
	for line, err := range b.Records() {
		if err != nil {
			return 0, err
		}
		if lines = append(lines, line.Text); len(lines) == j.most {
			break
		}
	}
	if ctx.Err() == nil {
		j.lines = append(j.lines, lines...)
	}
	return len(lines), ctx.Err()
}

// slowHandler takes a second, on the test's fake clock, to decode each line.
func slowHandler(objects memstore.Store) (*handler, *job) {
	slow := inputformat.Map(text.Lines{}, func(from, to *text.Line) error {
		time.Sleep(time.Second)
		*to = *from
		return nil
	})
	j := &job{}
	return &handler{Input: &inputformat.Input[text.Line]{Store: objects, Format: slow}, Func: j.run}, j
}

// invoke gives a handler 10 s, of which it reads for 8. It is for the fake clock only.
func invoke(t *testing.T, h *handler, payload any) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), 10100*time.Millisecond)
	defer cancel()
	answer, err := h.Invoke(ctx, []byte(encode(payload)))
	return string(answer), err
}

// invokeAtLeisure sets no deadline, for tests on the real clock.
func invokeAtLeisure(t *testing.T, h *handler, payload any) (string, error) {
	answer, err := h.Invoke(t.Context(), []byte(encode(payload)))
	return string(answer), err
}

func encode(v any) string {
	if s, ok := v.(string); ok {
		return s
	}
	data, _ := json.Marshal(v)
	return string(data)
}

func numbers(name string, n int) (lines []string, data []byte) {
	for i := range n {
		lines = append(lines, fmt.Sprint(name, i))
	}
	return lines, []byte(strings.Join(lines, "\n"))
}

func whole(objects memstore.Store, url string) inputformat.Split {
	size := int64(len(objects[url]))
	return inputformat.Split{Ranges: []inputformat.Range{{URL: url, Size: size, End: size}}}
}

func notification(name, key string, size int, etag string) string {
	return fmt.Sprintf(`{"Records":[{"eventSource":"aws:s3","eventName":%q,"s3":{"bucket":{"name":"lake"},"object":{"key":%q,"size":%d,"eTag":%q}}}]}`, name, key, size, etag)
}

func queued(arn string, bodies ...string) (event struct{ Records []map[string]string }) {
	for i, body := range bodies {
		event.Records = append(event.Records, map[string]string{"eventSource": "aws:sqs", "eventSourceARN": arn, "messageId": fmt.Sprint("m", i), "body": body})
	}
	return event
}

func TestASplitGoesOnUntilDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		want, data := numbers("a", 30)
		objects := memstore.Store{"s3://lake/a": data}
		h, j := slowHandler(objects)
		out := s3lambda.Output[int]{Rest: whole(objects, "s3://lake/a")}
		var results []int
		for !out.Done {
			answer, err := invoke(t, h, map[string]any{"split": out.Rest, "mine": 1})
			if err := errors.Join(err, json.Unmarshal([]byte(answer), &out)); err != nil {
				t.Fatal(err)
			}
			results = append(results, out.Result)
		}
		if !slices.Equal(j.lines, want) || fmt.Sprint(results) != "[9 8 8 5]" {
			t.Errorf("got %v in batches of %v", j.lines, results)
		}
	})
}

func TestReplayThatTakesAllTheTimeIsAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, data := numbers("a", 30)
		objects := memstore.Store{"s3://lake/a.gz": sample.Compress(codec.Gzip, data)}
		h, _ := slowHandler(objects)
		h.Continue = func(context.Context, inputformat.Split) error { return nil }
		var out s3lambda.Output[int]
		answer, err := invoke(t, h, whole(objects, "s3://lake/a.gz"))
		if err := errors.Join(err, json.Unmarshal([]byte(answer), &out)); err != nil {
			t.Fatal(err)
		}
		for _, payload := range []any{out.Rest, queued("q", encode(out.Rest))} {
			// Lambda names an error by its type, so it must not be wrapped.
			if _, err = invoke(t, h, payload); fmt.Sprintf("%T", err) != "*s3lambda.NoProgressError" || !strings.Contains(err.Error(), "a.gz") {
				t.Errorf("got %v", err)
			}
		}
	})
}

// The checkpoints of the first release, and those after EndAt, have as far to go.
func TestAReplayGoesOnFromWhereTimeRanOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		want, _ := numbers(strings.Repeat("a", 400<<10), 40)
		var members [][]byte
		for _, line := range want {
			members = append(members, []byte(line+"\n"))
		}
		objects := memstore.Store{"s3://lake/a.gz": sample.Compress(codec.Gzip, members...)}
		h, j := slowHandler(objects)
		r, err := h.Input.Open(t.Context(), whole(objects, "s3://lake/a.gz"))
		if err != nil {
			t.Fatal(err)
		}
		for range 30 {
			r.Next()
		}
		r.Close()
		out := s3lambda.Output[int]{Rest: r.Rest()}
		out.Rest.Ranges[0].Hint.State = "damaged"
		idle := 0
		for !out.Done {
			answer, err := invoke(t, h, out.Rest)
			if err := errors.Join(err, json.Unmarshal([]byte(answer), &out)); err != nil {
				t.Fatal(err)
			}
			if out.Records == 0 {
				idle++
			}
		}
		if !slices.Equal(j.lines, want[30:]) || idle < 3 {
			t.Errorf("got %d lines, with %d invocations that only replayed", len(j.lines), idle)
		}
	})
}

func TestErrorsFailTheInvocationWhateverTheFunctionSays(t *testing.T) {
	objects := memstore.Store{"s3://lake/a.gz": []byte("\x1f\x8b\x08cut")}
	for want, fn := range map[string]s3lambda.Func[text.Line, int]{
		"without taking a record": func(context.Context, *batch) (int, error) { return 0, nil },
		"corrupt": func(_ context.Context, b *batch) (n int, _ error) {
			for range b.Records() {
				n++
			}
			return n, nil
		},
	} {
		h := &handler{Input: &inputformat.Input[text.Line]{Store: objects, Format: text.Lines{}}, Func: fn}
		_, err := invokeAtLeisure(t, h, whole(objects, "s3://lake/a.gz"))
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestUnfinishedWorkIsNeverDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		short, shortData := numbers("a", 2)
		long, longData := numbers("b", 20)
		objects := memstore.Store{"s3://lake/short": shortData, "s3://lake/long": longData}
		shortEvent, longEvent := notification("ObjectCreated:Put", "short", len(shortData), "e"), notification("ObjectCreated:Put", "long", len(longData), "e")

		h, _ := slowHandler(objects)
		if _, err := invoke(t, h, longEvent); !strings.Contains(fmt.Sprint(err), "Continue") {
			t.Errorf("direct, with no continuation: %v", err)
		}
		if _, err := invoke(t, h, queued("q", shortEvent, longEvent)); !strings.Contains(fmt.Sprint(err), "Continue") {
			t.Errorf("queued, where an answer would delete the whole batch: %v", err)
		}
		h.PartialBatches = true
		if answer, err := invoke(t, h, queued("q", shortEvent, longEvent, shortEvent)); answer != `{"batchItemFailures":[{"itemIdentifier":"m1"},{"itemIdentifier":"m2"}]}` {
			t.Errorf("queued, with no continuation: %s, %v", answer, err)
		}

		h, j := slowHandler(objects)
		j.most = 3
		queue := []string{longEvent, shortEvent}
		h.Continue = func(_ context.Context, rest inputformat.Split) error {
			queue = append(queue, encode(rest))
			return nil
		}
		for len(queue) > 0 {
			event := queued("q", queue...)
			queue = nil
			if answer, err := invoke(t, h, event); answer != `{"batchItemFailures":[]}` {
				t.Fatal(answer, err)
			}
		}
		if !slices.Equal(j.lines, append(long, short...)) {
			t.Errorf("got %v", j.lines)
		}
	})
}

func TestASecondDeliveryRepeatsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		want, data := numbers("a", 30)
		h, j := slowHandler(memstore.Store{"s3://lake/a": data})
		ends := map[string]string{}
		h.Func = func(ctx context.Context, b *batch) (int, error) {
			if end, ok := ends[b.Split.ID()]; ok {
				return 0, b.EndAt(end)
			}
			n, err := j.run(ctx, b)
			ends[b.Split.ID()] = b.End()
			return n, err
		}
		var next any
		h.Continue = func(_ context.Context, rest inputformat.Split) error {
			next = queued("q", encode(rest))
			return nil
		}
		for attempt, most := range []int{2, 99, 99} { // the first is abandoned midway
			h.Margin, next = time.Duration(1+attempt)*time.Second, notification("ObjectCreated:Put", "a", len(data), "e")
			for ; next != nil && most > 0; most-- {
				event := next
				next = nil
				if _, err := invoke(t, h, event); err != nil {
					t.Fatal(err)
				}
			}
		}
		if !slices.Equal(j.lines, want) {
			t.Errorf("got %v", j.lines)
		}
	})
}

func TestNotifications(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Setenv(t)
	const key, encoded = "t/a b+%20*[x]", "t/a+b%2B%2520*%5Bx%5D"
	srv.Put("s3://lake/"+key, []byte("one\n"))
	o, _ := srv.Store().Stat(t.Context(), "s3://lake/"+key)
	etag := strings.Trim(o.ETag, `"`)
	created, stale := notification("ObjectCreated:Put", encoded, 4, etag), notification("ObjectCreated:Put", encoded, 4, "old")
	deleted := notification("ObjectCreated:Put", "t/deleted", 4, etag)
	const test = `{"Service":"Amazon S3","Event":"s3:TestEvent","Bucket":"lake"}`
	wrapped := encode(map[string]string{"Type": "Notification", "Message": created})

	for _, c := range []struct {
		payload any
		lines   int
		says    string
	}{
		{created, 1, "null"},
		{strings.NewReplacer("aws:s3", "minio:s3", `"ObjectCreated`, `"s3:ObjectCreated`).Replace(created), 1, "null"},
		{`{"Records":[{"EventSource":"aws:sns","Sns":{"Message":` + encode(json.RawMessage(fmt.Sprintf("%q", created))) + `}}]}`, 1, "null"},
		{test, 0, "null"},
		{notification("ObjectRemoved:Delete", encoded, 0, ""), 0, "null"},
		{notification("ObjectCreated:Put", "t/left.out", 4, etag), 0, "null"},
		{stale, 0, "null"},
		{deleted, 0, "not found"},
		{`{"detail-type":"Object Created"}`, 0, "not a split"},
		{`{"version":4,"ranges":[]}`, 0, "version 4"},
		{`{"version":1,"ranges":[{"url":"file:///a","size":1,"start":0,"end":1}]}`, 0, "not an s3:// URL"},
		{queued("q", test, deleted, created, "junk", wrapped), 2, `[{"itemIdentifier":"m1"},{"itemIdentifier":"m3"}]`},
		{queued("q.fifo", created, deleted, created), 1, `[{"itemIdentifier":"m1"},{"itemIdentifier":"m2"}]`},
		{queued("q", stale), 0, `{"batchItemFailures":[]}`},
		{queued("q", deleted), 0, "not found"},
	} {
		var j job
		h, err := s3lambda.New(t.Context(), text.Lines{}, j.run)
		if err != nil {
			t.Fatal(err)
		}
		h.PartialBatches, h.Keep = true, func(o inputformat.Object) bool { return !strings.HasSuffix(o.URL, ".out") }
		answer, err := invokeAtLeisure(t, h, c.payload)
		if len(j.lines) != c.lines || !strings.Contains(fmt.Sprint(answer, err), c.says) {
			t.Errorf("%v: got %v, %s, %v", c.payload, j.lines, answer, err)
		}
		h.Input.Close()
	}
}

func TestAnEventsVersionIsPinned(t *testing.T) {
	var got inputformat.Range
	h := &handler{Input: &inputformat.Input[text.Line]{Store: memstore.Store{}, Format: text.Lines{}}, Func: func(_ context.Context, b *batch) (int, error) {
		got = b.Split.Ranges[0]
		return 0, nil
	}}
	_, _ = invokeAtLeisure(t, h, strings.Replace(notification("ObjectCreated:Copy", "a", 4, "e"), `"size"`, `"versionId":"v7","size"`, 1))
	if got != (inputformat.Range{URL: "s3://lake/a", Size: 4, ETag: "e", VersionID: "v7", End: 4}) {
		t.Errorf("got %+v", got)
	}
}

func TestTheBudgetFollowsTheFunctionsMemory(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Setenv(t)
	defer func(before int) { lambdacontext.MemoryLimitInMB = before }(lambdacontext.MemoryLimitInMB)
	lambdacontext.MemoryLimitInMB = 128
	if h, err := s3lambda.New(t.Context(), text.Lines{}, new(job).run); err != nil || h.Input.Settings().Memory != 32<<20 {
		t.Errorf("got %+v, %v", h.Input.Settings(), err)
	}
}
