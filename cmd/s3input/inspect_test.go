package main

import (
	"strings"
	"testing"
)

func TestInspectShowsATablesVersionRowsAndTypes(t *testing.T) {
	iceberg, _ := putTables(t)
	for args, wants := range map[string][]string{
		"s3://lake/delta/orders":                   {"version 4\n id int64\n", "rows 40\n"},
		"--table-version 0 s3://lake/delta/orders": {"version 0\n", "rows 20\n"},
		"--where id<3 s3://lake/delta/orders":      {"rows " + invoke(t, "", "count", "--where", "id<3", "s3://lake/delta/orders").stdout},
		"s3://lake/delta/types":                    {"tiny int8\n", "map<int32, string>\n"},
		iceberg:                                    {" id int64\n", "rows 23\n"},
	} {
		got := invoke(t, "", strings.Fields("inspect "+args)...)
		for _, want := range wants {
			if got.status != 0 || !strings.Contains(squeezed(got.stdout), want) {
				t.Errorf("%s: got\n%s%s\nwant %q", args, got.stdout, got.stderr, want)
			}
		}
	}
}

func TestInspectSuggestsTheFormatOfALog(t *testing.T) {
	srv := lake(t)
	for data, want := range map[string]string{
		"#Version: 1.0\n#Fields: date time sc-status\n2026-03-01\t12:00:05\t200\n":                                                                           "cloudfront",
		`79a5 lake [01/Mar/2026:12:00:05 +0000] 192.0.2.3 - 3E57 REST.GET.OBJECT a.log "GET /a.log HTTP/1.1" 200 - 113 113 7 6 "-" "curl/8" -`:               "s3-access",
		`2026-03-01T12:00:05.000000Z web 192.0.2.3:2817 10.0.0.1:80 0.000073 0.001 0.00005 200 200 0 29 "GET http://a.test:80/ HTTP/1.1" "curl/8" - -`:       "elb",
		"version account-id srcaddr dstaddr log-status\n2 111122223333 192.0.2.3 10.0.0.1 OK\n":                                                              "vpc-flow",
		`{"messageType":"DATA_MESSAGE","owner":"1","logGroup":"g","logStream":"s","logEvents":[{"id":"1","timestamp":1772366405000,"message":"hello"}]}`:     "cloudwatch",
		`{"Records":[{"eventVersion":"1.09","eventID":"7f3a","eventTime":"2026-03-01T12:00:05Z","eventSource":"s3.amazonaws.com","eventName":"GetObject"}]}`: "cloudtrail",

		"2026-03-01T12:00:05Z INFO started\n": "",
		"version name\n2 cart\n":              "",
		"start end\n1 2\n":                    "",
		"date\ttime\n2026-03-01\t12:00:05\n":  "",
		`{"eventVersion":"2.1","eventSource":"aws:s3","eventName":"ObjectCreated:Put"}`:    "",
		`192.0.2.3 - - [01/Mar/2026:12:00:05 +0000] "GET / HTTP/1.1" 200 113 "-" "curl/8"`: "",
	} {
		srv.Put("s3://lake/log", []byte(data))
		_, advice, _ := strings.Cut(invoke(t, "", "inspect", "s3://lake/log").stdout, "use --format ")
		format, _, _ := strings.Cut(advice, "\n")
		if format != want {
			t.Errorf("%s: got %q, want %q", data, format, want)
		}
		if want != "" && invoke(t, "", "count", "--format", format, "s3://lake/log") != (result{stdout: "1\n"}) {
			t.Errorf("%s: --format %s does not read it", data, format)
		}
	}
}

func TestInspectShowsPartitionsAndLaterFaults(t *testing.T) {
	lake(t).Put("s3://lake/e/day=1/hour=2/a.jsonl", []byte("{\"a\":1}\n{bad\n"))
	got := invoke(t, "", "inspect", "s3://lake/e")
	if got.status != 0 || !strings.Contains(got.stdout, "1 record sampled; a later record cannot be read") || !strings.Contains(got.stdout, "partition day, hour\n") {
		t.Errorf("got %+v", got)
	}
}
