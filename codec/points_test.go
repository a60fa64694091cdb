package codec_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pierrec/lz4/v4"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/text"
)

func blocksText() (data []byte) {
	for i := range 1400 {
		data = fmt.Appendln(data, i, strings.Repeat("abcdefghij"[i%7:], 20+i%31))
	}
	return data
}

// inSplits indexes an object, and returns its splits' text and how many lines were decoded for that.
func inSplits(t *testing.T, codecs codec.Set, name string, data []byte, parts int) (splits int, got []byte, decoded int, _ error) {
	in := sample.Input(inputformat.Map(text.Lines{Codecs: codecs}, func(line *text.Line, to *string) error {
		decoded++
		*to = line.Text + "\n"
		return nil
	}), name, data)
	in.SplitSize = int64(len(data) / parts)
	plan, err := sample.Index(in)
	if err != nil {
		return 0, nil, 0, err
	}
	if decoded > 0 {
		t.Errorf("%s: the index converted %d lines", name, decoded)
	}
	later := plan[len(plan)/2:]
	if later[0].Ranges[0].Delivered > 0 && !reflect.DeepEqual(indexOn(t, in, later[0]), later) {
		t.Errorf("%s has other splits when it is indexed on from the middle", name)
	}
	lines, err := sample.ReadSplits(in, plan...)
	return len(plan), []byte(strings.Join(lines, "")), decoded, err
}

// indexOn indexes an object from the start of one of its splits.
func indexOn(t *testing.T, in *inputformat.Input[string], from inputformat.Split) (splits []inputformat.Split) {
	rest := from.Ranges[0]
	rest.Until, rest.Hint.End = 0, 0
	job := in.Resume(func(yield func(inputformat.Split, error) bool) {
		yield(inputformat.Split{Ranges: []inputformat.Range{rest}}, nil)
	})
	defer job.Close()
	err := job.Index(t.Context(), func(s inputformat.Split) error {
		splits = append(splits, s)
		return nil
	})
	if err != nil {
		t.Error(err)
	}
	return splits
}

func TestTheFilesOfOtherWritersAreEnteredMidway(t *testing.T) {
	files, _ := os.ReadDir("testdata/blocks")
	if len(files) != 11 {
		t.Fatalf("%d files", len(files))
	}
	for _, file := range files {
		name, data := file.Name(), sample.File(t, "blocks/"+file.Name())
		splits, got, decoded, err := inSplits(t, codec.Set{}, name, data, 20)
		if err != nil || !bytes.Equal(got, blocksText()) || splits < 4 || decoded >= 1400+splits {
			t.Errorf("%s: %d splits decoded %d lines for %d bytes, %v", name, splits, decoded, len(got), err)
		}
	}
}

func TestEveryCodecIsEnteredBetweenStreams(t *testing.T) {
	want := numbered(3000)
	for name, c := range writers {
		data := sample.Compress(c, slices.Collect(slices.Chunk(want, 5001))...)
		splits, got, decoded, err := inSplits(t, codec.Set{}, name, data, 20)
		if err != nil || !bytes.Equal(got, want) || splits < 8 || c != codec.Bzip2 && decoded >= 3000+splits {
			t.Errorf("%s: %d splits decoded %d lines for %d bytes, %v", name, splits, decoded, len(got), err)
		}
	}
}

// Each of these bytes, counted from the end, can be checked only with what the hint has brought along.
func TestTheLastSplitChecksTheWholeStream(t *testing.T) {
	for name, places := range map[string][]int{
		"rsyncable.gz": {1, 8}, "flushed.zlib": {1}, "default.lz4": {1}, "threads.xz": {1, 5, 9, 13, 20, 40},
	} {
		for _, place := range places {
			data := sample.File(t, "blocks/"+name)
			data[len(data)-place] ^= 1
			splits, _, _, err := inSplits(t, codec.Set{}, name, data, 3)
			if splits < 2 || !errors.Is(err, inputformat.ErrCorrupt) {
				t.Errorf("%s, damaged %d bytes from its end, in %d splits: %v", name, place, splits, err)
			}
		}
	}
}

func TestACopyOfACodecKeepsItsOwnDecoder(t *testing.T) {
	upper := *codec.Gzip
	upper.NewReader = func(r io.Reader, budget codec.Budget) (io.ReadCloser, error) {
		z, _ := codec.Gzip.NewReader(r, budget)
		defer z.Close()
		data, err := io.ReadAll(z)
		return io.NopCloser(bytes.NewReader(bytes.ToUpper(data))), err
	}
	splits, got, _, err := inSplits(t, codec.Set{Force: &upper}, "a.gz", sample.File(t, "blocks/rsyncable.gz"), 20)
	if err != nil || splits != 1 || !bytes.Equal(got, bytes.ToUpper(blocksText())) {
		t.Errorf("%d splits gave %.30q, %v", splits, got, err)
	}
}

func TestLZ4FramesAreChecked(t *testing.T) {
	for _, name := range []string{"checked.lz4", "linked.lz4"} {
		sound := sample.File(t, "blocks/"+name)
		for place := 4; place < len(sound); place += 1 + place/20 {
			data := bytes.Clone(sound)
			data[place] ^= 0x10
			got, err := catObject(name, data)
			if !errors.Is(err, inputformat.ErrCorrupt) && got != string(blocksText()) {
				t.Errorf("%s, damaged at %d: %v", name, place, err)
			}
		}
	}
}

func TestEachCheckOfAnLZ4FrameIsMade(t *testing.T) {
	for name, c := range map[string]struct {
		option lz4.Option
		damage func(frame []byte) []byte
	}{
		"a block's sum": {lz4.BlockChecksumOption(true), func(frame []byte) []byte { return bytes.Replace(frame, []byte("hi"), []byte("ho"), 1) }},
		"the length":    {lz4.SizeOption(3), func(frame []byte) []byte { return append(frame[:15], 0, 0, 0, 0) }},
	} {
		var frame bytes.Buffer
		w := lz4.NewWriter(&frame)
		_ = w.Apply(lz4.ChecksumOption(false), c.option)
		_, _ = w.Write([]byte("hi\n"))
		w.Close()
		_, sound := catObject("a.lz4", frame.Bytes())
		if _, err := catObject("a.lz4", c.damage(frame.Bytes())); sound != nil || !errors.Is(err, inputformat.ErrCorrupt) {
			t.Errorf("%s: %v, and damaged %v", name, sound, err)
		}
	}
}

// The index and its CRC are sound, but they are those of other blocks.
func TestXZBlocksMustAgreeWithTheIndex(t *testing.T) {
	a, b := sample.Compress(xzWriter(4096), []byte("a\n")), sample.Compress(xzWriter(4096), []byte("ab\n"))
	const end = 8 + 12 // the index and the footer
	if _, err := catObject("a.xz", slices.Concat(a[:len(a)-end], b[len(b)-end:])); !strings.Contains(fmt.Sprint(err), "does not agree") {
		t.Error(err)
	}
}

// Linux's build appends the decoded length to a legacy frame.
func TestLZ4AsLinuxWritesIt(t *testing.T) {
	if got, err := catObject("a.lz4", []byte("\x02\x21\x4c\x18\x04\x00\x00\x00\x30hi\n\x03\x00\x00\x00")); got != "hi\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
