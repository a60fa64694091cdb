package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/text"
)

const threeRecords = ">a\nACGT\n>b\nGG\n>c\nTTA\n"

func fixture(t *testing.T) []byte {
	data, err := os.ReadFile("testdata/sample.fa.gz")
	must(t, err)
	return data
}

func TestFileOfTheRealBgzip(t *testing.T) {
	data := fixture(t)
	if err := formattest.Check(withBGZF, "sample.fa.gz", data); err != nil {
		t.Fatal(err)
	}

	want, err := read(t, inputOf(t, FASTA{}, "sample.fa.gz", data)) // as plain gzip
	must(t, err)
	in := inputOf(t, withBGZF, "sample.fa.gz", data)
	in.SplitSize = 1000
	got, err := read(t, in)
	if got != want || err != nil {
		t.Errorf("got %d bytes of records for %d, and %v", len(got), len(want), err)
	}

	splitsWithRecords := 0
	for split, err := range in.Splits(t.Context()) {
		must(t, err)
		r, err := in.Open(t.Context(), split)
		must(t, err)
		if r.Next() {
			splitsWithRecords++
		}
		must(t, errors.Join(r.Err(), r.Close()))
	}
	if splitsWithRecords != 3 {
		t.Errorf("%d splits have records, for 3 blocks", splitsWithRecords)
	}
}

func TestEmptyBlocksEndNothing(t *testing.T) {
	file := bgzip(t, gzip.BestSpeed, []byte(threeRecords), 8)
	data := slices.Concat(block(t, gzip.BestSpeed, nil), file, file)
	got, err := read(t, inputOf(t, withBGZF, "a.gz", data))
	if got != strings.Repeat("a=ACGT;b=GG;c=TTA;", 2) || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	must(t, formattest.Check(withBGZF, "a.gz", data))
}

// Lines may hold any bytes, so they can carry decoys: a sound file of BGZF, and a
// header that claims to end where a true block does.
func TestBlocksStoredWithinBlocksAreNotEntered(t *testing.T) {
	lines := text.Lines{Codecs: withBGZF.Codecs}
	decoy := bgzip(t, gzip.NoCompression, []byte("x\ndecoy\ny\n"), 100)
	outer := func(decoy []byte) []byte {
		return block(t, gzip.NoCompression, slices.Concat([]byte("one\n"), decoy, []byte("\ntwo\n")))
	}
	reaching := slices.Clone(decoy[:headerSize])
	sized := outer(reaching)
	binary.LittleEndian.PutUint16(reaching[16:], uint16(len(sized)-bytes.LastIndex(sized, reaching)-1))

	small := slices.Concat(outer(decoy), outer(reaching), outer(decoy), block(t, gzip.NoCompression, nil))
	must(t, formattest.Check(lines, "a.gz", small))

	// Here the search steps back to a block that is not the first.
	padding := block(t, gzip.NoCompression, bytes.Repeat([]byte("a"), 60_000))
	large := slices.Concat(padding, padding, small)
	in := inputOf(t, lines, "a.gz", large)
	for o, err := range in.ListStatus(t.Context()) {
		must(t, err)
		want := linesIn(t, in, o.Range(0, o.Size))
		for cut := int64(2 * len(padding)); cut < o.Size; cut++ {
			got := linesIn(t, in, o.Range(0, cut), o.Range(cut, o.Size))
			if !slices.Equal(got, want) {
				t.Fatalf("a cut at %d gives %d lines for %d", cut, len(got), len(want))
			}
		}
	}
}

func linesIn(t *testing.T, in *inputformat.Input[text.Line], ranges ...inputformat.Range) (lines []string) {
	r, err := in.Open(t.Context(), inputformat.Split{Ranges: ranges})
	must(t, err)
	defer r.Close()
	for r.Next() {
		lines = append(lines, r.Record().Text)
	}
	must(t, r.Err())
	return lines
}

func TestEveryTruncationIsAnError(t *testing.T) {
	data := bgzip(t, gzip.BestSpeed, []byte(threeRecords), 8)
	for size := 1; size < len(data); size++ {
		for _, splitSize := range []int64{0, 7} {
			in := inputOf(t, withBGZF, "a.gz", data[:size])
			in.SplitSize = splitSize
			got, err := read(t, in)
			if !errors.Is(err, inputformat.ErrCorrupt) {
				t.Fatalf("%d of %d bytes, in splits of %d: got %q, %v", size, len(data), splitSize, got, err)
			}
		}
	}
}

func TestDamageIsAnErrorOrHarmless(t *testing.T) {
	data := bgzip(t, gzip.BestSpeed, []byte(threeRecords), 8)
	want, err := read(t, inputOf(t, withBGZF, "a.gz", data))
	must(t, err)
	for i := range data {
		damaged := slices.Clone(data)
		damaged[i] ^= 0x10
		in := inputOf(t, withBGZF, "a.gz", damaged)
		in.SplitSize = 7
		got, err := read(t, in)
		isHarmless := err == nil && got == want
		if !isHarmless && !errors.Is(err, inputformat.ErrCorrupt) {
			t.Errorf("damage at %d: got %q, %v", i, got, err)
		}
	}
}

func TestOversizedBlockIsRefused(t *testing.T) {
	record := []byte(">a\n" + strings.Repeat("A", maxBlock))
	_, err := read(t, inputOf(t, withBGZF, "a.gz", bgzip(t, gzip.BestSpeed, record, len(record))))
	if !errors.Is(err, inputformat.ErrCorrupt) || !strings.Contains(err.Error(), "holds more than") {
		t.Errorf("got %v", err)
	}
}

func TestBlocksAreInflatedAheadOnlyOnSpareCores(t *testing.T) {
	for workers, want := range map[int]bool{1: false, 4: true} {
		var reader *blocks
		spy := *BGZF
		spy.OpenBlocks = func(src *inputformat.Source, in *inputformat.RangeReader) (codec.Reader, error) {
			r, err := openBlocks(src, in)
			reader, _ = r.(*blocks)
			return r, err
		}
		in := inputOf(t, FASTA{Codecs: codec.Set{Force: &spy}}, "a.gz", fixture(t))
		in.Workers = workers
		for _, err := range in.Records(t.Context()) {
			must(t, err)
			isAhead := reader.inflating.Len() > 0
			if isAhead != want {
				t.Errorf("with %d workers, %d blocks are under way", workers, reader.inflating.Len())
			}
			break
		}
	}
}
