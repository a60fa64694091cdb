package seqfile_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/seqfile"
)

func TestMapFiles(t *testing.T) {
	data, _ := numbers(t, seqfile.WriterOptions{}, 3)
	index := write(t, seqfile.Long, seqfile.Long, layouts["block"], 1, func(int) (int64, int64) { return 0, 0 })
	text, bloom := []byte("text\n"), []byte("\xff\xff\xff\xff\x00\x00\x00\x05")
	store := memstore.Store{
		"mem://b/both-data/data": data, "mem://b/both-data/index": data,
		"mem://b/lone/bloom": bloom, "mem://b/lone/index": index,
		"mem://b/site/bloom": text, "mem://b/site/data": text, "mem://b/site/index": index,
		"mem://b/text/data": data, "mem://b/text/index": text,
	}
	var want []string
	for url := range store {
		want = append(want, url)
	}
	for i := range 100 {
		dir := fmt.Sprintf("mem://b/part-%02d/", i)
		store[dir+"bloom"], store[dir+"data"], store[dir+"extra/data"], store[dir+"index"] = bloom, data, text, index
		want = append(want, dir+"data", dir+"extra/data")
	}
	slices.Sort(want)

	in := &inputformat.Input[seqfile.View]{Store: store, Format: seqfile.Views{}, Paths: []string{"mem://b/"}}
	var got []string
	for o, err := range in.ListStatus(t.Context()) {
		if got = append(got, o.URL); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(got, want) || in.Stats().LeftOut != 200 {
		t.Errorf("got %v, with %d left out", got, in.Stats().LeftOut)
	}

	in = &inputformat.Input[seqfile.View]{Store: store, Format: seqfile.Views{}, Paths: []string{"mem://b/part-00"}, Filters: []inputformat.Filter{inputformat.Exclude("data")}}
	for o := range in.ListStatus(t.Context()) {
		t.Errorf("without its data, %s is listed", o.URL)
	}
}

// repeating is a store whose one object is a header, then the same body without end.
type repeating struct {
	inputformat.Store
	header, body []byte
}

func (s repeating) Get(_ context.Context, _ inputformat.Object, start, end int64) (io.ReadCloser, error) {
	var data []byte
	for at := start - int64(len(s.header)); at < end-int64(len(s.header)); at++ {
		if at < 0 {
			data = append(data, s.header[at+int64(len(s.header))])
		} else {
			data = append(data, s.body[at%int64(len(s.body))])
		}
	}
	return io.NopCloser(bytes.NewReader(data)), nil
}

func TestOffsetsPast4GiB(t *testing.T) {
	data, want := numbers(t, layouts["block"], 20)
	store := repeating{header: data[:headerSize(t, data)], body: data[headerSize(t, data):]}
	size := int64(len(store.header)) + (5<<30)/int64(len(store.body))*int64(len(store.body))
	last := inputformat.Range{URL: "mem://b/huge", Size: size, Start: size - int64(len(store.body)), End: size}

	in := &inputformat.Input[string]{Store: store, Format: asText}
	r, err := in.Open(t.Context(), inputformat.Split{Ranges: []inputformat.Range{last}})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var got strings.Builder
	for r.Next() && r.Position().Anchor >= last.Start {
		got.WriteString(r.Record())
	}
	if got.String() != want || r.Err() != nil {
		t.Errorf("%q, %v", &got, r.Err())
	}
}
