package roottest_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/s3lambda"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/text"
)

// Users' checkpoints hold digests of these texts, and their outputs are named by IDs.
func TestWhatUsersStoreDoesNotChange(t *testing.T) {
	o := inputformat.Object{URL: "s3://lake/a.gz", Size: 900, ETag: `"9b2c"`}
	equal(t, []string{
		text.Lines{}.Layout(o, nil).Settings,
		csv.Rows{}.Layout(o, nil).Settings,
		jsonl.Views{}.Layout(o, nil).Formerly[0],
		jsonl.Views{}.Layout(o, nil).Settings,
		seqfile.Views{}.Layout(o, nil).Settings,
		parquet.Rows{}.Layout(o, nil).Settings,
		inputformat.Split{Ranges: []inputformat.Range{o.Range(0, 450)}}.ID(),
	}, []string{
		`text delimiter="" header=0 codec=gzip`,
		"csv separator=0 quote=34 escape=0 skip=0 header=true single=false empty=0 codec=gzip",
		`json shape=0 field="" reject=false codec=gzip`,
		`json shape=0 field="" reject=false codec=gzip batches`,
		"seqfile",
		"parquet",
		"566fbdc494ebea7aea2c26e2b1d7967f",
	})
}

// stored is a line of testdata/v1/stored.jsonl.
type stored struct {
	File, End, ID string
	Split, Rest   inputformat.Split
	Left          []string
}

func TestWhatTheFirstReleaseStoredOpens(t *testing.T) {
	lines := bytes.Split(bytes.TrimSpace(sample.File(t, "v1/stored.jsonl")), []byte("\n"))
	if len(lines) != len(storedFormats) {
		t.Fatalf("%d fixtures", len(lines))
	}
	for _, line := range lines {
		var s stored
		if err := json.Unmarshal(line, &s); err != nil {
			t.Fatal(err)
		}
		t.Run(s.File, func(t *testing.T) {
			in := sample.Input(storedFormats[s.File], s.File, sample.File(t, "v1/"+s.File))
			endedAt := restOfBatch(t, in, s.Split, func(b *s3lambda.Batch[string]) error { return b.EndAt(s.End) })
			readAgain := restOfBatch(t, in, s.Split, func(b *s3lambda.Batch[string]) error {
				next, stop := iter.Pull2(b.Records())
				defer stop()
				for range 5 {
					_, _, _ = next()
				}
				return nil
			})
			for _, rest := range []inputformat.Split{s.Rest, endedAt, readAgain} {
				left, err := resume(t, in, []inputformat.Split{rest})
				if err != nil || rest.ID() != s.ID {
					t.Errorf("%+v has the ID %s, not %s; %v", rest, rest.ID(), s.ID, err)
				}
				equal(t, left, s.Left)
			}
		})
	}
}

func restOfBatch(t *testing.T, in *inputformat.Input[string], split inputformat.Split, fn func(*s3lambda.Batch[string]) error) inputformat.Split {
	h := &s3lambda.Handler[string, int]{Input: in, Func: func(_ context.Context, b *s3lambda.Batch[string]) (int, error) { return 0, fn(b) }}
	payload, _ := json.Marshal(split)
	answer, err := h.Invoke(t.Context(), payload)
	var out s3lambda.Output[int]
	if err := errors.Join(err, json.Unmarshal(answer, &out)); err != nil {
		t.Fatal(err)
	}
	return out.Rest
}

func shown[T any](f inputformat.Format[T]) inputformat.Format[string] {
	return inputformat.Map(f, func(from *T, to *string) error {
		*to = fmt.Sprint(*from)
		return nil
	})
}

func pairs() inputformat.Format[string] {
	return inputformat.Map(seqfile.Pairs(seqfile.Long, seqfile.Text), func(from *seqfile.Pair[int64, string], to *string) error {
		*to = fmt.Sprint(from.Key, " ", from.Value)
		return nil
	})
}

// storedFormats are the formats of the files in testdata/v1.
var storedFormats = map[string]inputformat.Format[string]{
	"lines.txt": shown(text.Lines{Header: 1}), "lines.txt.gz": shown(text.Lines{}), "lines.txt.bz2": shown(text.Lines{}),
	"rows.csv": shown(csv.Rows{SingleLine: true}), "utf16.csv": shown(csv.Rows{Encoding: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}),
	"column.csv": shown(csv.Hive("a")), "lines.jsonl": shown(jsonl.Values[any]{}), "array.json": shown(jsonl.Values[any]{}),
	"groups.parquet": shown(parquet.Rows{}), "plain.seq": pairs(), "record.seq": pairs(), "block.seq": pairs(),
}
