package codec_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dsnet/compress/bzip2"
	"pgregory.net/rapid"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/internal/seeded"
	"github.com/inputformat/inputformat/text"
)

// smallBlocks writes blocks of 100 kB.
var smallBlocks = &codec.Codec{NewWriter: func(w io.Writer) (io.WriteCloser, error) {
	return bzip2.NewWriter(w, &bzip2.WriterConfig{Level: 1})
}}

func readsAtAnySplitSize(t *testing.T, stored, want []byte) {
	t.Helper()
	for _, splitSize := range []int{len(stored), len(stored)/2 + 1, len(stored)/7 + 1, len(stored)/40 + 1} {
		for _, workers := range []int{1, 4} {
			in := sample.Input(text.Lines{}, "a.bz2", stored)
			in.SplitSize, in.Workers = int64(splitSize), workers
			if got, err := cat(in); err != nil || got != string(want) {
				t.Errorf("splits of %d: %d of %d bytes, %v", splitSize, len(got), len(want), err)
			}
		}
	}
}

func TestBzip2IsSplitAtItsBlocks(t *testing.T) {
	want := numbered(40_000)
	stored := sample.Compress(smallBlocks, want[:350_001], nil, want[350_001:])
	readsAtAnySplitSize(t, stored, want)

	in := sample.Input(text.Lines{}, "a.bz2", stored)
	anchors := map[int64]bool{}
	for line, err := range in.LocatedRecords(t.Context()) {
		if anchors[line.Anchor] = true; err != nil || line.Record.Offset != -1 {
			t.Fatal(line, err)
		}
	}
	if len(anchors) != 1+7 {
		t.Errorf("got anchors %v, want 0 and one for each of 7 blocks", anchors)
	}
}

func TestBzip2RandomisedByHadoop(t *testing.T) {
	want := strings.Repeat("2026-01-01 INFO heartbeat ok from the scheduler\n", 30_000)
	readsAtAnySplitSize(t, sample.File(t, "hadoop-randomised.bz2"), []byte(want))
}

func TestBzip2LongRuns(t *testing.T) {
	want := append(bytes.Repeat([]byte("x"), 30<<20), "\nend\n"...)
	if got, err := catObject("a.bz2", sample.Compress(smallBlocks, want)); err != nil || got != string(want) {
		t.Errorf("%d bytes, %v", len(got), err)
	}
}

func TestBzip2FalseMarks(t *testing.T) {
	// A block lists the bytes it uses as a bitmap. These make that spell the mark.
	var alphabet []byte
	for i := range 48 {
		if 0x314159265359>>(47-i)&1 == 1 {
			alphabet = append(alphabet, '@'+byte(i))
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	var want []byte
	for range 12_000 {
		random.Shuffle(len(alphabet), func(i, j int) { alphabet[i], alphabet[j] = alphabet[j], alphabet[i] })
		want = append(append(want, alphabet...), '\n')
	}
	readsAtAnySplitSize(t, sample.Compress(smallBlocks, want), want)

	line := want[:len(alphabet)+1]
	if err := formattest.Check(text.Lines{}, "a.bz2", sample.Compress(smallBlocks, line, line, line)); err != nil {
		t.Error(err)
	}
}

func TestBzip2DamageIsFoundAtAnySplitSize(t *testing.T) {
	want := numbered(30)
	stored := sample.Compress(smallBlocks, slices.Collect(slices.Chunk(want, 100))...)
	for at := range stored {
		damaged := bytes.Clone(stored)
		damaged[at] ^= 4
		in := sample.Input(text.Lines{}, "a.bz2", damaged)
		in.SplitSize = int64(1 + at%50)
		if got, err := cat(in); !bytes.HasPrefix(want, []byte(got)) || got != string(want) && !errors.Is(err, inputformat.ErrCorrupt) {
			t.Errorf("byte %d: %q, %v", at, got, err)
		}
	}
}

// Each stream is a block, so anything can be put on a block's edge.
func TestBzip2BlockEdges(t *testing.T) {
	seeded.Check(t, func(r *rapid.T) {
		format := text.Lines{Delimiter: rapid.SampledFrom([]string{"", "ab\n", "aa"}).Draw(r, "delimiter"), Header: rapid.IntRange(0, 2).Draw(r, "header")}
		plain := []byte(rapid.SampledFrom([]string{"", "\ufeff", "\xff\xfe"}).Draw(r, "mark") + rapid.StringMatching(`[ab\r\n]{0,16}`).Draw(r, "text"))
		stored := sample.Compress(smallBlocks, slices.Collect(slices.Chunk(plain, rapid.IntRange(1, 5).Draw(r, "block")))...)
		in := sample.Input(format, "a.bz2", stored)
		in.SplitSize = rapid.Int64Range(1, 120).Draw(r, "split")
		want, wantErr := cat(sample.Input(format, "a", plain))
		if got, err := cat(in); got != want || errors.Join(err, wantErr) != nil {
			r.Fatalf("got %q, %v; want %q, %v", got, err, want, wantErr)
		}
	})
}
