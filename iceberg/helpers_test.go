package iceberg_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	lib "github.com/apache/iceberg-go"
	pq "github.com/parquet-go/parquet-go"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
)

const root, current = "mem://lake/t/", root + "metadata/v1.metadata.json"

// A lake holds a table of one snapshot that is put together by hand, for what pyiceberg cannot write.
type lake struct {
	t testing.TB
	memstore.Store
	schemas   []string // the last is current
	specs     []lib.PartitionSpec
	manifests []lib.ManifestFile
}

func field(id int, name, dataType string, more ...string) string {
	if !strings.HasPrefix(dataType, "{") {
		dataType = `"` + dataType + `"`
	}
	return "{" + strings.Join(append(more, fmt.Sprintf(`"id":%d,"name":%q,"type":%s,"required":false`, id, name, dataType)), ",") + "}"
}

func structOf(fields ...string) string {
	return `{"type":"struct","fields":[` + strings.Join(fields, ",") + `]}`
}

var idAndKind = structOf(field(1, "id", "long"), field(2, "kind", "string"))

// The spec 1 is by kind.
func newLake(t testing.TB, schemas ...string) *lake {
	byKind := lib.NewPartitionSpecID(1, lib.PartitionField{SourceIDs: []int{2}, FieldID: 1000, Name: "kind", Transform: lib.IdentityTransform{}})
	return &lake{t: t, Store: memstore.Store{}, schemas: schemas, specs: []lib.PartitionSpec{lib.NewPartitionSpecID(0), byKind}}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

const null = "no kind"

// A file is an entry of a manifest.
type file struct {
	name      string
	data      []byte
	content   lib.ManifestEntryContent
	sequence  int64
	kind      string // of its partition, or none
	partition any    // if it is no kind
	rows      int64
	with      func(*lib.DataFileBuilder)
}

// add stores some files, which are alike in content and spec, and one manifest of them.
func (l *lake) add(files ...file) *lake {
	var schema lib.Schema
	spec, content := l.specs[min(1, len(files[0].kind))], lib.ManifestContent(min(1, files[0].content))
	var out bytes.Buffer
	must(0, json.Unmarshal([]byte(idAndKind), &schema))
	w := must(lib.NewManifestWriter(3, &out, spec, &schema, 1, lib.WithManifestWriterContent(content)))
	for _, f := range files {
		format := lib.FileFormat(strings.ToUpper(f.name[strings.LastIndexByte(f.name, '.')+1:]))
		partition := map[int]any{1000: f.partition}
		if f.kind != "" && f.kind != null {
			partition[1000] = f.kind
		}
		b := must(lib.NewDataFileBuilder(spec, f.content, root+f.name, format, partition, nil, nil, cmp.Or(f.rows, 1), int64(max(1, len(f.data)))))
		if f.with != nil {
			f.with(b)
		}
		l.Store[root+f.name] = f.data
		must(0, w.Existing(lib.NewManifestEntry(lib.EntryStatusEXISTING, new(int64(1)), &f.sequence, &f.sequence, b.Build())))
	}
	must(0, w.Close())
	url := fmt.Sprintf("%smetadata/m%d.avro", root, len(l.manifests))
	l.Store[url], l.manifests = out.Bytes(), append(l.manifests, must(w.ToManifestFile(url, int64(out.Len()), lib.WithManifestFileContent(content))))
	return l.save()
}

func (l *lake) save() *lake {
	var list bytes.Buffer
	must(0, lib.WriteManifestList(3, &list, 1, nil, new(int64(99)), 0, l.manifests))
	var schemas []string
	for id, schema := range l.schemas {
		schemas = append(schemas, fmt.Sprintf(`{"schema-id":%d,%s`, id, schema[1:]))
	}
	l.Store[root+"metadata/list.avro"] = list.Bytes()
	l.Store[current] = fmt.Appendf(nil, `{"format-version":3,"location":%q,"current-schema-id":%d,"schemas":[%s],"partition-specs":%s,`+
		`"current-snapshot-id":1,"snapshots":[{"snapshot-id":1,"manifest-list":"%smetadata/list.avro"}]}`,
		root, len(schemas)-1, strings.Join(schemas, ","), must(json.Marshal(l.specs)), root)
	return l
}

func (l *lake) edit(old, changed string) *lake {
	l.Store[current] = bytes.Replace(l.Store[current], []byte(old), []byte(changed), 1)
	return l
}

func parquetOf[T any](rows ...T) []byte {
	var out bytes.Buffer
	must(0, pq.Write(&out, rows, pq.MaxRowsPerRowGroup(4)))
	return out.Bytes()
}

func avroOf[T any](fields string, rows ...T) []byte {
	var out bytes.Buffer
	w := must(ocf.NewWriter(&out, avro.MustParse(`{"type":"record","name":"r","fields":[`+fields+`]}`), ocf.WithBlockCount(3)))
	for _, row := range rows {
		must(0, w.Encode(row))
	}
	must(0, w.Close())
	return out.Bytes()
}

type row struct {
	ID   int64   `parquet:"a,id(1)" avro:"a"`
	Kind *string `parquet:"b,id(2)" avro:"b"`
}

// dataOf returns rows in the format that a name ends with.
func dataOf(name string, rows ...row) []byte {
	if strings.HasSuffix(name, ".avro") {
		return avroOf(`{"name":"a","type":"long","field-id":1},{"name":"b","type":["null","string"],"field-id":2}`, rows...)
	}
	return parquetOf(rows...)
}

func numbered(name string, sequence, first, end int64) file {
	var rows []row
	for id := first; id < end; id++ {
		rows = append(rows, row{ID: id})
	}
	return file{name: name, data: dataOf(name, rows...), sequence: sequence, rows: end - first}
}

func inputOf[T any](store inputformat.Store, format inputformat.Format[T], path string, where ...string) *inputformat.Input[T] {
	in := &inputformat.Input[T]{Store: store, Format: format, Paths: []string{path}}
	for _, condition := range where {
		in.Filters = append(in.Filters, inputformat.Where(condition))
	}
	return in
}

// read returns the rows, which must be the same when the table is cut small and read elsewhere, and as many as are counted.
func read(t testing.TB, store inputformat.Store, format iceberg.Rows, path string, where ...string) (string, error) {
	t.Helper()
	rows, err := sample.All(inputOf(store, format, path, where...))
	if counted, countErr := sample.All(inputOf(store, iceberg.Count(format), path, where...)); err == nil && len(counted) != len(rows) {
		t.Errorf("counted %d of %d: %v", len(counted), len(rows), countErr)
	}
	in := inputOf(store, format, path, where...)
	in.SplitSize, format.At = 100, iceberg.At{}
	spread, spreadErr := sample.Spread(t, in, format, 2)
	if got := sample.Printed(spread); err == nil && (spreadErr != nil || got != sample.Printed(rows)) {
		t.Errorf("in splits: %v, got\n%.500s", spreadErr, got)
	}
	return sample.Printed(rows), err
}

func (l *lake) expect(columns, want string, where ...string) {
	l.t.Helper()
	if got, err := read(l.t, l.Store, iceberg.Rows{Columns: strings.Fields(columns)}, current, where...); err != nil || strings.Join(strings.Fields(got), " ") != want {
		l.t.Errorf("%v: got %v\n%.1000s", where, err, got)
	}
}

func (l *lake) expectIDs(want ...int64) {
	l.t.Helper()
	var rows []map[string]int64
	for _, id := range want {
		rows = append(rows, map[string]int64{"id": id})
	}
	l.expect("id", strings.Join(strings.Fields(sample.Printed(rows)), " "))
}

func (l *lake) expectRefusal(words string) {
	l.t.Helper()
	if got, err := read(l.t, l.Store, iceberg.Rows{}, current); got != "" || err == nil || !strings.Contains(err.Error(), words) {
		l.t.Errorf("got %q, %v, want %s", got, err, words)
	}
}
