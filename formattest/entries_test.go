package formattest_test

import (
	"io"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/formattest"
)

// totals is a format of the running totals of an object's bytes, which no reader can know midway.
type totals struct{ flaw string }

func (totals) Layout(inputformat.Object, []byte) inputformat.Layout {
	return inputformat.Layout{Access: inputformat.Whole, Settings: "totals"}
}

func (f totals) Open(src *inputformat.Source) (inputformat.Decoder[byte], error) {
	return &totalsDecoder{totals: f, r: src.Reader()}, nil
}

type totalsDecoder struct {
	totals
	inputformat.Midway
	r     *inputformat.RangeReader
	total byte
	calls int
}

func (d *totalsDecoder) Enter(m inputformat.Midway) error {
	d.Midway = m
	if m.From != nil {
		d.r = m.Reader
	}
	if m.From != nil && d.flaw != "forgets its state" {
		d.total = m.From.State[0]
	}
	return nil
}

func (d *totalsDecoder) Next(record *byte) (int64, error) {
	entry := inputformat.Entry{Offset: d.r.Offset(), State: []byte{d.total}}
	var next [1]byte
	if _, err := io.ReadFull(d.r, next[:]); err != nil {
		return 0, err
	}
	d.total, d.calls = d.total+next[0], d.calls+1
	switch {
	case d.flaw == "marks after the record":
		entry = inputformat.Entry{Offset: d.r.Offset(), State: []byte{d.total}}
	case d.flaw == "marks by its own count" && d.calls%3 != 0:
		return d.give(record)
	case d.flaw == "skims wrongly" && d.Skim && next[0] == 'c':
		return d.Next(record)
	}
	if d.Skim { // so that only the trials of an index can tell
		d.Mark(entry)
	}
	return d.give(record)
}

func (d *totalsDecoder) give(record *byte) (int64, error) {
	*record = d.total
	return 0, nil
}

func (*totalsDecoder) Close() error { return nil }

func TestCheckFindsFlawsOfEntries(t *testing.T) {
	for flaw, want := range map[string]string{
		"": "", "forgets its state": "entered at byte", "marks after the record": "entered at byte", "skims wrongly": "entered at byte",
		"marks by its own count": "must depend on the data alone",
	} {
		err := formattest.Check(totals{flaw}, "a", []byte("abcdefghijklmnopqrstuvwxyz"))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("a format that %s: %v", flaw, err)
		}
	}
}
