// Command wordcount counts the words in text on S3 with Beam, on its local
// runner Prism.
//
//	go run ./examples/wordcount                  # sample data in an embedded S3
//	go run ./examples/wordcount s3://lake/logs/  # your own
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/transforms/stats"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/x/debug"

	"github.com/inputformat/inputformat/s3beam"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

var lines = s3beam.Register("lines", text.Lines{})

func init() { beam.RegisterFunction(words) }

func words(line text.Line, emit func(string)) {
	for word := range strings.FieldsSeq(line.Text) {
		emit(word)
	}
}

func main() {
	flag.Parse()
	beam.Init()
	if err := run(context.Background(), flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		srv := s3test.NewServer()
		defer srv.Close()
		srv.Put("s3://lake/poem.txt", []byte("the lake\nthe river\n"))
		for _, setting := range srv.Env() {
			name, value, _ := strings.Cut(setting, "=")
			if err := os.Setenv(name, value); err != nil {
				return err
			}
		}
		paths = []string{"s3://lake/"}
	}
	p, s := beam.NewPipelineWithRoot()
	debug.Print(s, stats.Count(s, beam.ParDo(s, words, lines.Read(s, paths...))))
	_, err := prism.Execute(ctx, p)
	return err
}
