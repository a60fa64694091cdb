package sinktest_test

import (
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/local"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/sink"
	"github.com/inputformat/inputformat/sink/tocsv"
	"github.com/inputformat/inputformat/sink/tojsonl"
	"github.com/inputformat/inputformat/sink/toparquet"
	"github.com/inputformat/inputformat/tabular"
)

// ask runs a peer in a directory. It needs BENCH_PYTHON, a Python that has pyarrow, and duckdb beside that.
func ask(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	python := os.Getenv("BENCH_PYTHON")
	if python == "" {
		t.Skip("it needs duckdb, and BENCH_PYTHON")
	}
	cmd := exec.CommandContext(t.Context(), strings.Replace(program, "python", python, 1), args...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	out, err := cmd.Output()
	must(t, err)
	return strings.TrimSpace(string(out))
}

// sale has the types that pyarrow, DuckDB and Spark all know.
type sale struct {
	ID     int64
	Large  uint64
	Small  *int8
	Score  *float64
	Name   string
	Blob   []byte
	At     time.Time
	Wall   tabular.LocalTime
	Born   *tabular.Date
	Price  tabular.Decimal `parquet:",decimal(9,2)"`
	Amount tabular.Decimal `parquet:",decimal(18,4)"`
	Sum    tabular.Decimal
	Items  []item          `csv:"-"`
	Labels map[string]*int `csv:"-"`
	Day    tabular.Date
	Shop   *string
}

var sales = []sale{
	{
		1, math.MaxUint64, new(int8(-128)), new(-0.1), "a,\"b\"\né", []byte("\x00A"), utc("2026-03-01T12:30:00.000001+01:00"), tabular.LocalTime(utc("1969-12-31T23:59:59.5Z")),
		new(tabular.Date(utc("1901-02-03T00:00:00Z"))), "-12.3", "-99999999999.9999", "-12345678901234567890.000000000000000001",
		[]item{{"x", []string{"t"}}, {"y", nil}}, map[string]*int{"j": nil, "k": new(1)}, tabular.Date(utc("2026-03-01T00:00:00Z")), new("a/b: c"),
	},
	{ID: 2, At: utc("1970-01-01T00:00:00Z"), Wall: tabular.LocalTime(utc("2026-03-01T00:00:00Z")), Items: []item{}, Day: tabular.Date(utc("2026-03-02T00:00:00Z"))},
}

func writeSales(t *testing.T, format sink.Format[sale], compression sink.Compression) (dir string) {
	out := sink.New(t.TempDir(), format, "day", "shop")
	out.Compression = compression
	must(t, writeAll(newLake(t, 1), out, sales...))
	return out.Path
}

func expectLines(t *testing.T, got string, want ...string) {
	t.Helper()
	if got != strings.Join(want, "\n") {
		t.Errorf("the peer reads\n%s\nand not\n%s", got, strings.Join(want, "\n"))
	}
}

func TestPyarrowReadsTheSameValues(t *testing.T) {
	const script = `import pyarrow.dataset as ds
table = ds.dataset('.', partitioning='hive').to_table().sort_by('ID')
print(*table.schema.types, sep='|')
for row in table.to_pylist(): print(*row.values(), sep='|')`
	for _, compression := range []sink.Compression{"", sink.None, sink.Gzip, sink.Zstd} {
		expectLines(t, ask(t, writeSales(t, toparquet.Format[sale]{}, compression), "python", "-c", script),
			"int64|uint64|int8|double|string|binary|timestamp[us, tz=UTC]|timestamp[us]|date32[day]|decimal128(9, 2)|decimal128(18, 4)|decimal128(38, 18)|"+
				"list<element: struct<SKU: string not null, Tags: list<element: string not null>> not null>|map<string, int64 ('Labels')>|string|string",
			`1|18446744073709551615|-128|-0.1|a,"b"`, `é|b'\x00A'|2026-03-01 11:30:00.000001+00:00|1969-12-31 23:59:59.500000|1901-02-03|-12.30|-99999999999.9999|`+
				`-12345678901234567890.000000000000000001|[{'SKU': 'x', 'Tags': ['t']}, {'SKU': 'y', 'Tags': None}]|[('j', None), ('k', 1)]|2026-03-01|a/b: c`,
			`2|0|None|None||None|1970-01-01 00:00:00+00:00|2026-03-01 00:00:00|None|None|None|None|[]|None|2026-03-02|None`)
	}
}

func TestDuckDBReadsTheSameValues(t *testing.T) {
	const types = "ID: bigint, Large: ubigint, Small: tinyint, Score: double, Name: varchar, Blob: varchar, 'At': timestamptz, Wall: timestamp, Born: date, " +
		"Price: 'decimal(9,2)', Amount: 'decimal(18,4)', Sum: varchar"
	for _, c := range []struct {
		format          sink.Format[sale]
		compression     sink.Compression
		from, blob, sum string
	}{
		{toparquet.Format[sale]{}, "", "read_parquet('**/*.parquet')", "Blob", "-12345678901234567890.000000000000000001"},
		{tojsonl.Format[sale]{}, sink.Zstd, "read_ndjson('**/*.jsonl.zst', columns={" + types + "})", "from_base64(Blob)", "-1.2345678901234567e+19"}, // DuckDB takes it through a float
		{tocsv.Format[sale]{}, sink.Gzip, "read_csv('**/*.csv.gz', allow_quoted_nulls=false, types={" + types + "})", "from_base64(Blob)", "-12345678901234567890.000000000000000001"},
	} {
		query := `set timezone = 'UTC'; select ID, Large, Small, Score, to_json(Name), ` + c.blob + `, "At", Wall, Born, Price, Amount, Sum, day, shop from ` + c.from + " order by ID"
		got := ask(t, writeSales(t, c.format, c.compression), "duckdb", "-noheader", "-list", "-c", query)
		expectLines(t, got,
			`1|18446744073709551615|-128|-0.1|"a,\"b\"\né"|\x00A|2026-03-01 11:30:00.000001+00|1969-12-31 23:59:59.5|1901-02-03|-12.30|-99999999999.9999|`+c.sum+`|2026-03-01|a/b: c`,
			`2|0|NULL|NULL|""|NULL|1970-01-01 00:00:00+00|2026-03-01 00:00:00|NULL|NULL|NULL|NULL|2026-03-02|NULL`)
	}
}

type measured struct {
	ID          int64
	Few         *int32
	Unsigned    uint32
	Huge        uint64
	Plain, Rare *float64
	Repeated    float32
	Word, Long  *string
	Is          *bool
	Price, Wide tabular.Decimal `parquet:",decimal(20,2)"`
	Day         tabular.Date
	Scores      []*float64
}

// writeMeasured writes several row groups of what has misled the statistics of writers: NaN, runs of nulls, signs and empty strings.
func writeMeasured(t *testing.T) (dir string) {
	out := sink.New(t.TempDir(), toparquet.Format[measured]{})
	_, err := write(newLake(t, 1), out, inputformat.Tuning{Memory: 8 << 20, Workers: 1}, 30_000, func(i int) measured {
		random := rand.New(rand.NewPCG(uint64(i), 1))
		few, x := random.IntN(7)-3, random.NormFloat64()
		m := measured{ID: int64(i), Unsigned: random.Uint32(), Huge: uint64(few), Repeated: float32(few), Day: tabular.Date(time.Unix(int64(few+i/9000)*86400, 0).UTC())}
		if i%9000 == 77 {
			x, m.Repeated = math.NaN(), float32(math.NaN())
		}
		if i/4000%3 > 0 && few != 0 {
			m.Few, m.Plain, m.Rare, m.Is, m.Scores = new(int32(few)), &x, new(math.Copysign(0, x)), new(i > 20_000), []*float64{nil, &x}
			m.Word, m.Long = new([]string{"", "é", "z", "a"}[random.IntN(4)]), new(strings.Repeat("x", random.IntN(300)))
			m.Price, m.Wide = tabular.Decimal(tabular.Text(int64(few))), tabular.Decimal(tabular.Text(random.Int64N(1e17)-5e16))
		}
		return m
	})
	must(t, err)
	return out.Path
}

func TestStatisticsAreRight(t *testing.T) {
	const script = `import glob, pyarrow as pa, pyarrow.compute as pc, pyarrow.parquet as pq
file, bounded, unbounded = pq.ParquetFile(glob.glob('*.parquet')[0]), 0, set()
for g in range(file.num_row_groups):
    for c, values in enumerate(file.read_row_group(g).columns):
        stats, name = file.metadata.row_group(g).column(c).statistics, file.schema_arrow.names[c]
        if pa.types.is_list(values.type):
            values = pc.list_flatten(values)
        else:
            assert stats.null_count == values.null_count, (g, name)
        if stats.has_min_max:
            bounded += 1
            assert (stats.min, stats.max) == tuple(pc.min_max(values).as_py().values()), (g, name, stats)
            assert not (pa.types.is_floating(values.type) and pc.any(pc.is_nan(values)).as_py()), (g, name)
        elif values.null_count < len(values):
            unbounded.add(name)
print(file.num_row_groups > 5, bounded > 60, *sorted(unbounded))`
	expectLines(t, ask(t, writeMeasured(t), "python", "-c", script), "True True Long Plain Repeated Scores")
}

func TestOurReaderPrunesOurFilesRightly(t *testing.T) {
	dir := writeMeasured(t)
	read := func(filters ...inputformat.Filter) []measured {
		all, err := sample.All(&inputformat.Input[measured]{Store: local.Store{}, Format: parquet.Structs[measured]{}, Paths: []string{dir}, Filters: filters})
		must(t, err)
		return all
	}
	all := read()
	for condition, holds := range map[string]func(measured) bool{
		"Few is null":                func(m measured) bool { return m.Few == nil },
		"Huge > 9223372036854775807": func(m measured) bool { return m.Huge > math.MaxInt64 },
		"Plain < -3":                 func(m measured) bool { return m.Plain != nil && *m.Plain < -3 },
		"Repeated = -3":              func(m measured) bool { return m.Repeated == -3 },
		"Rare = 0":                   func(m measured) bool { return m.Rare != nil },
		"Word > 'z'":                 func(m measured) bool { return m.Word != nil && *m.Word > "z" },
		"Wide < 0":                   func(m measured) bool { return strings.HasPrefix(string(m.Wide), "-") },
	} {
		want := slices.DeleteFunc(slices.Clone(all), func(m measured) bool { return !holds(m) })
		if got := read(inputformat.Where(condition)); len(got) != len(want) || len(want) == 0 {
			t.Errorf("%s gives %d rows, and not %d", condition, len(got), len(want))
		}
	}
}
