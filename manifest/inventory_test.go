package manifest_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/manifest"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

const (
	report     = "s3://reports/b/daily/2026-03-02T01-00Z/"
	allFields  = "Bucket, Key, VersionId, IsLatest, IsDeleteMarker, Size, LastModifiedDate, ETag, StorageClass"
	etagOfA    = "0cc175b9c0f1b6a831c399e269772661"
	etagOfB    = "92eb5ffee6ae2fec3ad71c777531578f"
	withoutAny = "Bucket, Key"
	sized      = "Bucket, Key, Size, ETag"
)

// putInventory stores a report with one file for each list.
func putInventory(put func(string, []byte), dir, format, schema string, lists ...[]byte) {
	var files []string
	for i, list := range lists {
		key := fmt.Sprint("b/daily/data/", i)
		put("s3://reports/"+key, list)
		files = append(files, fmt.Sprintf(`{"key": %q, "size": %d, "MD5checksum": "0"}`, key, len(list)))
	}
	put(dir+"manifest.checksum", []byte(etagOfA+"\n"))
	put(dir+"manifest.json", fmt.Appendf(nil, `{
  "sourceBucket" : "b",
  "destinationBucket" : "arn:aws:s3:::reports",
  "version" : "2016-11-30",
  "fileFormat" : %q,
  "fileSchema" : %q,
  "files" : [ %s ]
}`, format, schema, strings.Join(files, ", ")))
}

// list quotes each cell of rows that have spaces between them, and _ for an empty one.
func list(rows ...string) []byte {
	var csv []byte
	for _, row := range rows {
		csv = fmt.Appendf(csv, "\"%s\"\n", strings.ReplaceAll(strings.ReplaceAll(row, " _ ", "  "), " ", `","`))
	}
	return sample.Compress(codec.Gzip, csv)
}

func inventoried(t *testing.T, format, schema string, lists ...[]byte) (*s3test.Server, *inputformat.Input[text.Line]) {
	srv := s3test.NewServer()
	t.Cleanup(srv.Close)
	srv.Put("s3://b/a b+c%20", []byte("a"))
	srv.Put("s3://b/logs/b", []byte("b"))
	putInventory(srv.Put, report, format, schema, lists...)
	in := &inputformat.Input[text.Line]{Store: srv.Store(), Format: text.Lines{}, Manifest: manifest.Files(report)}
	t.Cleanup(func() { _ = in.Close() })
	return srv, in
}

func TestAnInventoryGivesTheCurrentObjects(t *testing.T) {
	const day = " 2026-03-01T00:00:00.000Z "
	hidden := []string{"b logs/_SUCCESS 0 e", "b logs/_temporary/0/a 1 e", "b logs/ 0 e"}
	for name, c := range map[string]struct {
		format, schema string
		lists          [][]byte
		heads          int64
	}{
		"versions": {"CSV", allFields, [][]byte{
			list("b a+b%2Bc%2520 3 true false 1"+day+etagOfA+" STANDARD", "b a+b%2Bc%2520 2 false false 9"+day+"e STANDARD"),
			list(`b deleted 1 true true _`+day+" ", "b logs%2Fb _ true false 1"+day+etagOfB+" GLACIER_IR"),
		}, 0},
		"sizes":     {"CSV", sized, [][]byte{list(append(hidden, "b a%20b%2Bc%2520 1 "+etagOfA, "b logs/b 1 "+etagOfB)...)}, 0},
		"only keys": {"CSV", withoutAny, [][]byte{list("b a+b%2Bc%2520", "b _hidden", "b logs/", "b logs/b")}, 2},
		"ORC":       {"ORC", "struct<bucket:string>", [][]byte{sample.File(t, "inventory.orc")}, 0},
		"Parquet":   {"Parquet", "message s3.inventory { }", [][]byte{sample.File(t, "inventory.parquet")}, 0},
	} {
		_, in := inventoried(t, c.format, c.schema, c.lists...)
		got, err := sample.All(in)
		if s := in.Stats(); fmt.Sprint(got) != "[{0 a} {0 b}]" || err != nil || s.Heads != c.heads || s.Lists != 0 {
			t.Errorf("%s: got %v, %v, %+v", name, got, err, s)
		}
	}
}

func TestFiltersApplyToAnInventory(t *testing.T) {
	since := inputformat.ModifiedSince(time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC))
	dated := list("b a+b%2Bc%2520 1 "+etagOfA+" 2026-03-01T00:00:00.000Z", "b logs/b 1 "+etagOfB+" 2026-03-02T00:00:00.000Z")
	for _, filter := range []inputformat.Filter{since, inputformat.Include("logs/"), inputformat.Exclude("a*")} {
		_, in := inventoried(t, "CSV", sized+", LastModifiedDate", dated)
		in.Filters = []inputformat.Filter{filter}
		if got, err := sample.All(in); fmt.Sprint(got) != "[{0 b}]" || err != nil {
			t.Errorf("got %v, %v", got, err)
		}
	}
	_, in := inventoried(t, "CSV", sized, list("b logs/b 1 "+etagOfB))
	in.Filters = []inputformat.Filter{since}
	if _, err := sample.All(in); !strings.Contains(fmt.Sprint(err), "when it was modified") {
		t.Errorf("with no times: got %v", err)
	}
}

func TestWhatHasChangedSinceAnInventoryIsAnError(t *testing.T) {
	srv, in := inventoried(t, "CSV", sized, list("b logs/b 1 "+etagOfB))
	srv.Put("s3://b/logs/b", []byte("c"))
	if _, err := sample.All(in); !errors.Is(err, inputformat.ErrChanged) {
		t.Errorf("got %v", err)
	}
	srv.Delete("s3://reports/b/daily/data/0")
	in = &inputformat.Input[text.Line]{Store: in.Store, Format: in.Format, Manifest: in.Manifest, Skip: inputformat.Skip{Missing: true}}
	if _, err := sample.All(in); !errors.Is(err, inputformat.ErrNotFound) {
		t.Errorf("a list that is missing must not be skipped: got %v", err)
	}
}

func TestInventoriesThatAreRefused(t *testing.T) {
	for says, lists := range map[string][]byte{
		"it has _delta_log/":  list("b t/_delta_log/0.json 1 e"),
		"it has _committed_7": list("b t/_committed_7 1 e"),
		"is not URL-encoded":  list("b 100% 1 e"),
		"3 cells":             list("b a 1"),
	} {
		if _, in := inventoried(t, "CSV", sized, lists); !strings.Contains(fmt.Sprint(sample.Drain(in)), says) {
			t.Errorf("got %v, want %s", sample.Drain(in), says)
		}
	}
	if _, in := inventoried(t, "Ion", ""); !strings.Contains(fmt.Sprint(sample.Drain(in)), "as CSV, ORC or Parquet") {
		t.Errorf("got %v", sample.Drain(in))
	}
	for _, other := range []string{"s3://reports/b/daily/2026-03-03T01-00Z/manifest.json", "s3://reports/list"} {
		srv, in := inventoried(t, "CSV", sized, list("b logs/b 1 "+etagOfB))
		putInventory(srv.Put, "s3://reports/b/daily/2026-03-03T01-00Z/", "CSV", sized)
		srv.Put("s3://reports/list", []byte("s3://b/logs/b"))
		in.Manifest = manifest.Files(report, other)
		if err := sample.Drain(in); !strings.Contains(fmt.Sprint(err), "one inventory for each bucket") {
			t.Errorf("%s: got %v", other, err)
		}
	}
}

func TestATableInAnInventoryCanBeLeftOut(t *testing.T) {
	_, in := inventoried(t, "CSV", sized, list("b t/_delta_log/0.json 1 e", "b t/a.parquet 1 e", "b logs/b 1 "+etagOfB))
	in.Filters = []inputformat.Filter{inputformat.Exclude("t")}
	if got, err := sample.All(in); fmt.Sprint(got) != "[{0 b}]" || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func largeInventory(keys int) *inputformat.Input[text.Line] {
	store := memstore.Store{}
	var lists [][]byte
	for first := 0; first < keys; first += 100_000 {
		var csv []byte
		for i := first; i < first+100_000; i++ {
			csv = fmt.Appendf(csv, "\"b\",\"logs/day=%d/part-%09d.gz\",\"70000\",\"%032x\"\n", i/1000, i, i)
		}
		lists = append(lists, sample.Compress(codec.Gzip, csv))
	}
	putInventory(func(url string, data []byte) { store[url] = data }, report, "CSV", sized, lists...)
	return &inputformat.Input[text.Line]{Store: store, Format: text.Lines{}, Manifest: manifest.Files(report)}
}

func TestAnInventoryStreams(t *testing.T) {
	in := largeInventory(300_000)
	var seen, early, late int64
	for _, err := range in.ListStatus(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		seen++
		if seen == 150_000 {
			break // as a reader may at any time
		}
	}
	for _, err := range in.ListStatus(t.Context()) {
		seen++
		switch {
		case err != nil:
			t.Fatal(err)
		case seen == 200_000:
			early = sample.LiveHeap()
		case seen == 400_000:
			late = sample.LiveHeap()
		}
	}
	if seen != 450_000 || late-early > 200_000*16 { // less than a digest of each key would take
		t.Errorf("%d objects, and the heap grew by %d bytes", seen, late-early)
	}
}

func BenchmarkInventory(b *testing.B) {
	for _, keys := range []int{1_000_000, 12_000_000} {
		b.Run(fmt.Sprint(keys), func(b *testing.B) {
			in := largeInventory(keys)
			sample.BenchmarkHeap(b, func() {
				for _, err := range in.Splits(b.Context()) {
					if err != nil {
						b.Fatal(err)
					}
				}
			})
		})
	}
}

func TestDynamoDBExports(t *testing.T) {
	const summary = `{"version":"2020-06-30","exportArn":"arn:aws:dynamodb:us-east-1:1:table/t/export/7","s3Bucket":"old","itemCount":2}`
	for dir, data := range map[string]string{
		"s3://b/old/AWSDynamoDB/7/":  "AWSDynamoDB/7/data/", // where it was written
		"s3://b/copy/AWSDynamoDB/7/": "AWSDynamoDB/7/data/",
		"s3://b/more/AWSDynamoDB/7/": "AWSDynamoDB/data/", // incremental
		"s3://b/renamed/":            "AWSDynamoDB/7/data/",
	} {
		store := memstore.Store{dir + "manifest-summary.json": []byte(summary), dir + "manifest-files.md5": []byte(etagOfA), dir + "_started": nil}
		dataDir := dir + "data/"
		if above, _, isKept := strings.Cut(dir, "AWSDynamoDB/"); isKept {
			dataDir = above + data
		}
		store[dataDir+"other.json.gz"] = []byte("of another export")
		for _, name := range []string{"x", "y"} {
			store[dataDir+name+".json.gz"] = sample.Compress(codec.Gzip, fmt.Appendf(nil, `{"Item":{"id":{"S":%q}}}`, name))
			store[dir+"manifest-files.json"] = fmt.Appendf(store[dir+"manifest-files.json"], `{"itemCount":1,"etag":"e-1","dataFileS3Key":"old/%s%s.json.gz"}`+"\n", data, name)
		}
		for _, name := range []string{"manifest-summary.json", "manifest-files.json", "manifest*"} {
			type item struct {
				Item struct{ ID struct{ S string } }
			}
			in := &inputformat.Input[item]{Store: store, Format: jsonl.Values[item]{}, Manifest: manifest.Files(dir + name)}
			if got, err := sample.All(in); fmt.Sprint(got) != "[{{{x}}} {{{y}}}]" || err != nil {
				t.Errorf("%s%s: got %v, %v", dir, name, got, err)
			}
		}
	}
}
