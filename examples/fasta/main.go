// Command fasta prints the length and header of each sequence in FASTA files. It
// is the example of docs/your-own-format.md: a format and a codec of its own.
//
//	go run ./examples/fasta examples/fasta/testdata/sample.fa.gz
//	go run ./examples/fasta s3://lake/genomes/
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/s3input"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: fasta PATH...")
	}
	if err := run(context.Background(), os.Stdout, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, paths []string) error {
	format := FASTA{Codecs: codec.Set{Extra: []*codec.Codec{BGZF}}}
	in, err := s3input.New(ctx, format, paths...)
	if err != nil {
		return err
	}
	defer in.Close()
	for record, err := range in.Records(ctx) {
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%d\t%s\n", len(record.Sequence), record.Header)
	}
	return nil
}
