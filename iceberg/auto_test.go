package iceberg_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/internal/sample"
)

func TestAutoReadsIcebergOnceItsFormatIsSet(t *testing.T) {
	type key struct{ ID int64 }
	store := sample.Unzip(t, "testdata/tables.zip", "s3://lake/iceberg/")
	path, _ := os.ReadFile("testdata/types.path")
	store["s3://lake/iceberg/types/metadata/version-hint.text"] = path[strings.LastIndexByte(string(path), '/')+1:]
	for _, path := range []string{string(path), "s3://lake/iceberg/types"} {
		format := auto.Structs[key]()
		_, err := sample.All(&inputformat.Input[key]{Store: store, Format: format, Paths: []string{path}})
		if remedies := inputformat.Remedies(err); len(remedies) == 0 || remedies[0].Field != "Iceberg" {
			t.Errorf("got %v", err)
		}
		format.Iceberg = iceberg.Structs[key]{}
		if keys, err := sample.All(&inputformat.Input[key]{Store: store, Format: format, Paths: []string{path}}); len(keys) != 3 {
			t.Errorf("got %v, %v", keys, err)
		}
	}
	raw := &inputformat.Input[key]{Store: store, Format: auto.Structs[key](), Paths: []string{string(path)}, Raw: true}
	if keys, err := sample.All(raw); !errors.Is(err, inputformat.ErrUnseen) {
		t.Errorf("as JSON: got %v, %v", keys, err)
	}
}
