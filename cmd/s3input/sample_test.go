package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/sample"
)

// sampled returns the numbers of the rows, each of which must come once.
func sampled(t *testing.T, n int, args ...string) (ids []int, stderr string) {
	t.Helper()
	got := invoke(t, "", append([]string{"cat", "--sample", strconv.Itoa(n)}, args...)...)
	for line := range strings.Lines(got.stdout) {
		id, _ := strconv.Atoi(regexp.MustCompile(`\d+`).FindString(line))
		ids = append(ids, id)
	}
	slices.Sort(ids)
	if got.status != 0 || len(slices.Compact(slices.Clone(ids))) != len(ids) {
		t.Fatalf("%v: got %v, %s", args, ids, got.stderr)
	}
	return ids, got.stderr
}

func TestASampleIsSpreadAndFetchesLittle(t *testing.T) {
	const rows, n = 400_000, 20
	type row struct {
		ID    int
		Noise string
	}
	srv, random := lake(t), rand.New(rand.NewPCG(1, 2))
	var lines, table bytes.Buffer
	columns := parquet.NewGenericWriter[row](&table, parquet.MaxRowsPerRowGroup(rows/n), parquet.PageBufferSize(16<<10))
	for i := range rows {
		r := row{1_000_000 + i, fmt.Sprintf("%016x%016x%016x", random.Uint64(), random.Uint64(), random.Uint64())}
		fmt.Fprintf(&lines, `{"id":%d,"noise":%q}`+"\n", r.ID, r.Noise)
		_, _ = columns.Write([]row{r})
	}
	_ = columns.Close()
	srv.Put("s3://lake/one/a.jsonl", lines.Bytes())
	srv.Put("s3://lake/parquet/a", table.Bytes())
	for i, part := range slices.Collect(slices.Chunk(lines.Bytes(), lines.Len()/25)) {
		srv.Put(fmt.Sprintf("s3://lake/gzip/%02d", i), sample.Compress(codec.Gzip, part))
	}
	for _, dir := range []string{"one", "parquet", "gzip"} {
		srv.ResetStats()
		ids, stderr := sampled(t, n, "s3://lake/"+dir)
		quarters := map[int]int{}
		for _, id := range ids {
			quarters[(id-1_000_000)*4/rows]++
		}
		if fetched := srv.Stats().Bytes; len(ids) != n || min(quarters[0], quarters[1], quarters[2], quarters[3]) < 2 || fetched > int64(lines.Len())/map[string]int64{"one": 20, "parquet": 3, "gzip": 5}[dir] || stderr != "" {
			t.Errorf("%s: got %v from %d bytes, %s", dir, ids, fetched, stderr)
		}
	}
}

func TestASampleIsAsLargeAsCanBe(t *testing.T) {
	srv := lake(t)
	for i := range 100 {
		srv.Put(fmt.Sprint("s3://lake/many/", i), fmt.Appendln(nil, i))
		srv.Put(fmt.Sprint("s3://lake/many/empty", i), nil)
	}
	srv.Put("s3://lake/uneven/a", []byte("1000 "+strings.Repeat("x", 100_000)))
	srv.Put("s3://lake/uneven/b", numbers(99))
	srv.Put("s3://lake/one.gz", sample.Compress(codec.Gzip, numbers(100)))
	for _, path := range []string{"many", "uneven", "one.gz"} {
		for _, n := range []int{1, 7, 99, 100, 5000} {
			ids, stderr := sampled(t, n, "s3://lake/"+path)
			if isFromTheTop := path == "one.gz" && 1 < n && n < 100; len(ids) != min(n, 100) || n < 100 && isFromTheTop != strings.Contains(stderr, "first rows") {
				t.Errorf("%d of %s: got %d, %s", n, path, len(ids), stderr)
			}
		}
	}
	for _, flags := range []string{"--sample 0", "--sample 1 --limit 1", "--sample 1 --state s", "--sample 1000001"} {
		if got := invoke(t, "", strings.Fields("cat s3://lake/many "+flags)...); got.status != exitUsage {
			t.Errorf("%s: got %+v", flags, got)
		}
	}
}

func TestASampleOfMoreObjectsThanItKeeps(t *testing.T) {
	srv := lake(t)
	for i := range 100 {
		srv.Put(fmt.Sprintf("s3://lake/many/%02d", i), []byte("x"))
	}
	in := sample.Input[line](nil, "", nil)
	in.Store, in.Paths = srv.Store(), []string{"s3://lake/many/"}
	objects, err := someObjects(t.Context(), in, 10)
	if len(objects) != 10 || err != nil || objects[0].URL > "s3://lake/many/30" || objects[9].URL < "s3://lake/many/70" {
		t.Errorf("got %v, %v", objects, err)
	}
}
