package roottest_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/text"
)

// indexed is a table format of a user's. Its metadata is the file "index", of names and sizes.
type indexed struct{ text.Lines }

func (f indexed) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := f.Lines.Layout(o, head)
	layout.Table.List = f.list
	return layout
}

func (indexed) list(ctx context.Context, req tabular.TableRequest) iter.Seq2[inputformat.Object, error] {
	return func(yield func(inputformat.Object, error) bool) {
		index := &inputformat.Input[text.Line]{Store: req.Store, Format: text.Lines{}, Paths: []string{req.URL + "index"}}
		for line, err := range index.Records(ctx) {
			o := inputformat.Object{ETag: inputformat.AnyETag, Table: tabular.TablePart{Format: "indexed", Shared: strings.Repeat("s", 5000)}}
			if err == nil {
				_, err = fmt.Sscan(line.Text, &o.Table.Own, &o.Size)
			}
			o.URL = req.URL + o.Table.Own
			if !yield(o, err) {
				return
			}
		}
	}
}

func indexedTable(files int) *inputformat.Input[text.Line] {
	store := memstore.Store{"mem://b/t/stray": []byte("stray\n")}
	for i := range files {
		store["mem://b/t/index"] = fmt.Appendln(store["mem://b/t/index"], i, 2)
		store[fmt.Sprint("mem://b/t/", i)] = []byte("a\n")
	}
	return &inputformat.Input[text.Line]{Store: store, Format: indexed{}, Paths: []string{"mem://b/t/"}}
}

func TestATableOfYourOwn(t *testing.T) {
	in := indexedTable(1000)
	lines, err := sample.Spread(t, in, in.Format, 400)
	if stats := in.Stats(); len(lines) != 1000 || err != nil || stats.Lists != 0 || stats.Gets != 1 || stats.Records != 0 {
		t.Errorf("got %d lines, %v; the plan took %+v", len(lines), err, stats)
	}
	if _, err := sample.Spread(t, in, text.Lines{}, 1); !errors.Is(err, inputformat.ErrBadSplit) {
		t.Errorf("under another format: %v", err)
	}
}

func TestASplitHasWhatItsRangesShareOnce(t *testing.T) {
	splits := 0
	for split, err := range indexedTable(100).Splits(t.Context()) {
		splits++
		encoded, _ := json.Marshal(split)
		if err != nil || len(split.Ranges) != 100 || strings.Count(string(encoded), strings.Repeat("s", 5000)) != 1 {
			t.Errorf("got %d ranges in %d bytes, %v", len(split.Ranges), len(encoded), err)
		}
		other := inputformat.Split{Ranges: append([]inputformat.Range{}, split.Ranges...)}
		other.Ranges[0].Table.Own = "with other deletes"
		if other.ID() == split.ID() {
			t.Error("the ID does not depend on the table")
		}
	}
	equal(t, []int{splits}, []int{1})
}

func TestAnObjectThatNoSplitCanCarryIsRefused(t *testing.T) {
	in := indexedTable(0)
	in.Store.(memstore.Store)["mem://b/t/index"] = []byte(strings.Repeat("n", 55<<10) + " 1")
	if _, err := sample.Spread(t, in, in.Format, 1); !errors.Is(err, inputformat.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestFiltersSeePathsFromATablesRoot(t *testing.T) {
	for path, root := range map[string]string{
		"mem://b/t/metadata/v1.metadata.json": "mem://b/t/",
		"mem://b/metadata/t/":                 "mem://b/metadata/t/",
		"mem://b/t/metadata/":                 "mem://b/t/metadata/",
	} {
		in := &inputformat.Input[text.Line]{Store: memstore.Store{}, Format: fixed{root: root}, Paths: []string{path}}
		in.Filters = []inputformat.Filter{inputformat.Include("data/*")}
		if objects, err := collect(in.ListStatus(t.Context())); len(objects) != 1 {
			t.Errorf("%s: got %v, %v", path, objects, err)
		}
	}
}

// fixed is a table of one object.
type fixed struct {
	text.Lines
	root string
}

func (f fixed) Layout(inputformat.Object, []byte) inputformat.Layout {
	return inputformat.Layout{Table: tabular.Table{List: func(context.Context, tabular.TableRequest) iter.Seq2[inputformat.Object, error] {
		return func(yield func(inputformat.Object, error) bool) {
			yield(inputformat.Object{URL: f.root + "data/a", Table: tabular.TablePart{Format: "fixed"}}, nil)
		}
	}}}
}
