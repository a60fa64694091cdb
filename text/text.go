// Package text reads lines: Hadoop's TextInputFormat.
//
// LF, CRLF and a lone CR each end a line, unless a delimiter is set. Compressed objects are
// decompressed first. A UTF-8 byte-order mark is dropped. UTF-16 with a byte-order mark becomes
// UTF-8, with U+FFFD in place of malformed characters. All other bytes pass unchanged.
//
// A line belongs to the range that holds the end of the line before it. So a
// range that starts past 0 skips its first line, and reads on to finish its last:
//
//	o n e \n t w o \n t h r e e \n
//	└─ range 1 ─┘└─── range 2 ───┘
//	   one, two        three
package text

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/textio"
)

// A Line is a record of [Lines]. It is the caller's to keep.
type Line struct {
	// Offset is where the line starts in the decoded text, and is Hadoop's key for the line. It is
	// -1 under a codec that can be split, such as bzip2, since a range that starts midway cannot
	// know how much text comes before it.
	Offset int64
	Text   string // without its terminator
}

// A View is a record of [Views]. Its Bytes are valid only until the next record
// is read, and must not be modified.
type View struct {
	Offset int64 // as in Line
	Bytes  []byte
}

// Lines is the format of text. Its zero value is ready to use.
type Lines struct {
	// Delimiter, if set, is the only thing that ends a record. It may be any bytes. A delimiter
	// that can overlap itself, such as "\n\n", can be found only by reading from the start of the
	// object, so objects are then not split.
	Delimiter string
	// RecordStart, if set, makes records of several lines, such as log entries with their stack
	// traces. A record starts at each line that holds a match. The lines before an object's first
	// match are a record too. A record's lines are joined by LF, or by Delimiter. MaxLength and
	// Overlong apply to the whole record. Objects are still split and resumed.
	RecordStart *regexp.Regexp
	// Header is how many lines to skip at the top of each object.
	Header int
	// MaxLength is the longest line in bytes. The default is 64 MiB. A line that takes more than a
	// quarter of a small memory budget is an error.
	MaxLength int64
	// Overlong says whether a line longer than MaxLength fails the read, is truncated or is
	// dropped.
	Overlong Overlong
	// Codecs adds codecs or forces one.
	Codecs codec.Set
}

// Views is [Lines] without the copy: it lends each line out of the read buffer
// and allocates nothing.
type Views Lines

// Overlong is a way to treat a line that is too long.
type Overlong int

// Lines that are truncated or dropped are counted in [inputformat.Stats].
const (
	Fail     Overlong = iota // with inputformat.ErrTooLarge
	Truncate                 // to its first MaxLength bytes
	Drop
)

// Layout implements [inputformat.Format].
func (f Lines) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := textio.Layout(f.Codecs, o, head)
	layout.Settings = fmt.Sprintf("text delimiter=%q header=%d %s", f.Delimiter, f.Header, layout.Settings)
	if f.RecordStart != nil {
		layout.Settings += fmt.Sprintf(" start=%q", f.RecordStart)
	}
	if f.Overlong == Drop {
		strict := layout.Settings
		layout.Settings += fmt.Sprintf(" drop>%d", f.maxLength())
		layout.Strict = map[string][]string{layout.Settings: {strict}}
	}
	if f.ambiguous() {
		layout.Access = inputformat.Whole
	}
	return layout
}

// Open implements [inputformat.Format].
func (f Lines) Open(src *inputformat.Source) (inputformat.Decoder[Line], error) {
	d, err := f.open(src)
	if err != nil {
		return nil, err
	}
	return &lineDecoder{decoder: d}, nil
}

// Layout implements [inputformat.Format].
func (f Views) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := Lines(f).Layout(o, head)
	layout.Lends = true
	return layout
}

// Open implements [inputformat.Format].
func (f Views) Open(src *inputformat.Source) (inputformat.Decoder[View], error) {
	d, err := Lines(f).open(src)
	if err != nil {
		return nil, err
	}
	return d, nil
}

// A Decoder reads the lines for another format that is built on lines, such as JSON Lines. Once
// Enter has been called, that format must pass each line's Offset to [textio.Reader.Mark] when the
// line's turn comes.
type Decoder interface {
	inputformat.MidwayDecoder[View]
	// ReadOn lets Next go past the end of the range, to see what follows a line.
	ReadOn()
}

// OpenText is like Open, for a line-based format that has already opened the range's text with
// [textio.Open]. Closing the decoder closes in. If OpenText fails, it closes in itself.
func (f Views) OpenText(src *inputformat.Source, in *textio.Reader) (Decoder, error) {
	d, err := Lines(f).openText(src, in)
	if err != nil {
		return nil, err
	}
	return d, nil
}

func (f Lines) maxLength() int64 {
	if f.MaxLength > 0 {
		return f.MaxLength
	}
	return inputformat.DefaultMaxRecord
}

// ambiguous reports whether a reader that starts midway could match the
// delimiter where a serial one does not: inside another, or in a byte-order mark.
func (f Lines) ambiguous() bool {
	for i := 1; i < len(f.Delimiter); i++ {
		if strings.HasPrefix(f.Delimiter, f.Delimiter[i:]) {
			return true
		}
	}
	for i := 0; i < len(textio.BOM) && f.Delimiter != ""; i++ {
		if tail := textio.BOM[i:]; strings.HasPrefix(f.Delimiter, tail) || strings.HasPrefix(tail, f.Delimiter) {
			return true
		}
	}
	return false
}
