package inputformat_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/text"
)

func readSplit(t testing.TB, in *input, split inputformat.Split) (lines []string, _ error) {
	r, err := in.Open(t.Context(), split)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for r.Next() {
		lines = append(lines, r.Record().Text)
	}
	return lines, r.Err()
}

func TestLittleIsFetchedPastASplit(t *testing.T) {
	srv := lake(t)
	_, data := numbered("a", 100_000)
	long := strings.Repeat("y", 300_000)
	srv.Put("s3://lake/a", data)
	srv.Put("s3://lake/long", []byte(string(data[:199_990])+long+string(data)))
	for path, most := range map[string]int64{"a": 125_000, "long": 1_100_000} {
		in := lakeInput(srv, path)
		in.SplitSize = 100_000
		split := mustCollect(t, in.Splits(t.Context()))[1]
		srv.ResetStats()
		lines, err := readSplit(t, in, split)
		if fetched := srv.Stats().Bytes; err != nil || fetched > most || path == "long" && !strings.Contains(lines[len(lines)-1], long) {
			t.Errorf("%s: fetched %d bytes, want at most %d; %v", path, fetched, most, err)
		}
	}
}

func TestSmallObjectsCostOneGetEachAndArePrefetched(t *testing.T) {
	srv := lake(t)
	for i := range 50 {
		srv.Put(fmt.Sprint("s3://lake/t/", i), []byte(strings.Repeat("line\n", 5000)))
	}
	in := lakeInput(srv, "t/")
	in.Unpacked = true
	for _, err := range in.Records(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		eventually(t, "all are fetched while the first is read", func() bool { return srv.Stats().Gets >= 50 })
	}
	if got := in.Stats(); got.Gets-got.Hedges != 50 || got.Heads != 0 || got.Lists != 1 || got.Objects != 50 || got.Records != 250_000 {
		t.Errorf("%+v", got)
	}
}

func TestReadaheadStaysWithinTheBudget(t *testing.T) {
	srv := lake(t)
	srv.SetNetwork(s3test.Far())
	srv.Put("s3://lake/a", []byte(strings.Repeat(strings.Repeat("x", 1023)+"\n", 24<<10)))
	in := lakeInput(srv, "a")
	in.Memory, in.SplitSize = 4<<20, 1<<20
	var ahead int64
	for line, err := range in.Records(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		ahead = max(ahead, in.Stats().Bytes-line.Offset)
	}
	if ahead > in.Memory || ahead < in.Memory/8 {
		t.Errorf("read up to %d bytes ahead on a budget of %d", ahead, in.Memory)
	}
}

func TestProgressAndPosition(t *testing.T) {
	srv := lake(t)
	srv.Put("s3://lake/t/a", []byte("\none\ntwo\n"))
	srv.Put("s3://lake/t/b", []byte("three\nfour\n"))
	in := lakeInput(srv, "t/")
	r, err := in.Open(t.Context(), mustCollect(t, in.Splits(t.Context()))[0])
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var got []string
	for r.Next() {
		at := r.Position()
		got = append(got, fmt.Sprintf("%s %d %d %.2f", at.Object.URL[12:], at.Anchor, at.Ordinal, r.Progress()))
	}
	equal(t, got, []string{"a 0 0 0.00", "a 0 1 0.00", "a 4 0 0.20", "b 0 0 0.45", "b 5 0 0.70"})
	if r.Progress() != 1 || !r.Rest().Empty() || r.Err() != nil {
		t.Errorf("at the end: %v, %v, %v", r.Progress(), r.Rest(), r.Err())
	}
	if last := mustCollect(t, in.LocatedRecords(t.Context()))[4]; last.Record.Text != "four" || last.Anchor != 5 || last.Object.URL != "s3://lake/t/b" {
		t.Errorf("%+v", last)
	}
}

func TestCheckpointNeedsItsSettings(t *testing.T) {
	srv := lake(t, "a;b")
	in := lakeInput(srv, "a;b")
	r, err := in.Open(t.Context(), mustCollect(t, in.Splits(t.Context()))[0])
	if err != nil || !r.Next() {
		t.Fatal(err)
	}
	r.Close()
	rest := r.Rest()
	if _, err := readSplit(t, &input{Store: srv.Store(), Format: text.Lines{Delimiter: ";"}}, rest); !errors.Is(err, inputformat.ErrBadSplit) {
		t.Errorf("under another delimiter: %v", err)
	}
	rest.Ranges[0].Delivered = 5
	if _, err := readSplit(t, in, rest); !errors.Is(err, inputformat.ErrBadSplit) {
		t.Errorf("skipping more records than there are: %v", err)
	}
}
