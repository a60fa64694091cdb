package auto_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/text"
)

// told marks each record with the kind that it was taken for.
func told() auto.Format[string] {
	return auto.Format[string]{
		Text: inputformat.Map(text.Views{}, func(line *text.View, to *string) error {
			*to = "text " + string(line.Bytes)
			return nil
		}),
		JSON: inputformat.Map(jsonl.Views{}, func(value *json.RawMessage, to *string) error {
			*to = "json " + string(*value)
			return nil
		}),
	}
}

var codecs = map[string]*codec.Codec{
	"": codec.None, "-gzip": codec.Gzip, "-zstd": codec.Zstd, "-bzip2": codec.Bzip2, "-lz4": codec.LZ4, "-snappy": codec.Snappy, ".snappy": codec.HadoopSnappy,
}

func stored(c *codec.Codec, data []byte) []byte {
	if c == codec.None {
		return data
	}
	return sample.Compress(c, data)
}

func TestTheDecodedTextDecidesUnderEveryCodec(t *testing.T) {
	const n = 4000
	random := rand.New(rand.NewPCG(1, 2))
	values := make([]string, n) // too random for a block to fit the head
	for i := range values {
		values[i] = fmt.Sprintf(`{"id":"%x"}`, random.Uint64())
	}
	lines := func(values []string) string { return strings.Join(values, "\n") + "\n" }
	for kind, texts := range map[string][]string{
		"json ": {strings.Join(values, ""), lines(values), lines(values[:3000]) + strings.Join(values[3000:], ""), "\ufeff[\n" + strings.Join(values, ",\n") + "]"},
		"text ": {"log\n" + lines(values[1:])},
	} {
		for _, data := range texts {
			for ending, c := range codecs {
				in := sample.Input(told(), "s-1"+ending, stored(c, []byte(data)))
				in.SplitSize = 20_000
				if got, err := sample.All(in); len(got) != n || got[n-1] != kind+values[n-1] || err != nil {
					t.Errorf("%s %.30q: %d records, %v", c, data, len(got), err)
				}
			}
		}
	}
}

func TestGluedJSONUnderTwoLayersIsFound(t *testing.T) {
	member := sample.Compress(codec.Gzip, []byte(`{"logEvents":[]}`))
	if got, err := sample.Read(told(), "s-1.gz", sample.Compress(codec.Gzip, bytes.Repeat(member, 500))); len(got) != 500 {
		t.Errorf("%d records, %v", len(got), err)
	}
}

func TestEveryCutAgreesOnTheKind(t *testing.T) {
	for _, data := range []string{"{}\n\n{}{}\n", "{\n}\n{}", "[]\n[{}]\n", "{x}\n{}\n"} {
		for name, stored := range map[string][]byte{"a": []byte(data), "b": sample.Compress(codec.Bzip2, []byte(data[:3]), []byte(data[3:]))} {
			if err := formattest.Check(told(), name, stored); err != nil {
				t.Errorf("%q: %v", data, err)
			}
		}
	}
}

func TestTheSampleIsDecodedOnce(t *testing.T) {
	opened := 0
	counting := *codec.Gzip
	counting.NewReader = func(r io.Reader, b codec.Budget) (io.ReadCloser, error) {
		opened++
		return codec.Gzip.NewReader(r, b)
	}
	set := codec.Set{Force: &counting}
	format := auto.Format[text.Line]{Text: text.Lines{Codecs: set}, Codecs: set}
	if got, err := sample.Read(format, "a", sample.Compress(codec.Gzip, []byte("a\nb\n"))); len(got) != 2 || opened != 1 {
		t.Errorf("%d decoders for %v, %v", opened, got, err)
	}

	// A format that does not take the sample up still starts at the top.
	format.Text = text.Lines{}
	if got, err := sample.Read(format, "a", sample.Compress(codec.Gzip, []byte("a\nb\n"))); len(got) != 2 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestBinaryDataNeverPassesForLines(t *testing.T) {
	noise := make([]byte, 100_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	protobuf := strings.Repeat("\x0a\x03ash\x12\x04Lyon\x18\x07", 50)
	for _, data := range []string{string(noise), protobuf, "\x89PNG\r\n\x1a\n\x00\x00", "%PDF-1.7\n" + strings.Repeat("1 0 obj\n", 500) + string(noise)} {
		for ending, c := range codecs {
			for _, name := range []string{"a", "a.log"} {
				in := sample.Input(told(), name+ending, stored(c, []byte(data)))
				in.SplitSize = 20_000
				if got, err := sample.All(in); len(got) > 0 || !errors.Is(err, inputformat.ErrUnsupported) {
					t.Errorf("%s %.20q: %d records, %v", name+ending, data, len(got), err)
				}
			}
		}
	}
	for _, data := range []string{"Zo\xeb\n", "1\x01a\x02b\x03c\n", "\x1b[31mred\x1b[0m\n", "a\x1fb\x1e\n", strings.Repeat("é", 3000) + "\n", "x\x00" + strings.Repeat("東", 3000) + "\n"} {
		if got, err := sample.Read(told(), "a", []byte(data)); len(got) != 1 || got[0]+"\n" != "text "+data {
			t.Errorf("%.20q: got %.20q, %v", data, got, err)
		}
	}
}

func TestOnlyAWrongGuessIsBlamedOnTheGuess(t *testing.T) {
	data := []byte(strings.Repeat("{}\n", 10_000))
	whole := sample.Compress(codec.Gzip, data)
	for want, stored := range map[int][]byte{2: append(data, "panic: oops\n"...), 0: whole[:len(whole)-4]} {
		if _, err := sample.Read(told(), "a", stored); !errors.Is(err, inputformat.ErrCorrupt) || len(inputformat.Remedies(err)) != want {
			t.Errorf("got %v", err)
		}
	}
}
