package formattest_test

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/text"
)

var codes = []byte("EUR\nGBP\nJPY\nUSD\n")

// fromLines makes a record of each lent line, with a new function for each range.
type fromLines[T any] struct {
	start func() func(line []byte) T
	lends bool
}

func (f fromLines[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := text.Views{}.Layout(o, head)
	layout.Lends = f.lends
	return layout
}

func (f fromLines[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	convert := f.start()
	return inputformat.Map(text.Views{}, func(line *text.View, record *T) error {
		*record = convert(line.Bytes)
		return nil
	}).Open(src)
}

func stateless[T any](convert func([]byte) T) func() func([]byte) T {
	return func() func([]byte) T { return convert }
}

// expectCaught also shows that the same format passes once it says that it lends.
func expectCaught[T any](t *testing.T, name string, data []byte, start func() func([]byte) T) {
	t.Helper()
	expectChanged(t, formattest.Check(fromLines[T]{start: start}, name, data))
	if err := formattest.Check(fromLines[T]{start: start, lends: true}, name, data); err != nil {
		t.Errorf("as a format that lends: %v", err)
	}
}

func expectChanged(t *testing.T, err error) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), "while the caller kept it") || !strings.HasSuffix(err.Error(), "set Layout.Lends") {
		t.Errorf("got %v, want a record that changed", err)
	}
}

func TestReusedSliceIsCaught(t *testing.T) {
	expectCaught(t, "a", codes, func() func([]byte) []byte {
		var buf []byte
		return func(line []byte) []byte {
			buf = append(buf[:0], line...)
			return buf
		}
	})
}

func TestReusedMapIsCaught(t *testing.T) {
	expectCaught(t, "a", codes, func() func([]byte) map[string]any {
		row := map[string]any{"kind": "currency"}
		return func(line []byte) map[string]any {
			row["code"] = string(line)
			return row
		}
	})
}

func TestReusedPointerIsCaught(t *testing.T) {
	type record struct{ code *string }
	expectCaught(t, "a", codes, func() func([]byte) record {
		var code string
		return func(line []byte) record {
			code = string(line)
			return record{&code}
		}
	})
}

func TestAliasOfTheReadBufferIsCaught(t *testing.T) {
	alias := stateless(func(line []byte) []byte { return line })
	t.Run("stored", func(t *testing.T) { expectCaught(t, "a", codes, alias) })
	t.Run("one record", func(t *testing.T) { expectCaught(t, "a", codes[:4], alias) })
	t.Run("gzip", func(t *testing.T) { expectCaught(t, "a.gz", sample.Compress(codec.Gzip, codes), alias) })
	t.Run("bzip2", func(t *testing.T) { expectCaught(t, "a.bz2", sample.Compress(codec.Bzip2, codes), alias) })
}

func TestArenaThatTheNextRangeReusesIsCaught(t *testing.T) {
	arena := make([]byte, 0, len(codes))
	expectCaught(t, "a", codes, func() func([]byte) []byte {
		arena = arena[:0]
		return func(line []byte) []byte {
			arena = append(arena, line...)
			return arena[len(arena)-len(line):]
		}
	})
}

func TestRecordsAreComparedByWhatTheyPointTo(t *testing.T) {
	type node struct {
		code   *[]byte
		self   *node
		fields map[string]any
		Seen   time.Time
		Absent *int
	}
	format := fromLines[*node]{start: stateless(func(line []byte) *node {
		n := &node{code: new(bytes.Clone(line)), Seen: time.Unix(int64(line[0]), 0)}
		n.self, n.fields = n, map[string]any{"a": new(1), "b": nil, "c": []*node{n}}
		n.fields["fields"] = n.fields
		return n
	})}
	if err := formattest.Check(format, "a", codes); err != nil {
		t.Error(err)
	}
}

// footer has one record, which it reads into memory of its own.
type footer struct{}

func (footer) Layout(inputformat.Object, []byte) inputformat.Layout {
	return inputformat.Layout{Access: inputformat.Sparse}
}

func (footer) Open(src *inputformat.Source) (inputformat.Decoder[[]byte], error) {
	return &footerDecoder{src: src}, nil
}

type footerDecoder struct {
	src  *inputformat.Source
	done bool
}

func (d *footerDecoder) Next(record *[]byte) (int64, error) {
	if d.done {
		return 0, io.EOF
	}
	*record, d.done = make([]byte, 8), true
	_, err := d.src.ReadAt(*record, d.src.Object.Size-8)
	return 0, err
}

func (*footerDecoder) Close() error { return nil }

func TestBufferGivenToReadAtIsLeftAlone(t *testing.T) {
	if err := formattest.Check(footer{}, "a", make([]byte, 2*inputformat.HeadSize)); err != nil {
		t.Error(err)
	}
}

func TestMapOverViews(t *testing.T) {
	aliasing := inputformat.Map(text.Views{}, func(line *text.View, code *[]byte) error {
		*code = line.Bytes
		return nil
	})
	if err := formattest.Check(aliasing, "a", codes); err != nil {
		t.Errorf("it lends as its inner format does: %v", err)
	}
	expectChanged(t, formattest.CheckKept(aliasing, "a", codes))

	copying := inputformat.Map(text.Views{}, func(line *text.View, code *[]byte) error {
		*code = bytes.Clone(line.Bytes)
		return nil
	})
	if err := formattest.CheckKept(copying, "a", codes); err != nil {
		t.Error(err)
	}
}

func lends[T any](format inputformat.Format[T]) bool {
	return format.Layout(inputformat.Object{URL: "mem://b/a"}, nil).Lends
}

func TestOnlyViewsLend(t *testing.T) {
	flat := inputformat.FlatMap(text.Views{}, "none", func(inputformat.Object, *text.View, func([]byte)) error { return nil })
	for name, c := range map[string]struct{ got, want bool }{
		"text.Views":    {lends(text.Views{}), true},
		"csv.Views":     {lends(csv.Views{}), true},
		"jsonl.Views":   {lends(jsonl.Views{}), true},
		"seqfile.Views": {lends(seqfile.Views{}), true},
		"FlatMap":       {lends(flat), true},
		"text.Lines":    {lends(text.Lines{}), false},
		"csv.Rows":      {lends(csv.Rows{}), false},
		"csv.Structs":   {lends(csv.Structs[struct{ A int }]{}), false},
		"jsonl.Values":  {lends(jsonl.Values[json.RawMessage]{}), false},
		"seqfile.Pairs": {lends(seqfile.Pairs(seqfile.Long, seqfile.Text)), false},
	} {
		if c.got != c.want {
			t.Errorf("%s: Lends is %t", name, c.got)
		}
	}
}
