package roottest_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/text"
)

func rejectAll([]byte, *inputformat.Error) error { return nil }

func TestARestGoesOnFromItsHintOnceRejectIsSet(t *testing.T) {
	const good = 200_000
	var data []byte
	random := rand.New(rand.NewPCG(1, 1))
	for range good {
		data = fmt.Appendln(data, random.Int64())
	}
	data = sample.Compress(codec.Gzip, append(data, "{\n7\n"...))
	strict := jsonl.Values[int64]{Shape: jsonl.Lines}
	rest := restAfter(t, sample.Input(strict, "a.gz", data), good-1)
	strict.Reject = rejectAll
	in := sample.Input(strict, "a.gz", data)
	if got, err := sample.ReadSplits(in, rest...); len(got) != 2 || got[1] != 7 || err != nil || in.Stats().Bytes > int64(len(data)/2) {
		t.Errorf("got %d records, %v, from %d of %d bytes", len(got), err, in.Stats().Bytes, len(data))
	}
}

func TestARestAllowsForRecordsThatWereDeliveredAndAreNowDropped(t *testing.T) {
	data := sample.Compress(codec.Gzip, []byte("1\nlong\n2\n3\nlong\n4\n5\n"))
	dropping := func() *inputformat.Input[text.Line] {
		return sample.Input(text.Lines{MaxLength: 2, Overlong: text.Drop}, "a.gz", data)
	}
	r, err := dropping().Open(t.Context(), restAfter(t, sample.Input(text.Lines{}, "a.gz", data), 3)[0])
	if err != nil || !r.Next() || r.Record().Text != "3" {
		t.Fatalf("got %v, %v", r.Record(), err)
	}
	defer r.Close()
	if got, err := sample.ReadSplits(dropping(), r.Rest()); len(got) != 2 || got[0].Text != "4" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestOnlyAStricterRestGoesOn(t *testing.T) {
	data := sample.Compress(codec.Gzip, []byte("1\n{\n2\n3\n"))
	relaxed := jsonl.Values[int]{Shape: jsonl.Lines, Reject: rejectAll}
	rest := restAfter(t, sample.Input(relaxed, "a.gz", data), 2)
	_, underStrict := sample.ReadSplits(sample.Input(jsonl.Values[int]{Shape: jsonl.Lines}, "a.gz", data), rest...)

	// A range of an index ends by a count, in which the bad line is included.
	indexed := restAfter(t, sample.Input(jsonl.Values[int]{Shape: jsonl.Lines}, "a.gz", sample.Compress(codec.Gzip, []byte("1\n2\n"))), 1)
	indexed[0].Ranges[0].Until = 2
	_, ofIndex := sample.ReadSplits(sample.Input(relaxed, "a.gz", sample.Compress(codec.Gzip, []byte("1\n2\n"))), indexed...)
	if !errors.Is(underStrict, inputformat.ErrBadSplit) || !errors.Is(ofIndex, inputformat.ErrBadSplit) {
		t.Errorf("got %v and %v", underStrict, ofIndex)
	}
}
