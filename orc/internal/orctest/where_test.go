package orctest_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/orc"
	"github.com/inputformat/inputformat/orc/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

func TestAConditionGivesWhatItDoesInParquet(t *testing.T) {
	for _, condition := range []string{
		"id = 5100", "id in (-900, 2097, 2100, 11997)", "id < 0 or id > 11000", "id between 2500 and 2600 or id between 8500 and 9200", "not (id >= 300)",
		"flag = false and id > 9000", "tiny = 77", "falling < -20000", "outliers = 1125899906842624", "widths < -1000000000000",
		"sparse is null and id > 5000 and id < 6000", "sparse is not null", "sparse = 2500", "nothing is not null", "nothing is null and id = 0",
		"single = 3.3", "ratio = 30.25", "ratio > 107", "ratio = 0", "ratio != 25", "price = 40.1", "price < -4.5", "wide > 1000000000000000000000",
		"word = 'part 3'", "word like 'part 4%'", "word = ''", "text = 'row 3619.'", "text in ('row 0', 'none')", "blob = '' and id > 11900",
		"day = 1970-06-01", "day < 1969-12-03", "at >= '2026-04-03 23:00:00'", "at = '2026-04-01 16:40:00.01'", "addr.zip = 61", "addr.geo.lat > 3.5",
		"addr is null and id > 11000", "items is null and id < 0", "labels is not null and id < -800",
	} {
		want := truth(t, nil, condition)
		if len(want) == 0 != (condition == "nothing is not null") {
			t.Errorf("%s tests nothing", condition)
		}
		for _, name := range mixedFiles(t) {
			if got, err := sample.All(input(orc.Rows{}, sample.File(t, name), condition)); err != nil || lines(got) != lines(want) {
				t.Errorf("%s, %s: got %d rows, want %d; %v", name, condition, len(got), len(want), err)
			}
		}
	}
}

// tested is a format that counts the rows which its files leave for a condition to test.
type tested struct {
	orc.Files
	rows *int64
}

type (
	testedFile struct {
		tabular.File
		rows *int64
	}
	testedScanner struct {
		tabular.Scanner
		rows *int64
	}
)

func (f tested) Open(src *inputformat.Source) (tabular.File, error) {
	file, err := f.Files.Open(src)
	return testedFile{file, f.rows}, err
}

func (f testedFile) Scan(r tabular.Request) (tabular.Scanner, error) {
	scanner, err := f.File.Scan(r)
	return testedScanner{scanner, f.rows}, err
}

func (s testedScanner) Next() (tabular.Run, error) {
	run, err := s.Scanner.Next()
	*s.rows += run.End - run.First
	return run, err
}

func rowsLeft(t *testing.T, data []byte, condition string) (rows int64) {
	t.Helper()
	if err := sample.Drain(input(tabular.Count(tested{rows: &rows}, tabular.Choice{}), data, condition)); err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestStatisticsAndBloomFiltersRuleOutRowGroups(t *testing.T) {
	for name, group := range map[string]int64{"mixed.spark-zlib.orc": 1000, "mixed.arrow-zstd.orc": 250} {
		for condition, groups := range map[string]int64{
			"id = 5100": 1, "id < 0 and id > 11000": 0, "nothing is not null": 0, "id is null": 0, "sparse = 2500": 1, "single = 3.3": 1,
			"price = 40.1": 1, "day = 1970-01-01": 1, "at < '2026-04-01 01:00:00'": 1, "addr.zip = 41": 1,
			// Only a bloom filter can tell these.
			"id = 5102": 0, "text = 'row 3619.'": 1, "text = 'row 1, which is longer than a word'": 0, "outliers = 77": 0, "blob = 'x'": 0, "ratio = 3.3": 0,
		} {
			if got := rowsLeft(t, sample.File(t, name), condition); got != groups*group {
				t.Errorf("%s, %s: %d rows were tested, want %d", name, condition, got, groups*group)
			}
		}
	}
}

func TestOnlyTheWantedStreamsAndRowGroupsAreFetched(t *testing.T) {
	data := sample.File(t, "mixed.spark-none.orc")
	fetched := func(format orc.Rows, where ...string) int64 {
		in := input(format, data, where...)
		if err := sample.Drain(in); err != nil {
			t.Fatal(err)
		}
		return in.Stats().Bytes
	}
	texts := orc.Rows{Columns: []string{"text"}}
	const ends = 48 << 10 // the head and the tail are always fetched, and under a condition also for the plan
	all, one, text := fetched(orc.Rows{})-ends, fetched(orc.Rows{Columns: []string{"tiny"}})-ends, fetched(texts)-ends
	if few := fetched(texts, "id < 0") - 2*ends; one > all/20 || few > text/2 {
		t.Errorf("fetched %d bytes for all columns, %d for one, and %d of %d for a row group", all, one, few, text)
	}
}

func TestFiltersOfWritersThatAreKnownToBeWrongAreNotUsed(t *testing.T) {
	data := sample.File(t, "mixed.spark-none.orc")
	if rowsLeft(t, data, "id = 5100") != 1000 || rowsLeft(t, withPostscript(data, number(6, 0)), "id = 5100") != mixedRows {
		t.Error("the maxima of Java's first writer are believed")
	}
	if rowsLeft(t, data, "price = 40.1") != 1000 || rowsLeft(t, withPostscript(data, number(6, 6)), "price = 40.1") != mixedRows {
		t.Error("the decimal bounds of ORC 1.5.0 are believed")
	}
	if early := "at < '2026-04-01 01:00:00'"; rowsLeft(t, data, early) != 1000 || rowsLeft(t, withPostscript(data, number(6, 5)), early) != mixedRows {
		t.Error("bounds of timestamps in the writer's zone are believed")
	}
	blooms := sample.File(t, "mixed.spark-zlib.orc")
	for release, want := range map[string]int64{"": 1000, "1.6.0": 1000, "1.6.11-SNAPSHOT": 1000, "1.7.0": 1000, "1.6.12": 0, "1.7.1": 0, "2.0.0": 0} {
		ofCPlusPlus := withFooter(blooms, number(9, uint64(meta.CPlusPlus)), text(12, release))
		if got := rowsLeft(t, ofCPlusPlus, "id = 5102"); got != want {
			t.Errorf("C++ %q: %d rows were tested", release, got)
		}
	}
}

func TestABloomFilterThatLacksItsOwnBoundsIsNotUsed(t *testing.T) {
	data := sample.File(t, "blooms.orc")
	if rowsLeft(t, data, "id = 3") != 0 {
		t.Fatal("the sound filter is not used")
	}
	const bitsField = "\x1a\x90\x06" // of 784 bytes
	at := bytes.Index(data, []byte(bitsField)) + len(bitsField)
	clear(data[at : at+784])
	if got, err := sample.All(input(orc.Rows{}, data, "id = 4")); fmt.Sprint(len(got), err) != "1 <nil>" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAnIndexThatDoesNotFitIsNotUsed(t *testing.T) {
	const condition = "id between 5500 and 5600"
	data, want := sample.File(t, "mixed.spark-none.orc"), lines(truth(t, nil, condition))
	for name, changed := range map[string][]byte{
		"another stride": withFooter(data, number(8, 500)), "no stride": withFooter(data, number(8, 0)),
		// Only the id's index, which is the first to have a position, loses one number of its first row group.
		"too few positions": withShortPositions(t, data),
	} {
		if got, err := sample.All(input(orc.Rows{}, changed, condition)); err != nil || lines(got) != want {
			t.Errorf("%s: got %d rows, %v", name, len(got), err)
		}
	}
}

func withShortPositions(t *testing.T, data []byte) []byte {
	twoZeros, oneLongZero := text(1, []byte{0, 0}), text(1, []byte{0x80, 0})
	if !bytes.Contains(data[:100], twoZeros) {
		t.Fatal("the file has another index")
	}
	return bytes.Replace(data, twoZeros, oneLongZero, 1)
}

func TestAFieldUnderANullStructIsNull(t *testing.T) {
	if got, err := sample.All(input(orc.Rows{}, sample.File(t, "inner-null.orc"), "a.b.c is null")); lines(got) != `{"a":{"b":null}}`+"\n" {
		t.Errorf("got %v, %v", got, err)
	}
}
