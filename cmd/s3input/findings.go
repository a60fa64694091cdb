package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/pflag"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/cmd/s3input/internal/schema"
)

// findings are what a sample of objects has shown.
type findings struct {
	Sampled    int          `json:"sampledObjects"`
	Formats    []string     `json:"formats"`
	IsInferred bool         `json:"inferred"`
	Unreadable []string     `json:"unreadableColumns,omitempty"`
	Rows       *schema.Type `json:"schema"`

	hasIceberg bool // which auto.Structs reads only if it is told to
	isPartial  bool // some objects or members may lie outside the sample
}

func (f *findings) add(what sketch) {
	if what.rows.IsEmpty() {
		return
	}
	f.Rows.Merge(what.rows)
	f.Formats = slices.Compact(slices.Sorted(slices.Values(append(f.Formats, string(what.kind)))))
	f.Unreadable = slices.Compact(slices.Sorted(slices.Values(append(f.Unreadable, what.unreadable...))))
}

// notes says in a few sentences how far the findings hold.
func (f *findings) notes(o *options) []string {
	objects := english.Plural(f.Sampled, "object", "")
	notes := []string{fmt.Sprintf("The types are the data's own, and the nulls are those found in %s.", objects)}
	if f.IsInferred {
		notes[0] = fmt.Sprintf("The types are inferred from a sample of the records in %s.", objects)
	}
	if f.isPartial {
		notes = append(notes, "Other objects or members may have other columns, nulls or values. To look into more of them, raise --sample.")
	}
	if len(f.Unreadable) > 0 {
		notes = append(notes, fmt.Sprintf("These columns are left out, since their types cannot be read or their names come twice: %q.", f.Unreadable))
	}
	if f.hasIceberg && o.goType != "" {
		notes = append(notes, fmt.Sprintf("To read Iceberg, use iceberg.Structs[%s]{}, alone or as the field Iceberg of auto.Structs.", o.goType))
	}
	var settings []string
	o.flags.Visit(func(flag *pflag.Flag) {
		if formatFlags[flag.Name] != nil || flag.Name == "format" || flag.Name == "members" {
			settings = append(settings, fmt.Sprintf("--%s=%s", flag.Name, flag.Value))
		}
	})
	if len(settings) > 0 && o.goType != "" {
		notes = append(notes, "The data was read with "+strings.Join(settings, " ")+". Give your format the same settings.")
	}
	return notes
}

func (f *findings) print(out io.Writer, o *options) error {
	switch {
	case o.asJSON:
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(f)
	case o.goType != "":
		file, err := f.Rows.GoFile(o.goType, f.Formats, f.notes(o))
		_, _ = out.Write(file) // the caller's buffer keeps the error
		return err
	}
	lines := f.Rows.Lines()
	if len(lines) == 0 {
		lines = []schema.Line{{Name: "value", Type: f.Rows.String()}}
	}
	printColumns(out, "", lines)
	fmt.Fprintln(out)
	for _, note := range f.notes(o) {
		fmt.Fprintln(out, inputformat.Printable(note))
	}
	return nil
}
