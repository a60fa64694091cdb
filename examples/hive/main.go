// Command hive prints a Hive table that is STORED AS SEQUENCEFILE, as JSON.
//
//	go run ./examples/hive                             # sample data in an embedded S3
//	go run ./examples/hive s3://lake/warehouse/orders/ # your own
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/seqfile"
)

// Hive leaves the key empty, and puts the row in the value as delimited text.
const separator, null = "\x01", `\N`

// rows is a format whose records are a row's cells. NULL is nil.
var rows = inputformat.Map(seqfile.Pairs(seqfile.Raw, seqfile.Text), func(pair *seqfile.Pair[[]byte, string], row *[]any) error {
	*row = nil
	for cell := range strings.SplitSeq(pair.Value, separator) {
		if cell == null {
			*row = append(*row, nil)
		} else {
			*row = append(*row, cell)
		}
	}
	return nil
})

func main() {
	if err := run(context.Background(), os.Stdout, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, paths []string) (err error) {
	var in *inputformat.Input[[]any]
	if len(paths) == 0 {
		srv := s3test.NewServer()
		defer srv.Close()
		in, err = sampleTable(srv)
	} else {
		in, err = s3input.New(ctx, rows, paths...)
	}
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(out)
	for row, err := range in.Records(ctx) {
		if err != nil {
			return err
		}
		if err := encoder.Encode(row); err != nil {
			return err
		}
	}
	return nil
}

// sampleTable writes two files of made-up orders, as Hive would.
func sampleTable(srv *s3test.Server) (*inputformat.Input[[]any], error) {
	for i, row := range [][]string{{"1", "kettle", "24.90"}, {"2", "teapot", null}} {
		var file bytes.Buffer
		w, err := seqfile.NewWriter(&file, seqfile.Bytes, seqfile.Text, seqfile.WriterOptions{Compression: seqfile.BlockCompressed, Codec: codec.HadoopSnappy})
		if err != nil {
			return nil, err
		}
		if err := errors.Join(w.Append(nil, strings.Join(row, separator)), w.Close()); err != nil {
			return nil, err
		}
		srv.Put(fmt.Sprintf("s3://lake/warehouse/orders/%06d_0", i), file.Bytes())
	}
	return &inputformat.Input[[]any]{Store: srv.Store(), Format: rows, Paths: []string{"s3://lake/warehouse/orders/"}}, nil
}
