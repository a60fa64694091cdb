package formattest_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/formattest"
)

// fixed is a format of records that all have one width. Each is its own anchor.
type fixed struct {
	width int64
	flaw  string
}

func (f fixed) Layout(inputformat.Object, []byte) inputformat.Layout {
	return inputformat.Layout{Access: inputformat.Splittable, Settings: fmt.Sprint("fixed width=", f.width)}
}

func (f fixed) Open(src *inputformat.Source) (inputformat.Decoder[string], error) {
	partial := (f.width - src.Start%f.width) % f.width
	if f.flaw == "ignores the cut" {
		partial = 0
	}
	_, err := io.CopyN(io.Discard, src.Reader(), min(partial, src.Object.Size-src.Start))
	return fixedDecoder{f, src.Reader()}, err
}

type fixedDecoder struct {
	fixed
	r *inputformat.RangeReader
}

func (d fixedDecoder) Next(record *string) (anchor int64, err error) {
	anchor, buf := d.r.Offset(), make([]byte, d.width)
	if d.flaw == "trusts one Read" {
		_, err = d.r.Read(buf)
	} else {
		_, err = io.ReadFull(d.r, buf)
	}
	*record = string(buf)
	return anchor, err
}

func (fixedDecoder) Close() error { return nil }

func ExampleCheck() {
	fmt.Println(formattest.Check(fixed{width: 3}, "codes.dat", []byte("EURGBPJPYUSD")))
	// Output: <nil>
}

func TestCheckFindsFlaws(t *testing.T) {
	for flaw, want := range map[string]string{"ignores the cut": "cut at 1:", "trusts one Read": "requests of 1 bytes:"} {
		if err := formattest.Check(fixed{3, flaw}, "codes.dat", []byte("EURGBPJPYUSD")); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("a format that %s: %v", flaw, err)
		}
	}
}
