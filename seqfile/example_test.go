package seqfile_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/seqfile"
)

func Example() {
	var file bytes.Buffer
	w, err := seqfile.NewWriter(&file, seqfile.Text, seqfile.Long, seqfile.WriterOptions{Compression: seqfile.BlockCompressed, Codec: codec.HadoopSnappy})
	if err != nil {
		log.Fatal(err)
	}
	for i, word := range []string{"lake", "river"} {
		if err := w.Append(word, int64(i)); err != nil {
			log.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/counts/part-00000", file.Bytes())

	in := &inputformat.Input[seqfile.Pair[string, int64]]{
		Store: srv.Store(), Format: seqfile.Pairs(seqfile.Text, seqfile.Long), Paths: []string{"s3://lake/counts/"},
	}
	for pair, err := range in.Records(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(pair.Key, pair.Value, pair.Header.Compression)
	}
	// Output:
	// lake 0 block-compressed
	// river 1 block-compressed
}
