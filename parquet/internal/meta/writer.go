package meta

import (
	"regexp"
	"strings"
)

// A writer is what a file's created_by says about the faults to expect in it.
type writer struct {
	// isTrusted is false for the writers in Go other than our sink, and for any that we do not know, since those in Go
	// can go by any name or by none. Between them, they have these faults:
	//
	//   - The bounds of floats forget the values before a NaN.
	//   - The count of nulls is too low.
	//   - The bloom filter of a chunk with a dictionary lacks some values, or all.
	//   - The offset index counts the values of a list as rows.
	isTrusted bool

	isParquetMR bool
	// Before version 1.2.9, parquet-mr left the dictionary's header out of a chunk's size.
	omitsDictionaryHeader bool
	// Polars joins the bounds of its pages wrongly for floats and for decimals in bytes. Those of each page are right.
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
