package main

import (
	"bufio"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestShards(t *testing.T) {
	lake(t).Put("s3://lake/t/many.log", numbers(1000))
	var lines []string
	for _, shard := range []string{"0/3", "1/3", "2/3"} {
		got := invoke(t, "", "cat", "--shard", shard, "--split-size", "500", "s3://lake/t")
		if got.status != 0 || strings.Count(got.stdout, "\n") < 250 {
			t.Errorf("%s: %+v", shard, got)
		}
		lines = slices.AppendSeq(lines, strings.Lines(got.stdout))
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(lines))); len(lines) != 1003 || len(distinct) != 1003 {
		t.Errorf("%d lines, of which %d are distinct", len(lines), len(distinct))
	}
	for _, args := range []string{
		"cat --shard 3/3 s3://lake/t", "cat --shard -1/3 s3://lake/t", "cat --shard 1 s3://lake/t", "cat --shard 0/2x s3://lake/t", "cat --shard= s3://lake/t",
		"cat --shard 0/2 --splits -", "cat --follow 1s s3://lake/t", "count --follow 1s --state x s3://lake/t",
	} {
		if got := invoke(t, "", strings.Fields(args)...); got.status != 2 {
			t.Errorf("%s: %+v", args, got)
		}
	}
}

func TestFollowPrintsWhatArrivesUntilASignal(t *testing.T) {
	srv := lake(t)
	srv.Put("s3://lake/f/1.log", []byte("first\n"))
	state := t.TempDir()
	cmd := process(t.Context(), "cat", "--state", state, "--follow", "5ms", "s3://lake/f/")
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	lines := bufio.NewReader(stdout)
	first, _ := lines.ReadString('\n')
	srv.Put("s3://lake/f/0.log", []byte("late\n"))
	late, _ := lines.ReadString('\n')
	_ = cmd.Process.Signal(syscall.SIGTERM)
	err := cmd.Wait()
	if again := invoke(t, "", "cat", "--state", state, "s3://lake/f/"); first+late != "first\nlate\n" || err != nil || again != (result{}) {
		t.Errorf("%q, %v, and then %+v", first+late, err, again)
	}
}

func TestTheRateOfProgressCountsFromTheStartOfTheWork(t *testing.T) {
	for total, want := range map[int64]string{0: "300 MiB, 150 MiB/s", 1800 << 20: "300 MiB, 150 MiB/s, 10s left"} {
		if got := describeProgress(300<<20, total, 2*time.Second); got != want {
			t.Errorf("%q is not %q", got, want)
		}
	}
}
