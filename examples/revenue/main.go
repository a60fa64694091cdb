// Command revenue sums a table of orders by region, on all cores.
//
//	go run ./examples/revenue                                # a sample Delta table in an embedded S3
//	go run ./examples/revenue s3://lake/orders/              # a Delta table, or Iceberg's metadata file
//	go run ./examples/revenue http://localhost:8181 db.orders # a table of an Iceberg REST catalog
package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"

	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/rest"
	pq "github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test"
)

// An Order has the columns that the job needs. No others are fetched.
type Order struct {
	Region string
	Cents  int64
}

var orders = auto.Format[Order]{Delta: delta.Structs[Order]{}, Iceberg: iceberg.Structs[Order]{}}

func main() {
	if err := run(context.Background(), os.Stdout, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, args []string) (err error) {
	var in *inputformat.Input[Order]
	switch len(args) {
	case 0:
		srv := s3test.NewServer()
		defer srv.Close()
		in, err = sampleTable(srv)
	case 1:
		in, err = s3input.New(ctx, orders, args[0])
	default:
		in, err = fromCatalog(ctx, args[0], args[1])
	}
	if err != nil {
		return err
	}
	in.Filters = []inputformat.Filter{inputformat.Where("cents>0")} // refunds are left out
	sums, err := byRegion(ctx, in)
	if err != nil {
		return err
	}
	for _, region := range slices.Sorted(maps.Keys(sums)) {
		fmt.Fprintf(out, "%s\t%d\n", inputformat.Printable(region), sums[region])
	}
	return nil
}

// fromCatalog would be the same with any other catalog of iceberg-go, such as Glue.
func fromCatalog(ctx context.Context, uri, name string) (*inputformat.Input[Order], error) {
	lake, err := rest.NewCatalog(ctx, "lake", uri)
	if err != nil {
		return nil, err
	}
	table, err := lake.LoadTable(ctx, catalog.ToIdentifier(name))
	if err != nil {
		return nil, err
	}
	return s3input.New(ctx, iceberg.Structs[Order]{}, iceberg.Path(table))
}

func byRegion(ctx context.Context, in *inputformat.Input[Order]) (map[string]int64, error) {
	parts := make([]map[string]int64, in.Settings().Workers)
	for worker := range parts {
		parts[worker] = map[string]int64{}
	}
	err := in.Scan(ctx, func(_ context.Context, r *inputformat.RecordReader[Order]) error {
		for sums := parts[r.Worker()]; r.Next(); {
			order := r.Record()
			sums[order.Region] += order.Cents
		}
		return nil
	})
	for _, part := range parts[1:] {
		for region, cents := range part {
			parts[0][region] += cents
		}
	}
	return parts[0], err
}

// sampleTable writes made-up orders as a Delta table, whose second commit replaces a file.
func sampleTable(srv *s3test.Server) (*inputformat.Input[Order], error) {
	const root = "s3://lake/orders/"
	const schema = `{"type":"struct","fields":[{"name":"region","type":"string"},{"name":"cents","type":"long"}]}`
	commits := []string{fmt.Sprintf(`{"protocol":{"minReaderVersion":1}}`+"\n"+`{"metaData":{"schemaString":%q}}`, schema), `{"remove":{"path":"0.parquet"}}`}
	for version, rows := range [][]Order{{{"eu", 99_900}}, {{"eu", 999}, {"us", 2490}, {"eu", 1500}, {"us", -2490}}} {
		var file bytes.Buffer
		if err := pq.Write(&file, rows); err != nil {
			return nil, err
		}
		srv.Put(fmt.Sprint(root, version, ".parquet"), file.Bytes())
		add := fmt.Sprintf(`{"add":{"path":"%d.parquet","size":%d}}`, version, file.Len())
		srv.Put(fmt.Sprintf("%s_delta_log/%020d.json", root, version), []byte(commits[version]+"\n"+add))
	}
	return &inputformat.Input[Order]{Store: srv.Store(), Format: orders, Paths: []string{root}}, nil
}
