package iceberg_test

import (
	"archive/zip"
	"context"
	"fmt"
	"io/fs"
	"log"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/tabular"
)

// serveTables starts a fake S3 that has the tables of testdata below s3://lake/iceberg/.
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
		srv.Put("s3://lake/iceberg/"+f.Name, data)
	}
	return srv
}

func ExampleStructs() {
	srv := serveTables()
	defer srv.Close()

	type order struct {
		ID    int64
		Price tabular.Decimal
		Town  string `parquet:"place.town"`
	}
	in := &inputformat.Input[order]{
		Store: srv.Store(), Format: iceberg.Structs[order]{},
		Paths:   []string{"s3://lake/iceberg/orders/metadata/00008-3359ba86-2e9e-4130-849c-4fb22d84a5ae.metadata.json"},
		Filters: []inputformat.Filter{inputformat.Where("id=1")},
	}
	for order, err := range in.Records(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Printf("%+v\n", order)
	}
	// Output: {ID:1 Price:0.37 Town:Oslo}
}
