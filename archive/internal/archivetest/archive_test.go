// Package archivetest_test has the tests of package archive. Those read every format, whose modules would otherwise be in each user's go.sum.
package archivetest_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/archive"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/formattest"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/text"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// zipOf takes names and contents in turn.
func zipOf(method uint16, files ...string) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for file := range slices.Chunk(files, 2) {
		must(io.WriteString(must(w.CreateHeader(&zip.FileHeader{Name: file[0], Method: method})), file[1]))
	}
	must(0, w.Close())
	return out.Bytes()
}

func tarOf(files ...string) []byte {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for file := range slices.Chunk(files, 2) {
		must(0, w.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))}))
		must(io.WriteString(w, file[1]))
	}
	must(0, w.Close())
	return out.Bytes()
}

// everyKind returns archives of the same files, by name.
func everyKind(files ...string) map[string][]byte {
	return map[string][]byte{
		"stored.zip": zipOf(zip.Store, files...), "deflated.zip": zipOf(zip.Deflate, files...),
		"a.tar": tarOf(files...), "a.tgz": sample.Compress(codec.Gzip, tarOf(files...)),
	}
}

type order struct{ ID int }

func expectError(t *testing.T, name string, err, kind error, says string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(fmt.Sprint(err), says) {
		t.Errorf("%s: got %v, want %v with %q", name, err, kind, says)
	}
}

func TestArchivesFromRealTools(t *testing.T) {
	const want = "drop/a.csv 1, drop/a.csv 2, drop/b.jsonl.gz 3, drop/später/c.CSV 4"
	names := must(fs.Glob(os.DirFS("testdata"), "drop*"))
	if len(names) != 10 {
		t.Fatalf("found %q", names)
	}
	for _, name := range names {
		var got []string
		in := sample.Input(auto.Structs[order](), name, sample.File(t, name))
		in.SplitSize, in.Filters = 100, []inputformat.Filter{inputformat.Where("id>0")}
		for r, err := range in.LocatedRecords(t.Context()) {
			if err != nil || r.URL() != "mem://sample/"+name+"!/"+r.Member {
				t.Fatalf("%s: got %+v, %v", name, r, err)
			}
			got = append(got, fmt.Sprint(r.Member, " ", r.Record.ID))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAnyCutAndAnyCheckpointGiveEachRecordOnce(t *testing.T) {
	for name, data := range everyKind("a.txt", "1\n2\n3", "empty", "", "b.gz", string(sample.Compress(codec.Gzip, []byte("4\n5\n"))), "c", "6\n") {
		if got, err := sample.Read(archive.Of(text.Lines{}), name, data); fmt.Sprint(got) != "[{0 1} {2 2} {4 3} {0 4} {2 5} {0 6}]" {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
		if err := formattest.Check(archive.Of(text.Lines{}), name, data); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestOtherObjectsAreReadAsTheyAre(t *testing.T) {
	for name, data := range map[string][]byte{
		"a.csv": []byte("id\n1\n"), "a.zip": []byte("id\n1\n"), "a.tar": []byte("id\n1\n"), "a.tar.gz": sample.Compress(codec.Gzip, []byte("id\n1\n")),
	} {
		if got, err := sample.Read(archive.Of(csv.Structs[order]{}), name, data); fmt.Sprint(got) != "[{1}]" {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestMembersAreChosen(t *testing.T) {
	for name, data := range everyKind("README.txt", "Read me.", `2026\a.csv`, "id\n1\n", "./b.csv", "id\n2\n", "_late.csv", "id\n3\n", "../../up.csv", "id\n4\n") {
		format := auto.Structs[order]()
		_, err := sample.Read(format, name, data)
		expectError(t, name, err, inputformat.ErrUnsupported, `in the member "README.txt"`)
		expectError(t, name, err, inputformat.ErrUnsupported, "set Assume; to read only the other members, set Members")
		for globs, want := range map[string]string{"*.csv": "[{1} {2} {4}]", "2026": "[{1}]", "2026/*.csv b.*": "[{1} {2}]", "_late.csv": "[{3}]"} {
			format.Members = strings.Fields(globs)
			if got, err := sample.Read(format, name, data); fmt.Sprint(got) != want {
				t.Errorf("%s, %s: got %v, %v", name, globs, got, err)
			}
		}
		format.Members = []string{"*.cvs"}
		_, err = sample.Read(format, name, data)
		expectError(t, name, err, inputformat.ErrUnsupported, `no member that is not hidden matches ["*.cvs"]; the first is "README.txt"`)
	}
}

func TestAnArchiveOfOnlyHiddenMembersSaysHowToReadThem(t *testing.T) {
	for name, data := range everyKind("_export/a.csv", "id\n1\n", "_export/.b.csv", "id\n2\n") {
		_, err := sample.Read(archive.Of(csv.Structs[order]{}), name, data)
		expectError(t, name, err, inputformat.ErrUnsupported, `all the members are hidden; the first is "_export/a.csv"; to choose some by name, set Members`)
		for _, glob := range []string{"_export", "_export/", "_export/*.csv"} {
			if got, err := sample.Read(archive.Of(csv.Structs[order]{}, glob), name, data); fmt.Sprint(got) != "[{1}]" {
				t.Errorf("%s, %s: got %v, %v", name, glob, got, err)
			}
		}
	}
}

func TestATableInAnArchiveIsRefused(t *testing.T) {
	data, log, beside := []string{"t/a.csv", "id\n1\n"}, []string{"t/_delta_log/0.json", "{}"}, []string{"b.csv", "id\n2\n"}
	for _, files := range [][]string{slices.Concat(beside, data, log), slices.Concat(log, data, beside), append(beside, "t/delta_0000001_0000001_0000/bucket_00000", "1")} {
		for name, data := range everyKind(files...) {
			_, err := sample.Read(archive.Of(csv.Structs[order]{}), name, data)
			expectError(t, name, err, inputformat.ErrUnsupported, `the directory "/t/" has`)
			if got, err := sample.Read(archive.Of(csv.Structs[order]{}, "b.csv"), name, data); fmt.Sprint(got, err) != "[{2}] <nil>" {
				t.Errorf("%s: got %v, %v", name, got, err)
			}
		}
	}
}

func TestAMemberIsNotToBeLeftOutByAFilter(t *testing.T) {
	_, err := sample.Read(auto.Format[text.Line]{Text: text.Lines{}}, "backup.2026.gz", sample.Compress(codec.Gzip, tarOf("a.bin", "\x00\x10\xff")))
	var fields []string
	for _, remedy := range inputformat.Remedies(err) {
		fields = append(fields, remedy.Field)
	}
	if !slices.Equal(fields, []string{"Assume", "Members"}) || strings.Contains(err.Error(), "Filters") {
		t.Errorf("got %v", err)
	}
}

func TestACheckpointHoldsOnlyForItsSettings(t *testing.T) {
	data := tarOf("a.csv", "id\n1\n2\n", "b.csv", "id\n3\n")
	in := sample.Input(archive.Of(csv.Rows{}), "a.tar", data)
	var rest inputformat.Split
	for split := range in.Splits(t.Context()) {
		r := must(in.Open(t.Context(), split))
		r.Next()
		rest = r.Rest()
		must(0, r.Close())
	}
	for _, other := range []archive.Format[csv.Row]{archive.Of(csv.Rows{}, "b.csv"), archive.Of(csv.Rows{NoHeader: true})} {
		_, err := sample.ReadSplits(sample.Input(other, "a.tar", data), rest)
		expectError(t, "a.tar", err, inputformat.ErrBadSplit, "other settings")
	}
}

func TestOnlyTheArchivesOwnDirectoriesArePartitions(t *testing.T) {
	got, err := sample.Read(auto.Rows(tabular.Choice{Partitions: true}), "day=1/n=2.zip", zipOf(zip.Store, "hour=3/a.jsonl", `{"id":4}`))
	if sample.Printed(got) != `{"id":4,"day":"1"}`+"\n" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAConditionLooksAtEveryMember(t *testing.T) {
	for name, data := range everyKind("none.jsonl", "\n", "a.jsonl", `{"id":1}`, "b.jsonl", `{"id":2,"late":true}`) {
		in := sample.Input(auto.Structs[order](), name, data)
		in.Filters = []inputformat.Filter{inputformat.Where("late=true")}
		if got, err := sample.All(in); fmt.Sprint(got, err) != "[{2}] <nil>" {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
		in = sample.Input(auto.Structs[order](), name, data)
		in.Filters = []inputformat.Filter{inputformat.Where("lat=true")}
		if err := sample.Drain(in); !strings.Contains(fmt.Sprint(err), `"lat"`) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestABadRecordIsRejectedOnceAndNamesItsMember(t *testing.T) {
	var rejected []string
	format := archive.Of(jsonl.Values[order]{Reject: func(record []byte, why *inputformat.Error) error {
		rejected = append(rejected, fmt.Sprint(string(record), " ", why.URL, " ", why.Offset))
		return nil
	}})
	data := zipOf(zip.Store, "a.jsonl", "{\"id\":1}\n", "b.jsonl", "{\"id\":2}\n{x}\n{\"id\":3}\n{\"id\":4}\n")
	got, err := sample.Spread(t, sample.Input(format, "a.zip", data), format, 1)
	if fmt.Sprint(got, rejected, err) != "[{1} {2} {3} {4}] [{x} mem://sample/a.zip!/b.jsonl 9] <nil>" {
		t.Errorf("got %v, %q, %v", got, rejected, err)
	}
	in := sample.Input(archive.Of(jsonl.Values[order]{}), "a.zip", data)
	expectError(t, "a.zip", sample.Drain(in), inputformat.ErrCorrupt, `a.zip at offset 62: in the member "b.jsonl", at its offset 9: corrupt`)
	in = sample.Input(in.Format, "a.zip", data)
	in.Skip.Corrupt = true
	if got, err := sample.All(in); fmt.Sprint(got, err) != "[{1} {2}] <nil>" {
		t.Errorf("with Skip: got %v, %v", got, err)
	}
}

// noise returns so many lines that hardly compress, of 33 bytes each.
func noise(lines int) string {
	var text []byte
	for random := rand.New(rand.NewPCG(1, 2)); lines > 0; lines-- {
		text = fmt.Appendf(text, "%016x%016x\n", random.Uint64(), random.Uint64())
	}
	return string(text)
}

// twice is a format that reads its object in several ways, which must agree. Its one record is the object.
type twice struct{}

func (twice) Layout(inputformat.Object, []byte) inputformat.Layout {
	return inputformat.Layout{Access: inputformat.Whole}
}

func (twice) Open(src *inputformat.Source) (inputformat.Decoder[string], error) {
	const from = 1<<20 + 7 // past what is kept of a member
	rest, all, atRandom := must(io.ReadAll(src.ReaderFrom(from, from))), must(io.ReadAll(src.Reader())), make([]byte, 9)
	must(src.ReadAt(atRandom, from))
	if !bytes.Equal(rest, all[from:]) || !bytes.Equal(atRandom, rest[:9]) {
		return nil, errors.New("the readers disagree")
	}
	return &one{string(all)}, nil
}

type one struct{ record string }

func (d *one) Next(record *string) (int64, error) {
	if d.record == "" {
		return 0, io.EOF
	}
	*record, d.record = d.record, ""
	return 0, nil
}

func (*one) Close() error { return nil }

func TestALargeMemberCanBeReadTwiceAndAtRandom(t *testing.T) {
	first, second := noise(40_000), noise(50_000)
	for name, data := range everyKind("a", first, "b", second) {
		if got, err := sample.Read(archive.Of(twice{}), name, data); err != nil || !slices.Equal(got, []string{first, second}) {
			t.Errorf("%s: got %d records, %v", name, len(got), err)
		}
	}
}

func TestAZipIsSplitByMemberAndFetchesOnlyThoseThatAreChosen(t *testing.T) {
	large := noise(60_000)
	data := zipOf(zip.Store, "a.txt", large, "b.log", large, "c.log", large, "d.log", large, "e.txt", large)
	in := sample.Input(archive.Of(text.Views{}, "*.txt"), "a.zip", data)
	in.SplitSize = 1 << 20
	var counts []int
	for split := range in.Splits(t.Context()) {
		if n := len(must(sample.ReadSplits(in, split))); n > 0 {
			counts = append(counts, n)
		}
	}
	if fetched := in.Stats().Bytes; !slices.Equal(counts, []int{60_000, 60_000}) || fetched > int64(len(data))/2 {
		t.Errorf("got %v from %d of %d bytes", counts, fetched, len(data))
	}
	in = sample.Input(in.Format, "a.zip", data)
	if err := sample.Drain(in); err != nil || in.Stats().Bytes > int64(len(data))/2 {
		t.Errorf("in one range: fetched %d of %d bytes, %v", in.Stats().Bytes, len(data), err)
	}
}

func TestEachMemberGivesItsMemoryBack(t *testing.T) {
	var files []string
	for i := range 400 {
		files = append(files, fmt.Sprint(i, ".jsonl.gz"), string(sample.Compress(codec.Gzip, must(json.Marshal(order{i})))))
	}
	for name, data := range everyKind(files...) {
		in := sample.Input(archive.Of(reserving{}), name, data)
		in.Memory, in.Workers = 16<<20, 1
		if got, err := sample.All(in); len(got) != 400 || err != nil {
			t.Errorf("%s: got %d records, %v", name, len(got), err)
		}
	}
}

// reserving fails if the budget has no room for a claim that it never releases.
type reserving struct{ jsonl.Values[order] }

func (f reserving) Open(src *inputformat.Source) (inputformat.Decoder[order], error) {
	if !src.NewClaim().TryReserve(1 << 20) {
		return nil, errors.New("there is no room")
	}
	return f.Values.Open(src)
}
