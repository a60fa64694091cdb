// Package arrowtest_test has the tests of package toarrow. Those read every table, whose modules would otherwise be in each user's go.sum.
package arrowtest_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"go.uber.org/goleak"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/archive"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/orc"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/toarrow"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

const (
	ofORC, ofParquet = "../../../orc/internal/orctest/testdata/", "../../../parquet/testdata/writers/"
	mixed            = ofORC + "mixed.parquet"
)

type input = inputformat.Input[arrow.RecordBatch]

func inputOf(format toarrow.Batches, path string, where ...string) *input {
	in := sample.Input(format, "day=7/a", must(os.ReadFile(path)))
	for _, condition := range where {
		in.Filters = append(in.Filters, inputformat.Where(condition))
	}
	return in
}

func streamOf(t *testing.T, in *input) []byte {
	t.Helper()
	r, err := toarrow.NewReader(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Release()
	var stream bytes.Buffer
	w := ipc.NewWriter(&stream, ipc.WithSchema(r.Schema()))
	for r.Next() {
		must(0, w.Write(r.RecordBatch()))
	}
	if err := errors.Join(r.Err(), w.Close()); err != nil {
		t.Fatal(err)
	}
	return stream.Bytes()
}

// TestPyarrowReadsTheBatchesBackEqual has testdata/compare.py hold each stream against pyarrow's own reading of a file.
func TestPyarrowReadsTheBatchesBackEqual(t *testing.T) {
	python := os.Getenv("BENCH_PYTHON")
	if python == "" {
		t.Skip("it needs BENCH_PYTHON, a Python that has pyarrow")
	}
	dir, args := t.TempDir(), []string{"-B", "testdata/compare.py"}
	compare := func(how string, in *input, truth string) {
		stream := filepath.Join(dir, fmt.Sprint(len(args)))
		must(0, os.WriteFile(stream, streamOf(t, in), 0o600))
		args = append(args, how, stream, truth)
	}
	for _, path := range []string{mixed, ofParquet + "decimals.arrow-fixed.parquet", ofParquet + "flat.duckdb-v1.parquet", ofParquet + "null-type.parquet"} {
		compare("exactly", inputOf(toarrow.Batches{Files: parquet.Files{}, Size: 700}, path), path)
	}
	for _, path := range []string{ofParquet + "types.arrow.parquet", ofParquet + "nested.spark-v2.parquet"} {
		compare("values", inputOf(toarrow.Batches{Files: parquet.Files{}}, path), path)
	}
	compare("exactly", inputOf(toarrow.Batches{Files: orc.Files{}}, ofORC+"mixed.spark-zlib.orc"), ofORC+"mixed.spark-zlib.orc")

	lake, table := sample.Unzip(t, "../../../internal/meaning/testdata/table.zip", "s3://lake/"), filepath.Join(dir, "t.parquet")
	must(0, os.WriteFile(table, lake["s3://lake/t.parquet"], 0o600))
	for path, files := range map[string]tabular.Files{"t.avro": avro.Files{}, "t.orc": orc.Files{}, "delta/": delta.Files{}, "iceberg/": iceberg.Files{}} {
		compare("values", &input{Store: lake, Format: toarrow.Batches{Files: files}, Paths: []string{"s3://lake/" + path}}, table)
	}
	if out, err := exec.CommandContext(t.Context(), python, args...).CombinedOutput(); err != nil || string(out) != "11 equal\n" {
		t.Errorf("%v\n%.3000s", err, out)
	}
}

// printed returns all the batches of an input as JSON.
func printed(t *testing.T, in *input) (string, error) {
	var text bytes.Buffer
	r, err := toarrow.NewReader(t.Context(), in)
	if err != nil {
		return "", err
	}
	defer r.Release()
	for r.Next() {
		must(0, array.RecordToJSON(r.RecordBatch(), &text))
	}
	return strings.TrimSpace(text.String()), r.Err()
}

func schemaOf(fields ...any) *arrow.Schema {
	var all []arrow.Field
	for i := 0; i < len(fields); i += 2 {
		all = append(all, arrow.Field{Name: fields[i].(string), Type: fields[i+1].(arrow.DataType), Nullable: true})
	}
	return arrow.NewSchema(all, nil)
}

func TestASchemaConvertsWhatFits(t *testing.T) {
	numbers, text := arrow.PrimitiveTypes, arrow.BinaryTypes.String
	for _, c := range []struct {
		column string
		to     arrow.DataType
		want   string // of the row 201, or the error
	}{
		{"ID", numbers.Int16, "-297"}, {"id", text, `"-297"`}, {"id", numbers.Int8, `"-297" does not fit int8`}, {"id", numbers.Uint64, "does not fit uint64"},
		{"price", &arrow.Decimal128Type{Precision: 20, Scale: 4}, `"-2.2"`}, {"price", &arrow.Decimal256Type{Precision: 50, Scale: 1}, `"-2.2"`},
		{"price", &arrow.Decimal128Type{Precision: 20}, "does not fit decimal(20, 0)"}, {"price", &arrow.Decimal128Type{Precision: 2, Scale: 2}, "does not fit"},
		{"at", &arrow.TimestampType{Unit: arrow.Nanosecond}, `"2026-04-01T03:21:00.001"`}, {"at", &arrow.TimestampType{Unit: arrow.Second}, "does not fit timestamp[s]"},
		{"addr", arrow.StructOf(schemaOf("ZIP", text).Fields()...), `{"ZIP":"4"}`}, {"addr", arrow.StructOf(schemaOf("zap", text).Fields()...), `no field "zap"`},
		{"id", numbers.Float32, "-297"}, {"widths", numbers.Float64, "3"}, {"single", numbers.Float64, "0.20000000298023224"}, {"price", numbers.Float64, "-2.2"},
		{"blob", &arrow.FixedSizeBinaryType{ByteWidth: 3}, "no column is converted"}, {"items", arrow.LargeListOf(text), "no column is converted"},
		{"addr.zip", numbers.Int64, "4"}, {"text", arrow.ListOf(text), "does not fit list"},
	} {
		got, err := printed(t, inputOf(toarrow.Batches{Files: parquet.Files{}, Schema: schemaOf(c.column, c.to)}, mixed, "id=-297"))
		if isRefused := errors.Is(err, inputformat.ErrUnsupported) && strings.Contains(err.Error(), c.want); got != `{"`+c.column+`":`+c.want+"}" && !isRefused {
			t.Errorf("%s as %v: got %s, %v", c.column, c.to, got, err)
		}
	}
	for schema, says := range map[*arrow.Schema]string{
		arrow.NewSchema([]arrow.Field{{Name: "nothing", Type: text}}, nil):              "not Nullable",
		schemaOf("addr", arrow.StructOf(arrow.Field{Name: "zip", Type: numbers.Int32})): "not Nullable",
		schemaOf("blob", text): "not UTF-8", schemaOf("widths", numbers.Float64): "does not fit float64",
	} {
		if _, err := printed(t, inputOf(toarrow.Batches{Files: parquet.Files{}, Schema: schema}, mixed)); !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("%v: got %v", schema, err)
		}
	}
}

func TestATimeOutsideTheDayIsRefused(t *testing.T) {
	if _, err := printed(t, inputOf(toarrow.Batches{Files: parquet.Files{}}, ofParquet+"negative-times.parquet")); !strings.Contains(fmt.Sprint(err), "does not fit time") {
		t.Errorf("got %v", err)
	}
}

func TestATimestampThatDoesNotFitNamesItsUnit(t *testing.T) {
	format := toarrow.Batches{Files: orc.Files{}, Choice: tabular.Choice{Columns: []string{"instant"}}}
	_, err := printed(t, inputOf(format, ofORC+"times.arrow.orc"))
	remedies := inputformat.Remedies(err)
	if len(remedies) != 1 || remedies[0].Field != "TimeUnit" {
		t.Fatalf("got %v", err)
	}
	format.TimeUnit = remedies[0].Value.(time.Duration)
	if got, err := printed(t, inputOf(format, ofORC+"times.arrow.orc")); !strings.HasSuffix(got, `"9999-12-31T23:59:59.999999Z"}`) {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAUnionIsJSON(t *testing.T) {
	batches, err := sample.All(inputOf(toarrow.Batches{Files: orc.Files{}}, ofORC+"union.orc"))
	if err != nil {
		t.Fatal(err)
	}
	name, _ := batches[0].Schema().Field(1).Metadata.GetValue("ARROW:extension:name")
	if got := batches[0].Column(1).String(); got != `["7" "\"a\"" (null) "[1.5]" "-1"]` || name != "arrow.json" {
		t.Errorf("got %s, named %q", got, name)
	}
}

func TestFilesOfOtherSchemasNeedOne(t *testing.T) {
	store := memstore.Store{"mem://b/day=1/a": must(os.ReadFile(ofORC + "iceberg.orc")), "mem://b/day=2/b": must(os.ReadFile(ofORC + "blooms.orc"))}
	format := toarrow.Batches{Files: orc.Files{}}
	newInput := func() *input {
		return &input{Store: store, Format: format, Paths: []string{"mem://b/"}, Filters: []inputformat.Filter{inputformat.Where("id<2")}}
	}
	const says = `mem://b/day=2/b: unsupported data: this has no further column, where mem://b/day=1/a has "key" of utf8; to give all files one schema, set Schema`
	if _, err := printed(t, newInput()); fmt.Sprint(err) != says {
		t.Errorf("got %v", err)
	}
	format.Schema, format.Optional = schemaOf("clock", arrow.FixedWidthTypes.Time64ns, "day", arrow.PrimitiveTypes.Int8), []string{"clock"}
	if got, err := printed(t, newInput()); got != `{"clock":"01:00:00.000001","day":1}`+"\n"+`{"clock":null,"day":2}` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAReaderWithNoRowsHasTheFilesSchema(t *testing.T) {
	format := toarrow.Batches{Files: orc.Files{}}
	wrapped := inputOf(format, ofORC+"blooms.orc", "id<0")
	wrapped.Format = archive.Of(format)
	for _, in := range []*input{wrapped, inputOf(format, ofORC+"no-rows.orc"), inputOf(format, ofORC+"blooms.orc", "id<0"), inputOf(format, ofORC+"blooms.orc", "day=8")} {
		r := must(toarrow.NewReader(t.Context(), in))
		if r.Next() || r.Err() != nil || !r.Schema().Equal(schemaOf("id", arrow.PrimitiveTypes.Int64)) {
			t.Errorf("got %v, %v", r.Schema(), r.Err())
		}
		r.Release()
	}
}

func TestReleaseEndsTheRead(t *testing.T) {
	r := must(toarrow.NewReader(t.Context(), inputOf(toarrow.Batches{Files: parquet.Files{}, Size: 10}, mixed)))
	r.Retain()
	r.Release()
	r.Next() // the batch that NewReader has read
	if !r.Next() || r.RecordBatch().NumRows() != 10 {
		t.Errorf("got %v", r.Err())
	}
	r.Release() // TestMain looks for goroutines that are left
}

func TestAnyCutAndAnyCheckpointGiveEachBatchOnce(t *testing.T) {
	asText := inputformat.Map(toarrow.Batches{Files: orc.Files{}, Size: 5}, func(batch *arrow.RecordBatch, text *string) error {
		*text = fmt.Sprint(*batch)
		return nil
	})
	if err := formattest.Check(asText, "a.orc", must(os.ReadFile(ofORC+"blooms.orc"))); err != nil {
		t.Error(err)
	}
}
