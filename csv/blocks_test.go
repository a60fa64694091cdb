package csv

import (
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
		"blank and ragged rows": {Rows{Ragged: true}, strings.Repeat("1\n\n1,2,3\n", 20_000)},
	} {
		c.format.Header = true
		format := &watched{Views: Views(c.format)}
		in := sample.Input[View](format, "a.csv", []byte("a,b\n"+strings.Repeat(c.rows, 5)))
		in.Workers = 2
		if err := sample.Drain(in); err != nil || format.fromBlocks < int(in.Stats().Records)*8/10 {
			t.Errorf("%s: %d of %d rows from blocks; %v", name, format.fromBlocks, in.Stats().Records, err)
		}
	}
}
