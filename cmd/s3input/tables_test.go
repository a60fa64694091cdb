package main

import (
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/inputformat/inputformat/internal/fakecatalog"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3test"
)

// putTables returns the path of an Iceberg table, and the server.
func putTables(t *testing.T) (string, *s3test.Server) {
	srv, store := lake(t), sample.Unzip(t, "../../delta/testdata/tables.zip", "s3://lake/delta/")
	maps.Copy(store, sample.Unzip(t, "../../iceberg/testdata/tables.zip", "s3://lake/iceberg/"))
	store["s3://lake/tree"], _ = os.ReadFile("../../avro/testdata/tree.avro")
	for url, data := range store {
		if !strings.Contains(url, "/partitions/") {
			srv.Put(url, data)
		}
	}
	path, _ := os.ReadFile("../../iceberg/testdata/orders.path")
	return string(path), srv
}

func TestTablesAndAvro(t *testing.T) {
	iceberg, _ := putTables(t)
	const delta = "s3://lake/delta/orders"
	for args, want := range map[string]result{
		"cat --columns id,coupon --where id=40 " + delta:                           {0, `{"id":40,"coupon":"x"}` + "\n", ""},
		"cat --columns id,old_note --where id=3 " + iceberg:                        {0, `{"id":3,"old_note":"n3"}` + "\n", ""},
		"cat --columns next --where id=3 s3://lake/tree":                           {0, `{"next":null}` + "\n", ""},
		"count --table-version 0 " + delta:                                         {0, "20\n", ""},
		"count --format delta --table-time 2200-01-01 " + delta:                    {0, "40\n", ""},
		"count --format iceberg " + iceberg:                                        {0, "23\n", ""},
		"count --format json " + iceberg:                                           {0, "1\n", ""},
		"count --table-version 0 --allow-missing coupon --where coupon=x " + delta: {0, "0\n", ""},
		"count --table-version 0 --where coupon=x " + delta:                        {1, "", `no column "coupon"`},
		"count --table-version 0 " + iceberg:                                       {1, "", "no snapshot with the id 0"},
		"count --table-time 2000-01-01 " + iceberg:                                 {1, "", "no snapshot as old"},
		"count --format parquet " + delta:                                          {1, "", "to a format that reads tables"},
		"count s3://lake/iceberg/orders":                                           {1, "", ".metadata.json"},
		"count --table-version 0 s3://lake/tree":                                   {1, "", "only for those"},
		"splits --table-version 0 s3://lake/tree":                                  {1, "", "only for those"},
		"cat --changes --after-version 3 --columns id --where id=6 " + delta:       {0, `{"id":6,"_change_type":"delete","_commit_version":4}` + "\n" + `{"id":6,"_change_type":"insert","_commit_version":4}` + "\n", ""},
		"cat --changes --columns _change_type --where id=6 " + iceberg:             {0, `{"_change_type":"insert"}` + "\n", ""},
		"cat --changes --columns _commit_sequence --where id=6 " + delta:           {0, `{"_commit_sequence":4,"_change_type":"insert"}` + "\n", ""},
		"count --changes --after-version 4 " + delta:                               {0, "0\n", ""},
		"count --changes --after-version 5 " + delta:                               {1, "", "do not use --after-version"},
		"count --changes s3://lake/tree":                                           {1, "", "--changes is only for those"},
		"count --after-version 1 " + delta:                                         {2, "", "needs --changes"},
		"count --table-ref main " + iceberg:                                        {0, "23\n", ""},
		"count --table-ref main --format delta " + delta:                           {2, "", "only for --format iceberg"},
		"count --table sales.orders":                                               {2, "", "need --catalog"},
		"count --table-version 0 --splits -":                                       {2, "", "one snapshot already"},
		"count --table-version 0 --table-time 1h " + delta:                         {2, "", "exclude each other"},
	} {
		got := invoke(t, "", strings.Fields(args)...)
		if got.status != want.status || got.stdout != want.stdout || !strings.Contains(got.stderr, want.stderr) {
			t.Errorf("%s: got %+v, want %+v", args, got, want)
		}
	}
	for path, words := range map[string]string{delta: "in a Delta table", iceberg: "struct<town: string, zip: string>", "s3://lake/tree": "list<struct>"} {
		if got := invoke(t, "", "inspect", path); got.status != 0 || !strings.Contains(got.stdout, words) {
			t.Errorf("got %+v, want %s", got, words)
		}
	}
}

// The rests in testdata/v2 were left after three rows of the tables as they are here.
func TestStoredSplitsOfTablesOpen(t *testing.T) {
	putTables(t)
	for name, want := range map[string]string{"delta": "37\n", "iceberg": "20\n"} {
		if got := invoke(t, "", "count", "--splits", filepath.Join("testdata", "v2", name+".jsonl")); got.stdout != want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

// The job may end before it sees that it was cancelled, so one try would prove little.
func TestNoTotalIsPrintedForWhatIsNoTable(t *testing.T) {
	putTables(t)
	for range 200 {
		if got := invoke(t, "", "count", "--table-version", "0", "s3://lake/tree"); got.status != 1 || got.stdout != "" {
			t.Fatalf("got %+v", got)
		}
	}
}

func TestAStateGoesOnWithChangesAndTheirSplitsNeedNoFlag(t *testing.T) {
	putTables(t)
	state := "--state=" + filepath.Join(t.TempDir(), "state")
	invoke(t, "", "count", state, "--table-version=1", "s3://lake/delta/orders")
	if got := invoke(t, "", "cat", state, "s3://lake/delta/orders"); got.status != 1 || !strings.HasSuffix(got.stderr, "use --changes\n") {
		t.Fatalf("got %+v", got)
	}
	followed := invoke(t, "", "cat", state, "--changes", "s3://lake/delta/orders")
	plan := invoke(t, "", "splits", "--changes", "--after-version=1", "s3://lake/delta/orders")
	if got := invoke(t, plan.stdout, "cat", "--splits=-"); got != followed || !strings.Contains(got.stdout, `"_change_type":"delete"`) {
		t.Errorf("got %+v, and with the state %+v", got, followed)
	}
}

func TestATableInACatalog(t *testing.T) {
	path, _ := putTables(t)
	catalog := httptest.NewServer(&fakecatalog.Catalog{Answer: func(int) map[string]any { return map[string]any{"metadata-location": path} }})
	defer catalog.Close()
	table := []string{"--catalog", catalog.URL, "--warehouse", fakecatalog.Warehouse, "--table", fakecatalog.Table}
	if got := invoke(t, "", append([]string{"count"}, table...)...); got.status != 1 || !strings.Contains(got.stderr, "401") {
		t.Errorf("got %+v", got)
	}
	t.Setenv(credentialVariable, fakecatalog.Credential)
	plan := invoke(t, "", append([]string{"splits"}, table...)...)
	if got := invoke(t, plan.stdout, append([]string{"count", "--splits=-"}, table...)...); got.stdout != "23\n" {
		t.Errorf("got %+v, from %+v", got, plan)
	}
}
