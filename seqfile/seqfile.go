// Package seqfile reads and writes Hadoop's SequenceFiles, versions 5 and 6.
//
// A file is a [Header], then pairs in one of three layouts:
//
//	plain              length:32 key length:32 key value
//	record-compressed  length:32 key length:32 key ⟨value⟩
//	block-compressed   sync count ⟨key lengths⟩ ⟨keys⟩ ⟨value lengths⟩ ⟨values⟩
//
// ⟨…⟩ is compressed, and in a block follows its length. A sync marker is -1:32 and 16 random bytes
// from the header. A marker precedes each block, and in the other layouts comes now and then
// between pairs. A pair belongs to the range that holds the start of the marker before it, so
// splits hold the same pairs as Hadoop's.
//
// Every codec that Hadoop ships is read. A truncated file is an error, unless the cut falls exactly
// between two pairs or two blocks.
//
// Of a MapFile directory, only the file "data" is read. The files "index" and "bloom" are left out,
// provided that their contents confirm what they are.
package seqfile

import (
	"cmp"
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
)

// A View is a record of [Views]: a pair as its classes serialize it. The bytes
// are valid only until the next record is read, and must not be modified.
type View struct {
	Key, Value []byte
	Header     *Header // of its file; shared, so not to be modified
}

// Views is the format of SequenceFiles of any classes. It lends each pair out of
// its buffers. Its zero value is ready to use.
type Views struct {
	// MaxLength is the longest pair in bytes. The default is 64 MiB, or a quarter
	// of a small memory budget.
	MaxLength int64
	// Codecs adds codecs to the built-in ones. A file's header chooses among them by their
	// HadoopClasses.
	Codecs []*codec.Codec
}

// Layout implements [inputformat.Format]. It screens out the index of a MapFile.
func (Views) Layout(inputformat.Object, []byte) inputformat.Layout {
	return inputformat.Layout{Access: inputformat.Splittable, Settings: "seqfile", Lends: true, Screen: screenIndex}
}

// Open implements [inputformat.Format].
func (f Views) Open(src *inputformat.Source) (inputformat.Decoder[View], error) {
	d, _, err := f.open(src)
	return d, err
}

// A Pair is a record of [Format]. It is the caller's to keep.
type Pair[K, V any] struct {
	Key    K
	Value  V
	Header *Header // of its file; shared, so not to be modified
}

// Format is the format of SequenceFiles whose classes are known. A file of other classes is an
// error, which names both the file's class and the class that was asked for.
type Format[K, V any] struct {
	Key   Writable[K]
	Value Writable[V]
	Views // the other settings
}

// Pairs returns the format with the given key and value.
func Pairs[K, V any](key Writable[K], value Writable[V]) Format[K, V] {
	return Format[K, V]{Key: key, Value: value}
}

// Layout implements [inputformat.Format].
func (f Format[K, V]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := f.Views.Layout(o, head)
	layout.Lends = false
	return layout
}

// Open implements [inputformat.Format].
func (f Format[K, V]) Open(src *inputformat.Source) (inputformat.Decoder[Pair[K, V]], error) {
	d, header, err := f.open(src)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(f.Key.check("keys", header.KeyClass), f.Value.check("values", header.ValueClass)); err != nil {
		return nil, cmp.Or(err, d.Close())
	}
	return &pairDecoder[K, V]{Decoder: d, format: f}, nil
}

type pairDecoder[K, V any] struct {
	inputformat.Decoder[View]
	format Format[K, V]
}

func (d *pairDecoder[K, V]) Next(pair *Pair[K, V]) (int64, error) {
	var view View
	anchor, err := d.Decoder.Next(&view)
	if err != nil {
		return anchor, err
	}
	pair.Key, err = d.format.Key.Decode(view.Key)
	if err != nil {
		return anchor, malformed("key", view.Header.KeyClass, err)
	}
	pair.Value, err = d.format.Value.Decode(view.Value)
	if err != nil {
		return anchor, malformed("value", view.Header.ValueClass, err)
	}
	pair.Header = view.Header
	return anchor, nil
}

func malformed(what, class string, err error) error {
	return fmt.Errorf("%w: a %s is no %q: %w", inputformat.ErrCorrupt, what, class, err)
}
