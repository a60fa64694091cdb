package csv_test

import (
	"bytes"
	standard "encoding/csv"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/jszwec/csvutil"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/internal/sample"
)

type (
	keeper  struct{ Cell []byte }
	shouted string
	both    string
	grade   uint8
)

func (k *keeper) UnmarshalCSV(cell []byte) error { k.Cell = cell; return nil }
func (b *both) UnmarshalCSV([]byte) error        { *b = "csv"; return nil }
func (b *both) UnmarshalText([]byte) error       { *b = "text"; return nil }

func (s *shouted) UnmarshalText(cell []byte) error {
	*s = shouted(bytes.ToUpper(cell))
	if len(cell) > 20 {
		return errors.New("too long")
	}
	return nil
}

var cells = append(strings.Fields(`0 -0 +0 7 +7 -7 007 +-7 --7 + - 127 128 -128 -129 255 256 32768 65536 2147483648 4294967296 999999999999999999 9223372036854775807
	9223372036854775808 -9223372036854775808 -9223372036854775809 18446744073709551615 18446744073709551616 000000000000000000000000001 1_0 0x10 1.0 5. .5 -.5 . 1.2.3
	0.1 123456.78901234 0.00000000000001 1234567890123.456 1e3 1e400 3.5e38 7.038531e-26 0x1p-2 Inf -inf true T False yes AQID AQ== AQ 2026-03-01T00:00:00Z 2026-03-01
	192.0.2.1 Zürich "quoted" a,b`), "", " ", " 7", "7 ", "two\nlines", strings.Repeat("long", 100))

// agrees reads one table with both, up to the first error.
func agrees[T any](t *testing.T, table [][]string) {
	t.Helper()
	var text bytes.Buffer
	if err := standard.NewWriter(&text).WriteAll(table); err != nil {
		t.Fatal(err)
	}
	got, err := sample.Read(csv.Structs[T]{Rows: csv.Rows{Header: true}}, "a.csv", text.Bytes())
	reference, wantErr := csvutil.NewDecoder(standard.NewReader(&text))
	var want []T
	for wantErr == nil && len(want) < len(table)-1 {
		var row T
		if wantErr = reference.Decode(&row); wantErr == nil {
			want = append(want, row)
		}
	}
	if !reflect.DeepEqual(got, want) || (err == nil) != (wantErr == nil) || err != nil && !errors.Is(err, inputformat.ErrCorrupt) {
		t.Errorf("%v from %.200q:\n got %#v, %v\nwant %#v, %v", reflect.TypeFor[T](), table, got, err, want, wantErr)
	}
}

func convertsAlike[F any](t *testing.T) {
	type (
		plain   struct{ V F }
		pointer struct{ V *F }
		twice   struct{ V **F }
		omitted struct {
			V F `csv:",omitempty"`
		}
	)
	for _, cell := range cells {
		table := [][]string{{"V", "other"}, {cell, "x"}}
		agrees[plain](t, table)
		agrees[pointer](t, table)
		agrees[twice](t, table)
		agrees[omitted](t, table)
	}
}

func TestCellsConvertAsForCsvutil(t *testing.T) {
	for _, test := range []func(*testing.T){
		convertsAlike[string], convertsAlike[bool], convertsAlike[float32], convertsAlike[float64], convertsAlike[[]byte], convertsAlike[any],
		convertsAlike[int], convertsAlike[int8], convertsAlike[int16], convertsAlike[int32], convertsAlike[int64],
		convertsAlike[uint], convertsAlike[grade], convertsAlike[uint16], convertsAlike[uint32], convertsAlike[uint64],
		convertsAlike[time.Time], convertsAlike[time.Duration], convertsAlike[netip.Addr], convertsAlike[keeper], convertsAlike[shouted], convertsAlike[both],
	} {
		test(t)
	}
}

type (
	Place struct {
		City string
		Zip  *int `csv:"zip"`
		Note int  `csv:"note,omitempty"`
	}
	Named struct {
		Name  string
		Rival string
		Won   string `csv:"Tagged"`
	}
	Other struct{ Rival, Tagged, Deep string }
	inner struct{ Promoted string }
	Count int

	nested struct {
		Named
		*Other
		inner
		Count
		Deep    string
		Home    Place  `csv:"home_,inline"`
		Work    *Place `csv:"work_,inline"`
		Skipped string `csv:"-"`
		Lone    *struct {
			N  int                 `csv:"n,omitempty"`
			In struct{ X *string } `csv:"in_,inline"`
		} `csv:"lone_,inline"`
		Only *struct {
			N int `csv:"only,omitempty"`
		} `csv:",inline"`
		private string //nolint:unused // it must be passed over
	}
)

func TestTagsMeanWhatTheyDoForCsvutil(t *testing.T) {
	header, err := csvutil.Header(nested{}, "")
	if err != nil {
		t.Fatal(err)
	}
	table, random := [][]string{append(header, "Rival", "Skipped", "-", "private")}, rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var row []string
		for _, name := range table[0] {
			cell := fmt.Sprint(random.IntN(1000))
			if name != "Count" && random.IntN(2) == 0 {
				cell = ""
			}
			row = append(row, cell)
		}
		table = append(table, row)
	}
	agrees[nested](t, table)
	agrees[*nested](t, table)
	agrees[**nested](t, table)
}

func TestAnUnfitCellSaysWhereAndWhatHelps(t *testing.T) {
	type order struct {
		ID int `csv:"id"`
	}
	for data, says := range map[string]string{
		"id,n\n1,1\nx\x1b,2\n": `line 3: column "id": int cannot hold "x\x1b"`,
		"id,n\n1,1\n,2\n":      "omitempty",
	} {
		if got, err := sample.Read(csv.Structs[order]{}, "a.csv", []byte(data)); len(got) != 1 || !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestAFieldThatNoCellFillsIsNoDamage(t *testing.T) {
	_, ofType := sample.Read(csv.Structs[struct{ ID []int }]{}, "a.csv", []byte("id\n1\n"))
	_, ofPlace := sample.Read(csv.Structs[struct{ *inner }]{}, "a.csv", []byte("promoted\n1\n"))
	if !errors.Is(ofType, inputformat.ErrUnsupported) || !errors.Is(ofPlace, inputformat.ErrUnsupported) {
		t.Errorf("got %v and %v", ofType, ofPlace)
	}
}

func TestCellsAreNotAllocatedOneByOne(t *testing.T) {
	type row struct {
		ID         int
		Name, City string
		Price      *float64
		Note       *string
		Paid       bool
		At         time.Time
		Until      *time.Time
	}
	const rows = 20_000
	data := "id,name,city,price,note,paid,at,until\n" + strings.Repeat("1,Ann,Lyon,2.50,\"a \"\"b\"\"\",true,2026-03-01T00:00:00Z,2026-03-02T00:00:00Z\n", rows)
	in := sample.Input(csv.Structs[row]{}, "a.csv", []byte(data))
	perRow := testing.AllocsPerRun(2, func() {
		if err := sample.Drain(in); err != nil {
			t.Fatal(err)
		}
	}) / rows
	if perRow > 0.5 {
		t.Errorf("%.2f allocations for a row of 8 cells", perRow)
	}
}
