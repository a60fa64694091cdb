package auto_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	parquetgo "github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/text"
)

type order struct{ ID int32 }

func parquetOf(t *testing.T, id int32) []byte {
	var file bytes.Buffer
	if err := parquetgo.Write(&file, []order{{id}}); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func read[T any](format auto.Format[T], store memstore.Store) ([]T, error) {
	return sample.All(&inputformat.Input[T]{Store: store, Format: format, Paths: []string{"mem://b/"}})
}

func TestStructsComeFromEveryKind(t *testing.T) {
	got, err := read(auto.Structs[order](), memstore.Store{
		"mem://b/1.CSV.gz": sample.Compress(codec.Gzip, []byte("id\n1\n")), "mem://b/2.json": []byte(`[{"id":2}]`), "mem://b/3.csv": parquetOf(t, 3),
		"mem://b/4": []byte(`{"id":4}{"id":5}`), "mem://b/6.log": []byte(`{"id":6}` + "\n" + `{"id":7}`),
	})
	if fmt.Sprint(got) != "[{1} {2} {3} {4} {5} {6} {7}]" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAKindWithNoFormatIsAnErrorWhoseRemedyHelps(t *testing.T) {
	format, store := auto.Structs[order](), memstore.Store{"mem://b/part-0": []byte("id\n1\n")}
	_, err := read(format, store)
	if !errors.Is(err, inputformat.ErrUnsupported) || inputformat.Remedies(err)[0].Field != "Assume" {
		t.Fatalf("got %v", err)
	}
	format.Assume = auto.CSV
	if got, err := read(format, store); len(got) != 1 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTheFormatsKeepTheirSayInTheListing(t *testing.T) {
	for _, name := range []string{"a.parquet", "part-0"} {
		_, err := read(auto.Structs[order](), memstore.Store{"mem://b/_delta_log/0.json": nil, "mem://b/" + name: parquetOf(t, 1)})
		if err == nil || !strings.Contains(err.Error(), "Delta") {
			t.Errorf("%s in a Delta table: %v", name, err)
		}
	}
	var file bytes.Buffer
	w, err := seqfile.NewWriter(&file, seqfile.Long, seqfile.Long, seqfile.WriterOptions{})
	if err := errors.Join(err, w.Append(1, 2), w.Close()); err != nil {
		t.Fatal(err)
	}
	format := auto.Format[text.Line]{Text: text.Lines{}, SequenceFile: inputformat.Map(seqfile.Views{}, func(*seqfile.View, *text.Line) error { return nil })}
	if got, err := read(format, memstore.Store{"mem://b/m/data": file.Bytes(), "mem://b/m/index": file.Bytes(), "mem://b/index": []byte("text")}); len(got) != 2 {
		t.Errorf("a MapFile: %v, %v", got, err)
	}
}

func TestAMistypedFieldIsFoundWhateverTheFilesAreCalled(t *testing.T) {
	type mistyped struct{ ID, Prise int }
	for _, assume := range []auto.Kind{"", auto.CSV} {
		format := auto.Format[mistyped]{CSV: csv.Structs[mistyped]{}, Parquet: parquet.Structs[mistyped]{AllowMissing: true}, Assume: assume}
		got, err := read(format, memstore.Store{"mem://b/000000_0": parquetOf(t, 1), "mem://b/a.parquet": parquetOf(t, 2)})
		if len(got) > 0 || !strings.Contains(fmt.Sprint(err), `has "Prise"`) {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestSideFilesAreLeftOut(t *testing.T) {
	store := memstore.Store{"mem://b/a.txt": []byte("x\n"), "mem://b/manifest": []byte(`{"entries":[]}`)}
	for _, format := range []inputformat.Format[text.Line]{
		auto.Format[text.Line]{Text: text.Lines{}}, inputformat.Map(parquet.Rows{}, func(*parquet.Row, *text.Line) error { return nil }),
	} {
		var urls []string
		for o := range (&inputformat.Input[text.Line]{Store: store, Format: format, Paths: []string{"mem://b/"}}).ListStatus(t.Context()) {
			urls = append(urls, o.URL)
		}
		if !slices.Equal(urls, []string{"mem://b/a.txt"}) {
			t.Errorf("%T: got %q", format, urls)
		}
	}
}
