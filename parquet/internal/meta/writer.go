package meta

import (
	"regexp"
	"strings"
)

// A writer is what a file's created_by says about the faults to expect in it.
type writer struct {
	// isTrusted is set for the writers that trustedWriter matches: parquet-mr, Arrow's writers in C++ and Rust (also
	// as DataFusion and delta-rs), DuckDB, Impala, Polars and our sink. No other name is trusted, since the writers
	// in Go can go by any name or by none. Those writers have these faults:
	//
	//   - The bounds of floats forget the values before a NaN (parquet-go, xitongsys/parquet-go).
	//   - The count of nulls is too low, so a count of 0 proves nothing (xitongsys/parquet-go).
	//   - The bloom filter of a chunk with a dictionary lacks values. arrow-go leaves the filter empty for a
	//     dictionary array, and parquet-go omits the values that did not fit the dictionary.
	//   - The offset index counts the values of a list as rows (xitongsys/parquet-go).
	isTrusted bool

	isParquetMR bool
	// Before version 1.2.9, parquet-mr left the dictionary's header out of a chunk's size.
	omitsDictionaryHeader bool
	// Polars 1.44 joins the bounds of its pages wrongly, for floats and for decimals stored as bytes. So a row
	// group's bounds are not used for those types, whatever the version. The bounds of each page are right, and are
	// used.
	misjoinsBounds bool
	// Before it took Arrow's name and version 4, parquet-cpp compared the bytes of decimals as unsigned.
	misordersDecimals bool
}

var (
	trustedWriter = regexp.MustCompile(`^(parquet-mr|parquet-cpp|parquet-rs|datafusion|delta-rs|DuckDB|impala|Polars|inputformat )`)
	earlyMR       = regexp.MustCompile(`^parquet-mr($| \(| version 1\.([01]\.|2\.[0-8]\b))`)
)

func writerOf(createdBy string) writer {
	return writer{
		isTrusted:             trustedWriter.MatchString(createdBy),
		isParquetMR:           strings.HasPrefix(createdBy, "parquet-mr"),
		omitsDictionaryHeader: earlyMR.MatchString(createdBy),
		misjoinsBounds:        strings.HasPrefix(createdBy, "Polars"),
		misordersDecimals:     strings.HasPrefix(createdBy, "parquet-cpp version"),
	}
}

// OmitsDictionaryHeader reports whether a chunk's pages go on past its extent, by the size of its dictionary's header.
func (f *Footer) OmitsDictionaryHeader() bool { return f.writer.omitsDictionaryHeader }

// dropDoubtfulIndexes forgets the indexes that may be wrong in a way that no check of them would show.
func (f *Footer) dropDoubtfulIndexes() {
	if f.writer.isTrusted {
		return
	}
	for _, g := range f.Groups {
		for i := range g.Chunks {
			c := &g.Chunks[i]
			if c.hasDictionary {
				c.bloomAt = 0
			}
			if c.Values != g.Rows {
				c.offsetIndexAt = 0
			}
		}
	}
}
