// Package sample reads bytes through a format, for the formats' own tests.
package sample

import (
	"bytes"
	"context"
	"errors"
	"os"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/memstore"
)

// Input returns an input of one object.
func Input[T any](format inputformat.Format[T], name string, data []byte) *inputformat.Input[T] {
	url := "mem://sample/" + name
	return &inputformat.Input[T]{Store: memstore.Store{url: data}, Format: format, Paths: []string{inputformat.Escape(url)}}
}

// All returns an input's records, up to any error.
func All[T any](in *inputformat.Input[T]) (records []T, _ error) {
	for record, err := range in.Records(context.Background()) {
		if err != nil {
			return records, err
		}
		records = append(records, record)
	}
	return records, nil
}

// Read returns the records of one object, up to any error.
func Read[T any](format inputformat.Format[T], name string, data []byte) ([]T, error) {
	return All(Input(format, name, data))
}

// File returns a file of the testdata directory.
func File(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Compress returns one stream of a codec for each of the parts.
func Compress(c *codec.Codec, parts ...[]byte) []byte {
	var out bytes.Buffer
	for _, part := range parts {
		w, err := c.NewWriter(&out)
		if err == nil {
			_, err = w.Write(part)
			err = errors.Join(err, w.Close())
		}
		if err != nil {
			panic(err) // writing to memory does not fail
		}
	}
	return out.Bytes()
}

// Drain decodes an input's records and discards them.
func Drain[T any](in *inputformat.Input[T]) error {
	for _, err := range in.Records(context.Background()) {
		if err != nil {
			return err
		}
	}
	return nil
}

// Benchmark times the decoding of one object on one core.
func Benchmark[T any](b *testing.B, format inputformat.Format[T], name string, data []byte) {
	in := Input(format, name, data)
	in.Workers = 1
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		if err := Drain(in); err != nil {
			b.Fatal(err)
		}
	}
}

// Index returns the splits of an input's index, up to any error.
func Index[T any](in *inputformat.Input[T]) (splits []inputformat.Split, _ error) {
	for split, err := range in.IndexedSplits(context.Background()) {
		if err != nil {
			return splits, err
		}
		splits = append(splits, split)
	}
	return splits, nil
}

// ReadSplits returns the records of some splits, each from a reader of its own, up to any error.
func ReadSplits[T any](in *inputformat.Input[T], splits ...inputformat.Split) (records []T, _ error) {
	for _, split := range splits {
		r, err := in.Open(context.Background(), split)
		if err != nil {
			return records, err
		}
		for r.Next() {
			records = append(records, r.Record())
		}
		if err := errors.Join(r.Err(), r.Close()); err != nil {
			return records, err
		}
	}
	return records, nil
}
