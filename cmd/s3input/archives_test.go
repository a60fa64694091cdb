package main

import (
	"os"
	"strings"
	"testing"
)

func TestArchivesAndORC(t *testing.T) {
	srv := lake(t)
	for key, path := range map[string]string{"drop.zip": "archive/internal/archivetest/testdata/drop.zip", "drop.tgz": "archive/internal/archivetest/testdata/drop.tar.gz", "hive/000000_0": "orc/internal/orctest/testdata/value.orc"} {
		data, err := os.ReadFile("../../" + path)
		if err != nil {
			t.Fatal(err)
		}
		srv.Put("s3://lake/"+key, data)
	}
	expectOutputs(t, map[string]string{
		"count s3://lake/drop.zip s3://lake/drop.tgz s3://lake/hive/":               "10\n",
		"cat --columns id --where id>2 s3://lake/drop.tgz":                          `{"id":3}` + "\n" + `{"id":"4"}` + "\n",
		"cat --format text --members *.CSV --members b.* s3://lake/drop.zip":        `{"id":3}` + "\nid;city\n4;Pune\n",
		"cat --with-source --members b.* s3://lake/drop.tgz":                        "s3://lake/drop.tgz!/drop/b.jsonl.gz\t0\t0\t" + `{"id":3}` + "\n",
		"cat --format orc --where value<0 --output raw-csv s3://lake/hive/000000_0": "value\n-6\n",
	})
	if got := invoke(t, "", "inspect", "s3://lake/drop.zip", "s3://lake/drop.tgz"); strings.Count(got.stdout, `an archive whose first member is "drop/a.csv": CSV, codec none, 2 records sampled`) != 2 {
		t.Errorf("got %+v", got)
	}
}
