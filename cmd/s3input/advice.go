package main

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/inputformat/inputformat"
)

// flagsByField names the flag for each setting that the library may advise.
var flagsByField = map[string]string{
	"Memory": "memory", "Codecs": "codec", "MaxLength": "max-record", "Columns": "columns", "Optional": "allow-missing",
	"SkipLines": "skip-header", "Separator": "separator", "NoQuotes": "no-quotes", "Escape": "escape", "Encoding": "encoding",
	"Null": "null", "EmptyIsNull": "null", "Names": "names", "Header": "header", "NoHeader": "no-header", "SingleLine": "single-line", "Ragged": "ragged", "EmptyRows": "empty-rows",
	"Format": "dialect", "Shape": "json-shape", "Field": "json-field", "Reject": "skip-bad", "Assume": "format",
	"Profile": "profile", "Endpoint": "endpoint-url", "Region": "region", "Anonymous": "no-sign-request", "VirtualHost": "virtual-host",
	"RequesterPays": "requester-pays", "PinVersions": "pin-versions", "OnRequest": "sse-c-key-file", "SSE": "sse",
	"Filters": "exclude", "Members": "members", "Overlong": "overlong", "RecordStart": "record-start",
	"Raw": "raw", "Adopt": "adopt-state", "Restart": "restart-partial", "Overwrites": "overwrites", "Skip.Missing": "skip", "At.Version": "table-version",
	"At.Snapshot": "table-version", "After": "after-version",
}

// asFlag words a remedy for the command line.
func asFlag(r inputformat.Remedy) string {
	flag, known := flagsByField[r.Field]
	switch {
	case !known:
		return r.String()
	case r.Field == "EmptyIsNull":
		return "use --null ''"
	case r.Field == "Format" && r.Value == "Changes":
		return "use --changes"
	case r.Field == "Skip.Missing":
		return "use --skip missing"
	case r.Value == nil, r.Value == true:
		return "use --" + flag
	case r.Value == false:
		return "do not use --" + flag
	}
	return fmt.Sprintf("use --%s %s", flag, asArgument(r))
}

// asArgument spells a remedy's value as a shell would take it.
func asArgument(r inputformat.Remedy) string {
	value := fmt.Sprint(r.Value)
	switch v := r.Value.(type) {
	case fmt.Stringer: // a constant
		return strings.ToLower(value)
	case int64:
		if r.Field == "Memory" {
			return fmt.Sprintf("%dMiB", v>>20)
		}
	case byte:
		value = strings.NewReplacer("\x00", "", "\t", `\t`).Replace(string(v))
	}
	if r.Field == "Format" {
		return strings.ToLower(strings.TrimPrefix(value, "csv."))
	}
	if plainWord.MatchString(value) {
		return value
	}
	return "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
}

var plainWord = regexp.MustCompile(`^\w+$`)

func message(err error) string { return inputformat.Reword(err, asFlag) }

// hintFor names a flag for an error that the library has no advice on.
func hintFor(err error) string {
	if errors.Is(err, inputformat.ErrArchived) && len(inputformat.Remedies(err)) == 0 {
		return "--skip archived passes over such objects"
	}
	return ""
}

var skipAdvice = regexp.MustCompile(`; [^;]*use --skip-bad`)

func reportSkip(stderr io.Writer, why *inputformat.Error) error {
	// The advice to skip such a record is taken already.
	text := skipAdvice.ReplaceAllString(message(why), "")
	_, err := fmt.Fprintln(stderr, "s3input: skipped", inputformat.Printable(text))
	return err
}
