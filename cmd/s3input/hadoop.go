package main

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/inputformat/inputformat"
)

// hadoopFlags maps Hadoop's settings, under their old and new names, to our flags.
var hadoopFlags = map[string]string{
	"mapred.min.split.size":                               "min-split-size",
	"mapreduce.input.fileinputformat.split.minsize":       "min-split-size",
	"mapred.max.split.size":                               "max-split-size",
	"mapreduce.input.fileinputformat.split.maxsize":       "max-split-size",
	"mapred.input.dir.recursive":                          "recursive",
	"mapreduce.input.fileinputformat.input.dir.recursive": "recursive",
	"textinputformat.record.delimiter":                    "delimiter",
	"mapred.linerecordreader.maxlength":                   "max-record",
	"mapreduce.input.linerecordreader.line.maxlength":     "max-record",
}

// applyHadoop sets flags from -D settings, and returns the paths that they name.
func applyHadoop(flags *pflag.FlagSet, settings []string) (paths []string, _ error) {
	for _, setting := range settings {
		name, value, ok := strings.Cut(setting, "=")
		flag, known := hadoopFlags[name]
		switch {
		case !ok:
			return nil, fmt.Errorf("-D %s: write name=value", setting)
		case name == "mapred.input.dir", name == "mapreduce.input.fileinputformat.inputdir":
			paths = append(paths, inputformat.SplitPaths(value)...)
		case name == "mapred.input.pathFilter.class", name == "mapreduce.input.pathFilter.class":
			return nil, fmt.Errorf("-D %s: Java classes cannot run here; use the filters --include, --exclude and --regex", name)
		case !known:
			return nil, fmt.Errorf("-D %s: this setting is not supported; those for input paths, recursion, split sizes, the record delimiter and the line limit are", name)
		case flags.Lookup(flag) == nil, flag == "min-split-size" && value == "0": // no effect on this command; Hadoop's default
		default:
			if n, err := strconv.ParseInt(value, 10, 64); err == nil && flag == "max-record" {
				value = strconv.FormatInt(max(n-2, 1), 10) // Hadoop keeps a line that is shorter with its LF
			}
			if err := flags.Set(flag, value); err != nil {
				return nil, fmt.Errorf("-D %s: %w", name, err)
			}
			if flag == "max-record" && !flags.Changed("overlong") {
				_ = flags.Set("overlong", "skip") // as Hadoop does; the word is valid
			}
		}
	}
	return paths, nil
}
