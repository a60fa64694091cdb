// Command events sums JSON events by country. It is the job of the README.
//
//	go run ./examples/events                            # sample data in an embedded S3
//	go run ./examples/events 's3://lake/events/2026-*/' # your own
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test"
)

// An Event has the fields that the job needs. A record may have any others.
type Event struct {
	Country string `json:"country"`
	Cents   int64  `json:"cents"`
}

func revenue(ctx context.Context, path string) (map[string]int64, error) {
	in, err := s3input.New(ctx, jsonl.Values[Event]{}, path) // such as s3://lake/events/2026-*/
	if err != nil {
		return nil, err
	}
	cents := map[string]int64{}
	for event, err := range in.Records(ctx) { // decoded on all cores, delivered in order
		if err != nil {
			return nil, err
		}
		cents[event.Country] += event.Cents
	}
	return cents, nil
}

func main() {
	if err := run(context.Background(), os.Stdout, os.Args[1:], setenv); err != nil {
		log.Fatal(err)
	}
}

func setenv(name, value string) { _ = os.Setenv(name, value) } // the names are valid

func run(ctx context.Context, out io.Writer, args []string, setenv func(name, value string)) error {
	if len(args) == 0 {
		srv := sampleLake()
		defer srv.Close()
		for _, variable := range srv.Env() {
			name, value, _ := strings.Cut(variable, "=")
			setenv(name, value)
		}
		args = []string{"s3://lake/events/2026-*/"}
	}
	cents, err := revenue(ctx, args[0])
	for _, country := range slices.Sorted(maps.Keys(cents)) {
		fmt.Fprintf(out, "%s\t%d\n", inputformat.Printable(country), cents[country])
	}
	return err
}

// sampleLake has an object of 30,000 events for each month.
func sampleLake() *s3test.Server {
	srv := s3test.NewServer()
	for month := 1; month <= 12; month++ {
		var events []byte
		for i := range 30_000 {
			events = fmt.Appendf(events, `{"id":%d,"country":%q,"cents":%d}`+"\n", i, []string{"AT", "BR", "JP"}[i%3], 100*(1+i%3))
		}
		srv.Put(fmt.Sprintf("s3://lake/events/2026-%02d/part-0.jsonl", month), events)
	}
	return srv
}
