// Command wordcount prints the commonest words in text on S3, by a parallel scan.
//
//	go run ./examples/wordcount                  # sample data in an embedded S3
//	go run ./examples/wordcount s3://lake/logs/  # your own
package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

func main() {
	if err := run(context.Background(), os.Stdout, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, paths []string) (err error) {
	var in *inputformat.Input[text.View]
	if len(paths) == 0 {
		srv := sampleLake()
		defer srv.Close()
		in = &inputformat.Input[text.View]{Store: srv.Store(), Format: text.Views{}, Paths: []string{"s3://lake/logs/"}, SplitSize: 1 << 20}
	} else if in, err = s3input.New(ctx, text.Views{}, paths...); err != nil {
		return err
	}

	// Each worker counts in a map of its own, so none needs a lock.
	counts := make([]map[string]int, in.Settings().Workers)
	for i := range counts {
		counts[i] = map[string]int{}
	}
	err = in.Scan(ctx, func(_ context.Context, r *inputformat.RecordReader[text.View]) error {
		mine := counts[r.Worker()]
		for r.Next() {
			for word := range bytes.FieldsSeq(r.Record().Bytes) {
				mine[string(word)]++
			}
		}
		return r.Err()
	})
	if err != nil {
		return err
	}

	total := map[string]int{}
	for _, mine := range counts {
		for word, n := range mine {
			total[word] += n
		}
	}
	words := slices.SortedFunc(maps.Keys(total), func(a, b string) int { return cmp.Or(total[b]-total[a], cmp.Compare(a, b)) })
	for _, word := range words[:min(len(words), 5)] {
		fmt.Fprintf(out, "%8d %q\n", total[word], word)
	}
	stats := in.Stats()
	fmt.Fprintf(out, "%d lines in %d objects\n", stats.Records, stats.Objects)
	return nil
}

// sampleLake starts an embedded S3 with made-up logs, as far away as the real one.
func sampleLake() *s3test.Server {
	srv := s3test.NewServer()
	srv.SetNetwork(s3test.Far())
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	for day := 1; day <= 4; day++ {
		var data bytes.Buffer
		for range 200_000 {
			fmt.Fprintln(&data, pick("GET", "GET", "GET", "PUT"), pick("/", "/search", "/cart"), pick("200", "200", "404"))
		}
		srv.Put(fmt.Sprintf("s3://lake/logs/2026-03-%02d/access.log", day), data.Bytes())
	}
	srv.Put("s3://lake/logs/_SUCCESS", nil)
	return srv
}
