package recipes

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/archive"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/sample"
)

func TestXMLElements(t *testing.T) {
	type order struct {
		ID   int    `xml:"id,attr"`
		City string `xml:"city"`
	}
	document := func(encoding, city string) string {
		return `<?xml version="1.0" encoding="` + encoding + `"?>` + "\r\n" + `<orders xmlns="urn:a"><order id="1"><city>` + city + `</city></order><late><order id="2"/></late></orders>`
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(document("UTF-16", "Zürich"))
	format, plain := XMLElements[order]("order"), document("UTF-8", "Zürich")
	for _, data := range []string{plain, "\ufeff" + plain, wide, document("ISO-8859-1", "Z\xfcrich"), string(sample.Compress(codec.Gzip, []byte(plain)))} {
		if got, err := sample.Read(format, "a.xml", []byte(data)); fmt.Sprint(got, err) != "[{1 Zürich} {2 }] <nil>" {
			t.Errorf("%q: got %v, %v", data, got, err)
		}
	}
	if err := formattest.Check(format, "a.xml", []byte(plain)); err != nil {
		t.Error(err)
	}
	if got, err := sample.Read(format, "a.xml", []byte(plain[:len(plain)-len("</orders>")])); len(got) != 2 || !errors.Is(err, inputformat.ErrCorrupt) {
		t.Errorf("cut short: got %v, %v", got, err)
	}
}

func TestWholeFiles(t *testing.T) {
	var zipped bytes.Buffer
	w := zip.NewWriter(&zipped)
	member, _ := w.Create("a.png")
	_, _ = io.WriteString(member, "\x89PNG\x00")
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	if got, err := sample.Read(WholeFiles(1000), "a.xlsx", zipped.Bytes()); len(got) != 1 || !bytes.Equal(got[0].Bytes, zipped.Bytes()) {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := sample.Read(archive.Of(WholeFiles(5)), "a.zip", zipped.Bytes()); fmt.Sprintf("%q", got) != `[{"mem://sample/a.zip!/a.png" "\x89PNG\x00"}]` {
		t.Errorf("in an archive: got %q, %v", got, err)
	}
	if _, err := sample.Read(WholeFiles(5), "a.gz", sample.Compress(codec.Gzip, []byte("123456"))); !errors.Is(err, inputformat.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}
