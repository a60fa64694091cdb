package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/text"
)

// formats are the library's, as the flags have set them up. Each verb adapts them
// to the records that it wants.
type formats struct {
	text    text.Views
	csv     csv.Views
	json    inputformat.Format[json.RawMessage] // or one of AWS's logs
	seqfile seqfile.Views

	delta, iceberg tables
	isForChanges   bool

	choice    tabular.Choice
	picker    *picker // makes rows of json
	picks     bool    // the flags choose or add columns, so a row differs from its JSON record
	needsRows bool    // for an --output other than auto
	style     style
	jsonName  string
	codecs    codec.Set

	depth *depth // of inspect and schema, which may set it until they open an object
	noted *notedTables
}

// These words are in the order of their constants.
var (
	overlongs  = []string{"fail", "truncate", "skip"}
	emptyRows  = []string{"fail", "keep", "skip"}
	jsonShapes = []string{"auto", "lines", "concatenated", "array", "field"}
)

func constant[T ~int](words []string, word string) T { return T(max(0, slices.Index(words, word))) }

func (o *options) formats(stderr io.Writer) (f formats, err error) {
	f.codecs.Force, f.needsRows = f.codecs.ByName(o.codec), o.output != "" && o.output != "auto"
	f.choice, f.style = tabular.Choice{Columns: o.columns, Optional: o.optional, Partitions: o.withPartitions}, o.style
	if o.codec != "" && f.codecs.Force == nil {
		return f, fmt.Errorf("--codec %q is unknown: choose from %s", o.codec, strings.Join(codec.Names(), ", "))
	}
	f.text = text.Views{
		Delimiter: o.delimiter, Header: int(o.header), Overlong: constant[text.Overlong](overlongs, o.overlong),
		MaxLength: o.maxRecord, Codecs: f.codecs,
	}
	if o.flags.Changed("record-start") {
		f.text.RecordStart, err = regexp.Compile(o.recordStart)
		if err != nil {
			return f, fmt.Errorf("--record-start: %w", err)
		}
	}
	f.depth, f.noted = &o.depth, &o.noted
	o.setJSON(&f, stderr)
	f.seqfile = seqfile.Views{MaxLength: o.maxRecord}
	f.isForChanges = o.snapshot.changes
	f.delta, f.iceberg, err = o.tables()
	if err != nil {
		return f, err
	}
	f.csv, err = o.dialectOf(f.codecs)
	return f, err
}

// setJSON sets up JSON, or the log of AWS that takes its place.
func (o *formatOptions) setJSON(f *formats, stderr io.Writer) {
	views := jsonl.Views{
		Shape: constant[jsonl.Shape](jsonShapes, o.jsonShape), Field: o.jsonField, Partitions: o.withPartitions && len(o.columns) == 0,
		Optional: o.optional, MaxLength: o.maxRecord, Codecs: f.codecs,
	}
	if o.skipBad {
		views.Reject = func(_ []byte, why *inputformat.Error) error { return reportSkip(stderr, why) }
	}
	f.json, f.jsonName, f.picks = views, "JSON", len(o.columns)+len(o.optional) > 0
	log, isLog := logs[o.name]
	if isLog {
		f.json, f.jsonName, f.picks = log.format(views), o.name, f.picks || o.withPartitions
	}
	f.picker = newPicker(f.json, f.choice, log.hasLines)
	o.picker = f.picker
}

var dialects = map[string]csv.Rows{"hive": csv.Hive(), "postgres": csv.Postgres(), "redshift": csv.Redshift(), "spark": csv.Spark()}

// dialectOf lays the flags that were given over the dialect.
func (o *formatOptions) dialectOf(codecs codec.Set) (csv.Views, error) {
	f, given := dialects[o.dialect], o.csv
	if given.Header && given.NoHeader {
		return csv.Views{}, errors.New("--header and --no-header exclude each other")
	}
	f.Separator, f.Quote = cmp.Or(given.Separator, f.Separator), given.Quote
	f.NoQuotes = given.NoQuotes || f.NoQuotes && given.Quote == 0
	if o.flags.Changed("escape") {
		f.Escape = given.Escape
	}
	if o.flags.Changed("null") {
		f.Null, f.EmptyIsNull = given.Null, given.Null == ""
	}
	if o.flags.Changed("empty-rows") {
		f.EmptyRows = constant[csv.EmptyRows](emptyRows, o.emptyRows)
	}
	f.Names, f.Header, f.NoHeader = given.Names, given.Header, given.NoHeader || f.NoHeader
	f.SingleLine, f.Ragged = given.SingleLine, given.Ragged
	f.SkipLines, f.Columns, f.Partitions, f.MaxLength, f.Codecs = int(o.header), o.columns, o.withPartitions, o.maxRecord, codecs
	f.Optional = o.optional
	if o.encoding == "" {
		return csv.Views(f), nil
	}
	encoding, err := htmlindex.Get(o.encoding)
	if err != nil {
		return csv.Views{}, fmt.Errorf("--encoding %q is unknown", o.encoding)
	}
	if name, _ := htmlindex.Name(encoding); name != "utf-8" { // whose decoder would replace bad bytes in silence
		f.Encoding = encoding
	}
	return csv.Views(f), nil
}
