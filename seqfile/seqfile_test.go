package seqfile_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/seqfile"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var asText = inputformat.Map(seqfile.Views{}, func(pair *seqfile.View, line *string) error {
	text, err := pair.AppendText(nil)
	*line = string(text) + "\n"
	return err
})

func cat(data []byte, splitSize int64) (string, error) {
	in := sample.Input(asText, "a.seq", data)
	in.SplitSize, in.Memory = splitSize, 16<<20
	lines, err := sample.All(in)
	return strings.Join(lines, ""), err
}

func table(t *testing.T, name string) (rows [][]string) {
	for line := range strings.Lines(string(sample.File(t, name))) {
		rows = append(rows, strings.Fields(line))
	}
	return rows[1:]
}

func TestFilesThatHadoopWrote(t *testing.T) {
	for _, row := range table(t, "expected.tsv") {
		for _, splitSize := range []int64{0, 61, 1000} {
			got, err := cat(sample.File(t, row[0]), splitSize)
			if sum := fmt.Sprintf("%x", sha256.Sum256([]byte(got))); err != nil || sum != row[2] {
				t.Errorf("%s in splits of %d: %d bytes, %v", row[0], splitSize, len(got), err)
			}
		}
	}
}

func TestSplitsHoldWhatHadoopsHold(t *testing.T) {
	for _, row := range table(t, "splits.tsv") {
		data := sample.File(t, row[0])
		start, _ := strconv.ParseInt(row[1], 10, 64)
		end, _ := strconv.ParseInt(row[2], 10, 64)
		in := sample.Input(seqfile.Views{}, "a.seq", data)
		r, err := in.Open(t.Context(), inputformat.Split{Ranges: []inputformat.Range{{URL: in.Paths[0], Size: int64(len(data)), Start: start, End: end}}})
		if err != nil {
			t.Fatal(err)
		}
		n := 0
		for r.Next() {
			n++
		}
		if r.Close(); r.Err() != nil || strconv.Itoa(n) != row[3] {
			t.Errorf("%v: %d pairs, %v", row, n, r.Err())
		}
	}
}

var layouts = map[string]seqfile.WriterOptions{
	"plain":  {SyncInterval: 50},
	"record": {Compression: seqfile.RecordCompressed, SyncInterval: 50},
	"block":  {Compression: seqfile.BlockCompressed, Codec: codec.HadoopSnappy, SyncInterval: 50},
}

func write[K, V any](t testing.TB, key seqfile.Writable[K], value seqfile.Writable[V], opts seqfile.WriterOptions, n int, pair func(int) (K, V)) []byte {
	var out bytes.Buffer
	w, err := seqfile.NewWriter(&out, key, value, opts)
	for i := 0; i < n && err == nil; i++ {
		err = w.Append(pair(i))
	}
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// numbers returns a file of n pairs, and their text.
func numbers(t testing.TB, opts seqfile.WriterOptions, n int) (data []byte, text string) {
	var lines strings.Builder
	data = write(t, seqfile.Long, seqfile.Text, opts, n, func(i int) (int64, string) {
		value := strings.Repeat("v", i%17*i%200)
		fmt.Fprintf(&lines, "%d\t%s\n", -i, value)
		return int64(-i), value
	})
	return data, lines.String()
}

func TestConformance(t *testing.T) {
	for name, opts := range layouts {
		data, _ := numbers(t, opts, 9)
		if err := formattest.Check(seqfile.Pairs(seqfile.Long, seqfile.Text), "a.seq", data); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, name := range []string{"false-sync.seq", "block-lz4.seq", "empty.seq", "empty-block.seq"} {
		if err := formattest.Check(asText, name, sample.File(t, name)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func roundTrip[T comparable](t *testing.T, w seqfile.Writable[T], texts map[T]string) {
	t.Helper()
	for value, text := range texts {
		data := write(t, w, seqfile.Null, seqfile.WriterOptions{}, 1, func(int) (T, struct{}) { return value, struct{}{} })
		pairs, err := sample.Read(seqfile.Pairs(w, seqfile.Null), "a.seq", data)
		if got, _ := cat(data, 0); err != nil || pairs[0].Key != value || got != text+"\t(null)\n" {
			t.Errorf("%s %v: %v, %q, %v", w.Class, value, pairs, got, err)
		}
	}
}

func TestWritables(t *testing.T) {
	roundTrip(t, seqfile.Text, map[string]string{"": "", "caf\xe9": "caf\xe9"})
	roundTrip(t, seqfile.Boolean, map[bool]string{true: "true", false: "false"})
	roundTrip(t, seqfile.Byte, map[int8]string{-128: "-128"})
	roundTrip(t, seqfile.Short, map[int16]string{-300: "-300"})
	roundTrip(t, seqfile.Int, map[int32]string{math.MinInt32: "-2147483648"})
	roundTrip(t, seqfile.VInt, map[int32]string{127: "127", 128: "128", -112: "-112", -113: "-113", math.MaxInt32: "2147483647"})
	roundTrip(t, seqfile.VLong, map[int64]string{math.MinInt64: "-9223372036854775808", math.MaxInt64: "9223372036854775807"})
	roundTrip(t, seqfile.Float, map[float32]string{0.1: "0.1", 0.001: "0.001", 1e7: "1.0E7", math.SmallestNonzeroFloat32: "1.4E-45"})
	roundTrip(t, seqfile.Double, map[float64]string{
		0: "0.0", -100: "-100.0", 9999999.5: "9999999.5", 0.00099: "9.9E-4", 1.25e100: "1.25E100", math.Inf(-1): "-Infinity", 5e-324: "4.9E-324",
	})
}

func TestOtherClasses(t *testing.T) {
	point := seqfile.Raw
	point.Class = "com.example.Point"
	opts := seqfile.WriterOptions{Metadata: map[string]string{"owner": "maps"}}
	data := write(t, seqfile.Bytes, point, opts, 1, func(int) ([]byte, []byte) { return []byte{0xff}, []byte{3, 4} })
	if got, err := cat(data, 0); got != "ff\t03 04\n" || err != nil {
		t.Errorf("%q, %v", got, err)
	}

	own := seqfile.Writable[[2]byte]{Class: point.Class, Decode: func(data []byte) ([2]byte, error) { return [2]byte(data), nil }}
	pairs, err := sample.Read(seqfile.Pairs(seqfile.Raw, own), "a.seq", data)
	if err != nil || string(pairs[0].Key) != "\x00\x00\x00\x01\xff" || pairs[0].Value != [2]byte{3, 4} || pairs[0].Header.Metadata["owner"] != "maps" {
		t.Errorf("%v, %v", pairs, err)
	}

	_, err = sample.Read(seqfile.Pairs(seqfile.Bytes, seqfile.Text), "a.seq", data)
	if msg := fmt.Sprint(err); !strings.Contains(msg, point.Class) || !strings.Contains(msg, seqfile.Text.Class) {
		t.Errorf("the error does not name both classes: %v", err)
	}
}

func headerSize(t *testing.T, data []byte) int {
	h, err := seqfile.ReadHeader(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return bytes.Index(data, h.Sync[:]) + len(h.Sync)
}

func TestVersion5(t *testing.T) {
	data, want := numbers(t, layouts["block"], 20)
	sync := headerSize(t, data) - 16
	data = append(data[:sync-4], data[sync:]...) // without the count of metadata
	data[3] = 5
	if got, err := cat(data, 50); got != want || err != nil {
		t.Errorf("%q, %v", got, err)
	}
}

func TestHeaderLongerThanTheHead(t *testing.T) {
	data, want := numbers(t, seqfile.WriterOptions{SyncInterval: 50, Metadata: map[string]string{"schema": strings.Repeat("x", 40_000)}}, 50)
	if got, err := cat(data, 1500); got != want || err != nil {
		t.Errorf("%q, %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	plain, _ := numbers(t, layouts["plain"], 3)
	record, _ := numbers(t, layouts["record"], 3)
	bomb := func(opts seqfile.WriterOptions) []byte {
		return write(t, seqfile.Null, seqfile.Bytes, opts, 1, func(int) (struct{}, []byte) { return struct{}{}, make([]byte, 9<<20) })
	}
	for _, c := range []struct {
		data []byte
		kind error
		text string
	}{
		{[]byte("SEQUENCE,name\n"), inputformat.ErrUnsupported, "not a SequenceFile"},
		{[]byte("a\n"), inputformat.ErrUnsupported, "not a SequenceFile"},
		{append([]byte("SEQ\x04"), plain[4:]...), inputformat.ErrUnsupported, "version 4"},
		{bytes.Replace(record, []byte("DefaultCodec"), []byte("UnknownCodec"), 1), inputformat.ErrUnsupported, "UnknownCodec"},
		{[]byte("SEQ\x06\x8c\x7f\xff\xff\xff"), inputformat.ErrTooLarge, "header"},
		{append(plain, "\x7f\xff\xff\xff\x00\x00\x00\x00"...), inputformat.ErrCorrupt, "truncated"},
		{bomb(layouts["plain"]), inputformat.ErrTooLarge, "limit"},
		{bomb(layouts["record"]), inputformat.ErrTooLarge, "limit"},
		{bomb(layouts["block"]), inputformat.ErrTooLarge, "budget"},
	} {
		if _, err := cat(c.data, 0); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.text) || !strings.Contains(err.Error(), "a.seq") {
			t.Errorf("got %v, want %v with %q", err, c.kind, c.text)
		}
	}
}

func TestTruncation(t *testing.T) {
	for name, opts := range layouts {
		const pairs = 9
		data, want := numbers(t, opts, pairs)
		var silent int
		for size := 1; size < len(data); size++ {
			got, err := cat(data[:size], 40)
			if err == nil {
				silent++
			}
			if !strings.HasPrefix(want, got) || err != nil && !errors.Is(err, inputformat.ErrCorrupt) {
				t.Errorf("%s cut at %d: %q, %v", name, size, got, err)
			}
		}
		// Only a cut before a block, a pair or a sync mark leaves a sound file.
		sound := bytes.Count(data, data[headerSize(t, data)-16:][:16]) - 1
		if opts.Compression != seqfile.BlockCompressed {
			sound += pairs
		}
		if silent != sound {
			t.Errorf("%s: %d cuts pass, want %d", name, silent, sound)
		}
	}
}

func TestDamagedSyncMarkLosesNothingInSilence(t *testing.T) {
	for name, opts := range layouts {
		data, _ := numbers(t, opts, 20)
		data[bytes.LastIndex(data, data[headerSize(t, data)-16:][:16])] ^= 1
		for splitSize := range int64(60) {
			if _, err := cat(data, splitSize); !errors.Is(err, inputformat.ErrCorrupt) {
				t.Errorf("%s in splits of %d: %v", name, splitSize, err)
			}
		}
	}
}

func FuzzViews(f *testing.F) {
	for _, opts := range layouts {
		data, _ := numbers(f, opts, 9)
		f.Add(data, uint8(30))
	}
	f.Fuzz(func(t *testing.T, data []byte, splitSize uint8) {
		_, err := cat(data, int64(splitSize)+int64(len(data)/16))
		known := errors.Is(err, inputformat.ErrCorrupt) || errors.Is(err, inputformat.ErrTooLarge) || errors.Is(err, inputformat.ErrUnsupported)
		if err != nil && !known || errors.Is(err, io.EOF) {
			t.Fatal(err)
		}
	})
}

func BenchmarkViews(b *testing.B) {
	for name, opts := range layouts {
		opts.SyncInterval = 0
		data, _ := numbers(b, opts, 200_000)
		b.Run(name, func(b *testing.B) { sample.Benchmark(b, seqfile.Views{}, "a.seq", data) })
	}
}
