package csv

import (
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/sidefile"
	"github.com/inputformat/inputformat/textio"
)

// Layout implements [inputformat.Format].
func (f Rows) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := textio.Layout(f.Codecs, o, head)
	ofText, rare := layout.Settings, f.rareSettings()
	layout.Settings = f.settings() + ofText + rare
	if f.EmptyRows != Fail {
		strict := f
		strict.EmptyRows = Fail
		layout.Strict = map[string][]string{layout.Settings: {strict.settings() + ofText + rare}}
	}
	if rare != "" {
		layout.Formerly = []string{f.settings() + ofText}
	}
	for _, former := range f.withoutRemedies(o) {
		layout.Formerly = append(layout.Formerly, former.settings()+ofText)
	}
	if f.Encoding != nil || !f.rowsAreLines() {
		layout.Access = inputformat.Whole
	}
	layout.Screen = sidefile.Screen
	layout.Schema = inputformat.Schema{Lacks: f.lacking, AppliesWhere: true, IsCompared: f.guessesHeader(), IsUntyped: true}
	return layout
}

func (f Rows) rowsAreLines() bool {
	return f.SingleLine || f.NoQuotes && (f.Escape == 0 || f.escaping == postgresEscapes)
}

// settings are those that change which rows there are.
func (f Rows) settings() string {
	var blanks string
	if f.blankLines() != f.EmptyRows {
		blanks = "blank=null "
	}
	return fmt.Sprintf("csv separator=%d quote=%d escape=%d skip=%d header=%t single=%t empty=%d %s",
		f.Separator, f.quote(), f.Escape, f.SkipLines, f.hasHeader(), f.SingleLine, f.EmptyRows, f.escaping.setting()+blanks)
}

// rareSettings are those that seldom change which rows there are, where they do.
// Under an extension of ASCII the rows are the same, so a read that failed for
// want of one can go on with it.
func (f Rows) rareSettings() (text string) {
	byteWise, isByteWise := f.Encoding.(interface{ DecodeByte(byte) rune })
	extendsASCII := f.Encoding == nil || isByteWise && byteWise.DecodeByte('\n') == '\n'
	if name, isNamed := f.Encoding.(fmt.Stringer); !extendsASCII && isNamed {
		text = fmt.Sprintf(" encoding=%q", name)
	} else if !extendsASCII {
		text = fmt.Sprintf(" encoding=%T", f.Encoding)
	}
	switch { // in a table of one column, a blank line can be a row
	case f.Header:
	case len(f.Names) == 1:
		text += " width=1"
	case len(f.Names) == 0 && f.NoHeader:
		text += " width=first"
	}
	return text
}

// withoutRemedies returns the formats under which the first release read, without
// asking, the same rows as f. Its checkpoints must go on with the advice followed.
func (f Rows) withoutRemedies(o inputformat.Object) []Rows {
	all := []Rows{f}
	also := func(applies bool, undo func(*Rows)) {
		if !applies {
			return
		}
		for _, former := range all {
			undo(&former)
			all = append(all, former)
		}
	}
	also(f.EmptyRows == Skip, func(f *Rows) { f.EmptyRows = Fail })
	also(f.Separator != 0 && f.namedSeparator(o) != 0, func(f *Rows) { f.Separator = 0 })
	also(int(f.Escape) == f.quote(), func(f *Rows) { f.Escape = 0 })
	return all[1:]
}
