package archivetest_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/archive"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/text"
)

func TestEveryTruncationIsCorrupt(t *testing.T) {
	for name, data := range everyKind("a.txt", "1\n2\n", "b.txt", "3\n") {
		for size := 4; size < len(data); size += 1 + len(data)/400*(size%2) {
			if name == "a.tar" && size < 8 { // which is only a name so far
				continue
			}
			if got, err := sample.Read(archive.Of(text.Lines{}), name, data[:size]); !errors.Is(err, inputformat.ErrCorrupt) {
				t.Fatalf("%s, cut to %d of %d bytes: got %v, %v", name, size, len(data), got, err)
			}
		}
	}
	for _, size := range []int{1024, 2048, 2560} { // between members, and within the blocks that end the archive
		_, err := sample.Read(archive.Of(text.Lines{}), "a.tar", tarOf("a.txt", "1\n2\n", "b.txt", "3\n")[:size])
		expectError(t, "a.tar", err, inputformat.ErrCorrupt, "truncated")
	}
}

func TestDamage(t *testing.T) {
	large, inner := noise(40_000), zipOf(zip.Store, "inner.txt", "1\n")
	changed := func(data []byte, old, other string) []byte { return bytes.Replace(data, []byte(old), []byte(other), 1) }
	wrongSum := sample.Compress(codec.Gzip, tarOf("a.txt", "1\n"))
	wrongSum[len(wrongSum)-6]++
	holdsZip, overlapping := zipOf(zip.Store, "a.txt", "1\n", ".inner.zip", string(inner)), zipOf(zip.Store, "a.txt", "1\n", "b.txt", "1\n")
	clear(overlapping[bytes.LastIndex(overlapping, []byte("PK\x01\x02"))+42:][:4]) // the offset of the second header

	for says, c := range map[string]struct {
		name string
		data []byte
	}{
		"size and checksum":          {"a.zip", changed(zipOf(zip.Store, "a.txt", "some text\n"), "some", "same")},
		`"large.txt", at its offset`: {"a.zip", changed(zipOf(zip.Store, "large.txt", large), large[len(large)-20:][:4], "same")},
		"gzip":                       {"a.tgz", wrongSum},
		"follows the end":            {"a.tar", slices.Concat(tarOf("a.txt", "1\n"), tarOf("b.txt", "2\n"))},
		"joined to another":          {"a.zip", slices.Concat(holdsZip, inner)},
		"so it is truncated":         {"a.zip", holdsZip[:bytes.Index(holdsZip, inner)+len(inner)]},
		"another zip follows":        {"a.zip", slices.Concat(inner, inner)},
		"overlap":                    {"a.zip", overlapping},
		"header does not fit":        {"a.zip", changed(zipOf(zip.Store, "a.txt", "1\n", "b.txt", "2\n"), "\x02\x00\x00\x00PK\x03\x04", "\x02\x00\x00\x00PK\x00\x00")},
		"archive/tar: invalid tar h": {"a.tar", changed(tarOf("a.txt", "1\n", "b.txt", "2\n"), "b.txt", "c.txt")},
	} {
		expectError(t, c.name, sample.Drain(sample.Input(archive.Of(text.Views{}), c.name, c.data)), inputformat.ErrCorrupt, says)
	}
}

func TestWhatIsRefusedByName(t *testing.T) {
	withHeader := func(header zip.FileHeader) []byte {
		var out bytes.Buffer
		w := zip.NewWriter(&out)
		header.Name, header.UncompressedSize64 = "a.csv", 1
		must(w.CreateRaw(&header))
		must(0, w.Close())
		return out.Bytes()
	}
	var linked bytes.Buffer
	w := tar.NewWriter(&linked)
	must(0, errors.Join(w.WriteHeader(&tar.Header{Name: "b.csv", Typeflag: tar.TypeLink, Linkname: "a.csv"}), w.Close()))
	sheet := zipOf(zip.Deflate, "[Content_Types].xml", "<Types/>", "xl/workbook.xml", "<workbook/>")

	for i, c := range []struct {
		says string
		data []byte
	}{
		{`"a.csv": unsupported data: it is encrypted`, withHeader(zip.FileHeader{Flags: 1})},
		{"Deflate64", withHeader(zip.FileHeader{Method: 9})},
		{"a spreadsheet or another office document", sheet},
		{"a spreadsheet or another office document", zipOf(zip.Store, "mimetype", "application/vnd.oasis.opendocument.spreadsheet", "content.xml", "<a/>")},
		{"a spreadsheet inside an archive", tarOf("a.xlsx", string(sheet))},
		{`"b.tgz": unsupported data: this is an archive`, zipOf(zip.Store, "b.tgz", string(sample.Compress(codec.Gzip, tarOf("a.csv", "id\n"))))},
		{"two members of this name", tarOf("a.csv", "id\n", "./a.csv", "id\n")},
		{"two members of this name", zipOf(zip.Store, "a.csv", "id\n", "a.csv", "id\n")},
		{`hard link to "a.csv"`, linked.Bytes()},
	} {
		_, err := sample.Read(auto.Rows(tabular.Choice{}), "drop", c.data)
		expectError(t, fmt.Sprint(i), err, inputformat.ErrUnsupported, c.says)
	}
}

func TestALargeDirectoryNamesTheMemoryThatItNeeds(t *testing.T) {
	var files []string
	for i := range 66_000 { // so it is zip64 too
		files = append(files, fmt.Sprint(i), "")
	}
	data := zipOf(zip.Store, append(files, "last.txt", "1\n")...)
	newInput := func() *inputformat.Input[text.Line] { return sample.Input(archive.Of(text.Lines{}), "a.zip", data) }
	sample.FollowMemory(t, 16<<20, newInput)
	if got, err := sample.All(newInput()); len(got) != 1 {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzArchive(f *testing.F) {
	for _, data := range everyKind("a.csv", "id\n1\n", "b.jsonl.gz", string(sample.Compress(codec.Gzip, []byte("{}")))) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		sample.CheckDamaged(t, sample.Input(archive.Of(text.Views{}), "a.tar", data))
	})
}
