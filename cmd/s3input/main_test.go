package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/seqfile"
)

// TestMain lets the test binary stand in for the command, for tests of pipes and signals.
func TestMain(m *testing.M) {
	if os.Getenv("S3INPUT_TEST_AS_COMMAND") == "1" {
		grace = time.Hour // so that a busy machine does not pass for a blocked output
		main()
	}
	os.Exit(m.Run())
}

func process(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, os.Args[0], args...)
	cmd.Env = append(os.Environ(), "S3INPUT_TEST_AS_COMMAND=1")
	return cmd
}

func lake(t *testing.T) *s3test.Server {
	srv := s3test.NewServer()
	t.Cleanup(srv.Close)
	srv.Setenv(t)
	t.Setenv("GOMEMLIMIT", "off")
	srv.Put("s3://lake/t/a.log", []byte("one\ntwo;three\n"))
	srv.Put("s3://lake/t/sub/b\x1b[2J.txt", []byte("four\n"))
	srv.Put("s3://lake/t/_SUCCESS", nil)
	return srv
}

func numbers(n int) []byte {
	var data []byte
	for i := range n {
		data = fmt.Appendln(data, "line", i)
	}
	return data
}

type result struct {
	status         int
	stdout, stderr string
}

func invoke(t *testing.T, stdin string, args ...string) result {
	var stdout, stderr bytes.Buffer
	status := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return result{status, stdout.String(), stderr.String()}
}

func TestOutput(t *testing.T) {
	lake(t)
	for args, want := range map[string]string{
		"cat s3://lake/t":                                    "one\ntwo;three\nfour\n",
		"count s3://lake/t --split-size 1":                   "3\n",
		"count s3://lake/t --limit 2":                        "2\n",
		"ls --urls s3://lake/t":                              "s3://lake/t/a.log\ns3://lake/t/sub/b\\x1b[2J.txt\n",
		"cat s3://lake/t --exclude sub --delimiter ;":        "one\ntwo\nthree\n\n",
		"cat s3://lake/t --include *.txt --with-source":      "s3://lake/t/sub/b\\x1b[2J.txt\t0\t0\tfour\n",
		"cat s3://lake/t --skip-header 1":                    "two;three\n",
		"cat s3://lake/t --min-size 6 --regex log":           "one\ntwo;three\n",
		"cat s3://lake/t --modified-before 2000-01-01":       "",
		"cat s3://lake/t --max-record 3 --overlong truncate": "one\ntwo\nfou\n",

		"cat -D mapred.input.dir=s3://lake/t/{sub,x},s3://lake/t/a.log":                "four\none\ntwo;three\n",
		"cat -D mapreduce.input.fileinputformat.input.dir.recursive=false s3://lake/t": "one\ntwo;three\n",
		"cat -D mapred.linerecordreader.maxlength=6 s3://lake/t":                       "one\nfour\n",
		"cat -D mapred.linerecordreader.maxlength=5 s3://lake/t":                       "one\n",
		"count -D textinputformat.record.delimiter=o s3://lake/t":                      "5\n",
	} {
		if got := invoke(t, "", strings.Fields(args)...); got.status != 0 || got.stdout != want {
			t.Errorf("%s: got %+v, want %q", args, got, want)
		}
	}
}

func TestMessages(t *testing.T) {
	lake(t)
	for args, want := range map[string]result{
		"":                                  {2, "", "name a command"},
		"--version":                         {0, "s3input version", ""},
		"completion bash":                   {0, "complete", ""},
		"cat --help":                        {0, "Examples:", ""},
		"dog":                               {2, "", "unknown command"},
		"cat":                               {2, "", "PATH"},
		"cat x --split-size 0":              {2, "", "the least is 1 B"},
		"cat x --format xml":                {2, "", "choose from auto"},
		"cat x --include [":                 {2, "", "bad pattern"},
		"cat x --splits -":                  {2, "", "takes the place"},
		"cat x --rest /":                    {2, "", "regular file"},
		"cat x -D io.sort.mb=1":             {2, "", "not supported"},
		"cat s3://lake/gone s3://lake/\x1b": {1, "", `s3://lake/\x1b: not found`},
		"cat s3://pond/t":                   {1, "", `check the name "pond"`},
		"count s3://lake/t --max-record 3":  {1, "", "a.log at offset 4: too large"},
		"count s3://lake/t --stats":         {0, "3", "2 listed, 2 read, 1 left out"},
		"inspect s3://lake/t":               {0, "14 B, text, codec none", ""},
		"cat s3://lake/gone --skip missing": {0, "", "skipped s3://lake/gone: not found"},
		"cat x -D mapred.input.pathFilter.class=F": {2, "", "--include"},
	} {
		got := invoke(t, "", strings.Fields(args)...)
		if got.status != want.status || !strings.Contains(got.stdout, want.stdout) || !strings.Contains(got.stderr, want.stderr) ||
			want.stderr == "" && got.stderr != "" || want.status != 0 && got.stdout != "" {
			t.Errorf("%s: got %+v, want %+v", args, got, want)
		}
	}
}

func TestAutoGoesByEachObject(t *testing.T) {
	srv := lake(t)
	var pairs bytes.Buffer
	w, _ := seqfile.NewWriter(&pairs, seqfile.Text, seqfile.Long, seqfile.WriterOptions{})
	if err := errors.Join(w.Append("key", 7), w.Close()); err != nil {
		t.Fatal(err)
	}
	srv.Put("s3://mixed/a", sample.Compress(codec.Gzip, []byte("zipped\n")))
	srv.Put("s3://mixed/map/data", pairs.Bytes())
	srv.Put("s3://mixed/map/index", pairs.Bytes())
	srv.Put("s3://mixed/site/data", []byte("plain data\n"))
	srv.Put("s3://mixed/site/index", []byte("plain index\n"))
	if got := invoke(t, "", "cat", "s3://mixed"); got.stdout != "zipped\nkey\t7\nplain data\nplain index\n" {
		t.Errorf("got %+v", got)
	}
	if got := invoke(t, "", "inspect", "s3://mixed"); !strings.Contains(got.stdout, "codec gzip") || !strings.Contains(got.stdout, "LongWritable") {
		t.Errorf("got %+v", got)
	}
}

func TestSplitsAreReadOneByOne(t *testing.T) {
	lake(t)
	var all strings.Builder
	plan := invoke(t, "", "splits", "-D", "mapred.max.split.size=4", "s3://lake/t").stdout
	for split := range strings.Lines(plan) {
		all.WriteString(invoke(t, split, "cat", "--splits", "-").stdout)
	}
	if strings.Count(plan, "\n") != 6 || all.String() != "one\ntwo;three\nfour\n" {
		t.Errorf("got %q from %s", &all, plan)
	}
}

func TestLongLinesArePrintedWhole(t *testing.T) {
	data := "a\n" + strings.Repeat("x", 3*batchSize) + "\nb\n"
	lake(t).Put("s3://lake/long", []byte(data))
	if got := invoke(t, "", "cat", "s3://lake/long"); got.stdout != data {
		t.Errorf("got %d bytes, want %d", len(got.stdout), len(data))
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	lake(t).Put("s3://lake/big", numbers(500_000))
	cmd := process(t.Context(), "cat", "s3://lake/big")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := io.CopyN(io.Discard, out, 10); err != nil {
		t.Fatal(err)
	}
	out.Close()
	if err := cmd.Wait(); err != nil || stderr.Len() > 0 {
		t.Errorf("%v: %s", err, &stderr)
	}
}
