// Package archive reads the files in zip and tar archives, through any other format:
//
//	format := archive.Of(csv.Structs[Order]{}, "*.csv")
//
// Those files are the archive's members. Each member is read like an object of the same name, so it may itself be
// compressed. [inputformat.Position.Member] names a record's member. Nothing is written to disk, so a member in
// Parquet or ORC is held in memory. The directories above the archive can be partitions, but a member's own
// directories cannot.
//
// Directories, symbolic links and hidden names are left out. A name is hidden if any part of it starts with a dot or
// an underscore, as in .DS_Store and __MACOSX/. If no member is left, the read fails.
//
// # Zip
//
// A zip is split by member: a range owns the members whose headers start in it, and fetches only the chosen members.
// Zip64 is read, and so are the compression methods store, deflate, bzip2, zstd and xz.
//
// # Tar
//
// A tar is one split. To resume from a checkpoint, the reader reads the tar again from its start, and skips the
// records that were already delivered. A tar may be compressed: [Detect] says how it is then recognised.
//
// # Errors
//
// Truncation and a bad checksum are [inputformat.ErrCorrupt]. Skip.Corrupt then gives up the rest of the range, with
// any later members in it.
//
// These are [inputformat.ErrUnsupported]: encrypted members, other compression methods such as Deflate64, archives
// inside archives, spreadsheets, tables, hard links, and two members of one name.
package archive

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
)

// A Format reads the members of an archive with an inner format. It passes an object that is no archive
// straight to the inner format, so one input may hold both a.csv and more.zip.
type Format[T any] struct {
	Inner inputformat.Format[T]

	// Members, if set, chooses the members that match one of these globs, as [inputformat.Include] chooses objects. So
	// "*.csv" matches at any depth. A hidden name must be spelled out, as in "_export/*.csv". An archive with no match is an error.
	Members []string

	// Codecs decompress a tar. With Force set, no object is taken for an archive.
	Codecs codec.Set
}

// Of returns a format that reads the members of archives with inner. members are globs, as for [Format.Members]. With
// no globs, every member that is not hidden is read.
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
