package parser_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/parser"
	"github.com/inputformat/inputformat/s3test"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// numbers is careless: it never asks its scanner for an error. It stops at the word "end".
var numbers = parser.New("numbers", func(_ inputformat.Object, r io.Reader) iter.Seq2[int, error] {
	return func(yield func(int, error) bool) {
		for lines := bufio.NewScanner(r); lines.Scan() && lines.Text() != "end"; {
			if !yield(strconv.Atoi(lines.Text())) {
				return
			}
		}
	}
})

func gzip(data []byte) []byte { return sample.Compress(codec.Gzip, data) }

func TestAnyCutAndAnyCheckpointGiveEachRecordOnce(t *testing.T) {
	plain := []byte("1\n22\n333")
	for name, data := range map[string][]byte{"a": plain, "a.gz": gzip(plain), "twice": sample.Compress(codec.Zstd, gzip(plain))} {
		if got, err := sample.Read(numbers, name, data); fmt.Sprint(got, err) != "[1 22 333] <nil>" {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
		if err := formattest.Check(numbers, name, data); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestACheckpointHoldsOnlyForItsName(t *testing.T) {
	other := parser.New("others", numbers.Parse)
	if o := (inputformat.Object{URL: "a"}); numbers.Layout(o, nil).Settings == other.Layout(o, nil).Settings {
		t.Error("two names have the same settings")
	}
}

func TestFaults(t *testing.T) {
	long := gzip([]byte(strings.Repeat("1234567\n", 50_000)))
	wrongSum := gzip([]byte("1234567\nend\n" + strings.Repeat("\n", 9000)))
	wrongSum[len(wrongSum)-6]++
	for says, data := range map[string][]byte{`parsing "x"`: []byte("1234567\nx\n"), "truncated": long[:len(long)/2], "checksum": wrongSum} {
		got, err := sample.Read(numbers, "a", data)
		if !errors.Is(err, inputformat.ErrCorrupt) || !strings.Contains(err.Error(), says) || len(got) == 0 || got[len(got)-1] != 1234567 {
			t.Errorf("%s: got %d records, %v", says, len(got), err)
		}
		in := sample.Input(numbers, "a", data)
		in.Skip.Corrupt = true
		if err := sample.Drain(in); err != nil || in.Stats().Skipped != 1 {
			t.Errorf("%s, with Skip: got %v", says, err)
		}
	}
	if _, err := sample.Read(numbers, "a", gzip(gzip(gzip(gzip(gzip([]byte("1"))))))); !errors.Is(err, inputformat.ErrUnsupported) {
		t.Errorf("five layers: got %v", err)
	}
}

func TestFailedRequestsAreRetriedBehindTheReader(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://b/a", []byte(strings.Repeat("1234567\n", 50_000)))
	srv.SetFaults(s3test.Faults{Cut: 0.5})
	in := &inputformat.Input[int]{Store: srv.Store(), Format: numbers, Paths: []string{"s3://b/a"}, Tuning: inputformat.Tuning{ChunkSize: 64 << 10}}
	defer in.Close()
	if got, err := sample.All(in); err != nil || len(got) != 50_000 || in.Stats().Retries == 0 {
		t.Errorf("got %d records after %d retries, %v", len(got), in.Stats().Retries, err)
	}
}
