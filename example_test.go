package inputformat_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"sync/atomic"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

// logs stands in for s3input.New(ctx, text.Lines{}, "s3://lake/logs/").
func logs() (*inputformat.Input[text.Line], func()) {
	srv := s3test.NewServer()
	srv.Put("s3://lake/logs/a.log", []byte("one\ntwo\n"))
	srv.Put("s3://lake/logs/b.log", []byte("three\n"))
	srv.Put("s3://lake/logs/_SUCCESS", nil)
	return &inputformat.Input[text.Line]{Store: srv.Store(), Format: text.Lines{}, Paths: []string{"s3://lake/logs/"}}, srv.Close
}

func ExampleInput_Records() {
	in, done := logs()
	defer done()

	for line, err := range in.Records(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(line.Offset, line.Text)
	}
	// Output:
	// 0 one
	// 4 two
	// 0 three
}

func ExampleInput_Scan() {
	in, done := logs()
	defer done()

	var letters atomic.Int64
	err := in.Scan(context.Background(), func(_ context.Context, r *inputformat.RecordReader[text.Line]) error {
		n := 0
		for r.Next() {
			n += len(r.Record().Text)
		}
		if r.Err() != nil {
			return r.Err()
		}
		letters.Add(int64(n)) // commit the split
		return nil
	})
	fmt.Println(letters.Load(), err)
	// Output: 11 <nil>
}

func ExampleInput_ListStatus() {
	in, done := logs()
	defer done()

	in.Filters = []inputformat.Filter{inputformat.Include("*.log"), inputformat.MinSize(7)}
	for o, err := range in.ListStatus(context.Background()) {
		fmt.Println(o.URL, o.Size, err)
	}
	// Output: s3://lake/logs/a.log 8 <nil>
}

// A job stops after one record, and another goes on with what it left. In
// between, the splits could be saved with WriteSplits and loaded with ReadSplits.
func ExampleJob() {
	in, done := logs()
	defer done()
	ctx := context.Background()

	first := in.Start(ctx)
	defer first.Close()
	err := first.ScanInOrder(ctx, func(_ context.Context, r *inputformat.RecordReader[text.Line]) error {
		if r.Next() {
			fmt.Println("first:", r.Record().Text)
		}
		return inputformat.ErrStop
	})
	fmt.Println(err)

	second := in.Resume(first.Rest())
	defer second.Close()
	err = second.ScanInOrder(ctx, func(_ context.Context, r *inputformat.RecordReader[text.Line]) error {
		for r.Next() {
			fmt.Println("second:", r.Record().Text)
		}
		return nil
	})
	fmt.Println(err)
	// Output:
	// first: one
	// <nil>
	// second: two
	// second: three
	// <nil>
}

func ExampleFlatMap() {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/notes/a.txt", []byte("lake and\n\nriver\n"))

	words := inputformat.FlatMap(text.Lines{}, "words", func(_ inputformat.Object, line *text.Line, emit func(string)) error {
		for word := range strings.FieldsSeq(line.Text) {
			emit(word)
		}
		return nil
	})
	in := &inputformat.Input[string]{Store: srv.Store(), Format: words, Paths: []string{"s3://lake/notes/"}}
	for word, err := range in.Records(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(word)
	}
	// Output:
	// lake
	// and
	// river
}
