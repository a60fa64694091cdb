package csv_test

import (
	"bytes"
	standard "encoding/csv"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"reflect"
	"slices"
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
	if !reflect.DeepEqual(got, want) || (err == nil) != (wantErr == nil) || err != nil && !errors.Is(err, inputformat.ErrUnsupported) {
		t.Errorf("%v from %.200q:\n got %#v, %v\nwant %#v, %v", reflect.TypeFor[T](), table, got, err, want, wantErr)
	}
}

type forms[F any] struct {
	Plain   F   `csv:",allowmissing"`
	Pointer *F  `csv:",allowmissing"`
	Twice   **F `csv:",allowmissing"`
	Omitted F   `csv:",allowmissing,omitempty"`
}

type everything struct {
	String  forms[string]     `csv:"string,inline"`
	Bool    forms[bool]       `csv:"bool,inline"`
	Float32 forms[float32]    `csv:"float32,inline"`
	Float64 forms[float64]    `csv:"float64,inline"`
	Bytes   forms[[]byte]     `csv:"bytes,inline"`
	Any     forms[any]        `csv:"any,inline"`
	Int     forms[int]        `csv:"int,inline"`
	Int8    forms[int8]       `csv:"int8,inline"`
	Int16   forms[int16]      `csv:"int16,inline"`
	Int32   forms[int32]      `csv:"int32,inline"`
	Int64   forms[int64]      `csv:"int64,inline"`
	Uint    forms[uint]       `csv:"uint,inline"`
	Uint8   forms[grade]      `csv:"uint8,inline"`
	Uint16  forms[uint16]     `csv:"uint16,inline"`
	Uint32  forms[uint32]     `csv:"uint32,inline"`
	Uint64  forms[uint64]     `csv:"uint64,inline"`
	Time    forms[time.Time]  `csv:"time,inline"`
	Addr    forms[netip.Addr] `csv:"addr,inline"`
	Keeper  forms[keeper]     `csv:"keeper,inline"`
	Shouted forms[shouted]    `csv:"shouted,inline"`
	Both    forms[both]       `csv:"both,inline"`
}

func TestCellsConvertAsForCsvutil(t *testing.T) {
	names, err := csvutil.Header(everything{}, "")
	if err != nil || len(names) != 84 {
		t.Fatal(names, err)
	}
	for _, name := range names {
		for _, cell := range cells {
			// These are for numbers and times that csvutil refuses.
			isLenient := slices.Contains([]string{"2026-03-01", "+0", "+7", "1.0", "5.", " 7", "7 "}, cell)
			if !isLenient || strings.HasPrefix(name, "string") {
				agrees[everything](t, [][]string{{name, "other"}, {cell, "x"}})
			}
		}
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
	agrees[**nested](t, table)
}

func TestTimesAsTheirWritersSpellThem(t *testing.T) {
	type row struct{ At time.Time }
	read := func(cell string) ([]row, error) {
		return sample.Read(csv.Structs[row]{Rows: csv.Rows{Header: true}}, "a.csv", []byte("id,at\n1,"+cell+"\n"))
	}
	for cell, want := range map[string]string{
		"2026-03-01":                   "2026-03-01T00:00:00Z",
		"2026-03-01 12:30:00":          "2026-03-01T12:30:00Z",    // DuckDB
		"2026-03-01 12:30:00.25+01":    "2026-03-01T11:30:00.25Z", // DuckDB, with a zone
		"2026-03-01 12:30:00+05:30":    "2026-03-01T07:00:00Z",
		"2026-03-01 12:30:00.000-0100": "2026-03-01T13:30:00Z", // pyarrow
		"2026-03-01 12:30:00Z":         "2026-03-01T12:30:00Z",
		"2026-03-01T12:30:00.000":      "2026-03-01T12:30:00Z",
		"2026-03-01T12:30:00.000Z":     "2026-03-01T12:30:00Z",
		"2026-04-19 23:45:19.123 UTC":  "2026-04-19T23:45:19.123Z", // Athena
		"20260301":                     "2026-03-01T00:00:00Z",
	} {
		if got, err := read(cell); err != nil || got[0].At.UTC().Format(time.RFC3339Nano) != want {
			t.Errorf("%s: got %v, %v", cell, got, err)
		}
	}
	for _, cell := range []string{"", "01/03/2026", "1712120112", "2026-02-30", "2026-03-01 12:30:00 CET"} {
		if got, err := read(cell); !errors.Is(err, inputformat.ErrUnsupported) {
			t.Errorf("%s: got %v, %v", cell, got, err)
		}
	}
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
	type unfillable struct {
		*inner
		IDs []int `csv:",omitempty"`
	}
	for data, rows := range map[string]int{"ids,n\n,1\n2,2\n": 1, "promoted,n\n1,1\n": 0} {
		format := csv.Structs[unfillable]{Rows: csv.Rows{Optional: []string{"ids", "promoted"}}}
		if got, err := sample.Read(format, "a.csv", []byte(data)); len(got) != rows || !errors.Is(err, inputformat.ErrUnsupported) {
			t.Errorf("%q: got %v, %v", data, got, err)
		}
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
