package delta_test

import (
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/tabular"
)

func FuzzTable(f *testing.F) {
	l := newLake(f)
	l.checkpoint(0, "parquet", parquetOf(f, append(l.rowsOf(1, 2), state...)))
	l.next = 1
	schema := structOf(column("id", "long", `"delta.typeChanges":[{"fromType":"integer","toType":"long"}]`), column("day", "date", ""),
		column("tags", `{"type":"map","keyType":"string","valueType":{"type":"array","elementType":"decimal(9,2)"}}`, ""))
	day, stats := `"partitionValues":{"day":"2026-03-01"}`, `"stats":`+jsonOf(`{"numRecords":9,"minValues":{"id":0},"maxValues":{"id":8},"nullCount":{"id":0}}`)
	l.commit(protocol("deletionVectors", "typeWidening"), metaData(schema, "", "day"), remove("1"), remove("2"))
	l.commit(l.add("a", parquetOf(f, ids(0, 9)), day, stats, inline(1, 2)), l.add("b", parquetOf(f, ids(10, 13)), day, l.inFile("u", vectorID, 0)))
	l.expect(delta.Rows{Columns: []string{"id"}}, `{"id":11} {"id":12} {"id":8}`, "id>7")
	sample.FuzzTable(f, l.Store, func(store memstore.Store) []*inputformat.Input[tabular.Row] {
		return []*inputformat.Input[tabular.Row]{inputOf(store, delta.Rows{}, root), inputOf(store, delta.Rows{}, root, "day>2026-01-01", "id>7")}
	})
}
