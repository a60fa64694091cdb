package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/csv"
)

// formatOptions are the values of the flags that choose and set up a format.
type formatOptions struct {
	flags *pflag.FlagSet

	name, codec string
	header      int64
	maxRecord   int64

	columns, optional []string

	withPartitions bool
	snapshot       tableOptions

	delimiter, overlong, recordStart string

	csv                          csv.Rows // only the fields whose flags were given count
	dialect, encoding, emptyRows string

	members []string

	jsonShape, jsonField string
	skipBad              bool

	guessing any     // the format that goes by each object, if only flags that relax an error have chosen one
	picker   *picker // of JSON's columns, once the formats are set up
	style    style   // of the --output, likewise
}

var (
	formatNames = append([]string{"auto", "text", "csv", "json", "parquet", "orc", "avro", "seqfile", "delta", "iceberg"}, logNames...)
	withColumns = append([]string{"csv", "json", "parquet", "orc", "avro", "delta", "iceberg"}, logNames...)
)

// formatFlags says which formats each flag applies to.
var formatFlags = map[string][]string{
	"codec": append([]string{"text", "csv", "json"}, logNames...), "skip-header": {"text", "csv"},
	"columns": withColumns, "allow-missing": withColumns, "table-version": {"delta", "iceberg"}, "table-time": {"delta", "iceberg"},
	"table-ref": {"iceberg"}, "changes": {"delta", "iceberg"}, "after-version": {"delta", "iceberg"},
	"delimiter": {"text"}, "overlong": {"text"}, "record-start": {"text"},
	"separator": {"csv"}, "quote": {"csv"}, "no-quotes": {"csv"}, "escape": {"csv"}, "null": {"csv"}, "encoding": {"csv"}, "dialect": {"csv"},
	"names": {"csv"}, "no-header": {"csv"}, "header": {"csv"}, "single-line": {"csv"}, "ragged": {"csv"}, "empty-rows": {"csv"},
	"json-shape": {"json"}, "json-field": {"json"}, "skip-bad": append([]string{"json"}, logNames...),
}

func (o *formatOptions) register(f flagSet, decodes bool) {
	o.flags = f.FlagSet
	f.choice(&o.name, "format", "read the objects as this `FORMAT`: "+strings.Join(formatNames, ", ")+
		". auto knows tables, and goes by each other object's first bytes, then its name. AWS's logs must be named", formatNames...)
	if decodes {
		f.StringSliceVar(&o.columns, "columns", nil, "read only the columns or partitions with these `NAMES`, also nested ones, such as addr.city")
	}
	f.StringSliceVar(&o.optional, "allow-missing", nil, "the columns with these `NAMES` are null where they are missing")
	f.StringArrayVar(&o.members, "members", nil, "in zip and tar archives, read only the members that match this `GLOB`; may be repeated")
	o.snapshot.register(f)
	if decodes {
		f.StringVar(&o.codec, "codec", "", "force this `CODEC` on every object: "+strings.Join(codec.Names(), ", "))
		f.complete("codec", codec.Names())
		f.Var(size{&o.maxRecord, 1}, "max-record", "longest record (default 64MiB, or a quarter of --memory if that is less)")
		f.Var(count{&o.header, 0}, "skip-header", "text, csv: skip `N` lines at the top of each object")
	}
	f.about("Format")
	if !decodes {
		return
	}

	f.StringVar(&o.recordStart, "record-start", "", "a record starts at each line that holds a match of `RE`, and goes on over those that do not")
	f.StringVar(&o.delimiter, "delimiter", "", "the `BYTES` that end a line, in place of LF, CRLF and CR; taken as they are, so write $'\\n'")
	f.choice(&o.overlong, "overlong", "what to do with a record past --max-record", overlongs...)
	f.about("Text")

	f.choice(&o.dialect, "dialect", "start from the settings of this `WRITER`: rfc4180, hive, postgres, redshift or spark", "rfc4180", "hive", "postgres", "redshift", "spark")
	f.Var(character{value: &o.csv.Separator}, "separator", "what separates cells, such as ';' or '\\t' (default: as the header shows)")
	f.Var(character{value: &o.csv.Quote}, "quote", `what quotes a cell (default '"')`)
	f.BoolVar(&o.csv.NoQuotes, "no-quotes", false, "quotes are ordinary text")
	f.Var(character{value: &o.csv.Escape, mayBeNone: true}, "escape", "what makes the next byte part of a cell; '' for nothing")
	f.StringVar(&o.csv.Null, "null", "", "the `TEXT` of a cell that is null, unless it is quoted; may be ''")
	f.StringVar(&o.encoding, "encoding", "", "`NAME` of the encoding, such as windows-1252 (default: UTF-8, or as a byte-order mark says)")
	f.StringSliceVar(&o.csv.Names, "names", nil, "there is no header, and the columns have these `NAMES`")
	f.BoolVar(&o.csv.NoHeader, "no-header", false, "there is no header; call the columns c1, c2 and so on")
	f.BoolVar(&o.csv.Header, "header", false, "there is a header, even if it looks like a row; --names then replace its names")
	f.BoolVar(&o.csv.SingleLine, "single-line", false, "no cell holds a line end, so objects can be split")
	f.BoolVar(&o.csv.Ragged, "ragged", false, "missing cells are null, and extra ones are dropped")
	f.choice(&o.emptyRows, "empty-rows", "what to do with a row of only separators, or a blank line in one column", emptyRows...)
	f.about("CSV")

	f.choice(&o.jsonShape, "json-shape", "the `SHAPE` in which an object holds its records: "+strings.Join(jsonShapes, ", "), jsonShapes...)
	f.StringVar(&o.jsonField, "json-field", "", "the records are the array under this `NAME`")
	f.BoolVar(&o.skipBad, "skip-bad", false, "pass over and report bad records, also in AWS's logs; with no --format, all text but .csv, .tsv and .psv is then taken for JSON")
	f.about("JSON")
}

// impliedFormat refuses a flag that the format would ignore. Under auto, the
// flags of one format choose it.
func (o *formatOptions) impliedFormat() (implied string, _ error) {
	for _, flag := range slices.Sorted(maps.Keys(formatFlags)) {
		formats := formatFlags[flag]
		guessable := slices.DeleteFunc(slices.Clone(formats), func(name string) bool { return slices.Contains(logNames, name) })
		switch {
		case !o.flags.Changed(flag):
		case o.name != "auto" && !slices.Contains(formats, o.name), len(guessable) == 1 && implied != "" && implied != guessable[0]:
			return "", fmt.Errorf("--%s is only for --format %s", flag, strings.Join(formats, " or "))
		case len(guessable) == 1:
			implied = guessable[0]
		}
	}
	return implied, nil
}

// onlyRelaxes reports whether all flags that choose a format under auto do no more than go on past an error.
func (o *formatOptions) onlyRelaxes() bool {
	for flag, formats := range formatFlags {
		if len(formats) == 1 && o.flags.Changed(flag) && flag != "overlong" && flag != "empty-rows" {
			return false
		}
	}
	return true
}
