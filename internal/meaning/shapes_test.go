package meaning_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/tabular"
)

const someRows = "qty between 0 and 9"

func readSomeRows[T any](t *testing.T, format inputformat.Format[T], path string) []T {
	in := &inputformat.Input[T]{
		Store: sample.Unzip(t, "testdata/table.zip", "s3://lake/"), Format: format, Paths: []string{"s3://lake/" + path}, Filters: []inputformat.Filter{inputformat.Where(someRows)},
	}
	records, err := sample.Spread(t, in, format, 3)
	if err != nil {
		t.Fatalf("%T of %s: %v", format, path, err)
	}
	return records
}

func sorted(ids []onlyID) string {
	slices.SortFunc(ids, func(a, b onlyID) int { return a.ID - b.ID })
	return idsOf(ids)
}

func TestRowsHaveTheSameColumnsInEveryFormat(t *testing.T) {
	columns := []string{"ID", "city", "gone"}
	format := auto.Rows(tabular.Choice{Columns: columns, Optional: []string{"gone"}})
	format.Iceberg = iceberg.Rows{Columns: columns, Optional: []string{"gone"}}
	for _, path := range everyFormat {
		var ids []onlyID
		for _, row := range readSomeRows(t, format, path) {
			var id onlyID
			_, _ = fmt.Sscan(tabular.Text(row.Values[0]), &id.ID) // which is a string in CSV
			if ids = append(ids, id); !slices.Equal(row.Names, columns) || row.Values[2] != nil || id.ID == 37 && row.Values[1] != "Lyon" {
				t.Errorf("%s: got %v", path, row)
			}
		}
		if got, want := sorted(ids), duckDBsAnswers(t)[someRows]; got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

// withSchema is a format that notes the schema of each object.
type withSchema struct {
	inputformat.Format[struct{}]
	schemaOf func(*inputformat.Source) (tabular.Schema, error)
	schema   *tabular.Schema
}

func (f withSchema) Open(src *inputformat.Source) (_ inputformat.Decoder[struct{}], err error) {
	if *f.schema, err = f.schemaOf(src); err != nil {
		return nil, err
	}
	return f.Format.Open(src)
}

func TestEveryTypedFormatHasBatchesACountAndASchema(t *testing.T) {
	type batch struct{ ID []int }
	for path, f := range map[string]struct {
		batches inputformat.Format[batch]
		count   inputformat.Format[struct{}]
		schema  func(*inputformat.Source) (tabular.Schema, error)
	}{
		"t.parquet": {parquet.Batches[batch]{Size: 4}, parquet.Count{}, parquet.Schema},
		"t.avro":    {avro.Batches[batch]{Size: 4}, avro.Count{}, avro.Schema},
		"delta/":    {delta.Batches[batch]{Size: 4}, delta.Count{}, delta.Schema},
		"iceberg/":  {iceberg.Batches[batch]{Size: 4}, iceberg.Count{}, iceberg.Schema},
	} {
		batches := readSomeRows(t, inputformat.Map(f.batches, func(b *batch, ids *[]onlyID) error {
			for _, id := range b.ID {
				*ids = append(*ids, onlyID{id})
			}
			return nil
		}), path)
		ids := slices.Concat(batches...)
		longest := slices.MaxFunc(batches, func(a, b []onlyID) int { return len(a) - len(b) })
		if got, want := sorted(ids), duckDBsAnswers(t)[someRows]; got != want || len(longest) != 4 {
			t.Errorf("%s: got %v, want %s", path, batches, want)
		}
		var schema tabular.Schema
		count := len(readSomeRows(t, withSchema{f.count, f.schema, &schema}, path))
		if count != len(ids) || schema[0].Name != "id" || schema[0].Type.Kind != tabular.KindInt {
			t.Errorf("%s: counted %d of %d, with the schema %v", path, count, len(ids), schema)
		}
	}
}
