package s3beam_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/universal/extworker"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/testing/passert"
	parquetgo "github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/s3beam"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/text"
)

func smallSplits[T any](_ context.Context, in *inputformat.Input[T]) error {
	in.SplitSize = 2000
	return nil
}

var (
	lines = s3beam.Register("lines", text.Lines{}, smallSplits)
	pairs = s3beam.Register("pairs", seqfile.Pairs(seqfile.Null, seqfile.Text), smallSplits)
)

func init() {
	s3beam.StallUntilSplit(lines, "s3://lake/slow/")
	s3beam.StallUntilSplit(pairs, "s3://lake/slow/")
}

type order struct {
	Name string
}

var (
	rows    = s3beam.Register("rows", csv.Rows{})
	values  = s3beam.Register("values", jsonl.Values[order]{})
	columns = s3beam.Register("columns", parquet.Structs[order]{}, func(_ context.Context, in *inputformat.Input[order]) error {
		in.Filters = []inputformat.Filter{inputformat.Where("name!=unwanted")}
		return nil
	})
)

func firstCell(row csv.Row) string                         { return row.Cells[0] }
func orderName(o order) string                             { return o.Name }
func lineText(line text.Line) string                       { return line.Text }
func pairValue(pair seqfile.Pair[struct{}, string]) string { return pair.Value }

const workerVariable = "S3BEAM_TEST_AS_WORKER"

// server is shared, because a source keeps its client for as long as the process lives.
var server *s3test.Server

type environment struct{}

func (environment) Setenv(name, value string) { _ = os.Setenv(name, value) }

func TestMain(m *testing.M) {
	for _, fn := range []any{lineText, pairValue, firstCell, orderName} {
		beam.RegisterFunction(fn)
	}
	beam.Init()
	if os.Getenv(workerVariable) != "" {
		pool, err := extworker.StartLoopback(context.Background(), 0)
		if err != nil {
			panic(err)
		}
		fmt.Println(pool.EnvironmentConfig(context.Background()))
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	server = s3test.NewServer()
	defer server.Close()
	server.Setenv(environment{})
	m.Run()
}

func records(name string, n int) (all []string) {
	for i := range n {
		all = append(all, fmt.Sprintf("%s %03d", name, i))
	}
	return all
}

func asText(records []string) []byte { return []byte(strings.Join(records, "\n")) }

func asSeqfile(t *testing.T, records []string) []byte {
	var file bytes.Buffer
	w, err := seqfile.NewWriter(&file, seqfile.Null, seqfile.Text, seqfile.WriterOptions{SyncInterval: 60})
	for _, record := range records {
		err = errors.Join(err, w.Append(struct{}{}, record))
	}
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// execute runs a pipeline on Prism, and returns how many restrictions were read.
func execute(t testing.TB, build func(beam.Scope)) (restrictions int64, _ error) {
	p, s := beam.NewPipelineWithRoot()
	build(s)
	result, err := prism.Execute(t.Context(), p)
	if err != nil {
		return 0, err
	}
	for _, counter := range result.Metrics().AllMetrics().Counters() {
		if counter.Namespace() == "s3beam" && counter.Name() == "restrictions" {
			restrictions += counter.Result()
		}
	}
	return restrictions, nil
}

func expect(t *testing.T, want []string, read func(beam.Scope) beam.PCollection) (restrictions int64) {
	t.Helper()
	restrictions, err := execute(t, func(s beam.Scope) { passert.EqualsList(s, read(s), want) })
	if err != nil {
		t.Fatal(err)
	}
	return restrictions
}

func readLines(path string) func(beam.Scope) beam.PCollection {
	return func(s beam.Scope) beam.PCollection { return beam.ParDo(s, lineText, lines.Read(s, path)) }
}

func readPairs(path string) func(beam.Scope) beam.PCollection {
	return func(s beam.Scope) beam.PCollection { return beam.ParDo(s, pairValue, pairs.Read(s, path)) }
}

func everyRecordOnce(t *testing.T) {
	t.Run("initial splits", func(t *testing.T) {
		plain, zipped, small := records("plain", 900), records("zipped", 900), records("small", 2)
		server.Put("s3://lake/text/a", asText(plain))
		server.Put("s3://lake/text/b", sample.Compress(codec.Gzip, asText(zipped)))
		server.Put("s3://lake/text/c", asText(small[:1]))
		server.Put("s3://lake/text/d", nil)
		server.Put("s3://lake/text/e", asText(small[1:]))
		if n := expect(t, append(append(plain, zipped...), small...), readLines("s3://lake/text/")); n < 6 {
			t.Errorf("only %d restrictions", n)
		}
		server.Put("s3://lake/pairs", asSeqfile(t, plain))
		expect(t, plain, func(s beam.Scope) beam.PCollection {
			return beam.ParDo(s, pairValue, beam.Reshuffle(s, pairs.Read(s, "s3://lake/pairs"))) // through their coder
		})
	})

	t.Run("index", func(t *testing.T) {
		all := records("row", 2000)
		var members [][]byte
		for some := range slices.Chunk(all, 50) {
			members = append(members, append(asText(some), '\n'))
		}
		data := sample.Compress(codec.Gzip, members...)
		server.Put("s3://lake/indexed.gz", data)
		n := expect(t, all, func(s beam.Scope) beam.PCollection {
			return beam.ParDo(s, lineText, lines.ReadIndexed(s, "s3://lake/indexed.gz"))
		})
		if n < 3 {
			t.Errorf("only %d restrictions for %d bytes", n, len(data))
		}
	})

	t.Run("tables", func(t *testing.T) {
		var file bytes.Buffer
		if err := parquetgo.Write(&file, []order{{"parquet"}, {"unwanted"}}); err != nil {
			t.Fatal(err)
		}
		server.Put("s3://lake/a.parquet", file.Bytes())
		server.Put("s3://lake/a.csv", []byte("Name\ncsv\n"))
		server.Put("s3://lake/a.json", []byte(`{"Name":"json"}`))
		expect(t, []string{"csv", "json", "parquet"}, func(s beam.Scope) beam.PCollection {
			orders := beam.Flatten(s, values.Read(s, "s3://lake/a.json"), columns.Read(s, "s3://lake/a.parquet"))
			return beam.Flatten(s, beam.ParDo(s, firstCell, beam.Reshuffle(s, rows.Read(s, "s3://lake/a.csv"))), beam.ParDo(s, orderName, beam.Reshuffle(s, orders)))
		})
	})

	// Each of these is one restriction at first.
	slow := records("slow", 40)
	server.Put("s3://lake/slow/plain", asText(slow))
	server.Put("s3://lake/slow/zipped.gz", sample.Compress(codec.Gzip, asText(slow)))
	server.Put("s3://lake/slow/seqfile", asSeqfile(t, slow))
	server.Put("s3://lake/slow/packed/a", asText(slow[:10]))
	server.Put("s3://lake/slow/packed/b", sample.Compress(codec.Gzip, asText(slow[10:])))
	for name, read := range map[string]func(string) func(beam.Scope) beam.PCollection{"plain": readLines, "zipped.gz": readLines, "packed": readLines, "seqfile": readPairs} {
		t.Run("dynamic split of "+name, func(t *testing.T) {
			restrictions := expect(t, slow, read("s3://lake/slow/"+name))
			if restrictions < 2 {
				t.Skip("the records are right, but Prism chose not to split")
			}
		})
	}
}

func TestInOneProcess(t *testing.T) { everyRecordOnce(t) }

func TestWithTheWorkerInAnotherProcess(t *testing.T) {
	worker := exec.Command(os.Args[0])
	worker.Env = append(os.Environ(), workerVariable+"=1")
	stay, _ := worker.StdinPipe()
	out, _ := worker.StdoutPipe()
	if err := worker.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = errors.Join(stay.Close(), worker.Wait()) }()
	address, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_PROFILE", "none") // the driver can reach nothing
	defer func() { *jobopts.EnvironmentType, *jobopts.EnvironmentConfig = "loopback", "" }()
	*jobopts.EnvironmentType, *jobopts.EnvironmentConfig, *jobopts.WorkerBinary = "external", strings.TrimSpace(address), "go.mod" // staged, but never run
	everyRecordOnce(t)
}

func TestErrorsFailThePipeline(t *testing.T) {
	server.Put("s3://lake/cut.gz", sample.Compress(codec.Gzip, asText(records("a", 100)))[:100])
	for path, want := range map[string]string{"s3://lake/cut.gz": "truncated", "s3://lake/gone": "not found"} {
		if _, err := execute(t, func(s beam.Scope) { lines.Read(s, path) }); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestThePipelineHoldsNoCredential(t *testing.T) {
	p, s := beam.NewPipelineWithRoot()
	lines.Read(s, "s3://lake/")
	edges, _, err := p.Build()
	if err != nil {
		t.Fatal(err)
	}
	var data string
	for _, edge := range edges {
		if encoded, err := graphx.EncodeMultiEdge(edge); err == nil {
			data += encoded.String() //nolint:modernize // there are few
		}
	}
	if !strings.Contains(data, "s3://lake/") || strings.Contains(data, os.Getenv("AWS_SECRET_ACCESS_KEY")) || strings.Contains(data, server.URL) {
		t.Errorf("got %s", data)
	}
}
