package delta_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	pq "github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/tabular"
)

const root, logDir = "mem://lake/t/", root + "_delta_log/"

// A lake holds a table that is written by hand, for what delta-rs cannot write.
type lake struct {
	t testing.TB
	memstore.Store
	next int
}

func newLake(t testing.TB) *lake { return &lake{t: t, Store: memstore.Store{}} }

func (l *lake) commit(actions ...string) *lake {
	l.Store[fmt.Sprintf("%s%020d.json", logDir, l.next)] = []byte(strings.Join(actions, "\n") + "\n")
	l.next++
	return l
}

func protocol(features ...string) string {
	return fmt.Sprintf(`{"protocol":{"minReaderVersion":3,"minWriterVersion":7,"readerFeatures":%s}}`, jsonOf(features))
}

func jsonOf(v any) string { return strings.TrimSpace(sample.Printed([]any{v})) }

func column(name, dataType, metadata string) string {
	if !strings.HasPrefix(dataType, "{") {
		dataType = jsonOf(dataType)
	}
	return fmt.Sprintf(`{"name":%q,"type":%s,"nullable":true,"metadata":{%s}}`, name, dataType, metadata)
}

func structOf(columns ...string) string {
	return `{"type":"struct","fields":[` + strings.Join(columns, ",") + `]}`
}

var idSchema = structOf(column("id", "long", ""))

func metaData(schema, configuration string, partitions ...string) string {
	return fmt.Sprintf(`{"metaData":{"format":{"provider":"parquet"},"schemaString":%s,"partitionColumns":%s,"configuration":{%s}}}`,
		jsonOf(schema), jsonOf(partitions), configuration)
}

func parquetOf[T any](t testing.TB, rows []T) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := pq.Write(&file, rows, pq.MaxRowsPerRowGroup(max(7, int64(len(rows)/5)))); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

type idRow struct {
	ID int64 `parquet:"id"`
}

func ids(first, end int64) (rows []idRow) {
	for id := first; id < end; id++ {
		rows = append(rows, idRow{id})
	}
	return rows
}

// add stores a file, and returns its action with some more members.
func (l *lake) add(path string, data []byte, more ...string) string {
	l.Store[root+path] = data
	return fmt.Sprintf(`{"add":{%s}}`, strings.Join(append(more, fmt.Sprintf(`"path":%q,"size":%d`, path, len(data))), ","))
}

// addID adds a file of one row, which is named after that.
func (l *lake) addID(id int64) string { return l.add(fmt.Sprint(id), parquetOf(l.t, ids(id, id+1))) }

func remove(path string, more ...string) string {
	return fmt.Sprintf(`{"remove":{%s}}`, strings.Join(append(more, fmt.Sprintf(`"path":%q`, path)), ","))
}

func z85(data []byte) (text string) {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	for word := range slices.Chunk(append(slices.Clone(data), 0, 0, 0)[:(len(data)+3)/4*4], 4) {
		for n, unit := binary.BigEndian.Uint32(word), uint32(85*85*85*85); unit > 0; unit /= 85 {
			text += string(digits[n/unit%85])
		}
	}
	return text
}

func bitmap(rows ...uint64) []byte {
	data, _ := roaring64.BitmapOf(rows...).ToBytes()
	return append(binary.LittleEndian.AppendUint32(nil, 1681511377), data...)
}

func vector(storage, text, offset string, rows ...uint64) string {
	return fmt.Sprintf(`"deletionVector":{"storageType":%q,"pathOrInlineDv":%q,%s"sizeInBytes":%d,"cardinality":%d}`, storage, text, offset, len(bitmap(rows...)), len(rows))
}

func inline(rows ...uint64) string { return vector("i", z85(bitmap(rows...)), "", rows...) }

// The protocol's own example of a vector's name.
const vectorID, vectorFile = "ab^-aqEH.-t@S}K{vb[*k^", root + "ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin"

// inFile appends a vector to vectorFile.
func (l *lake) inFile(storage, text string, rows ...uint64) string {
	file, data := l.Store[vectorFile], bitmap(rows...)
	if file == nil {
		file = []byte{1}
	}
	l.Store[vectorFile] = binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint32(file, uint32(len(data))), data...), crc32.ChecksumIEEE(data))
	return vector(storage, text, fmt.Sprintf(`"offset":%d,`, len(file)), rows...)
}

func inputOf[T any](store inputformat.Store, format inputformat.Format[T], path string, where ...string) *inputformat.Input[T] {
	in := &inputformat.Input[T]{Store: store, Format: format, Paths: []string{path}}
	for _, condition := range where {
		in.Filters = append(in.Filters, inputformat.Where(condition))
	}
	return in
}

// read returns the rows, which must be the same when the table is cut small and read elsewhere.
func read(t testing.TB, store inputformat.Store, format delta.Rows, path string, where ...string) (string, error) {
	t.Helper()
	rows, err := sample.All(inputOf(store, format, path, where...))
	in := inputOf(store, format, path, where...)
	in.SplitSize, format.At = 300, delta.At{}
	spread, spreadErr := sample.Spread(t, in, format, 3)
	if got := sample.Printed(spread); err == nil && (spreadErr != nil || got != sample.Printed(rows)) {
		t.Errorf("in splits: %v, got\n%.500s", spreadErr, got)
	}
	return sample.Printed(rows), err
}

func (l *lake) expect(format delta.Rows, want string, where ...string) {
	l.t.Helper()
	if got, err := read(l.t, l.Store, format, root, where...); err != nil || strings.Join(strings.Fields(got), " ") != want {
		l.t.Errorf("%v: got %v\n%.1000s", where, err, got)
	}
}

func (l *lake) expectIDs(at delta.At, want ...int64) {
	l.t.Helper()
	var rows []tabular.Row
	for _, id := range want {
		rows = append(rows, tabular.Row{Names: []string{"id"}, Values: []any{id}})
	}
	l.expect(delta.Rows{At: at}, strings.Join(strings.Fields(sample.Printed(rows)), " "))
}

func (l *lake) expectRefusal(at delta.At, words string) {
	l.t.Helper()
	if got, err := read(l.t, l.Store, delta.Rows{At: at}, root); got != "" || err == nil || !strings.Contains(err.Error(), words) {
		l.t.Errorf("got %q, %v, want %s", got, err, words)
	}
}

func version(n int64) delta.At { return delta.At{Version: &n} }
