// Package archive reads the files in zip and tar archives, through any other format:
//
//	format := archive.Of(csv.Structs[Order]{}, "*.csv")
//
// Those files are the archive's members. Each is read as an object of its name would be, so a member may be
// compressed in turn. Nothing is written to disk. [inputformat.Position.Member] names the member of a record.
//
// A zip is split by member: a range owns the members whose headers start in it, and fetches only those. A tar, which
// may be compressed, is read from its top by one reader. A checkpoint in a tar counts records, and replays them to go on.
//
// Directories, symbolic links and hidden names are left out. A name is hidden if any part of it starts with a
// dot or an underscore, as in .DS_Store and __MACOSX/. Truncation and a bad checksum are [inputformat.ErrCorrupt].
// Encrypted members, archives inside archives, tables and spreadsheets are [inputformat.ErrUnsupported].
package archive

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
)

// A Format reads the members of an archive with an inner format. It gives any other object to the inner
// format as it is, so one input may hold both a.csv and more.zip.
type Format[T any] struct {
	Inner inputformat.Format[T]

	// Members, if set, chooses the members that match one of these globs, as [inputformat.Include] chooses objects. So
	// "*.csv" matches at any depth. A hidden name must be spelled out, as in "_export/*.csv". An archive with no match is an error.
	Members []string

	// Codecs decompress a tar. With Force set, no object is taken for an archive.
	Codecs codec.Set
}

// Of returns the format with some [Format.Inner] and [Format.Members].
func Of[T any](inner inputformat.Format[T], members ...string) Format[T] {
	return Format[T]{Inner: inner, Members: members}
}

// Layout implements [inputformat.Format].
func (f Format[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	k := kindOf(f.Codecs, o, head)
	if k == none {
		layout := f.Inner.Layout(o, head)
		if layout.Schema.Lacks != nil && head == nil { // its first bytes may yet show an archive
			layout.Schema.Lacks = f.lacking
		}
		return layout
	}
	layout := inputformat.Layout{Access: inputformat.Whole, Strict: map[string][]string{}}
	if k == isZip {
		layout.Access = inputformat.Random
	}
	// The members are not known yet, so the inner format is asked about one of each usual kind.
	var settings []string
	for _, ending := range [...]string{"", ".txt", ".csv", ".json", ".parquet", ".avro", ".orc"} {
		inner := f.Inner.Layout(inputformat.Object{URL: "member" + ending, Size: 1, Where: o.Where}, nil)
		if inner.Settings != "" && !slices.Contains(settings, inner.Settings) {
			settings = append(settings, inner.Settings)
		}
		maps.Copy(layout.Strict, inner.Strict)
		layout.Lends = layout.Lends || inner.Lends
		if s := &layout.Schema; inner.Schema.Lacks != nil {
			s.Lacks, s.AppliesWhere, s.HasOptional = f.lacking, s.AppliesWhere || inner.Schema.AppliesWhere, s.HasOptional || inner.Schema.HasOptional
			s.IsCompared, s.IsUntyped = s.IsCompared || inner.Schema.IsCompared, s.IsUntyped || inner.Schema.IsUntyped
		}
	}
	layout.Settings = fmt.Sprintf("%s members=%q of %s", k, f.Members, strings.Join(settings, " or "))
	return layout
}

// Open implements [inputformat.Format].
func (f Format[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	k := kindOf(f.Codecs, src.Object, src.Head())
	if k == none {
		return f.Inner.Open(src)
	}
	members, err := openMembers(src, k, f.Codecs, f.Members, src.Start, src.End)
	if err != nil {
		return nil, err
	}
	return &decoder[T]{members: members, format: f.Inner}, nil
}
