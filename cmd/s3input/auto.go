package main

import (
	"context"
	"iter"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/seqfile"
)

// auto chooses a format for each object: by its first bytes, then by its name.
type auto struct {
	text, seqfile inputformat.Format[row]
}

func (a auto) choose(_ inputformat.Object, head []byte) inputformat.Format[row] {
	if seqfile.Detect(head) {
		return a.seqfile
	}
	return a.text
}

func (a auto) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return a.choose(o, head).Layout(o, head)
}

func (a auto) Open(src *inputformat.Source) (inputformat.Decoder[row], error) {
	return a.choose(src.Object, src.Head()).Open(src)
}

func (a auto) Refine(ctx context.Context, store inputformat.Store, objects iter.Seq2[inputformat.Object, error]) iter.Seq2[inputformat.Object, error] {
	return inputformat.Refine(ctx, a.seqfile, store, objects)
}
