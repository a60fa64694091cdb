package iceberg_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"
	"time"

	lib "github.com/apache/iceberg-go"
	"github.com/google/uuid"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/internal/sample"
)

// These tests imitate writers that are not at hand, and their faults.

// partitioned returns a table with the columns id and v, which is partitioned by a transform of v.
func partitioned(t *testing.T, dataType string, transform lib.Transform) *lake {
	l := newLake(t, structOf(field(1, "id", "long"), field(2, "v", dataType)))
	l.specs[0] = lib.NewPartitionSpecID(0, lib.PartitionField{SourceIDs: []int{2}, FieldID: 1000, Name: "p", Transform: transform})
	return l
}

// addTyped adds a manifest of one file, whose partition has some Avro type. As DuckDB 1.4 does, it
// makes every field nullable and says in the header that the manifest has data.
func (l *lake) addTyped(f file, avroType string, summary ...lib.FieldSummary) {
	nullable := func(name, avroType string) string {
		return fmt.Sprintf(`{"name":%q,"type":["null",%s]}`, name, avroType)
	}
	record := func(name string, fields ...string) string {
		return fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(fields, ","))
	}
	schema := record("e", nullable("status", `"int"`), nullable("snapshot_id", `"long"`), nullable("sequence_number", `"long"`), nullable("data_file", record("f",
		nullable("content", `"int"`), nullable("file_path", `"string"`), nullable("file_format", `"string"`), nullable("partition", record("p", nullable("p", avroType))),
		nullable("record_count", `"long"`), nullable("file_size_in_bytes", `"long"`), nullable("equality_ids", `{"type":"array","items":"int"}`))))
	var out bytes.Buffer
	w := must(ocf.NewWriter(&out, avro.MustParse(schema), ocf.WithMetadata(map[string][]byte{"format-version": []byte("2"), "content": []byte("data")})))
	must(0, w.Encode(map[string]any{"status": 1, "snapshot_id": nil, "sequence_number": f.sequence, "data_file": map[string]any{
		"content": int(f.content), "file_path": root + f.name, "file_format": "parquet", "partition": map[string]any{"p": f.partition},
		"record_count": max(f.rows, 1), "file_size_in_bytes": len(f.data), "equality_ids": []int{1},
	}}))
	must(0, w.Close())
	url := fmt.Sprintf("%smetadata/m%d.avro", root, len(l.manifests))
	m := lib.NewManifestFile(3, url, int64(out.Len()), 0, 1).SequenceNum(1, 1).Content(lib.ManifestContent(min(1, f.content))).AddedFiles(1).Partitions(summary)
	l.Store[url], l.Store[root+f.name], l.manifests = out.Bytes(), f.data, append(l.manifests, m.Build())
	l.save()
}

type idOnly struct {
	ID int64 `parquet:"id,id(1)"`
}

func TestDeletesApplyHoweverAManifestTypesTheirPartition(t *testing.T) {
	noon, id := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC), uuid.MustParse("00112233-4455-6677-8899-aabbccddeeff")
	logical := func(base, name string) string { return fmt.Sprintf(`{"type":%q,"logicalType":%q}`, base, name) }
	for _, c := range []struct {
		dataType  string
		transform lib.Transform
		ways      map[string]any
		key       string // as released splits have it
	}{
		{"timestamp", lib.IdentityTransform{}, map[string]any{
			logical("long", "timestamp-micros"): noon, logical("long", "local-timestamp-micros"): noon, logical("long", "timestamp-millis"): noon, `"long"`: noon.UnixMicro(),
		}, "1772366400000000"},
		{"timestamptz_ns", lib.IdentityTransform{}, map[string]any{logical("long", "timestamp-nanos"): noon, `"long"`: noon.UnixNano()}, "1772366400000000000"},
		{"date", lib.IdentityTransform{}, map[string]any{logical("int", "date"): 20513, `"int"`: 20513}, "20513"},
		{"timestamp", lib.DayTransform{}, map[string]any{logical("int", "date"): 20513, `"long"`: 20513}, "20513"},
		{"time", lib.IdentityTransform{}, map[string]any{logical("long", "time-micros"): time.Second, `"long"`: 1_000_000}, "1000000"},
		{"string", lib.IdentityTransform{}, map[string]any{`"string"`: "x", `"bytes"`: []byte("x")}, "x"},
		{"double", lib.IdentityTransform{}, map[string]any{`"float"`: float32(0.5), `"double"`: 0.5}, "0.5"},
		{"uuid", lib.IdentityTransform{}, map[string]any{
			`{"type":"fixed","name":"u","size":16,"logicalType":"uuid"}`: [16]byte(id), `"bytes"`: id[:], `"string"`: id.String(),
		}, "[0 17 34 51 68 85 102 119 136 153 170 187 204 221 238 255]"},
		{"decimal(9, 2)", lib.TruncateTransform{Width: 10}, map[string]any{
			`{"type":"bytes","logicalType":"decimal","precision":9,"scale":2}`: big.NewRat(-1, 2), `"bytes"`: []byte{0xce}, `"int"`: -50,
		}, "-0.50"},
	} {
		for dataWay, dataValue := range c.ways {
			for deleteWay, deleteValue := range c.ways {
				l := partitioned(t, c.dataType, c.transform)
				l.addTyped(file{name: "a.parquet", data: parquetOf(idOnly{1}, idOnly{2}), sequence: 1, rows: 2, partition: dataValue}, dataWay)
				l.addTyped(file{name: "d.parquet", data: parquetOf(idOnly{1}), sequence: 2, content: lib.EntryContentEqDeletes, partition: deleteValue}, deleteWay)
				l.expectIDs(2)
				l.expectByReference(fmt.Sprintf("0 %q", c.key), "[{2}]")
				l.schemas = append(l.schemas, structOf(field(1, "id", "long")))
				l.save().expectIDs(2) // though the partition's column has been dropped
			}
		}
	}
	l := partitioned(t, "date", lib.DayTransform{})
	l.addTyped(file{name: "a.parquet", data: parquetOf(idOnly{1}), sequence: 1, partition: 20513}, `"int"`)
	l.addTyped(file{name: "d.parquet", data: parquetOf(idOnly{1}), sequence: 2, content: lib.EntryContentEqDeletes, partition: "2026-03-01"}, `"string"`)
	l.expectRefusal(`the partition "p"`)
}

func TestADirectoryIsNotTheSequenceNumberThatAManifestLacks(t *testing.T) {
	for _, dir := range []string{"sequence_number=5", "sequence_number=x"} {
		l := partitioned(t, "int", lib.IdentityTransform{})
		l.addTyped(file{name: "a.parquet", data: parquetOf(idOnly{1}, idOnly{2}), rows: 2, partition: 1}, `"int"`)
		url := root + dir + "/m.avro"
		l.Store[url] = bytes.Replace(l.Store[l.manifests[0].FilePath()], []byte("sequence_number"), []byte("some_other_name"), 1)
		l.manifests[0] = lib.NewManifestFile(3, url, int64(len(l.Store[url])), 0, 1).SequenceNum(0, 0).AddedFiles(1).Build()
		l.addTyped(file{name: "d.parquet", data: parquetOf(idOnly{1}), sequence: 2, content: lib.EntryContentEqDeletes, partition: 1}, `"int"`)
		l.expectIDs(2)
	}
}

func TestAStoredSplitThatSpellsItsPartitionAsItsManifestDoes(t *testing.T) {
	const id = "00112233-4455-6677-8899-aabbccddeeff"
	for _, c := range []struct {
		dataType, avroType string
		value              any
		key                string
	}{
		{"uuid", `"string"`, id, id},
		{"timestamp", `{"type":"long","logicalType":"local-timestamp-micros"}`, time.Unix(1, 0), "1970-01-01 00:00:01 +0000 UTC"},
	} {
		l := partitioned(t, c.dataType, lib.IdentityTransform{})
		l.addTyped(file{name: "a.parquet", data: parquetOf(idOnly{1}, idOnly{2}), sequence: 1, rows: 2, partition: c.value}, c.avroType)
		l.addTyped(file{name: "d.parquet", data: parquetOf(idOnly{1}), sequence: 2, content: lib.EntryContentEqDeletes, partition: c.value}, c.avroType)
		l.expectByReference(fmt.Sprintf("0 %q", c.key), "[{2}]")
	}
}

// expectByReference reads a.parquet by a split that has, in the place of its deletes, a reference with the key of its partition.
func (l *lake) expectByReference(key, want string) {
	l.t.Helper()
	in := inputOf(l.Store, iceberg.Structs[struct{ ID int }]{}, current)
	for split, err := range in.Splits(l.t.Context()) {
		reference := fmt.Sprintf(`{"metadata":%q,"file":{"path":%q,"partition":%q,"sequence":1}}`, current, root+"a.parquet", must(key, err))
		split.Ranges[0].Table.Own = fmt.Sprintf(`{"rows":2,"reference":%q}`, reference)
		if rows, err := sample.ReadSplits(in, split); fmt.Sprint(rows) != want {
			l.t.Errorf("under the key %s: got %v, %v", key, rows, err)
		}
	}
}

func TestAManifestListWhoseFieldsAreAllNullable(t *testing.T) {
	l := newLake(t, idAndKind).add(numbered("a.parquet", 1, 0, 2))
	values := map[string]any{"manifest_path": l.manifests[0].FilePath(), "manifest_length": l.manifests[0].Length(), "partition_spec_id": 0, "content": 0, "added_files_count": nil}
	fields := []string{`{"name":"manifest_path","type":["null","string"]}`}
	for _, name := range []string{"manifest_length", "partition_spec_id", "content", "added_files_count"} {
		fields = append(fields, fmt.Sprintf(`{"name":%q,"type":["null","long"]}`, name))
	}
	l.Store[root+"metadata/list.avro"] = avroOf(strings.Join(fields, ","), values)
	l.expectIDs(0, 1)
}

func TestDeletesInAManifestOfDataAreRefused(t *testing.T) {
	l := partitioned(t, "long", lib.IdentityTransform{})
	l.addTyped(file{name: "d.parquet", data: parquetOf(idOnly{1}), content: lib.EntryContentEqDeletes}, `"long"`)
	l.manifests[0] = lib.NewManifestFile(3, l.manifests[0].FilePath(), l.manifests[0].Length(), 0, 1).SequenceNum(1, 1).Build()
	l.save().expectRefusal("its list gives it the content 0")
}

type valued struct {
	ID int64 `parquet:"id,id(1)"`
	V  int64 `parquet:"v,id(2)"`
}

func littleEndian(n int64) []byte { return binary.LittleEndian.AppendUint64(nil, uint64(n)) }

func TestAPartitionThatTruncatingHasWrappedLosesNoRow(t *testing.T) {
	// The second file is from before the column was promoted from int.
	for least, wrapped := range map[int64]int64{math.MinInt64: math.MaxInt64 - 1, math.MinInt32: math.MaxInt32 - 1} {
		bound := littleEndian(wrapped)
		l := partitioned(t, "long", lib.TruncateTransform{Width: 10})
		l.addTyped(file{name: "a.parquet", data: parquetOf(valued{1, least}), partition: wrapped}, `"long"`, lib.FieldSummary{LowerBound: &bound, UpperBound: &bound})
		l.expect("id", `{"id":1}`, "v<0")
		l.expect("id", `{"id":1}`, fmt.Sprint("v=", least))
	}
}

func TestADecimalInTheWrongBucketIsFound(t *testing.T) {
	type priced struct {
		ID int64 `parquet:"id,id(1)"`
		V  int32 `parquet:"v,id(2),decimal(2:9)"`
	}
	for bucket := range 2 {
		l := partitioned(t, "decimal(9, 2)", lib.BucketTransform{NumBuckets: 2})
		l.addTyped(file{name: "a.parquet", data: parquetOf(priced{1, -3764}, priced{2, 128}), partition: bucket}, `"int"`)
		l.expect("id", `{"id":1}`, "v=-37.64")
		l.expect("id", `{"id":2}`, "v=1.28")
	}
}

func TestBoundsThatAreCutToMilliseconds(t *testing.T) {
	type timed struct {
		ID int64 `parquet:"id,id(1)"`
		V  int64 `parquet:"v,id(3),timestamp(microsecond)"`
	}
	l := newLake(t, structOf(field(1, "id", "long"), field(3, "v", "timestamptz")))
	l.add(file{name: "a.parquet", data: parquetOf(timed{1, -1999}, timed{2, 1999}), with: func(b *lib.DataFileBuilder) {
		b.LowerBoundValues(map[int][]byte{3: littleEndian(-1000)}).UpperBoundValues(map[int][]byte{3: littleEndian(1000)})
	}})
	l.expect("id", `{"id":1}`, "v<1969-12-31T23:59:59.999")
	l.expect("id", `{"id":2}`, "v>1970-01-01T00:00:00.001")
}

func TestNullsThatAreSummedOverAnInsert(t *testing.T) {
	f := numbered("a.parquet", 1, 0, 2)
	f.with = func(b *lib.DataFileBuilder) { b.NullValueCounts(map[int]int64{1: 2}) }
	newLake(t, idAndKind).add(f).expect("id", `{"id":1}`, "id>0")
}

func TestSizesThatAreSummedOverAnInsert(t *testing.T) {
	a, b := numbered("a.parquet", 1, 0, 2), numbered("b.parquet", 1, 2, 5)
	total := len(a.data) + len(b.data)
	summed := func(f file) file { return file{name: f.name, data: make([]byte, total), rows: 5} }
	finish := func(l *lake, files int) *lake {
		l.Store[root+a.name], l.Store[root+b.name] = a.data, b.data
		return l.edit(`"manifest-list"`, fmt.Sprintf(`"summary":{"added-data-files":"%d","added-records":"5","added-files-size":"%d"},"manifest-list"`, files, total))
	}
	finish(newLake(t, idAndKind).add(summed(a)).add(summed(b)), 2).expectIDs(0, 1, 2, 3, 4)
	finish(newLake(t, idAndKind).add(summed(a), summed(b)), 1).expectIDs(0, 1, 2, 3, 4) // it counts the partitions
	finish(newLake(t, idAndKind).add(summed(a)), 1).expectRefusal("changed")
}

func TestTimeTravelIntoTheSpanOfAnExpiredSnapshot(t *testing.T) {
	// The snapshot 1 became current at the time 100, and another at 300. The question is what was current at 200.
	for name, c := range map[string]struct {
		first, next string
		last        int
		isKnown     bool
	}{
		"a child":                       {`"sequence-number":1`, `"sequence-number":3,"parent-snapshot-id":1`, 3, true},
		"a table that was replaced":     {`"sequence-number":1`, `"sequence-number":2`, 2, true},
		"an expired parent":             {`"sequence-number":1`, `"sequence-number":3,"parent-snapshot-id":2`, 3, false},
		"a forgotten parent":            {`"sequence-number":1`, `"sequence-number":3`, 3, false},
		"a forgotten parent, version 1": {`"x":0`, `"x":0`, 0, false},
		"a gap beside a branch":         {`"sequence-number":1`, `"sequence-number":4},{"snapshot-id":9,"timestamp-ms":150,"sequence-number":3`, 4, false},
		"a rollback, version 1":         {`"x":0`, `"timestamp-ms":50`, 0, false},
		"a rollback":                    {`"sequence-number":2`, `"sequence-number":1,"timestamp-ms":50`, 2, true},
		"a rollback from an expired":    {`"sequence-number":2`, `"sequence-number":1,"timestamp-ms":50`, 3, false},
	} {
		l := newLake(t, idAndKind).add(numbered("a.parquet", 1, 0, 1))
		l.edit(`"snapshots":[{`, fmt.Sprintf(`"last-sequence-number":%d,"snapshot-log":[{"snapshot-id":1,"timestamp-ms":100},{"snapshot-id":3,"timestamp-ms":300}],`+
			`"snapshots":[{"snapshot-id":3,"timestamp-ms":300,%s},{"timestamp-ms":100,%s,`, c.last, c.next, c.first))
		for millis, isKnown := range map[int64]bool{100: true, 200: c.isKnown} {
			got, err := read(t, l.Store, iceberg.Rows{At: iceberg.At{Time: time.UnixMilli(millis)}}, current)
			if (got != "") != isKnown || !isKnown && !strings.Contains(fmt.Sprint(err), "may have expired; choose one by its id: 1 came before") {
				t.Errorf("%s, at %d: got %q, %v", name, millis, got, err)
			}
		}
	}
}
