package meta

import "slices"

// A StreamKind is the job that a stream does for its column.
type StreamKind int64

// The kinds of stream, by their numbers in a stripe's footer.
const (
	Present        StreamKind = 0 // a bit for each row, which is 0 for null; a column with no null may lack it
	Data           StreamKind = 1
	Length         StreamKind = 2 // of each string, list or map, or of each entry in a dictionary
	DictionaryData StreamKind = 3
	Secondary      StreamKind = 5 // the nanoseconds of timestamps, or the scales of decimals
	RowIndex       StreamKind = 6
	OldBloom       StreamKind = 7
	Bloom          StreamKind = 8
)

// A StreamID names a stream within its stripe.
type StreamID struct {
	Node int
	Kind StreamKind
}

// An Encoding is how one stripe stores a column.
type Encoding struct {
	IsDictionary   bool
	IsVersion2     bool // of the runs of integers
	DictionarySize int64
}

// A StripeFooter has the streams and encodings of some columns in one stripe. It must not be modified.
type StripeFooter struct {
	// Streams lacks a stream that the writer left out because it was empty.
	Streams   map[StreamID]Extent
	Encodings map[int]Encoding // by [Node.ID]
	// Zone is the writer's time zone, or "" if the stripe does not name it.
	Zone string
}

// IsUTC takes a [StripeFooter.Zone]. The oldest writers name no zone, and their readers must assume that it is their own.
// Assuming UTC gives the same times, except during the writer's summer time.
func IsUTC(zone string) bool {
	return slices.Contains([]string{"", "UTC", "GMT", "Etc/UTC", "Z"}, zone)
}

// ParseStripeFooter takes the footer once it is decompressed. It keeps only what concerns the wanted nodes.
func ParseStripeFooter(data []byte, stripe *Stripe, wanted map[int]*Node) (*StripeFooter, error) {
	const dictionaryBit, version2Bit, lastEncoding = 1, 2, 3
	var p parser
	footer := &StripeFooter{Streams: map[StreamID]Extent{}, Encodings: map[int]Encoding{}}
	at, id := stripe.Streams.Start, 0
	for number, f := range p.fields(data) {
		switch number {
		case 1:
			sizes := p.firstSizes(f.bytes)
			kind, node, length := sizes[1], sizes[2], sizes[3]
			if wanted[int(node)] != nil && StreamKind(kind) <= Bloom {
				footer.Streams[StreamID{int(node), StreamKind(kind)}] = Extent{at, at + length}
			}
			at += length
			if at > stripe.Streams.End {
				return nil, Corrupt("a stream runs past the end of its stripe")
			}
		case 2:
			sizes := p.firstSizes(f.bytes)
			kind, size := sizes[1], sizes[2]
			if wanted[id] != nil && kind <= lastEncoding {
				footer.Encodings[id] = Encoding{IsDictionary: kind&dictionaryBit != 0, IsVersion2: kind&version2Bit != 0, DictionarySize: size}
			}
			id++
		case 3:
			footer.Zone = string(f.bytes[:min(len(f.bytes), 100)])
		}
	}
	if p.isMalformed || len(footer.Encodings) != len(wanted) {
		return nil, Corrupt("the footer of a stripe is malformed")
	}
	return footer, nil
}

// A Packing is how a stream holds its values. Its number is how many numbers a row index takes to name one of the
// values, after those that name a byte.
type Packing int

// The packings.
const (
	AsBytes Packing = iota // one after another
	AsRuns                 // a run, and how many of its values to pass over
	AsBits                 // a run of bytes, how many of its bytes to pass over, and how many bits
)

// A RowStream is a stream that has a part for each row group, as a dictionary does not.
type RowStream struct {
	Kind    StreamKind
	Packing Packing
}

// RowStreams returns such streams of a node, in the order in which its row index has their positions.
func (f *StripeFooter) RowStreams(n *Node) (streams []RowStream) {
	if _, found := f.Streams[StreamID{n.ID, Present}]; found {
		streams = append(streams, RowStream{Present, AsBits})
	}
	switch n.Kind {
	case Struct:
		return streams
	case Boolean:
		return append(streams, RowStream{Data, AsBits})
	case Float, Double:
		return append(streams, RowStream{Data, AsBytes})
	case Byte, Short, Int, Long, Date, Union:
		return append(streams, RowStream{Data, AsRuns})
	case Timestamp, Instant:
		return append(streams, RowStream{Data, AsRuns}, RowStream{Secondary, AsRuns})
	case Decimal:
		return append(streams, RowStream{Data, AsBytes}, RowStream{Secondary, AsRuns})
	case List, Map:
		return append(streams, RowStream{Length, AsRuns})
	}
	if f.Encodings[n.ID].IsDictionary {
		return append(streams, RowStream{Data, AsRuns})
	}
	return append(streams, RowStream{Data, AsBytes}, RowStream{Length, AsRuns})
}
