package csv

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"strconv"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
)

// watched counts the rows that come out of a block that a helper has decoded.
type watched struct {
	Views
	blocks     *blockDecoder[View]
	fromBlocks int
}

func (w *watched) Open(src *inputformat.Source) (inputformat.Decoder[View], error) {
	d, err := w.Views.Open(src)
	w.blocks, _ = d.(*blockDecoder[View])
	return w, err
}

func (w *watched) Next(view *View) (int64, error) {
	anchor, err := w.blocks.Next(view)
	if w.blocks.taken > 0 {
		w.fromBlocks++
	}
	return anchor, err
}

func (w *watched) Close() error { return w.blocks.Close() }

func TestGuessesHoldOrSoonRecover(t *testing.T) {
	twoLines := strings.Repeat("12345,\"six\nseven\"\n", 20_000)
	for name, c := range map[string]struct {
		format Rows
		rows   string
	}{
		"line ends in cells":    {Rows{}, twoLines},
		"in the first cell":     {Rows{}, "1,a 5\" disk\n" + strings.Repeat("\"six\nseven\",12345\n", 20_000)},
		"a stray quote":         {Rows{}, twoLines + "1,a 5\" disk\n"},
		"many":                  {Rows{}, strings.Repeat(strings.Repeat("12345,six\n", 333)+"1,a 5\" disk\n", 100)},
		"escaped quotes":        {Spark(), strings.Repeat("12345,\"six\\\"\nseven\"\n", 20_000)},
		"rows past a block":     {Rows{}, strings.Repeat("1,\""+strings.Repeat("two\n", 10_000)+"\"\n", 20)},
		"escaped line ends":     {Redshift(), strings.Repeat("12345|six\\\nseven\n", 20_000)},
		"lines of a space":      {Rows{}, strings.Repeat("12345,six\n \n", 20_000)},
		"blank and ragged rows": {Rows{Ragged: true}, strings.Repeat("1\n\n1,2,3\n", 20_000)},
	} {
		c.format.Header = true
		format := &watched{Views: Views(c.format)}
		in := sample.Input[View](format, "a.csv", []byte("a"+string(cmp.Or(c.format.Separator, ','))+"b\n"+strings.Repeat(c.rows, 5)))
		in.Workers = 2
		if err := sample.Drain(in); err != nil || format.fromBlocks < int(in.Stats().Records)*8/10 {
			t.Errorf("%s: %d of %d rows from blocks; %v", name, format.fromBlocks, in.Stats().Records, err)
		}
	}
}

// A cell that holds rows makes a wrong guess look right, and the stream then enters a block midway.
func TestWrongGuessesChangeNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	data := []byte("a,b\n")
	for i := range 150_000 {
		switch filling := strings.Repeat("x", random.IntN(4)); {
		case i%300 == 0:
			data = fmt.Appendf(data, "%d,5\" disk\n", i)
		case i%2 == 0:
			data = fmt.Appendf(data, "%d,\"\n1,%s\n2,\n3,x\"\n", i, filling)
		default:
			data = fmt.Appendf(data, "%d,%s\n", i, filling)
		}
	}
	in := sample.Input(Views{}, "a.csv", data)
	in.Workers, in.ChunkSize = 2, 5000
	n := 0
	for row, err := range in.Records(t.Context()) {
		if err != nil || string(row.Cells[0]) != strconv.Itoa(n) {
			t.Fatalf("row %d is %q; %v", n, row.Cells, err)
		}
		n++
	}
	if n != 150_000 {
		t.Errorf("%d rows", n)
	}
}

// panicky is an encoding that has a bug.
type panicky struct {
	encoding.Encoding
	transform.NopResetter
}

func (p panicky) NewDecoder() *encoding.Decoder { return &encoding.Decoder{Transformer: p} }

func (panicky) Transform(to, from []byte, _ bool) (nTo, nFrom int, err error) {
	if bytes.Contains(from, []byte("!")) {
		panic("oops")
	}
	return transform.Nop.Transform(to, from, false)
}

func TestAPanicInCuttingRepeatsNoRow(t *testing.T) {
	data := []byte("a,b\n")
	for i := range 50_000 {
		data = fmt.Appendf(data, "%d,x\n", i)
	}
	in := sample.Input(Rows{Encoding: panicky{}}, "a.csv", append(data, '!'))
	in.Workers = 2
	rows, err := sample.All(in)
	if len(rows) == 0 || rows[len(rows)-1].Cells[0] != strconv.Itoa(len(rows)-1) || !strings.Contains(fmt.Sprint(err), "oops") {
		t.Errorf("%d rows; %v", len(rows), err)
	}
}
