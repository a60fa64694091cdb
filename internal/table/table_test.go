package table_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/internal/table"
	"github.com/inputformat/inputformat/tabular"
)

// stored is a format whose objects are given as vectors, by their URLs. It notes the last request.
type stored struct {
	rows    map[string]*tabular.Vector
	request tabular.Request
}

func (s *stored) Layout(inputformat.Object, tabular.Query) inputformat.Layout {
	return inputformat.Layout{Access: inputformat.Random}
}

func (s *stored) Open(src *inputformat.Source) (tabular.File, error) {
	return &storedFile{stored: s, all: s.rows[src.Object.URL]}, nil
}

type storedFile struct {
	*stored
	all    *tabular.Vector
	isRead bool
	part   tabular.Vector
}

func (f *storedFile) Schema() tabular.Schema                              { return f.all.Type.Fields }
func (f *storedFile) NumRows() int64                                      { return int64(f.all.Len) }
func (f *storedFile) Spans(tabular.Request) ([][]inputformat.Span, error) { return nil, nil }
func (f *storedFile) Close() error                                        { return nil }

func (f *storedFile) Scan(r tabular.Request) (tabular.Scanner, error) {
	f.request = r
	return f, nil
}

func (f *storedFile) Next() (tabular.Run, error) {
	if f.isRead {
		return tabular.Run{}, io.EOF
	}
	f.isRead = true
	return tabular.Run{End: f.NumRows(), IsLast: true}, nil
}

func (f *storedFile) ReadTested(first int64, most int) (*tabular.Vector, error) {
	return f.ReadOutput(first, min(most, 2)) // so that deletes must follow the rows' numbers
}

func (f *storedFile) ReadOutput(first int64, most int) (*tabular.Vector, error) {
	f.part.Slice(f.all, int(first), int(first)+most)
	return &f.part, nil
}

// A named vector is a column of a file.
type named struct {
	name string
	id   int
	*tabular.Vector
}

func structOf(columns ...named) *tabular.Vector {
	v := &tabular.Vector{Type: tabular.Type{Kind: tabular.KindStruct}, Len: columns[0].Len}
	for _, c := range columns {
		v.Type.Fields, v.Children = append(v.Type.Fields, tabular.Column{Name: c.name, ID: c.id, Type: c.Type}), append(v.Children, c.Vector)
	}
	return v
}

func integers(words ...int64) *tabular.Vector {
	return &tabular.Vector{Type: tabular.Type{Kind: tabular.KindInt}, Len: len(words), Words: words}
}

// A lake is a table of one data file.
type lake struct {
	schema table.Schema
	file   table.File
	stored
}

const dataURL, keysURL = "mem://b/t/data", "mem://b/t/keys"

func newLake(data *tabular.Vector, fields ...table.Field) *lake {
	l := &lake{schema: table.Schema{Fields: fields, ByID: true}, stored: stored{rows: map[string]*tabular.Vector{dataURL: data}}}
	l.file.URL, l.file.Size = dataURL, 1
	return l
}

func (l *lake) read(columns []string, conditions ...string) (string, error) {
	kind := &table.Kind{Name: "test", HasDeleteFiles: true, Formats: map[table.FileFormat]tabular.Files{table.Parquet: &l.stored, "orc": &l.stored}}
	files := table.Files{Kind: kind, Snapshot: func(context.Context, table.Lake, string) (*table.Snapshot, error) {
		return &table.Snapshot{Schema: &l.schema, Place: table.Place{Kind: "test"}, Files: func(context.Context, *table.Filter) iter.Seq2[table.File, error] {
			return func(yield func(table.File, error) bool) { yield(l.file, nil) }
		}}, nil
	}}
	in := &inputformat.Input[tabular.Row]{
		Store: memstore.Store{dataURL: {0}, keysURL: {0}}, Format: tabular.Rows(files, tabular.Choice{Columns: columns}), Paths: []string{"mem://b/t"},
	}
	for _, condition := range conditions {
		in.Filters = append(in.Filters, inputformat.Where(condition))
	}
	rows, err := sample.All(in)
	return strings.Join(strings.Fields(sample.Printed(rows)), " "), err
}

func (l *lake) expect(t *testing.T, want string, conditions ...string) {
	t.Helper()
	if got, err := l.read(nil, conditions...); got != want || err != nil {
		t.Errorf("%q: got %s, %v\nwant %s", conditions, got, err, want)
	}
}

func field(id int, name string, kind tabular.Kind, parts ...table.Field) table.Field {
	return table.Field{ID: id, Name: name, Kind: kind, Fields: parts}
}

// evolved has a column that was renamed, one that was widened, a struct that gained a field, a new column and a partition.
func evolved() *lake {
	floats := &tabular.Vector{Type: tabular.Type{Kind: tabular.KindFloat32}, Len: 2, Words: []int64{int64(math.Float32bits(0.5)), 0}, Valid: []bool{true, false}}
	place := structOf(named{"x", 4, integers(7, 0)})
	place.Valid, place.Children[0].Valid = floats.Valid, floats.Valid
	added := field(5, "y", tabular.KindInt)
	added.Default = "9"
	l := newLake(structOf(named{"dropped", 9, integers(0, 0)}, named{"place", 3, place}, named{"share", 2, floats}, named{"old", 1, integers(1, 2)}),
		field(1, "id", tabular.KindInt), field(2, "share", tabular.KindFloat64), field(3, "place", tabular.KindStruct, field(4, "x", tabular.KindInt), added),
		field(6, "new", tabular.KindString), field(7, "day", tabular.KindDate))
	l.file.Values = map[string]any{"7": "2026-03-01"}
	return l
}

func TestAFileHasTheTablesColumns(t *testing.T) {
	const first, second = `{"id":1,"share":0.5,"place":{"x":7,"y":9},"new":null,"day":"2026-03-01"}`, `{"id":2,"share":null,"place":null,"new":null,"day":"2026-03-01"}`
	l := evolved()
	l.expect(t, first+" "+second)
	l.expect(t, first, "place.y = 9")
	l.expect(t, second, "place.y is null and new is null and day = 2026-03-01")
	if got, err := l.read([]string{"place.y"}); got != `{"place.y":9} {"place.y":null}` || fmt.Sprint(l.request.Output) != "map[1:map[]]" {
		t.Errorf("got %s, %v, from %v", got, err, l.request.Output)
	}
}

func TestAFilePrunesOnlyByWhatItStoresAsTheTableSeesIt(t *testing.T) {
	for condition, want := range map[string]string{
		"id = 1": "[3]", "place.x = 7": "[1 0]", "day = 2026-03-01": "always", "day = 2026-03-02": "never", "new = a": "never",
		"share = 0.5": "always", "place.y = 8": "always",
	} {
		l := evolved()
		_, err := l.read(nil, condition)
		p := l.request.Predicate
		got := map[bool]string{false: "always", true: "never"}[p.IsAny]
		if p.Comparison != nil {
			got = fmt.Sprint(p.Path)
		}
		if got != want || err != nil {
			t.Errorf("%s: got %s, %v", condition, got, err)
		}
	}
}

func TestAListOfPairsIsAMap(t *testing.T) {
	pairs := structOf(named{"key", 2, integers(1, 2)}, named{"value", 3, integers(10, 20)})
	list := &tabular.Vector{Type: tabular.Type{Kind: tabular.KindList, Fields: []tabular.Column{{Type: pairs.Type}}}, Len: 3, Offsets: []int32{0, 2, 2, 2}, Children: []*tabular.Vector{pairs}}
	l := newLake(structOf(named{"m", 1, list}), field(1, "m", tabular.KindMap, field(2, "", tabular.KindInt), field(3, "", tabular.KindFloat64)))
	l.expect(t, `{"m":{"1":10,"2":20}} {"m":{}} {"m":{}}`)
}

func TestAColumnThatCannotBeReadFailsOnlyIfItIsWanted(t *testing.T) {
	for kind, says := range map[tabular.Kind]string{"geometry": "has the type geometry", tabular.KindDate: "is date in the table, and int in this file"} {
		l := newLake(structOf(named{"a", 1, integers(1)}, named{"b", 2, integers(2)}), field(1, "a", tabular.KindInt), field(2, "b", kind))
		if got, err := l.read(nil); got != "" || !errors.Is(err, inputformat.ErrUnsupported) || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %s, %v", kind, got, err)
		}
		if got, err := l.read([]string{"a"}); got != `{"a":1}` || err != nil {
			t.Errorf("%s: got %s, %v", kind, got, err)
		}
	}
}

func TestDeletedRowsAreLeftOut(t *testing.T) {
	id := field(1, "id", tabular.KindInt)
	l := newLake(structOf(named{"a", 1, integers(10, 11, 12, 13, 14, 15)}), id)
	l.rows[keysURL] = structOf(named{"b", 1, integers(11, 15)})
	bitmap, _ := roaring64.BitmapOf(0, 3).ToBytes()
	keys := &table.Common{Fields: []table.Field{id}, Files: []table.DeleteFile{{URL: keysURL, Size: 1, Format: "orc", Sequence: 5}}}
	l.file.Deletes = &table.Deletes{Vector: &table.Vector{Inline: append([]byte("\xd1\xd3\x39\x64"), bitmap...), Count: 2}, Common: []*table.Common{keys}, Sequence: 4}
	l.expect(t, `{"id":12} {"id":14}`)
	l.expect(t, `{"id":14}`, "id > 12")
	if !l.request.NeedsRowNumbers {
		t.Error("the file was not asked to number its rows")
	}
	l.file.Deletes.Sequence = 5 // so the keys came with the file
	l.expect(t, `{"id":11} {"id":12} {"id":14} {"id":15}`)
}

// Splits have "avro":true, and must go on having it.
func TestAFilesFormatInASplit(t *testing.T) {
	for format, want := range map[table.FileFormat]string{table.Parquet: `{}`, table.Avro: `{"avro":true}`, "orc": `{"avro":"orc"}`} {
		var back table.File
		if got := table.JSON(table.File{Format: format}); got != want || table.Resolve(got, &back) != nil || back.Format != format {
			t.Errorf("%q: got %s, and back %q", format, got, back.Format)
		}
	}
	l := evolved()
	l.file.Format = table.Avro
	if _, err := l.read(nil); !errors.Is(err, inputformat.ErrBadSplit) {
		t.Errorf("a format that the kind lacks: got %v", err)
	}
}
