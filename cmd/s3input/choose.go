package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/archive"
	"github.com/inputformat/inputformat/auto"
)

// chooseFormat returns the format that --format names, out of a verb's.
func chooseFormat[T any](o *formatOptions, all auto.Format[T]) (inputformat.Format[T], error) {
	implied, err := o.impliedFormat()
	if err != nil {
		return nil, err
	}
	all.Members = o.members
	if slices.Contains(logNames, o.name) {
		return withArchives(all, all.JSON), nil
	}
	if o.name != "auto" {
		return withArchives(all, all.For(auto.Kind(o.name))), nil
	}
	if implied != "" && o.onlyRelaxes() {
		o.guessing = heeding(o, all)
	}
	if o.skipBad && o.onlyRelaxes() {
		all.JSON = unlessCSV(all)
	}
	all.Assume = auto.Kind(implied)
	return heeding(o, all), nil
}

// unlessCSV returns the JSON format, except that objects named .csv, .tsv or .psv are read as CSV. --skip-bad
// has all text read as JSON, since the first line may be the bad one, and would then skip every row of a .csv.
func unlessCSV[T any](all auto.Format[T]) perObject[T] {
	return func(o inputformat.Object) inputformat.Format[T] {
		if slices.Contains([]string{".csv", ".tsv", ".psv"}, all.Codecs.InnerExtension(o.URL)) {
			return all.CSV
		}
		return all.JSON
	}
}

// perObject is a format that reads each object with the format that the function returns for it.
type perObject[T any] func(inputformat.Object) inputformat.Format[T]

func (of perObject[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return of(o).Layout(o, head)
}

func (of perObject[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	return of(src.Object).Open(src)
}

// withArchives returns a format that also reads the members of archives.
func withArchives[T any](all auto.Format[T], inner inputformat.Format[T]) inputformat.Format[T] {
	return archive.Format[T]{Inner: inner, Members: all.Members, Codecs: all.Codecs}
}

// heeding returns a format that refuses the objects to which a flag of several formats does not apply.
func heeding[T any](o *formatOptions, all auto.Format[T]) inputformat.Format[T] {
	given := slices.DeleteFunc([]string{"columns", "allow-missing", "skip-header"}, func(flag string) bool { return !o.flags.Changed(flag) })
	if len(given) == 0 {
		return all
	}
	return withArchives(all, heedful[T]{all, given})
}

// heedful refuses an object whose format would ignore one of some flags.
type heedful[T any] struct {
	auto.Format[T]
	flags []string
}

func (h heedful[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	kind, err := h.Detect(src)
	if err != nil {
		return nil, err
	}
	for _, flag := range h.flags {
		if only := formatFlags[flag]; !slices.Contains(only, string(kind)) {
			err := fmt.Errorf("%w: this is taken for %s, and --%s is only for %s", inputformat.ErrUnsupported, kind, flag, strings.Join(only, ", "))
			return nil, inputformat.Advise(err, inputformat.Remedy{When: "if it is one of those", Field: "Assume"}, inputformat.Remedy{When: "to leave it out", Field: "Filters"})
		}
	}
	return h.Format.Open(src)
}
