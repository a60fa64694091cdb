package roottest_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/internal/hint"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/text"
)

// unmarked is an object that cannot be cut without an index.
type unmarked struct {
	name   string
	format inputformat.Format[string]
	data   []byte
}

func (u unmarked) input() *inputformat.Input[string] { return sample.Input(u.format, u.name, u.data) }

// noisy returns n records after a layout, each with its number and hardly compressible digits.
func noisy(n int, top, layout, end string) []byte {
	random, data := rand.New(rand.NewPCG(1, 2)), []byte(top)
	for i := range n {
		data = fmt.Appendf(data, layout, fmt.Sprintf("%d-%x%x%x", i, random.Uint64(), random.Uint64(), random.Uint64()))
	}
	return append(data, end...)
}

func encoded(e encoding.Encoding, text []byte) []byte {
	data, err := e.NewEncoder().Bytes(text)
	if err != nil {
		panic(err)
	}
	return data
}

var (
	asLines = stringsOf(text.Views{}, func(v *text.View) string { return fmt.Sprint(v.Offset, " ", string(v.Bytes)) })
	asRows  = stringsOf(csv.Rows{}, firstCell)
	asJSON  = stringsOf(jsonl.Values[named]{}, nameOf)
)

// unmarkedObjects returns one of each kind, with a little more text than lies between two entries.
var unmarkedObjects = sync.OnceValue(func() []unmarked {
	const n = 24_000
	lines, table := noisy(n, "", "%s\r\n", ""), noisy(n, "\ufeffname,n\n", "\"%s\né,\"\"\",1\n\n", "")
	array, objects := noisy(n, "[", `{"name":%q},`, `{"name":"last"}]`), noisy(n, "", `{"name":%q}`+"\n", "")
	in := func(c *codec.Codec, data []byte) []byte { return sample.Compress(c, data) }
	twice := inputformat.FlatMap(asLines, "twice", func(_ inputformat.Object, line *string, emit func(string)) error {
		for range len(*line) % 3 {
			emit(*line)
		}
		return nil
	})
	return []unmarked{
		{"lines.gz", asLines, in(codec.Gzip, lines)},
		{"lines.deflate", asLines, in(codec.Zlib, lines)},
		{"lines.lz4", asLines, in(codec.LZ4, lines)},
		{"lines.sz", asLines, in(codec.Snappy, lines)},
		{"lines.snappy", asLines, in(codec.HadoopSnappy, lines)},
		{"frames.zst", asLines, sample.Compress(codec.Zstd, slices.Collect(slices.Chunk(lines, 100_003))...)},
		{"flat.gz", twice, in(codec.Gzip, lines)},
		{"paragraphs.txt", stringsOf(text.Views{Delimiter: "\n\n"}, viewText), noisy(n, "", "%s\n\n\n", "")},
		{"utf16.txt", asLines, encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), noisy(n, "", "😀%s\n", ""))},
		{"quoted.csv", asRows, table},
		{"quoted.csv.gz", asRows, in(codec.Gzip, table)},
		{"quoted.csv.bz2", asRows, sample.Compress(codec.Bzip2, slices.Collect(slices.Chunk(table, 200_003))...)},
		{"windows.csv.gz", stringsOf(csv.Rows{Encoding: charmap.Windows1252}, firstCell), in(codec.Gzip, encoded(charmap.Windows1252, table[3:]))},
		{"single.csv.gz", stringsOf(csv.Rows{SingleLine: true}, firstCell), in(codec.Gzip, noisy(n, "name,n\n", "%s,1\n", ""))},
		{"array.json", asJSON, array},
		{"array.json.gz", asJSON, in(codec.Gzip, array)},
		{"firehose", auto.Format[string]{Text: asLines, JSON: asJSON}, in(codec.Gzip, bytes.ReplaceAll(objects, []byte("\n"), nil))},
		{"trail.json", asJSON, noisy(n/2, "", `{"Records":[{"name":%q},{"name":"%[1]s again"}]}`, "")},
		{"lines.jsonl.gz", asJSON, in(codec.Gzip, objects)},
		{"batches.json.gz", asJSON, in(codec.Gzip, noisy(n/2, strings.Repeat("{}\n", 3000), `[{"name":%q},{}]`+"\n"+`{"name":"%[1]s"}{}`+"\n", ""))},
	}
})

// readOn returns up to most records of a split with their ordinals, and the rest as another process gets it.
func readOn(t *testing.T, in *inputformat.Input[string], split inputformat.Split, most int) (records []string, rest inputformat.Split) {
	t.Helper()
	r, err := in.Open(t.Context(), split)
	if err != nil {
		t.Fatal(err)
	}
	for len(records) != most && r.Next() {
		records = append(records, strconv.FormatInt(r.Position().Anchor<<32+r.Position().Ordinal, 10)+" "+r.Record())
	}
	err = errors.Join(r.Err(), r.Close())
	message, _ := json.Marshal(r.Rest())
	if err := errors.Join(err, json.Unmarshal(message, &rest)); err != nil || len(message) >= 64<<10 {
		t.Fatalf("a rest of %d bytes: %v", len(message), err)
	}
	return records, rest
}

func entire(t *testing.T, in *inputformat.Input[string]) inputformat.Split {
	o := mustCollect(t, in.ListStatus(t.Context()))[0]
	return inputformat.Split{Ranges: []inputformat.Range{o.Range(0, o.Size)}}
}

func withHint(s inputformat.Split, change func(*hint.Hint)) inputformat.Split {
	s.Ranges = slices.Clone(s.Ranges)
	change(&s.Ranges[0].Hint)
	return s
}

func unhinted(s inputformat.Split) inputformat.Split {
	return withHint(s, func(h *hint.Hint) { *h = hint.Hint{} })
}

func TestACheckpointGoesOnFromNearIt(t *testing.T) {
	for _, u := range unmarkedObjects() {
		t.Run(u.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { // where no request is ever slow, so none is hedged
				all := entire(t, u.input())
				want, _ := readOn(t, u.input(), all, -1)
				got, rest := readOn(t, u.input(), all, len(want)*9/10)
				in := u.input()
				more, _ := readOn(t, in, rest, -1)
				equal(t, append(got, more...), want)
				if share := float64(in.Stats().Bytes) / float64(len(u.data)); share > 0.6 || rest.Len() > all.Len()/2 {
					t.Errorf("the last tenth is %d of %d bytes, and took %.2f of them", rest.Len(), all.Len(), share)
				}
				replayed, _ := readOn(t, u.input(), unhinted(rest), -1)
				equal(t, replayed, more)
				if message, _ := json.Marshal(rest); rest.ID() != unhinted(rest).ID() || !bytes.HasPrefix(message, []byte(`{"version":1,`)) {
					t.Errorf("the hint has changed the ID or the version of %.200s", message)
				}
			})
		})
	}
}

// counting returns an object whose format counts the records that it decodes.
func counting(u unmarked) (unmarked, *atomic.Int64) {
	var n atomic.Int64
	u.format = stringsOf(u.format, func(s *string) string { n.Add(1); return *s })
	return u, &n
}

func zippedLines(n int) unmarked {
	return unmarked{"a.gz", asLines, sample.Compress(codec.Gzip, noisy(n, "", "%s\n", ""))}
}

func TestADamagedOrForeignHintIsReplayed(t *testing.T) {
	u, decoded := counting(zippedLines(40_000))
	all := entire(t, u.input())
	_, rest := readOn(t, u.input(), all, 39_000)
	want, _ := readOn(t, u.input(), unhinted(rest), -1)
	hintOf := func(u unmarked) func(*hint.Hint) {
		_, rest := readOn(t, u.input(), entire(t, u.input()), 39_000)
		return func(h *hint.Hint) { *h = rest.Ranges[0].Hint }
	}
	for name, change := range map[string]func(*hint.Hint){
		"a changed byte":   func(h *hint.Hint) { h.State = h.State[:99] + string(h.State[99]^1) + h.State[100:] },
		"a cut state":      func(h *hint.Hint) { h.State = h.State[:5] },
		"another start":    func(h *hint.Hint) { h.Start++ },
		"a far start":      func(h *hint.Hint) { h.Start = 1 << 60 },
		"a negative start": func(h *hint.Hint) { h.Start = -1 },
		"a shorter key":    func(h *hint.Hint) { h.Keyed = 0 },
		"a huge key":       func(h *hint.Hint) { h.Keyed = 1 << 50 },
		"another name":     hintOf(unmarked{"b.gz", asLines, u.data}),
		"other settings":   hintOf(unmarked{u.name, stringsOf(text.Views{Header: 1}, viewText), u.data}),
	} {
		damaged := withHint(rest, change)
		decoded.Store(0)
		got, _ := readOn(t, u.input(), damaged, -1)
		if !slices.Equal(got, want) || decoded.Load() != 40_000 {
			t.Errorf("%s: %d records of %d that were decoded", name, len(got), decoded.Load())
		}
	}
	table := unmarked{"a.csv", asRows, noisy(9000, "name,n\n", "%s,1\n", "")}
	_, plain := readOn(t, table.input(), entire(t, table.input()), 8000)
	want, _ = readOn(t, table.input(), plain, -1)
	got, _ := readOn(t, table.input(), withHint(plain, func(h *hint.Hint) { h.Start += 99 }), -1)
	equal(t, got, want)
	rest.Ranges[0].Delivered = 10 // which lies before the hint
	if got, _ := readOn(t, u.input(), rest, -1); len(got) != 39_990 {
		t.Errorf("got %d records", len(got))
	}
}

func TestAReplayAfterADamagedHintReadsAhead(t *testing.T) {
	u := zippedLines(120_000)
	_, rest := readOn(t, u.input(), entire(t, u.input()), 119_000)
	synctest.Test(t, func(t *testing.T) {
		in := u.input()
		readOn(t, in, withHint(rest, func(h *hint.Hint) { h.Start-- }), -1)
		if gets := in.Stats().Gets; gets > 6 { // to feel its way would take more
			t.Errorf("%d requests", gets)
		}
	})
}

func TestAHintOpensOnlyWithTheBytesBeforeIt(t *testing.T) {
	u, decoded := counting(zippedLines(40_000))
	_, rest := readOn(t, u.input(), entire(t, u.input()), 39_000)
	hint := rest.Ranges[0].Hint
	state, _ := base64.RawURLEncoding.DecodeString(hint.State)
	if len(state) < 32<<10 || len(sample.Compress(codec.Gzip, state)) < len(state) {
		t.Errorf("a state of %d bytes is no window, or is not sealed", len(state))
	}
	// The store cannot tell this object from the other, and their heads are the same.
	u.data = bytes.Clone(u.data)
	u.data[hint.Start-1]++
	decoded.Store(0)
	if _, err := sample.ReadSplits(u.input(), rest); !errors.Is(err, inputformat.ErrCorrupt) || decoded.Load() < 15_000 {
		t.Errorf("%d records were decoded, with %v", decoded.Load(), err)
	}
}

func TestAHintIsLeftOutOfASplitThatHasNoRoomForIt(t *testing.T) {
	u := zippedLines(30_000)
	for ranges, wanted := range map[int]bool{100: true, 400: false, 2000: true} {
		split := entire(t, u.input())
		split.Ranges = slices.Repeat(split.Ranges, ranges)
		r, err := u.input().Open(t.Context(), split)
		for i := 0; i < 29_000 && err == nil; i++ {
			r.Next()
		}
		if err := errors.Join(err, r.Close()); err != nil || (r.Rest().Ranges[0].Hint.State != "") != wanted {
			t.Errorf("among %d ranges, the hint starts at %d; %v", ranges, r.Rest().Ranges[0].Hint.Start, err)
		}
	}
}

func TestErrorsNameTheSamePlaceAfterAHint(t *testing.T) {
	table := noisy(30_000, "name,n\n", "\"%s\n\",1\n", "one,too,many\n")
	for _, u := range []unmarked{
		{"a.csv", asRows, table},
		{"a.csv.gz", asRows, sample.Compress(codec.Gzip, table)},
		{"a.json.gz", asJSON, sample.Compress(codec.Gzip, noisy(30_000, "[", `{"name":%q},`, `{"name":1}]`))},
	} {
		job := u.input().Start(t.Context())
		want := job.Scan(t.Context(), func(_ context.Context, r *inputformat.RecordReader[string]) error {
			for r.Next() {
			}
			return nil
		})
		rest := mustCollect(t, job.Rest())
		job.Close()
		records, got := sample.ReadSplits(u.input(), rest...)
		if got == nil || got.Error() != want.Error() || len(records) > 0 || rest[0].Ranges[0].Hint.State == "" {
			t.Errorf("%s: got %d records and %v, want %v", u.name, len(records), got, want)
		}
	}
}

// numbering depends on all earlier records, and knows nothing of hints.
type numbering struct{ inputformat.Format[string] }

type numberingDecoder struct {
	inputformat.Decoder[string]
	n int
}

func (f numbering) Open(src *inputformat.Source) (inputformat.Decoder[string], error) {
	d, err := f.Format.Open(src)
	return &numberingDecoder{Decoder: d}, err
}

func (d *numberingDecoder) Next(record *string) (int64, error) {
	anchor, err := d.Decoder.Next(record)
	d.n++
	*record = fmt.Sprint(d.n)
	return anchor, err
}

func TestAWrapperThatKnowsNothingOfHintsIsReplayed(t *testing.T) {
	u := zippedLines(30_000)
	all := entire(t, u.input())
	_, hinted := readOn(t, u.input(), all, 29_999)
	u.format = stringsOf(numbering{u.format}, func(s *string) string { return *s })
	_, own := readOn(t, u.input(), all, 29_999)
	got, err := sample.ReadSplits(u.input(), hinted, own)
	if fmt.Sprint(got, err) != "[30000 30000] <nil>" || own.Ranges[0].Hint.State != "" || hinted.Ranges[0].Hint.State == "" {
		t.Errorf("got %v, %v, and a hint at %d", got, err, own.Ranges[0].Hint.Start)
	}
}

// preamble takes a record in Open, and then lets the inner decoder stand for itself.
type preamble struct{ inputformat.Format[string] }

func (f preamble) Open(src *inputformat.Source) (inputformat.Decoder[string], error) {
	d, err := f.Format.Open(src)
	if err == nil {
		_, err = d.Next(new(string))
	}
	return d, err
}

func TestADecoderThatHasGivenARecordIsNotEntered(t *testing.T) {
	for _, u := range unmarkedObjects() {
		u.format = preamble{u.format}
		if plan, err := sample.Index(u.inParts(4)); len(plan) != 1 || err != nil {
			t.Errorf("%s: %d splits; %v", u.name, len(plan), err)
		}
	}
}

// restAt returns the rest of a read that is cancelled at the first call of stop.
func restAt(t *testing.T, u unmarked, stop *context.CancelFunc) inputformat.Split {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	*stop = cancel
	r, err := u.input().Open(ctx, entire(t, u.input()))
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	for r.Next() {
	}
	*stop = func() {}
	return r.Rest()
}

func TestAHintKeepsTheProgressThroughTextThatGivesNoRecord(t *testing.T) {
	u, seen := zippedLines(60_000), 0
	var stop context.CancelFunc
	u.format = inputformat.FlatMap(asLines, "the last", func(_ inputformat.Object, line *string, emit func(string)) error {
		seen++
		if seen == 50_000 {
			stop()
		}
		if strings.Contains(*line, " 59999-") {
			emit(*line)
		}
		return nil
	})
	rest := restAt(t, u, &stop)
	if got, err := sample.ReadSplits(u.input(), rest); len(got) != 1 || seen > 80_000 {
		t.Errorf("%d records, of %d lines; %v", len(got), seen, err)
	}
}

func TestAHintJumpsOverNoRejectThatFollowsItsLastRecord(t *testing.T) {
	var stop context.CancelFunc
	rejects := 0
	u := unmarked{"a.json", stringsOf(jsonl.Values[named]{Reject: func([]byte, *inputformat.Error) error {
		rejects++
		if rejects == 9000 {
			stop()
		}
		return nil
	}}, nameOf), noisy(10_000, "[\n"+strings.Repeat("{},", 99_999), `{"name":[%q]},`, "{}]")}
	rest := restAt(t, u, &stop)
	if got, err := sample.ReadSplits(u.input(), rest); len(got) != 1 || rejects != 19_000 || rest.Ranges[0].Hint.State == "" {
		t.Errorf("%d records and %d rejects, from %d; %v", len(got), rejects, rest.Ranges[0].Hint.Start, err)
	}
}

func TestAHintThatIsAskedForAfterCloseOpens(t *testing.T) {
	u, decoded := counting(unmarked{"a.csv", asRows, noisy(10_000, "name,n\n", "%s,1\n", "")})
	in := u.input()
	r, err := in.Open(t.Context(), entire(t, in))
	if err != nil {
		t.Fatal(err)
	}
	for range 9000 {
		r.Next()
	}
	r.Close()
	other := unmarked{"b.csv", asRows, noisy(10_000, "other,n\n", "%s,1\n", "")}
	in.Store.(memstore.Store)["mem://sample/b.csv"] = other.data
	for range 9 { // which takes the buffer that held the head
		_, _ = sample.ReadSplits(in, entire(t, other.input()))
	}
	decoded.Store(0)
	if got, err := sample.ReadSplits(in, r.Rest()); len(got) != 1000 || decoded.Load() > 5000 {
		t.Errorf("%d records, of %d that were decoded; %v", len(got), decoded.Load(), err)
	}
}

func TestTheFirstRangeOfAPlanHasHintsPastItsEnd(t *testing.T) {
	array := noisy(60_000, "[\n", `{"name":%q},`, "{}]")
	u, decoded := counting(unmarked{"a.json.bz2", asJSON, sample.Compress(codec.Bzip2, array)})
	_, rest := readOn(t, u.input(), mustCollect(t, u.inParts(4).Splits(t.Context()))[0], 59_000)
	decoded.Store(0)
	if got, err := sample.ReadSplits(u.input(), rest); len(got) != 1001 || decoded.Load() > 30_000 {
		t.Errorf("%d records, of %d that were decoded; %v", len(got), decoded.Load(), err)
	}
}

func TestTextThatCannotBeEnteredIsReplayed(t *testing.T) {
	table := noisy(30_000, "name,n\n", "日本%s,1\n", "")
	for _, u := range []unmarked{
		{"shifts.csv", stringsOf(csv.Rows{Encoding: japanese.ISO2022JP}, firstCell), encoded(japanese.ISO2022JP, table)},
		{"twice.csv.gz.gz", asRows, sample.Compress(codec.Gzip, sample.Compress(codec.Gzip, table))},
		{"frame.csv.zst", asRows, sample.Compress(codec.Zstd, table)},
	} {
		_, rest := readOn(t, u.input(), entire(t, u.input()), 29_999)
		got, err := sample.ReadSplits(u.input(), rest)
		if len(got) != 1 || !strings.HasPrefix(got[0], "日本29999-") || rest.Ranges[0].Hint.State != "" {
			t.Errorf("%s: got %.50q, %v", u.name, got, err)
		}
	}
}

// The rows are the same under both encodings, but their offsets in the text are not.
func TestAHintOfAnotherEncodingIsReplayed(t *testing.T) {
	store := memstore.Store{"mem://b/a.csv": noisy(30_000, "name,n\n", "é%s,1\n", "")}
	in := func(e encoding.Encoding) *inputformat.Input[string] {
		return &inputformat.Input[string]{Store: store, Format: stringsOf(csv.Rows{Encoding: e}, firstCell), Paths: []string{"mem://b/"}}
	}
	for _, encodings := range [][2]encoding.Encoding{{nil, charmap.Windows1252}, {charmap.Windows1252, nil}} {
		_, rest := readOn(t, in(encodings[0]), entire(t, in(nil)), 29_999)
		got, err := sample.ReadSplits(in(encodings[1]), rest)
		if len(got) != 1 || !strings.Contains(got[0], "29999-") || rest.Ranges[0].Hint.State == "" {
			t.Errorf("got %.50q, %v", got, err)
		}
	}
}
