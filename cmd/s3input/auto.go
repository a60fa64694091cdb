package main

import (
	"bytes"
	"context"
	"io"
	"iter"
	"regexp"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/plaintext"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/seqfile"
)

var formatsByExtension = map[string]string{
	".csv": "csv", ".tsv": "csv", ".psv": "csv", ".json": "json", ".jsonl": "json", ".ndjson": "json",
	".parquet": "parquet", ".parq": "parquet", ".txt": "text", ".log": "text",
}

// auto chooses a format for each object: by its first bytes, then by its name.
type auto struct {
	formats map[string]inputformat.Format[row]
	implied string // by the flags, for all that is not binary
	codecs  codec.Set
}

func (a auto) choose(o inputformat.Object, head []byte) string {
	switch named := formatsByExtension[a.codecs.InnerExtension(o.URL)]; {
	case seqfile.Detect(head):
		return "seqfile"
	case parquet.Detect(head), named == "parquet":
		return "parquet"
	case a.implied != "":
		return a.implied
	case named != "":
		return named
	case head != nil && a.isJSON(o, head):
		return "json"
	}
	return "text"
}

var startOfJSON = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)

// isJSON tells JSON whose records are not its lines, such as Firehose's.
func (a auto) isJSON(o inputformat.Object, head []byte) bool {
	c := a.codecs.Detect(o.URL, head)
	decode := func(stored []byte, most int64) []byte {
		if c.NewReader == nil {
			return bytes.TrimPrefix(stored, []byte(plaintext.BOM))
		}
		decoder, err := c.NewReader(bytes.NewReader(stored), smallBudget{})
		if err != nil {
			return nil
		}
		defer decoder.Close()
		text, _ := io.ReadAll(io.LimitReader(decoder, most)) // the head is cut short
		return bytes.TrimPrefix(text, []byte(plaintext.BOM))
	}
	// A first glance is far cheaper, where the codec allows one.
	if glance := decode(head[:min(len(head), 256)], 64); len(glance) >= 16 && !startOfJSON.Match(glance) {
		return false
	}
	const most = 64 << 10
	text := decode(head, most)
	return startOfJSON.Match(text) && jsonl.Detect(text, int64(len(head)) == o.Size && len(text) < most-len(plaintext.BOM)) != jsonl.Lines
}

type smallBudget struct{}

func (smallBudget) MaxScratch() int64   { return 8 << 20 }
func (smallBudget) Reserve(int64) error { return nil }

func (a auto) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return a.formats[a.choose(o, head)].Layout(o, head)
}

func (a auto) Open(src *inputformat.Source) (inputformat.Decoder[row], error) {
	return a.formats[a.choose(src.Object, src.Head())].Open(src)
}

func (a auto) Refine(ctx context.Context, store inputformat.Store, objects iter.Seq2[inputformat.Object, error]) iter.Seq2[inputformat.Object, error] {
	// Looking for a table costs requests, so only Parquet files are subject to it.
	exempted := func(yield func(inputformat.Object, error) bool) {
		for o, err := range inputformat.Refine(ctx, a.formats["seqfile"], store, objects) {
			if o.Named = o.Named || a.choose(o, nil) != "parquet"; !yield(o, err) {
				return
			}
		}
	}
	return inputformat.Refine(ctx, a.formats["parquet"], store, exempted)
}
