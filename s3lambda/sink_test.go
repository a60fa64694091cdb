package s3lambda_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/local"
	"github.com/inputformat/inputformat/s3lambda"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/sink"
	"github.com/inputformat/inputformat/sink/tojsonl"
)

func TestARepeatedInvocationRepeatsNoRow(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Setenv(t)
	out := sink.New(t.TempDir(), tojsonl.Format[int]{})
	h, err := s3lambda.NewSink(t.Context(), jsonl.Values[int]{Reject: sink.Reject}, out, func(n int, emit func(int) error) error {
		time.Sleep(time.Second) // on the test's fake clock
		return emit(n)
	})
	if err != nil {
		t.Fatal(err)
	}
	var data []byte
	for n := range 100 {
		data = fmt.Appendf(data, "%d\nbroken\n", n)
	}
	store := memstore.Store{"s3://lake/a.jsonl": data}
	o, _ := store.Stat(t.Context(), "s3://lake/a.jsonl")
	synctest.Test(t, func(t *testing.T) {
		h.Input = &inputformat.Input[int]{Store: store, Format: h.Input.Format}
		invoke := func(split inputformat.Split, limit time.Duration) (answer s3lambda.Output[sink.Totals]) {
			ctx, cancel := context.WithTimeout(t.Context(), limit)
			defer cancel()
			payload, _ := json.Marshal(split)
			reply, err := h.Invoke(ctx, payload)
			if err != nil || json.Unmarshal(reply, &answer) != nil {
				t.Fatal(err)
			}
			return answer
		}
		invocations := 0
		for rest := (inputformat.Split{Ranges: []inputformat.Range{o.Range(0, o.Size)}}); !rest.Empty(); invocations++ {
			first, again := invoke(rest, 30100*time.Millisecond), invoke(rest, time.Hour)
			if first.Result != again.Result || first.Rest.ID() != again.Rest.ID() || first.Records != first.Result.Read {
				t.Errorf("the first answer is %+v, and the second %+v", first, again)
			}
			rest = again.Rest
		}
		if invocations < 4 {
			t.Errorf("it took only %d invocations", invocations)
		}
	})
	rows, err := sample.All(&inputformat.Input[int]{Store: local.Store{}, Format: jsonl.Values[int]{}, Paths: []string{out.Path}})
	letters, _ := sample.All(&inputformat.Input[sink.DeadLetter]{Store: local.Store{}, Format: jsonl.Values[sink.DeadLetter]{}, Paths: []string{out.Path + "/_rejects"}})
	if distinct := slices.Compact(slices.Sorted(slices.Values(rows))); err != nil || len(rows) != 100 || len(distinct) != 100 || len(letters) != 100 {
		t.Errorf("%d rows, %d of them distinct, and %d dead letters; %v", len(rows), len(distinct), len(letters), err)
	}
}
