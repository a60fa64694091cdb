package csv

import (
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
)

// watched counts the rows that come out of a part that was cut ahead.
type watched struct {
	Views
	*decoder
	fromParts int
}

func (w *watched) Open(src *inputformat.Source) (_ inputformat.Decoder[View], err error) {
	w.decoder, err = Rows(w.Views).open(src)
	return w, err
}

func (w *watched) Next(view *View) (int64, error) {
	if len(w.ahead.rows) > 0 {
		w.fromParts++
	}
	return w.decoder.Next(view)
}

func TestMostRowsComeFromPartsIfThereIsASpareCore(t *testing.T) {
	const rows = 400_000
	data := []byte("a,b\n" + strings.Repeat("12345,\"six\nseven\"\n", rows))
	for _, workers := range []int{1, 2} {
		format := &watched{}
		in := sample.Input[View](format, "a.csv", data)
		in.Workers = workers
		if err := sample.Drain(in); err != nil || (format.fromParts > rows*3/4) != (workers > 1) {
			t.Errorf("%d workers: %d rows from parts; %v", workers, format.fromParts, err)
		}
	}
}
