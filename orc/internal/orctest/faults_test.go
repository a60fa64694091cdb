package orctest_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/orc"
	"github.com/inputformat/inputformat/orc/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

func number(field protowire.Number, n uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), n)
}

func text[S string | []byte](field protowire.Number, s S) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, field, protowire.BytesType), []byte(s))
}

// withPostscript returns a file with more fields in its postscript. In Protocol Buffers, a later field takes the place of an earlier one.
func withPostscript(file []byte, fields ...[]byte) []byte {
	more, last := slices.Concat(fields...), len(file)-1
	return slices.Concat(file[:last], more, []byte{file[last] + byte(len(more))})
}

// withFooter is withPostscript for the footer. If the file has a codec, the fields go in a chunk of their own.
func withFooter(file []byte, fields ...[]byte) []byte {
	script, _ := meta.ParsePostscript(file, int64(len(file)))
	more := slices.Concat(fields...)
	if header := 2*len(more) + 1; script.Codec != meta.None {
		more = append([]byte{byte(header), byte(header >> 8), 0}, more...)
	}
	return withChunks(file, more)
}

// withChunks adds stored bytes to the footer.
func withChunks(file, more []byte) []byte {
	script, _ := meta.ParsePostscript(file, int64(len(file)))
	longer := slices.Concat(file[:script.Footer.End], more, file[script.Footer.End:])
	return withPostscript(longer, number(1, uint64(script.Footer.Size())+uint64(len(more))))
}

func TestWhatAFooterRulesOut(t *testing.T) {
	data := sample.File(t, "value.orc")
	for says, c := range map[string]struct {
		file []byte
		kind error
	}{
		"so it is truncated":         {data[:len(data)-9], inputformat.ErrCorrupt},
		"counts 3 rows":              {withFooter(data, number(6, 3)), inputformat.ErrCorrupt},
		"stripe 1 does not fit":      {withFooter(data, text(3, slices.Concat(number(1, 3), number(4, 1)))), inputformat.ErrCorrupt},
		"its footer is malformed":    {withFooter(data, []byte{0xff}), inputformat.ErrCorrupt},
		"chunks have":                {withPostscript(data, number(3, 1<<40)), inputformat.ErrCorrupt},
		"only 0.11 and 0.12":         {withPostscript(data, number(4, 9999)), inputformat.ErrUnsupported},
		"codec Brotli":               {withPostscript(data, number(2, 6)), inputformat.ErrUnsupported},
		`"value" is encrypted`:       {withFooter(data, text(10, text(3, number(1, 0)))), inputformat.ErrUnsupported},
		`zone "Mars/Olympus_Mons_X"`: {bytes.Replace(sample.File(t, "times.spark-America-Los_Angeles.orc"), []byte("America/Los_Angeles"), []byte("Mars/Olympus_Mons_X"), 1), inputformat.ErrUnsupported},
	} {
		_, err := sample.Read(orc.Rows{}, "a.orc", c.file)
		expectError(t, err, c.kind, says)
	}
}

func TestTheOtherColumnsOfAnEncryptedFileAreRead(t *testing.T) {
	data := withFooter(sample.File(t, "union.orc"), text(10, text(3, number(1, 2))))
	_, err := sample.Read(orc.Rows{}, "a.orc", data)
	expectError(t, err, inputformat.ErrUnsupported, `"either" is encrypted; to read the others, set Columns`)
	if got, err := sample.Read(orc.Rows{Columns: []string{"id"}}, "a.orc", data); len(got) != 5 {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestTheRowsBeforeAFaultAreDelivered(t *testing.T) {
	data := sample.File(t, "mixed.spark-none.orc")
	// The last stripe is made to claim a row that its streams lack.
	const inLast = mixedRows - 3072
	data = withFooter(data, number(6, mixedRows+1))
	copy(data[bytes.LastIndex(data, number(5, inLast)):], number(5, inLast+1))
	got, err := sample.Read(orc.Rows{Columns: []string{"text"}}, "a.orc", data)
	expectError(t, err, inputformat.ErrCorrupt, "a stream ends before its rows do")
	if len(got) != mixedRows {
		t.Errorf("got %d rows", len(got))
	}
}

var someIDs = sync.OnceValue(func() (where inputformat.Selection) {
	data, _ := os.ReadFile("testdata/blooms.orc")
	for split := range input(orc.Rows{}, data, "id in (4, -891, 5100, 11997)").Splits(context.Background()) {
		where = split.Ranges[0].Where
	}
	return where
})

func checkDamaged(t *testing.T, data []byte) {
	sample.CheckDamaged(t, input(orc.Rows{}, data))
	// A split skips the plan's check that some file has the column, whose error is of no kind.
	in, r := input(orc.Rows{}, data), inputformat.Range{URL: "mem://sample/a.orc", Size: int64(len(data)), ETag: inputformat.AnyETag, End: int64(len(data))}
	r.Where, in.Memory = someIDs(), 16<<20
	reader, err := in.Open(t.Context(), inputformat.Split{Ranges: []inputformat.Range{r}})
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	for n := 0; n < 10_000 && reader.Next(); {
		n++
	}
	if strings.Contains(fmt.Sprint(reader.Err()), "goroutine ") {
		t.Fatal(reader.Err())
	}
}

func TestDamageIsAnErrorOfAKnownKind(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, tries := range map[string]int{"mixed.spark-none.orc": 25, "mixed.spark-0.11.orc": 10, "union.orc": 300, "times.spark-JST.orc": 300, "blooms.orc": 100} {
		for range tries {
			data := sample.File(t, name)
			for range 1 + len(data)/20_000 {
				data[random.IntN(len(data))] = byte(random.Uint32())
			}
			checkDamaged(t, data)
		}
	}
}

func FuzzFile(f *testing.F) {
	for _, name := range []string{"small.orc", "small-0.11.orc", "union.orc", "value.orc", "iceberg.orc", "blooms.orc", "times.spark-JST.orc", "times.arrow.orc"} {
		f.Add(sample.File(f, name))
	}
	f.Fuzz(checkDamaged)
}

func TestTheMemoryThatAnErrorNamesIsEnough(t *testing.T) {
	chunk := must(zstd.NewWriter(nil)).EncodeAll(text(100, make([]byte, 60_000)), nil) // a field that no reader knows
	padding := bytes.Repeat(append([]byte{byte(2 * len(chunk)), 0, 0}, chunk...), 200)
	for _, data := range [][]byte{sample.File(t, "dictionary.orc"), withChunks(sample.File(t, "mixed.arrow-zstd.orc"), padding)} {
		sample.FollowMemory(t, 8<<20, func() *inputformat.Input[tabular.Row] { return input(orc.Rows{}, data) })
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
