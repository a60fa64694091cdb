package parquet_test

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	parquetgo "github.com/parquet-go/parquet-go"
	"pgregory.net/rapid"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/internal/seeded"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/tabular"
)

// agrees fills a field of type V from each scalar column of some files. That must give what
// Assign makes of the rows, up to the same error.
func agrees[V any](t *testing.T, files map[string][]byte) {
	t.Helper()
	for column, data := range files {
		rows, err := sample.Read(parquet.Rows{}, "a", data)
		var want []struct{ V V }
		for i := 0; err == nil && i < len(rows); i++ {
			var record struct{ V V }
			err = tabular.Assign(reflect.ValueOf(&record.V).Elem(), rows[i].Get("V"))
			if err == nil {
				want = append(want, record)
			}
		}
		got, gotErr := sample.Read(parquet.Structs[struct{ V V }]{}, "a", data)
		if !reflect.DeepEqual(got, want) || (gotErr == nil) != (err == nil) || err != nil && !errors.Is(gotErr, inputformat.ErrUnsupported) {
			t.Errorf("%s into %v:\n got %v, %v\nwant %v, %v", column, reflect.TypeFor[V](), got, gotErr, want, err)
		}
	}
}

// columnOf writes values and a null as the column V.
func columnOf(t *testing.T, node parquetgo.Node, values ...any) []byte {
	rows := []any{map[string]any{"V": nil}}
	for _, v := range values {
		rows = append(rows, map[string]any{"V": v})
	}
	return write(t, rows, parquetgo.NewSchema("", parquetgo.Group{"V": parquetgo.Optional(node)}))
}

func TestFastConversionsAgreeWithTheSlowOne(t *testing.T) {
	type name string
	fixed := parquetgo.FixedLenByteArrayType
	files := map[string][]byte{
		"bool":    columnOf(t, parquetgo.Leaf(parquetgo.BooleanType), true),
		"int64":   columnOf(t, parquetgo.Int(64), int64(127), int64(200), int64(-1), int64(1<<40+1), int64(math.MinInt64)),
		"uint32":  columnOf(t, parquetgo.Uint(32), uint32(7), uint32(math.MaxUint32)),
		"uint64":  columnOf(t, parquetgo.Uint(64), uint64(7), uint64(math.MaxUint64)),
		"float":   columnOf(t, parquetgo.Leaf(parquetgo.FloatType), float32(3), float32(0.1), float32(math.Inf(1))),
		"double":  columnOf(t, parquetgo.Leaf(parquetgo.DoubleType), 3.0, 0.1, math.Inf(-1), 1e300),
		"string":  columnOf(t, parquetgo.String(), "12", "é"),
		"bytes":   columnOf(t, parquetgo.Leaf(fixed(2)), [2]byte{255, 1}),
		"uuid":    columnOf(t, parquetgo.UUID(), [16]byte{1, 15: 255}),
		"whole":   columnOf(t, parquetgo.Decimal(0, 18, parquetgo.Int64Type), int64(5), int64(-300), int64(1<<53+1)),
		"cents":   columnOf(t, parquetgo.Decimal(2, 18, parquetgo.Int64Type), int64(500), int64(-7), int64(9007199254740993)),
		"wide":    columnOf(t, parquetgo.Decimal(1, 20, fixed(9)), [9]byte{8: 10}, [9]byte{255, 255, 255, 255, 255, 255, 255, 255, 245}, [9]byte{1}, [9]byte{254}),
		"date":    columnOf(t, parquetgo.Date(), int32(-1), int32(20000)),
		"instant": columnOf(t, parquetgo.Timestamp(parquetgo.Millisecond), int64(-1), int64(1e12)),
	}
	for _, check := range []func(*testing.T, map[string][]byte){
		agrees[bool], agrees[int], agrees[int8], agrees[int16], agrees[int32], agrees[int64], agrees[*int32], agrees[**int64],
		agrees[uint], agrees[uint8], agrees[uint16], agrees[uint32], agrees[uint64], agrees[float32], agrees[float64], agrees[*float64],
		agrees[string], agrees[*string], agrees[name], agrees[[]byte], agrees[[2]byte], agrees[any], agrees[fmt.Stringer], agrees[[]int],
		agrees[time.Time], agrees[time.Duration], agrees[parquet.Date], agrees[parquet.Decimal], agrees[struct{ A int }],
		agrees[sql.NullString], agrees[sql.NullInt32], agrees[sql.NullFloat64], agrees[sql.NullTime], agrees[sql.NullBool], agrees[*sql.Null[int64]],
	} {
		check(t, files)
	}
}

type leaves struct {
	N    *int64
	Tags []string `parquet:",list"`
}

type tree struct {
	ID     int32
	Blob   []byte
	Maybe  *leaves
	Many   []leaves          `parquet:",list"`
	Grid   [][]int32         `parquet:",list"`
	ByName map[string]leaves `parquet:",optional"`
	Counts map[int32]int64
}

func TestNestedStructsComeBackAsTheyWereWritten(t *testing.T) {
	few := func(r *rapid.T) int { return rapid.SampledFrom([]int{0, 1, 2, 3}).Draw(r, "length") }
	drawLeaves := func(r *rapid.T) (l leaves) {
		l.N, l.Tags = rapid.Ptr(rapid.Int64(), true).Draw(r, "n"), rapid.SliceOfN(rapid.StringN(0, 5, -1), 0, 3).Draw(r, "tags")
		return l
	}
	seeded.Check(t, func(r *rapid.T) {
		kinds := make([]tree, 1+few(r))
		for i := range kinds {
			kinds[i] = tree{Blob: rapid.SliceOfN(rapid.Byte(), 0, 3).Draw(r, "blob"), Many: []leaves{}, Counts: map[int32]int64{}}
			kinds[i].Grid = rapid.SliceOfN(rapid.SliceOfN(rapid.Int32(), 0, 3), 0, 3).Draw(r, "grid")
			if few(r) > 1 {
				kinds[i].Maybe, kinds[i].ByName = new(drawLeaves(r)), map[string]leaves{"a": drawLeaves(r), "b": drawLeaves(r)}
			}
			for n := range few(r) {
				kinds[i].Many, kinds[i].Counts[int32(n)] = append(kinds[i].Many, drawLeaves(r)), int64(n)
			}
		}
		want := make([]tree, rapid.SampledFrom([]int{1, 7, 1500}).Draw(r, "rows"))
		for i := range want {
			want[i] = kinds[i*i/3%len(kinds)]
			want[i].ID = int32(i)
		}
		data := write(t, want, parquetgo.PageBufferSize(rapid.SampledFrom([]int{100, 1 << 20}).Draw(r, "page")), parquetgo.DataPageVersion(1+few(r)%2))
		in := sample.Input(parquet.Structs[tree]{}, "a", data)
		if few(r) > 1 {
			in.Filters, want = []inputformat.Filter{inputformat.Where("id!=0,3,1100")}, slices.DeleteFunc(want, func(row tree) bool { return row.ID == 0 || row.ID == 3 || row.ID == 1100 })
		}
		got, err := sample.All(in)
		if err != nil || len(got) != len(want) {
			r.Fatalf("%d of %d rows, %v", len(got), len(want), err)
		}
		for i := range want {
			if !reflect.DeepEqual(got[i], want[i]) {
				r.Fatalf("got %+v\nwant %+v", got[i], want[i])
			}
		}
	})
}

func TestANullStructHasNoEmbeddedOne(t *testing.T) {
	type Inner struct{ N int32 }
	data := write(t, []struct{ X *Inner }{{nil}, {&Inner{1}}})
	got, err := sample.Read(parquet.Structs[struct{ X struct{ *Inner } }]{}, "a", data)
	if err != nil || got[0].X.Inner != nil || got[1].X.N != 1 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestRecordsShareNothingThatCanChange(t *testing.T) {
	type record struct {
		Blob []byte   `parquet:",dict"`
		Tags []string `parquet:",list"`
		N    *int64
	}
	type partitioned struct {
		record
		Day *int
	}
	data := write(t, slices.Repeat([]record{{[]byte("ab"), []string{"x"}, new(int64(1))}}, 2))
	got, err := sample.Read(parquet.Structs[partitioned]{}, "day=7/a", data)
	if err != nil {
		t.Fatal(err)
	}
	first := &got[0]
	first.Blob[0], first.Tags[0], *first.N, *first.Day = 0, "", 0, 0
	first.Blob, first.Tags = append(first.Blob, 0), append(first.Tags, "")
	if second := got[1]; string(second.Blob) != "ab" || second.Tags[0] != "x" || *second.N != 1 || *second.Day != 7 {
		t.Errorf("got %+v", second)
	}
}

func TestStructsAreAllocatedByTheBatch(t *testing.T) {
	type record struct {
		Word  string `parquet:",dict"`
		Text  string
		Small int32
		Maybe *float64
		Tags  []string `parquet:",list"`
	}
	const rows = 50_000
	data := write(t, slices.Repeat([]record{{"word", "some text", 1000, new(0.5), []string{"a", "b"}}}, rows))
	allocations := testing.AllocsPerRun(1, func() {
		if err := sample.Drain(sample.Input(parquet.Structs[record]{}, "a", data)); err != nil {
			t.Error(err)
		}
	})
	if allocations > rows/10 {
		t.Errorf("%.0f allocations for %d rows", allocations, rows)
	}
}

func TestTheRowsBeforeOneThatDoesNotFitComeFirst(t *testing.T) {
	got, err := sample.Read(parquet.Structs[struct{ ID int8 }]{}, "a", events(t, 300))
	if len(got) != 128 || !errors.Is(err, inputformat.ErrUnsupported) || !strings.Contains(err.Error(), `column "ID": int8 cannot hold 128`) {
		t.Errorf("%d rows, %v", len(got), err)
	}
}

type explosive struct{}

func (*explosive) Scan(any) error { panic("bang") }

func TestAPanicIsAnErrorAndNoReasonToSkip(t *testing.T) {
	in := sample.Input(parquet.Structs[struct{ ID explosive }]{}, "a", events(t, 1))
	in.Skip.Corrupt = true
	if err := sample.Drain(in); !strings.Contains(fmt.Sprint(err), "panic: bang") {
		t.Errorf("got %v", err)
	}
}

func TestNestedColumnsCanBeChosen(t *testing.T) {
	type address struct{ City, Zip string }
	type person struct {
		Addr   *address
		Former []address `parquet:",list"`
		Dotted int32     `parquet:"addr.zip"`
	}
	data := write(t, []person{{&address{"Oslo", "1"}, []address{{"Pune", "2"}, {"Lyon", "3"}}, 4}, {}})
	const want = `[{"addr.CITY":"Oslo","former.city":["Pune","Lyon"],"addr.zip":4,"addr.new":null},{"addr.CITY":null,"former.city":[],"addr.zip":0,"addr.new":null}]`
	if got, err := cat(parquet.Rows{Columns: []string{"addr.CITY", "former.city", "addr.zip", "addr.new"}, Optional: []string{"addr.new"}}, data); got != want {
		t.Errorf("got %s, %v", got, err)
	}
	if got, err := cat(parquet.Rows{Optional: []string{"addr.new", "work"}}, data); !strings.HasSuffix(got, `"addr.zip":0,"work":null}]`) {
		t.Errorf("got %s, %v", got, err)
	}
	if got, err := cat(parquet.Rows{Columns: []string{"work.city"}, Optional: []string{"work"}}, data); got != `[{"work.city":null},{"work.city":null}]` {
		t.Errorf("got %s, %v", got, err)
	}
	type flat struct {
		City string   `parquet:"addr.city"`
		Zips []string `parquet:"former.zip"`
	}
	if got, err := sample.Read(parquet.Structs[flat]{}, "a", data); fmt.Sprint(got) != "[{Oslo [2 3]} { []}]" {
		t.Errorf("got %v, %v", got, err)
	}
	refuses(t, parquet.Rows{Columns: []string{"addr.town"}}, data, `no column "addr.town"`)
}

func TestBatches(t *testing.T) {
	type columns struct {
		ID   []int
		Tags [][]string
		Day  []int8
		Soon []*string `parquet:",allowmissing"`
	}
	data := events(t, 7000, parquetgo.MaxRowsPerRowGroup(5000), parquetgo.PageBufferSize(700))
	for size, want := range map[int]string{0: "[4096 902 2000]", 2499: "[2499 2499 2000]", 1 << 30: "[4998 2000]"} {
		in := sample.Input(parquet.Batches[columns]{Size: size}, "day=7/a", data)
		in.Filters = []inputformat.Filter{inputformat.Where("id!=5,1030")}
		var sizes []int
		next := 0
		for batch, err := range in.Records(t.Context()) {
			n := len(batch.ID)
			if sizes = append(sizes, n); err != nil || len(batch.Tags) != n || len(batch.Day) != n || len(batch.Soon) != n {
				t.Fatalf("batch %d: %v", len(sizes), err)
			}
			for i, id := range batch.ID {
				if next == 5 || next == 1030 {
					next++
				}
				if id != next || len(batch.Tags[i]) != id%4 || batch.Day[i] != 7 || batch.Soon[i] != nil {
					t.Fatalf("row %d: %d, %v", next, id, batch.Tags[i])
				}
				next++
			}
		}
		if fmt.Sprint(sizes) != want {
			t.Errorf("size %d: got %v", size, sizes)
		}
	}
	if err := formattest.Check(parquet.Batches[columns]{Size: 4}, "day=7/a", events(t, 40, parquetgo.MaxRowsPerRowGroup(9))); err != nil {
		t.Error(err)
	}
	refuses(t, parquet.Batches[struct{ ID int }]{}, data, "must be a slice")
	refuses(t, parquet.Batches[struct{ ID []int8 }]{}, data, "cannot hold 128")
}
