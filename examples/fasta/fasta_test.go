package main

import (
	"compress/gzip"
	"errors"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/formattest"
)

func TestEveryCutUnderEveryKindOfCodec(t *testing.T) {
	for text, want := range map[string]string{
		">a one\nAC\nGT\n>b\nTT\n":           "a one=ACGT;b=TT;",
		">a\r\nAC\r\n\r\nGT\r\n>b\r\nTT":     "a=ACGT;b=TT;",
		"\n \r\n>a\n\nAC\n\n\n>b\n":          "a=AC;b=;",
		">\n>\n>a>b\nA>C\n >G\n>":            "=;=;a>b=A>C>G;=;",
		"\xef\xbb\xbf>a\nAC\n>b\nG":          "a=AC;b=G;",
		"\xff\xfe>\x00a\x00\n\x00>\x00b\x00": "a=;b=;",
		"\n\n":                               "",
	} {
		for name, data := range map[string][]byte{
			"a.fa":     []byte(text),
			"a.fa.gz":  compress(t, codec.Gzip, []byte(text)),
			"a.fa.bz2": compress(t, codec.Bzip2, []byte(text)),
			"a.fa.bgz": bgzip(t, gzip.BestSpeed, []byte(text), 4),
		} {
			got, err := read(t, inputOf(t, withBGZF, name, data))
			if got != want || err != nil {
				t.Errorf("%q as %s: got %q, %v", text, name, got, err)
			}
			if err := formattest.Check(withBGZF, name, data); err != nil {
				t.Errorf("%q as %s: %v", text, name, err)
			}
		}
	}
}

func TestWhatIsNotFASTAFailsAtEverySplitSize(t *testing.T) {
	for text, want := range map[string]error{
		"notes\n>a\nAC\n":  errNoHeader,
		"\n\n\nx\n>a\nAC":  errNoHeader,
		"\n >a\nAC\n":      errNoHeader,
		">a\rAC\r>b\rGT\r": errLoneCR,
		">a\nAC\r>b\rGT\r": errLoneCR,
	} {
		for size := range int64(len(text)) {
			in := inputOf(t, withBGZF, "a.fa", []byte(text))
			in.SplitSize = size
			got, err := read(t, in)
			if got != "" || !errors.Is(err, want) {
				t.Errorf("%q in splits of %d: got %q, %v", text, size, got, err)
			}
		}
	}
}

func TestLongRecordNamesItsRemedy(t *testing.T) {
	const text = ">a\nACGT\n>b\nACGTA\n"
	got, err := read(t, inputOf(t, FASTA{MaxLength: 8}, "a.fa", []byte(text)))
	if got != "a=ACGT;" || !errors.Is(err, inputformat.ErrTooLarge) {
		t.Fatalf("got %q, %v", got, err)
	}
	remedies := inputformat.Remedies(err)
	if len(remedies) != 1 || remedies[0].Field != "MaxLength" {
		t.Errorf("the remedies are %v", remedies)
	}
}

// observed lets a test see how far a decoder has read when it is opened.
type observed struct {
	FASTA
	offset *int64
}

func (f observed) Open(src *inputformat.Source) (inputformat.Decoder[Record], error) {
	d, err := f.FASTA.Open(src)
	*f.offset = src.Reader().Offset()
	return d, err
}

func TestRangeWithinARecordDoesNotReadToItsEnd(t *testing.T) {
	data := []byte(">a\n" + strings.Repeat("ACGTACGT\n", 1<<17))
	var offset int64
	in := inputOf(t, observed{offset: &offset}, "a.fa", data)
	for o, err := range in.ListStatus(t.Context()) {
		must(t, err)
		r, err := in.Open(t.Context(), inputformat.Split{Ranges: []inputformat.Range{o.Range(100, 200)}})
		must(t, err)
		if r.Next() {
			t.Error("the range has a record")
		}
		must(t, errors.Join(r.Err(), r.Close()))
	}
	if offset < 200 || offset > int64(len(data))/2 {
		t.Errorf("it read to %d of %d", offset, len(data))
	}
}
