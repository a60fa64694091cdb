package main

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/local"
)

var withBGZF = FASTA{Codecs: codec.Set{Extra: []*codec.Codec{BGZF}}}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inputOf returns the input of one file.
func inputOf[T any](t *testing.T, format inputformat.Format[T], name string, data []byte) *inputformat.Input[T] {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, data, 0o600))
	return &inputformat.Input[T]{Store: local.Store{}, Format: format, Paths: []string{inputformat.Escape(path)}}
}

// read returns the records up to any error, as "header=sequence;".
func read(t *testing.T, in *inputformat.Input[Record]) (string, error) {
	var all strings.Builder
	for record, err := range in.Records(t.Context()) {
		if err != nil {
			return all.String(), err
		}
		fmt.Fprintf(&all, "%s=%s;", record.Header, record.Sequence)
	}
	return all.String(), nil
}

// block returns one block of BGZF.
func block(t *testing.T, level int, text []byte) []byte {
	var out bytes.Buffer
	w, err := gzip.NewWriterLevel(&out, level)
	must(t, err)
	w.Extra = []byte("BC\x02\x00??")
	_, err = w.Write(text)
	must(t, errors.Join(err, w.Close()))
	binary.LittleEndian.PutUint16(out.Bytes()[16:], uint16(out.Len()-1))
	return out.Bytes()
}

// bgzip returns text in blocks of n bytes, and the empty block.
func bgzip(t *testing.T, level int, text []byte, n int) (stored []byte) {
	for part := range slices.Chunk(text, n) {
		stored = append(stored, block(t, level, part)...)
	}
	return append(stored, block(t, level, nil)...)
}

func compress(t *testing.T, c *codec.Codec, text []byte) []byte {
	var out bytes.Buffer
	w, err := c.NewWriter(&out)
	must(t, err)
	_, err = w.Write(text)
	must(t, errors.Join(err, w.Close()))
	return out.Bytes()
}
