package delta_test

import (
	"archive/zip"
	"context"
	"fmt"
	"io/fs"
	"log"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/tabular"
)

// serveTables starts a fake S3 that has the tables of testdata below s3://lake/.
func serveTables() *s3test.Server {
	tables, err := zip.OpenReader("testdata/tables.zip")
	if err != nil {
		panic(err)
	}
	defer tables.Close()
	srv := s3test.NewServer()
	for _, f := range tables.File {
		data, err := fs.ReadFile(tables, f.Name)
		if err != nil {
			panic(err)
		}
		srv.Put("s3://lake/"+f.Name, data)
	}
	return srv
}

// Version 4 of the table has updated an order. At reads the table as it was before that.
func ExampleStructs() {
	srv := serveTables()
	defer srv.Close()

	type order struct {
		ID, Cents int
		Region    string // a partition
	}
	for _, at := range []delta.At{{Version: new(int64(3))}, {}} {
		in := &inputformat.Input[order]{
			Store: srv.Store(), Format: delta.Structs[order]{At: at}, Paths: []string{"s3://lake/orders/"},
			Filters: []inputformat.Filter{inputformat.Where("id=6")},
		}
		for order, err := range in.Records(context.Background()) {
			if err != nil {
				log.Print(err)
				return
			}
			fmt.Printf("%+v\n", order)
		}
	}
	// Output:
	// {ID:6 Cents:222 Region:eu}
	// {ID:6 Cents:-1 Region:eu}
}

// This table has no change files, so an update is a delete and an insert.
func ExampleChanges() {
	srv := serveTables()
	defer srv.Close()

	type order struct{ ID, Cents int }
	in := &inputformat.Input[tabular.Change[order]]{
		Store: srv.Store(), Format: delta.Changes[order]{After: new(int64(3))}, Paths: []string{"s3://lake/orders/"},
		Filters: []inputformat.Filter{inputformat.Where("id=6")},
	}
	for change, err := range in.Records(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Printf("version %d: %s %+v\n", change.Commit, change.Kind, change.Row)
	}
	// Output:
	// version 4: delete {ID:6 Cents:222}
	// version 4: insert {ID:6 Cents:-1}
}
