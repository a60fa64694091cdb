package sample

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
)

// Unzip returns a store of the files in an archive, below a URL that ends in a slash.
func Unzip(t testing.TB, name, root string) memstore.Store {
	t.Helper()
	archive, err := zip.OpenReader(name)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	store := memstore.Store{}
	for _, f := range archive.File {
		store[root+f.Name], err = fs.ReadFile(archive, f.Name)
		if err != nil {
			t.Fatal(err)
		}
	}
	return store
}

// Printed returns records as lines of JSON, sorted.
func Printed[T any](records []T) string {
	var lines []string
	for _, record := range records {
		var line bytes.Buffer
		encoder := json.NewEncoder(&line)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(record); err != nil {
			panic(err) // a test's own type
		}
		lines = append(lines, line.String())
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

// Spread reads an input as other processes would. Each split goes through JSON to a new input
// that has only a format, and that stops after every so many records and sends the rest on alike.
func Spread[T any](t testing.TB, in *inputformat.Input[T], reader inputformat.Format[T], every int) (records []T, _ error) {
	t.Helper()
	for split, err := range in.Splits(t.Context()) {
		for err == nil && !split.Empty() {
			var some []T
			some, split, err = readSome(t, &inputformat.Input[T]{Store: in.Store, Format: reader}, split, every)
			records = append(records, some...)
		}
		if err != nil {
			return records, err
		}
	}
	return records, nil
}

func readSome[T any](t testing.TB, in *inputformat.Input[T], sent inputformat.Split, n int) (records []T, rest inputformat.Split, _ error) {
	t.Helper()
	var split inputformat.Split
	text, err := json.Marshal(sent)
	if err != nil || json.Unmarshal(text, &split) != nil || split.ID() != sent.ID() || len(text) >= 64<<10 {
		t.Fatalf("a split of %d bytes does not travel: %v: %.500s", len(text), err, text)
	}
	r, err := in.Open(t.Context(), split)
	if err != nil {
		return nil, rest, err
	}
	defer r.Close()
	for len(records) < n && r.Next() {
		records = append(records, r.Record())
	}
	return records, r.Rest(), r.Err()
}
