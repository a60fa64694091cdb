package main

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestLogsByName(t *testing.T) {
	srv := lake(t)
	const event = `{"messageType":"DATA_MESSAGE","logGroup":"g","logEvents":[{"message":"m"}]}`
	for format, c := range map[string]struct{ data, columns, want string }{
		"cloudfront": {"#Fields: date cs(Referer)\n2026-03-01\t-\n", "date,cs(Referer)", "2026-03-01,"},
		"vpc-flow":   {"srcport action\n22 ACCEPT\n", "action,dt", "ACCEPT,7"},
		"s3-access":  {`o b [01/Mar/2026:10:00:00 +0000] - - r op k "GET /" 200 - 1 1 1 1 "-" "a "b"" -`, "user_agent,tls_version", `"a ""b""",`},
		"elb":        {`2026-03-01T12:00:05.0Z web 192.0.2.3:1 - -1 -1 -1 503 0 0 0 "- - - "`, "client:port", "192.0.2.3:1"},
		"cloudwatch": {event, "logGroup,message", "g,m"},
		"cloudtrail": {`{"Records":[{"userIdentity":{"arn":"u"}}]}`, "userIdentity.arn", "u"},
	} {
		url := "s3://lake/" + format + "/dt=7/2026/03/01/log"
		srv.Put(url, []byte(c.data))
		srv.Put(strings.Replace(url, "/01/", "/02/", 1), []byte("not to be read"))
		flags := " --format " + format + " --dates ..2026-03-01 s3://lake/" + format
		expectOutputs(t, map[string]string{"cat --output csv --columns " + c.columns + flags: c.columns + "\n" + c.want + "\n", "count" + flags: "1\n"})
		if got := invoke(t, "", strings.Fields("cat --with-partitions"+flags)...); !strings.HasSuffix(got.stdout, `,"dt":"7"}`+"\n") {
			t.Errorf("%s: got %+v", format, got)
		}
		got := invoke(t, "", strings.Fields("cat --columns mistyped"+flags)...)
		if got.status != exitFailed || !strings.Contains(got.stderr, `no column "mistyped"`) || logs[format].hasLines && got.stdout != "" {
			t.Errorf("%s: got %+v", format, got)
		}
	}
	for _, flags := range []string{"--dates=", "--dates ..", "--dates 2026-13", "--record-start (", "--format elb --separator ,", "--output xml"} {
		if got := invoke(t, "", strings.Fields("cat s3://lake/t "+flags)...); got.status != exitUsage {
			t.Errorf("%s: got %+v", flags, got)
		}
	}
}

func TestDatesInATable(t *testing.T) {
	putTables(t)
	if got := invoke(t, "", "count", "--dates", "2026", "s3://lake/delta/orders"); got.status != exitFailed || !strings.Contains(got.stderr, "no path has directories") {
		t.Errorf("got %+v", got)
	}
}

func TestRecordsOfSeveralLines(t *testing.T) {
	lake(t).Put("s3://lake/app", []byte("1 failed\n\tat a\n2 done\n"))
	expectOutputs(t, map[string]string{
		`count --record-start ^\d --split-size 3 s3://lake/app`: "2\n",
		`cat --record-start ^\d --output json s3://lake/app`:    `{"text":"1 failed\n\tat a"}` + "\n" + `{"text":"2 done"}` + "\n",
	})
}

func TestListingShowsDirectories(t *testing.T) {
	srv := lake(t)
	for _, key := range []string{"d/a/1", "d/b.txt", "d/c\x1b/deep/1", "d/_hidden/1", "d/_k=1/1", "d/empty/", "only/x/1"} {
		srv.Put("s3://lake/"+key, nil)
	}
	urls := func(keys string) string {
		return regexp.MustCompile(`(\S+) ?`).ReplaceAllString(keys, "s3://lake/$1\n")
	}
	const ls = "ls --recursive=false --urls "
	expectOutputs(t, map[string]string{
		ls + "s3://lake/d":                                   urls(`d/_k=1/ d/a/ d/b.txt d/c\x1b/ d/empty/`),
		ls + "s3://lake/d --hidden --exclude [bce]*":         urls(`d/_hidden/ d/_k=1/ d/a/`),
		ls + "s3://lake/only/ s3://lake/t/":                  urls("only/x/ t/a.log t/sub/"),
		ls + "s3://lake/only s3://lake/o*/ s3://lake/only/x": urls("only/x/ only/x/1"),
		ls + "s3://lake/o*/":                                 urls("only/x/"),
		ls + "s3://lake":                                     urls("d/ only/ t/"),
		"ls --urls s3://lake/only":                           urls("only/x/1"),
		"ls --recursive=false s3://lake/only":                strings.Repeat(" ", 30) + "DIR s3://lake/only/x/\n",
	})
	if got := invoke(t, "", "cat", "--recursive=false", "s3://lake/only"); got.status != 0 || !strings.Contains(got.stderr, "leaves out the subdirectories") {
		t.Errorf("got %+v", got)
	}
	idle := []string{"count", "--recursive=false", "--state", filepath.Join(t.TempDir(), "state"), "s3://lake/t"}
	invoke(t, "", idle...)
	if got := invoke(t, "", idle...); got != (result{stdout: "0\n"}) {
		t.Errorf("got %+v", got)
	}
}

func TestInspectShowsOnlyTheChosenFieldsOfJSON(t *testing.T) {
	lake(t).Put("s3://lake/a.jsonl", []byte(people))
	if got := invoke(t, "", "inspect", "--columns", "addr.city", "s3://lake/a.jsonl"); !strings.Contains(got.stdout, "addr.city") || strings.Contains(got.stdout, "tags") {
		t.Errorf("got %+v", got)
	}
}

func TestInspectShowsTheFieldsOfJSON(t *testing.T) {
	lake(t).Put("s3://lake/a.jsonl", []byte(people+strings.Repeat(`{"id":2.5}`+"\n", 500_000)))
	got := invoke(t, "", "inspect", "s3://lake/a.jsonl")
	want := `JSON, codec none, 1,000 records sampled
 id float64
 Name string, optional
 addr struct or null, optional
 addr.city string
 tags list<struct>, optional
 tags.k string, optional
 a.b string, optional
 late bool, optional
`
	if !strings.Contains(regexp.MustCompile(` +`).ReplaceAllString(got.stdout, " "), want) {
		t.Errorf("got %s%s", got.stdout, got.stderr)
	}
}

func TestStatsCountWhatWasPrinted(t *testing.T) {
	lake(t).Put("s3://lake/n", numbers(10_000)) // too long for a sample to be taken from its start
	for _, args := range []string{"cat --limit 3", "count --limit 3", "cat --limit 3 --output csv", "cat --sample 3"} {
		if got := invoke(t, "", strings.Fields(args+" --stats s3://lake/n")...); !regexp.MustCompile(`1 listed, 1 read.*\nrecords +3 `).MatchString(got.stderr) {
			t.Errorf("%s: got %s", args, got.stderr)
		}
	}
}

func TestAdviceFitsTheError(t *testing.T) {
	srv := lake(t)
	srv.Put("s3://lake/a/a.csv", []byte("a,b\nx,1\n"))
	srv.Put("s3://lake/a/z.7z", []byte("7z\xbc\xaf\x27\x1c\x00"))
	srv.Put("s3://lake/long.jsonl", []byte(`{"a":"a long text"}`))
	srv.Put("s3://lake/bad.jsonl", []byte("{}\n{\"a\":NaN}\n"))
	for args, want := range map[string]string{
		"cat --columns c s3://lake/a/a.csv":                     "--allow-missing",
		"cat s3://lake/a":                                       "--exclude",
		"cat --format parquet s3://lake/a":                      "--exclude",
		"cat --format avro s3://lake/a":                         "--exclude",
		"cat --format seqfile s3://lake/a":                      "--exclude",
		"cat --max-record 5 s3://lake/t":                        "--max-record --overlong",
		"cat --max-record 5 s3://lake/long.jsonl":               "--max-record --json-shape --json-shape",
		"cat s3://lake/bad.jsonl":                               "--skip-bad",
		"cat --skip-bad s3://lake/bad.jsonl s3://lake/a/z.7z":   "--exclude",
		"cat --manifest s3://lake/long.jsonl":                   "",
		"cat --columns a s3://lake/t/a.log":                     "--columns --format --exclude",
		"cat --max-record 9 --record-start x s3://lake/t/a.log": "--max-record --record-start --overlong",
	} {
		got := invoke(t, "", strings.Fields(args)...)
		if flags := regexp.MustCompile(`--[a-z-]+`).FindAllString(got.stderr, -1); got.status != exitFailed || strings.Join(flags, " ") != want {
			t.Errorf("%s: got %+v, want %s", args, got, want)
		}
	}
	expectOutputs(t, map[string]string{"cat --exclude *.7z s3://lake/a": `{"a":"x","b":"1"}` + "\n"})
}

func TestHelpGroupsTheFlags(t *testing.T) {
	help := invoke(t, "", "cat", "--help").stdout
	for subject, flag := range map[string]string{"Output": "sample", "Choosing input": "dates", "CSV": "separator", "Reaching S3": "profile", "Other": "help"} {
		if !regexp.MustCompile(`\n` + subject + `:\n(  .*\n)*.* --` + flag + ` `).MatchString(help) {
			t.Errorf("--%s is not under %s", flag, subject)
		}
	}
}

func TestATableIsBrowsedAsADirectory(t *testing.T) {
	putTables(t)
	got := invoke(t, "", "ls", "--recursive=false", "--urls", "s3://lake/delta/orders")
	if got.status != 0 || got.stdout == "" || strings.Count(got.stdout, "/\n") != strings.Count(got.stdout, "\n") {
		t.Errorf("got %+v", got)
	}
	got = invoke(t, "", "ls", "--recursive=false", "--where", "id=40", "s3://lake/delta/orders")
	if got.status != 0 || !strings.Contains(got.stdout, ".parquet") {
		t.Errorf("with a condition on a column: got %+v", got)
	}
}

func TestPartitionsOfATableAreAskedForByName(t *testing.T) {
	putTables(t)
	got := invoke(t, "", "cat", "--columns", "id", "--with-partitions", "s3://lake/delta/orders")
	if got.status != exitFailed || got.stdout != "" || !strings.Contains(got.stderr, "name them in --columns") || strings.Contains(got.stderr, "mapping") {
		t.Errorf("got %+v", got)
	}
}
