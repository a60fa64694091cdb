package iceberg_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	lib "github.com/apache/iceberg-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/local"
	"github.com/inputformat/inputformat/tabular"
)

const written = "s3://lake/iceberg/"

func pathOf(t *testing.T, table string) string { return string(sample.File(t, table+".path")) }

func TestEachSnapshotIsAsPyIcebergReadsIt(t *testing.T) {
	store := sample.Unzip(t, "testdata/tables.zip", written)
	truths, _ := filepath.Glob("testdata/*.jsonl")
	if len(truths) < 13 {
		t.Fatalf("only %q", truths)
	}
	for _, path := range truths {
		var at iceberg.At
		parts := strings.Split(filepath.Base(path), ".")
		if id, err := strconv.ParseInt(parts[1], 10, 64); err == nil {
			at.Snapshot = &id
		}
		if got, err := read(t, store, iceberg.Rows{At: at}, pathOf(t, parts[0])); got != string(sample.File(t, filepath.Base(path))) || err != nil {
			t.Errorf("%s: %v, got\n%s", path, err, got)
		}
	}
}

func TestTimeTravel(t *testing.T) {
	store, path := sample.Unzip(t, "testdata/tables.zip", written), pathOf(t, "types")
	var metadata struct {
		Log []struct {
			Time int64 `json:"timestamp-ms"`
		} `json:"snapshot-log"`
	}
	must(0, json.Unmarshal(store[path], &metadata))
	for before, entry := range metadata.Log { // each added a row
		for want, moment := range map[int]int64{before: entry.Time - 1, before + 1: entry.Time} {
			rows, err := sample.All(inputOf(store, iceberg.Structs[struct{ ID int }]{At: iceberg.At{Time: time.UnixMilli(moment)}}, path))
			if len(rows) != want || errors.Is(err, inputformat.ErrNotFound) != (want == 0) {
				t.Errorf("got %v, %v, want %d rows", rows, err, want)
			}
		}
	}
	if _, err := read(t, store, iceberg.Rows{At: iceberg.At{Snapshot: new(int64(0))}}, path); !errors.Is(err, inputformat.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestPruningLosesNoRow(t *testing.T) {
	store := sample.Unzip(t, "testdata/tables.zip", written)
	for _, table := range []string{"orders", "types", "partitions"} {
		sample.CheckPruning(t, func() *inputformat.Input[tabular.Row] { return inputOf(store, iceberg.Rows{}, pathOf(t, table)) }, "place.town")
	}
}

func TestTruncatingTheLeastNumberLosesNoRow(t *testing.T) {
	l := newLake(t, idAndKind)
	l.specs[0] = lib.NewPartitionSpecID(0, lib.PartitionField{SourceIDs: []int{1}, FieldID: 1000, Name: "tens", Transform: lib.TruncateTransform{Width: 10}})
	f := numbered("a.parquet", 1, 15, 16)
	f.partition = int64(10)
	l.add(f).expect("id", `{"id":15}`, "id>=-9223372036854775808")
}

func TestWherePrunes(t *testing.T) {
	store, path := sample.Unzip(t, "testdata/tables.zip", written), pathOf(t, "orders")
	plan := func(where string) inputformat.Stats {
		in := inputOf(store, iceberg.Rows{}, path, where)
		for _, err := range in.Splits(t.Context()) {
			must(0, err)
		}
		return in.Stats()
	}
	all := plan("id!=-1")
	// Within the bounds of several files, but in the bucket of one; by a promoted column's bounds. One file has only nulls for its region.
	for where, files := range map[string]int64{"id=1099511627796": 1, "id<=9": 1, "ratio<0.05": 1, "price>8.4": 1, "region=zz": 1} {
		if got := plan(where); got.Listed != files || got.Listed+got.LeftOut != all.Listed {
			t.Errorf("%s: %+v", where, got)
		}
	}
	for _, where := range []string{"at>=2026-03-05", "region=zz"} { // by day, and by truncate
		if got := plan(where); got.Gets >= all.Gets {
			t.Errorf("%s spares no manifest: %+v", where, got)
		}
	}
}

func TestTheCurrentMetadataIsNeverGuessed(t *testing.T) {
	l := newLake(t, idAndKind).add(numbered("a.parquet", 1, 0, 1))
	older := l.Store[current]
	l.add(numbered("b.parquet", 2, 1, 2))
	l.Store[root+"metadata/v2.gz.metadata.json"], l.Store[root+"metadata/00009-a.metadata.json"] = sample.Compress(codec.Gzip, l.Store[current]), older
	l.edit(`"current-snapshot-id":1`, `"current-snapshot-id":-1`).expectIDs()
	if _, err := read(t, l.Store, iceberg.Rows{}, root); !errors.Is(err, inputformat.ErrNotFound) || !strings.Contains(err.Error(), ".metadata.json") {
		t.Errorf("with no hint: %v", err)
	}
	l.Store[root+"metadata/version-hint.text"] = []byte("2")
	twice := inputOf(l.Store, iceberg.Rows{}, root)
	twice.Paths = append(twice.Paths, root+"metadata/v2.gz.metadata.json")
	if rows, err := sample.All(twice); len(rows) != 2 {
		t.Errorf("by two names: got %v, %v", rows, err)
	}
	for hint, rows := range map[string]int{"2\n": 2, "1": 2, "00009-a": 2, "v1.metadata.json": 0, "7": -1, "": -1} {
		l.Store[root+"metadata/version-hint.text"] = []byte(hint)
		if got, err := read(t, l.Store, iceberg.Rows{}, root); (err != nil) != (rows < 0) || strings.Count(got, "\n") != max(rows, 0) {
			t.Errorf("%q: got %s, %v", hint, got, err)
		}
	}
}

func TestATableThatWasCopiedIsReadWhereItIs(t *testing.T) {
	dir := t.TempDir()
	for path, data := range sample.Unzip(t, "testdata/tables.zip", dir+"/") {
		if strings.Contains(path, "/orders/") {
			must(0, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)))
		}
	}
	got, err := read(t, local.Store{}, iceberg.Rows{}, strings.Replace(pathOf(t, "orders"), written, dir+"/", 1))
	if got != string(sample.File(t, "orders.jsonl")) {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestWhatIsRefusedComesBeforeAnyRow(t *testing.T) {
	good := func() *lake { return newLake(t, idAndKind).add(numbered("a.parquet", 1, 0, 1)) }
	good().add(file{name: "b.parquet", with: func(b *lib.DataFileBuilder) { b.KeyMetadata([]byte{1}) }}).expectRefusal("encrypted")
	good().edit(`"manifest-list"`, `"key-id":"k","manifest-list"`).expectRefusal("encrypted")
	good().edit(`"format-version":3,"location":`, `"format-version":4,"location":5,"x":`).expectRefusal("format-version 4")
	good().edit(`"format-version":3,`, "").expectRefusal("not the metadata of an Iceberg table")
	good().edit(`"string"`, `"geometry"`).expectRefusal("geometry")
	good().edit(`"string"`, `"geometry"`).expectRefusal("geometry")
	good().edit(`"string"`, `"future"`).expectRefusal("future")
	good().edit(`"current-snapshot-id":1`, `"current-snapshot-id":2`).expectRefusal("lacks its current snapshot")
	for _, lost := range []string{``, `"current-snapshot-id":-1,`, `"current-snapshot-id":null,`} {
		good().edit(`"current-snapshot-id":1,`, lost+`"refs":{"main":{"snapshot-id":1}},`).expectRefusal("its branch main")
	}
	deep := strings.Repeat(`{"type":"struct","fields":[{"id":9,"name":"a","required":false,"type":`, 3000) + `"long"` + strings.Repeat(`}]}`, 3000)
	good().edit(`"string"`, deep).expectRefusal("more than 100 levels")
	good().edit(`"current-schema-id":0`, `"current-schema-id":2`).expectRefusal("lacks its schema")
	good().edit(`"spec-id":0`, `"spec-id":5`).expectRefusal("lacks its partition spec")
	good().edit(`"manifest-list":"mem://lake/t`, `"manifest-list":"file:///etc`).expectRefusal("not in its store")
	good().edit(`}]}`, "").expectRefusal("metadata of the Iceberg table cannot be read")
	newLake(t, idAndKind).add(file{name: "a.parquet", data: parquetOf(struct{ ID int64 }{1})}).expectRefusal("field ids")

	l := good().add(numbered("b.parquet", 1, 1, 2))
	manifest := l.Store[root+"metadata/m1.avro"]
	header := bytes.Index(manifest, manifest[len(manifest)-16:]) + 16
	for size, words := range map[int]string{len(manifest) - 1: "manifest cannot be read", header: "cut short"} {
		l.Store[root+"metadata/m1.avro"] = manifest[:size]
		l.expectRefusal(words)
	}
	delete(l.Store, root+"metadata/m1.avro")
	l.expectRefusal("m1.avro: not found")
}

func TestAFileOfAnotherSizeIsReadOnlyIfItHasTheRows(t *testing.T) {
	f := numbered("a.parquet", 1, 0, 9)
	for _, stated := range []int{len(f.data) / 5, len(f.data) * 3} {
		l := newLake(t, idAndKind).add(file{name: f.name, data: make([]byte, stated), rows: 9})
		l.Store[root+f.name] = f.data
		l.expectIDs(0, 1, 2, 3, 4, 5, 6, 7, 8)
		l.Store[root+f.name] = numbered(f.name, 1, 0, 8).data
		l.expectRefusal("changed")
	}
	l := newLake(t, idAndKind).add(numbered("a.avro", 1, 0, 9))
	l.Store[root+"a.avro"] = numbered("a.avro", 1, 0, 6).data
	l.expectRefusal("changed")
}

func TestVersion1WithoutAManifestList(t *testing.T) {
	store, path := sample.Unzip(t, "testdata/tables.zip", written), pathOf(t, "types")
	var metadata map[string]any
	decoder := json.NewDecoder(bytes.NewReader(store[path]))
	decoder.UseNumber()
	must(0, decoder.Decode(&metadata))
	var manifests []string
	for url := range maps.Keys(store) {
		if regexp.MustCompile(`/types/.*-m0\.avro$`).MatchString(url) {
			manifests = append(manifests, url)
		}
	}
	metadata["snapshots"] = []any{map[string]any{"snapshot-id": metadata["current-snapshot-id"], "manifests": manifests}}
	for _, later := range []string{"schemas", "current-schema-id", "partition-specs"} {
		delete(metadata, later)
	}
	store[path] = must(json.Marshal(metadata))
	if got, err := read(t, store, iceberg.Rows{}, path); got != string(sample.File(t, "types.jsonl")) {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAManifestListThatIsCutBetweenBlocks(t *testing.T) {
	l := newLake(t, idAndKind).add(numbered("a.parquet", 1, 0, 1))
	const list = `"manifest-list":"` + root + `metadata/list.avro"`
	with := func(deleteFiles, more string) *lake {
		return l.save().edit(list, list+`,"summary":{"total-data-files":"1","total-delete-files":"`+deleteFiles+`"}`+more)
	}
	parent := func(files string) string {
		return `,"parent-snapshot-id":2},{"snapshot-id":2,` + list + `,"summary":{"total-data-files":"` + files + `"}`
	}
	with("0", "").expectIDs(0)
	with("1", "").expectRefusal("cut short")
	with("1", parent("1")).expectRefusal("cut short")
	with("1", parent("2")).expectIDs(0) // the totals were off before
}
