package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestLimitAndRest(t *testing.T) {
	want := numbers(1000)
	lake(t).Put("s3://lake/big", want)
	rest := filepath.Join(t.TempDir(), "rest")
	got := []byte(invoke(t, "", "cat", "--split-size", "700", "--limit", "250", "--rest", rest, "s3://lake/big").stdout)
	for range 3 {
		if left, err := os.ReadFile(rest); len(left) == 0 {
			t.Fatal("the rest is empty too soon:", err)
		}
		got = append(got, invoke(t, "", "cat", "--limit", "250", "--splits", rest, "--rest", rest).stdout...)
	}
	if left, err := os.ReadFile(rest); !bytes.Equal(got, want) || len(left) > 0 || err != nil {
		t.Errorf("got %d of %d bytes, and %q is left; %v", len(got), len(want), left, err)
	}
}

func TestSignalsWriteTheRest(t *testing.T) {
	want := numbers(500_000)
	lake(t).Put("s3://lake/big", want)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		rest := filepath.Join(t.TempDir(), "rest")
		cmd := process(t.Context(), "cat", "--split-size", "1MiB", "--rest", rest, "s3://lake/big")
		out, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		var got bytes.Buffer
		if _, err := io.CopyN(&got, out, 300_000); err != nil || cmd.Process.Signal(signal) != nil {
			t.Fatal(err)
		}
		if _, err := io.Copy(&got, out); err != nil || cmd.Wait() == nil || cmd.ProcessState.ExitCode() != exitFailed {
			t.Fatalf("%v: %v, %v", signal, cmd.ProcessState, err)
		}
		if more := invoke(t, "", "cat", "--splits", rest).stdout; more == "" || got.String()+more != string(want) {
			t.Errorf("%v: %d bytes and then %d, want %d", signal, got.Len(), len(more), len(want))
		}
	}
}

func TestAFailureWritesTheRest(t *testing.T) {
	srv := lake(t)
	srv.Put("s3://lake/t/b.log", []byte("cold\n"))
	srv.Archive("s3://lake/t/b.log")
	rest := filepath.Join(t.TempDir(), "rest")
	first := invoke(t, "", "cat", "--rest", rest, "s3://lake/t")
	srv.Restore("s3://lake/t/b.log")
	second := invoke(t, "", "cat", "--splits", rest)
	if first.status != exitFailed || !strings.Contains(first.stderr, "--splits "+rest) || first.stdout+second.stdout != "one\ntwo;three\ncold\nfour\n" {
		t.Errorf("got %+v, then %+v", first, second)
	}
}

func TestNoRestWithoutAWholeListing(t *testing.T) {
	lake(t)
	dir := t.TempDir()
	got := invoke(t, "", "cat", "--rest", filepath.Join(dir, "rest"), "s3://lake/t", "s3://lake/gone")
	if files, _ := os.ReadDir(dir); got.status != exitFailed || !strings.Contains(got.stderr, "no rest was written") || len(files) > 0 {
		t.Errorf("got %+v, and %v", got, files)
	}
}

func TestBadSplitsAreRefused(t *testing.T) {
	lake(t)
	for stdin, want := range map[string]string{`{"version":4,"ranges":[]}`: "version 4", `{"version":1,"ran`: "bad split", "s3://lake/t": "bad split"} {
		if got := invoke(t, stdin, "cat", "--splits", "-"); got.status != exitFailed || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: got %+v", stdin, got)
		}
	}
}
