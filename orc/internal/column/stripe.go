package column

import (
	"github.com/inputformat/inputformat/orc/internal/meta"
	"github.com/inputformat/inputformat/orc/internal/stream"
	"github.com/inputformat/inputformat/tabular"
)

// A Stripe opens the columns of one stripe.
type Stripe struct {
	file    *stream.File
	footer  *meta.Footer
	streams *meta.StripeFooter

	opened       []opened
	dictionaries int64 // their memory
}

// opened is a stream that a column reads.
type opened struct {
	meta.StreamID
	seek func(stream.Part)
}

// NewStripe returns a stripe with no open column. Close it before the file's next stripe.
func NewStripe(file *stream.File, footer *meta.Footer, streams *meta.StripeFooter) *Stripe {
	return &Stripe{file: file, footer: footer, streams: streams}
}

// Open returns a column that stands at the stripe's first row.
func (s *Stripe) Open(n *meta.Node, wanted tabular.Projection) (*Column, error) {
	c := &Column{node: n}
	if _, found := s.streams.Streams[meta.StreamID{Node: n.ID, Kind: meta.Present}]; found {
		c.present = open(s, n, meta.Present, stream.NewBits)
	}
	children := make([]*Column, len(n.Children))
	for i, child := range n.Children {
		if within := n.Within(wanted, i); within != nil {
			var err error
			if children[i], err = s.Open(child, within); err != nil {
				return nil, err
			}
		}
	}
	var err error
	c.values, err = s.newDecoder(n, children)
	return c, err
}

func (s *Stripe) newDecoder(n *meta.Node, children []*Column) (decoder, error) {
	const signed, unsigned = true, false
	switch n.Kind {
	case meta.Struct:
		return &structs{fields: children, vectors: make([]*tabular.Vector, len(children))}, nil
	case meta.List, meta.Map:
		return &lists{lengths: lengths{s.integers(n, meta.Length, unsigned)}, parts: children, vectors: make([]*tabular.Vector, len(children))}, nil
	case meta.Union:
		return &unions{tags: open(s, n, meta.Data, stream.NewTiny), branches: children}, nil
	case meta.Boolean:
		return &booleans{bits: open(s, n, meta.Data, stream.NewBits)}, nil
	case meta.Byte:
		return &integers{numbers: open(s, n, meta.Data, stream.NewTiny)}, nil
	case meta.Short, meta.Int, meta.Long, meta.Date:
		return &integers{numbers: s.integers(n, meta.Data, signed), isJulian: n.Kind == meta.Date && s.footer.IsJulian}, nil
	case meta.Float:
		return &floats{bytes: s.bytes(n), size: 4}, nil
	case meta.Double:
		return &floats{bytes: s.bytes(n), size: 8}, nil
	case meta.Decimal:
		return &decimals{digits: s.bytes(n), scales: s.integers(n, meta.Secondary, signed)}, nil
	case meta.Timestamp, meta.Instant:
		clock, err := newClock(n, s.footer, s.streams.Zone)
		return &timestamps{seconds: s.integers(n, meta.Data, signed), nanos: s.integers(n, meta.Secondary, unsigned), clock: clock}, err
	}
	sizes := lengths{s.integers(n, meta.Length, unsigned)}
	if encoding := s.streams.Encodings[n.ID]; encoding.IsDictionary {
		entries := &texts{lengths: sizes, bytes: open(s, n, meta.DictionaryData, asBytes)}
		return &dictionary{stripe: s, places: s.integers(n, meta.Data, unsigned), unread: entries, size: encoding.DictionarySize}, nil
	}
	return &texts{lengths: sizes, bytes: s.bytes(n)}, nil
}

// open returns the reader of a stream. A stream that the stripe lacks is empty.
func open[R interface{ Seek(stream.Part) }](s *Stripe, n *meta.Node, kind meta.StreamKind, newReader func(*stream.Bytes) R) R {
	id := meta.StreamID{Node: n.ID, Kind: kind}
	r := newReader(s.file.Open(s.streams.Streams[id]))
	s.opened = append(s.opened, opened{id, r.Seek})
	return r
}

func asBytes(b *stream.Bytes) *stream.Bytes { return b }

func (s *Stripe) bytes(n *meta.Node) *stream.Bytes { return open(s, n, meta.Data, asBytes) }

func (s *Stripe) integers(n *meta.Node, kind meta.StreamKind, isSigned bool) *stream.Runs[int64] {
	return open(s, n, kind, func(b *stream.Bytes) *stream.Runs[int64] {
		return stream.NewIntegers(b, s.streams.Encodings[n.ID].IsVersion2, isSigned)
	})
}

// Seek moves all the open columns to the start of a row group. The streams of a dictionary have no part, and stay where they are.
func (s *Stripe) Seek(parts map[meta.StreamID]stream.Part) {
	for _, o := range s.opened {
		if part, found := parts[o.StreamID]; found {
			o.seek(part)
		}
	}
}

// Close frees the memory of the open columns.
func (s *Stripe) Close() {
	s.file.CloseStreams()
	_ = s.file.Memory.Resize(&s.dictionaries, 0) // to shrink cannot fail
}
