package bzip2

import (
	"bytes"
	standard "compress/bzip2"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	encoder "github.com/dsnet/compress/bzip2"
)

func compress(t testing.TB, data []byte) []byte {
	var out bytes.Buffer
	w, _ := encoder.NewWriter(&out, &encoder.WriterConfig{Level: 9})
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func samples() [][]byte {
	random := rand.New(rand.NewPCG(1, 1))
	skewed := make([]byte, 1_000_000) // for long code words, and a full block
	for i := range skewed {
		skewed[i] = byte(random.ExpFloat64() * 12)
	}
	return [][]byte{nil, []byte("a"), []byte("aaaa"), []byte(strings.Repeat("a", 260) + "b"), []byte(strings.Repeat("abc", 9000)), skewed}
}

func TestDecodesWhatWasEncoded(t *testing.T) {
	var z Reader
	for _, want := range samples() {
		stored := compress(t, want)
		for _, r := range []io.Reader{bytes.NewReader(stored), iotest.OneByteReader(bytes.NewReader(stored))} {
			z.Reset(r)
			if got, err := io.ReadAll(&z); err != nil || !bytes.Equal(got, want) {
				t.Errorf("%d of %d bytes, %v", len(got), len(want), err)
			}
		}
	}
}

func FuzzAgainstStandardLibrary(f *testing.F) {
	for _, data := range samples()[:5] {
		f.Add(compress(f, data))
	}
	var z Reader
	f.Fuzz(func(t *testing.T, data []byte) {
		z.Reset(bytes.NewReader(data))
		got, err := io.ReadAll(&z)
		if want, wantErr := io.ReadAll(standard.NewReader(bytes.NewReader(data))); err == nil && wantErr == nil && !bytes.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
		z.Reset(bytes.NewReader(compress(t, data)))
		if got, err := io.ReadAll(&z); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("a round trip gives %q, %v", got, err)
		}
	})
}
