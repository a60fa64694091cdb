package restcatalog_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/iceberg/restcatalog"
)

func ExampleNew() {
	type order struct {
		ID   int64
		City string
	}
	in, err := restcatalog.New(context.Background(), iceberg.Structs[order]{}, restcatalog.Table{
		URL: "https://polaris.example.com/api/catalog", Warehouse: "lake", Name: "sales.orders",
		Credential: os.Getenv("CATALOG_CREDENTIAL"), Scope: "PRINCIPAL_ROLE:ALL",
	})
	if err != nil {
		log.Fatal(err)
	}
	for order, err := range in.Records(context.Background()) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(order.ID, order.City)
	}
}
