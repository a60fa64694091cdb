package inputformat_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"strings"
	"sync/atomic"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/csv"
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

// printAll prints each record of an input, and any error.
func printAll[T any](in *inputformat.Input[T]) {
	for record, err := range in.Records(context.Background()) {
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(record)
	}
}

func ExampleInput() {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/logs/2025-12/a.log", []byte("old\n"))
	srv.Put("s3://lake/logs/2026-01/a.log", []byte("one\ntwo\n"))

	in := &inputformat.Input[text.Line]{Store: srv.Store(), Format: text.Lines{}, Paths: []string{"s3://lake/logs/2026-*/"}}
	defer in.Close()
	in.Memory = 64 << 20
	for line, err := range in.LocatedRecords(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(line.URL(), line.Record.Text)
	}
	fmt.Println(in.Stats().Records, "records")
	// Output:
	// s3://lake/logs/2026-01/a.log one
	// s3://lake/logs/2026-01/a.log two
	// 2 records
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

// A planner sends each split as JSON, and a worker in any process opens it.
func ExampleSplit() {
	in, done := logs()
	defer done()
	ctx := context.Background()

	worker := func(message []byte) error {
		var split inputformat.Split
		if err := json.Unmarshal(message, &split); err != nil {
			return err
		}
		r, err := in.Open(ctx, split)
		if err != nil {
			return err
		}
		defer r.Close()
		for r.Next() {
			fmt.Println(split.Ranges[0].URL, r.Record().Text)
		}
		return r.Err()
	}

	in.Unpacked = true // or these small objects would share one split
	for split, err := range in.Splits(ctx) {
		var message []byte
		if err == nil {
			message, err = json.Marshal(split)
		}
		if err == nil {
			err = worker(message)
		}
		if err != nil {
			log.Print(err)
			return
		}
	}
	// Output:
	// s3://lake/logs/a.log one
	// s3://lake/logs/a.log two
	// s3://lake/logs/b.log three
}

// Each reader takes one record, and the next reader opens the rest.
func ExampleRecordReader_Rest() {
	in, done := logs()
	defer done()
	ctx := context.Background()

	for split, err := range in.Splits(ctx) {
		if err != nil {
			log.Print(err)
			return
		}
		for !split.Empty() {
			r, err := in.Open(ctx, split)
			if err != nil {
				log.Print(err)
				return
			}
			if r.Next() {
				fmt.Println(r.Record().Text)
			}
			split, err = r.Rest(), r.Err()
			_ = r.Close()
			if err != nil {
				log.Print(err)
				return
			}
		}
	}
	// Output:
	// one
	// two
	// three
}

func ExampleFilter() {
	in, done := logs()
	defer done()

	in.Filters = []inputformat.Filter{inputformat.Any(inputformat.Include("b.*"), inputformat.MinSize(1<<20))}
	for o, err := range in.ListStatus(context.Background()) {
		fmt.Println(o.URL, err)
	}
	// Output: s3://lake/logs/b.log <nil>
}

type order struct {
	Day   string `csv:"day"`
	City  string `csv:"city"`
	Price int    `csv:"price"`
}

// orders stands in for s3input.New(ctx, csv.Structs[order]{}, "s3://lake/orders/").
func orders() (*inputformat.Input[order], func()) {
	srv := s3test.NewServer()
	srv.Put("s3://lake/orders/day=2026-02-28/a.csv", []byte("city,price\nLyon,500\n"))
	srv.Put("s3://lake/orders/day=2026-03-01/a.csv", []byte("city,price\nOslo,120\nL'Aquila,80\n"))
	return &inputformat.Input[order]{Store: srv.Store(), Format: csv.Structs[order]{}, Paths: []string{"s3://lake/orders/"}}, srv.Close
}

// One condition can test both a partition, day, and a column, price.
func ExampleWhere() {
	in, done := orders()
	defer done()

	in.Filters = []inputformat.Filter{inputformat.Where("day >= 2026-03-01 and price > 100")}
	printAll(in)
	// Output: {2026-03-01 Oslo 120}
}

func ExampleCol() {
	in, done := orders()
	defer done()

	cities := []string{"Lyon", "L'Aquila"} // the apostrophe needs no escaping
	in.Filters = []inputformat.Filter{inputformat.Col("city").In(cities)}
	printAll(in)
	// Output:
	// {2026-02-28 Lyon 500}
	// {2026-03-01 L'Aquila 80}
}

func ExampleError() {
	in, done := logs()
	defer done()

	in.Format = text.Lines{MaxLength: 4}
	for _, err := range in.Records(context.Background()) {
		if where, ok := errors.AsType[*inputformat.Error](err); ok {
			fmt.Println(where.URL, where.Offset, errors.Is(err, inputformat.ErrTooLarge))
			for _, remedy := range inputformat.Remedies(err) {
				fmt.Printf("%s, %s\n", remedy.When, remedy)
			}
		}
	}
	// Output:
	// s3://lake/logs/b.log 0 true
	// to allow more, set MaxLength
	// to truncate or skip such, set Overlong
}

// Each worker lists the same paths, and reads only its own share.
func ExampleShard() {
	srv := s3test.NewServer()
	defer srv.Close()
	for _, name := range []string{"a", "b", "c", "d"} {
		srv.Put("s3://lake/parts/"+name, []byte(name))
	}

	for index := range 2 {
		in := &inputformat.Input[text.Line]{Store: srv.Store(), Format: text.Lines{}, Paths: []string{"s3://lake/parts/"}}
		in.Shard = inputformat.Shard{Index: index, Count: 2}
		for line, err := range in.Records(context.Background()) {
			fmt.Println(in.Shard, line.Text, err)
		}
	}
	// Output:
	// 0/2 a <nil>
	// 0/2 b <nil>
	// 1/2 c <nil>
	// 1/2 d <nil>
}

// codes is a format whose records are three bytes each. A record is anchored at its first byte.
type codes struct{}

func (codes) Layout(inputformat.Object, []byte) inputformat.Layout {
	return inputformat.Layout{Access: inputformat.Splittable, Settings: "codes"}
}

func (codes) Open(src *inputformat.Source) (inputformat.Decoder[string], error) {
	first := (src.Start + 2) / 3 * 3 // the first anchor in the range
	_, err := io.CopyN(io.Discard, src.Reader(), min(first, src.End)-src.Start)
	return codeDecoder{src}, err
}

type codeDecoder struct{ src *inputformat.Source }

func (d codeDecoder) Next(code *string) (anchor int64, err error) {
	anchor = d.src.Reader().Offset()
	if anchor >= d.src.End {
		return anchor, io.EOF
	}
	var b [3]byte
	if _, err := io.ReadFull(d.src.Reader(), b[:]); err != nil { // the record may end past End
		return anchor, fmt.Errorf("%w: %w", inputformat.ErrCorrupt, err)
	}
	*code = string(b[:])
	return anchor, nil
}

func (codeDecoder) Close() error { return nil }

func ExampleFormat() {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/airports", []byte("LYSOSLJFK"))

	in := &inputformat.Input[string]{Store: srv.Store(), Format: codes{}, Paths: []string{"s3://lake/airports"}}
	in.SplitSize = 4 // cuts through records, and still each comes once
	printAll(in)
	// Output:
	// LYS
	// OSL
	// JFK
}

func ExampleMap() {
	lines, done := logs()
	defer done()

	shouted := inputformat.Map(text.Lines{}, func(line *text.Line, to *string) error {
		*to = strings.ToUpper(line.Text)
		return nil
	})
	printAll(&inputformat.Input[string]{Store: lines.Store, Format: shouted, Paths: lines.Paths})
	// Output:
	// ONE
	// TWO
	// THREE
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
