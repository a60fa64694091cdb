package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/cmd/s3input/internal/schema"
)

// differences compares the columns of the objects that inspect looks into.
type differences struct {
	objects int
	last    []schema.Line
	names   []string            // as they were first spelled, in that order
	types   map[string][]string // by name in lower case, one for each object that has it
}

// withoutNulls trims an inferred type, since a null that only one sample has is no difference.
var withoutNulls = strings.NewReplacer(" or null", "", ", optional", "")

// add notes an object's columns, and prints them.
func (s *differences) add(out io.Writer, columns []schema.Line) {
	if len(columns) == 0 {
		return
	}
	if slices.Equal(columns, s.last) {
		fmt.Fprintln(out, columnIndent+"the same columns")
	} else {
		printColumns(out, columnIndent, columns)
	}
	if s.types == nil {
		s.types = map[string][]string{}
	}
	s.objects, s.last = s.objects+1, columns
	for _, c := range columns {
		key := strings.ToLower(c.Name)
		if s.types[key] == nil {
			s.names = append(s.names, c.Name)
		}
		if len(s.types[key]) < s.objects {
			s.types[key] = append(s.types[key], withoutNulls.Replace(c.Type))
		}
	}
}

const columnIndent = "        "

func printColumns(out io.Writer, indent string, columns []schema.Line) {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, c := range columns {
		fmt.Fprintf(w, "%s%s\t%s\n", indent, inputformat.Printable(c.Name), inputformat.Printable(c.Type))
	}
	_ = w.Flush() // the caller's buffer keeps the error
}

func (s *differences) print(out io.Writer) {
	heading := fmt.Sprintf("\nThe columns of these %d objects differ:\n", s.objects)
	for _, name := range s.names {
		var kinds []string
		types, counts := s.types[strings.ToLower(name)], map[string]int{}
		for _, t := range slices.Concat(types, slices.Repeat([]string{"missing"}, s.objects-len(types))) {
			if counts[t] == 0 {
				kinds = append(kinds, t)
			}
			counts[t]++
		}
		if len(kinds) == 1 {
			continue
		}
		for i, kind := range kinds {
			kinds[i] = fmt.Sprintf("%s in %d", kind, counts[kind])
		}
		fmt.Fprintf(out, "%s    %s\n", heading, inputformat.Printable(name+": "+strings.Join(kinds, ", ")))
		heading = ""
	}
}
