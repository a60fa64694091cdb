package where

import (
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/orc/internal/meta"
	"github.com/inputformat/inputformat/orc/internal/stream"
)

// This file finds the bytes that hold the wanted row groups.

// lookUpPositions gives the runs their parts. If any node's index makes no sense, no run has parts.
func (f *Filter) lookUpPositions(s *Stripe, nodes []*meta.Node) (lookups []stream.Lookup) {
	f.chooseGroups(s)
	s.allowed = nil
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *meta.Node) bool { return len(s.RowStreams(n)) == 0 })
	lacksIndex := func(n *meta.Node) bool { return s.rowIndex(n).Size() == 0 }
	if len(s.Runs) == 0 || s.isWhole() || slices.ContainsFunc(nodes, lacksIndex) {
		return nil
	}
	for i := range s.Runs {
		s.Runs[i].Parts = map[meta.StreamID]stream.Part{}
	}
	for _, n := range nodes {
		lookups = append(lookups, stream.Lookup{Extent: s.rowIndex(n), Use: func(data []byte) error {
			if s.Runs[0].Parts != nil && !f.addParts(s, n, meta.ParseRowIndex(data, f.groups(s))) {
				for i := range s.Runs {
					s.Runs[i].Parts = nil
				}
			}
			return nil
		}})
	}
	return lookups
}

// addParts reports false if the index of a node does not fit the node's streams.
func (f *Filter) addParts(s *Stripe, n *meta.Node, index []meta.RowGroup) bool {
	for _, rowStream := range s.RowStreams(n) {
		id := meta.StreamID{Node: n.ID, Kind: rowStream.Kind}
		extent := s.StripeFooter.Streams[id]
		starts := f.takeStarts(index, rowStream.Packing, extent)
		if starts == nil {
			return false
		}
		for _, run := range s.Runs {
			part := starts[run.First/f.footer.Stride]
			part.End = f.endBefore(starts[(run.End+f.footer.Stride-1)/f.footer.Stride:], extent)
			run.Parts[id] = part
		}
	}
	return !slices.ContainsFunc(index, func(g meta.RowGroup) bool { return len(g.Positions) > 0 })
}

// takeStarts takes the positions of one stream from each row group of an index. A position is
//
//	the offset of a chunk in the stream, [bytes into the chunk, if the file has a codec], [values into a run, [bits]]
//
// It returns nil if the positions are too few, lie outside the stream, or go backwards.
func (f *Filter) takeStarts(index []meta.RowGroup, packing meta.Packing, extent meta.Extent) (starts []stream.Part) {
	const longestRun = 1 << 10
	last := extent.Start
	for i := range index {
		isShort := false
		take := func(isStated bool) (number int64) {
			positions := &index[i].Positions
			isShort = isShort || isStated && len(*positions) == 0
			if isStated && !isShort {
				number, *positions = (*positions)[0], (*positions)[1:]
			}
			return number
		}
		offset, bytes, values := take(true), take(f.footer.Codec != meta.None), take(packing != meta.AsBytes)
		start := stream.Part{Extent: meta.Extent{Start: extent.Start + offset}, Bytes: bytes, Values: values}
		if packing == meta.AsBits {
			start.Values = 8*values + take(true)
		}
		if isShort || start.Start < last || start.Start > extent.End || bytes > f.footer.ChunkSize || values > longestRun {
			return nil
		}
		starts, last = append(starts, start), start.Start
	}
	return starts
}

// endBefore returns about where the rows end that lie before some later row groups. The first of those groups
// may begin within a run, which may in turn reach into the next chunk.
func (f *Filter) endBefore(later []stream.Part, extent meta.Extent) int64 {
	const longestRun = 5 << 10 // in bytes
	for _, start := range later {
		if f.footer.Codec == meta.None {
			return min(start.Start+longestRun, extent.End)
		}
		if start.Start > later[0].Start {
			return start.Start
		}
	}
	return extent.End
}

// Spans returns the bytes to fetch for the stripe's runs, in the streams of some nodes.
func (s *Stripe) Spans(nodes []*meta.Node) (spans []inputformat.Span) {
	for _, n := range nodes {
		for _, kind := range [...]meta.StreamKind{meta.Present, meta.Data, meta.Length, meta.DictionaryData, meta.Secondary} {
			id := meta.StreamID{Node: n.ID, Kind: kind}
			if _, hasParts := s.Runs[0].Parts[id]; hasParts {
				spans = s.appendParts(spans, id)
			} else if whole := s.StripeFooter.Streams[id]; whole.Size() > 0 {
				spans = append(spans, inputformat.Span{Start: whole.Start, End: whole.End})
			}
		}
	}
	return spans
}

// appendParts joins the parts that overlap, as those of two runs do if they share a chunk.
func (s *Stripe) appendParts(spans []inputformat.Span, id meta.StreamID) []inputformat.Span {
	first := len(spans)
	for _, run := range s.Runs {
		switch part, last := run.Parts[id], len(spans)-1; {
		case part.Size() == 0:
		case last >= first && part.Start <= spans[last].End:
			spans[last].End = max(spans[last].End, part.End)
		default:
			spans = append(spans, inputformat.Span{Start: part.Start, End: part.End, Follows: last >= first})
		}
	}
	return spans
}
