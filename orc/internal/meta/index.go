package meta

import "encoding/binary"

// This file parses what only saves work: statistics, row indexes and bloom filters. Whatever is malformed counts as missing.

// Statistics are what a writer says of a column in a stripe or a row group. The zero value says nothing.
type Statistics struct {
	// Values counts the values that are not null, if HasCount is set.
	Values            int64
	HasCount, HasNull bool

	// Words or Texts have the least and the greatest value, if the writer gave both. Integers, dates and the milliseconds
	// of timestamps are in Words, as are the bits of doubles. Strings and decimals are in Texts.
	Words []int64
	Texts []string
	// SumBits is the sum of doubles, which is NaN if any of them is.
	SumBits uint64
}

// boundsField is the field of a statistics message that has the bounds of each kind.
var boundsField = map[Kind]int{Byte: 2, Short: 2, Int: 2, Long: 2, Float: 3, Double: 3, String: 4, Varchar: 4, Decimal: 6, Date: 7, Timestamp: 9, Instant: 9}

// ParseStatistics takes a message of [StripeStatistics] or of a [RowGroup].
func ParseStatistics(message []byte, kind Kind) (s Statistics) {
	var p parser
	for number, f := range p.fields(message) {
		switch int(number) {
		case 1:
			s.Values, s.HasCount = f.size(), true
		case 10:
			s.HasNull = f.number != 0
		case boundsField[kind]:
			p.bounds(&s, f.bytes, kind)
		}
	}
	if p.isMalformed {
		return Statistics{}
	}
	return s
}

func (p *parser) bounds(s *Statistics, message []byte, kind Kind) {
	var fields [5]*field
	for number, f := range p.fields(message) {
		if int(number) < len(fields) {
			fields[number] = &f
		}
	}
	least, most := fields[1], fields[2]
	if kind == Timestamp || kind == Instant { // the first two depend on the writer's time zone
		least, most = fields[3], fields[4]
	}
	switch {
	case least == nil || most == nil:
	case kind == String || kind == Varchar || kind == Decimal:
		s.Texts = []string{string(least.bytes), string(most.bytes)}
	case kind == Float || kind == Double:
		s.Words = []int64{int64(least.number), int64(most.number)}
		if sum := fields[3]; sum != nil {
			s.SumBits = sum.number
		}
	default:
		s.Words = []int64{least.signed(), most.signed()}
	}
}

// StripeStatistics returns the message that has the statistics of each stripe.
func StripeStatistics(data []byte) [][]byte {
	var p parser
	if stripes := p.repeated(data); !p.isMalformed {
		return stripes
	}
	return nil
}

// NodeStatistics returns the part of a stripe's message that is about one node, or nil.
func NodeStatistics(stripe []byte, node int) []byte {
	var p parser
	for number, f := range p.fields(stripe) {
		if number == 1 && node == 0 {
			return f.bytes
		} else if number == 1 {
			node--
		}
	}
	return nil
}

// A RowGroup is one entry in the row index of a column.
type RowGroup struct {
	// Positions say where the group begins in each of [StripeFooter.RowStreams].
	Positions  []int64
	Statistics []byte
}

// ParseRowIndex returns nil unless the index has so many row groups.
func ParseRowIndex(data []byte, groups int64) (index []RowGroup) {
	var p parser
	for _, message := range p.entries(data, groups) {
		var g RowGroup
		for number, f := range p.fields(message) {
			switch number {
			case 1:
				g.Positions = p.appendSizes(g.Positions, f)
			case 2:
				g.Statistics = f.bytes
			}
		}
		index = append(index, g)
	}
	if p.isMalformed {
		return nil
	}
	return index
}

// A BloomFilter can show that a value is absent from a column in a row group.
type BloomFilter struct {
	Hashes int64  // how many bits each value sets
	Bits   []byte // the lowest bit first
}

// ParseBloomFilters returns nil unless there is a filter for each of so many row groups.
func ParseBloomFilters(data []byte, groups int64) (filters []BloomFilter) {
	var p parser
	for _, message := range p.entries(data, groups) {
		var filter BloomFilter
		var words []byte
		for number, f := range p.fields(message) {
			switch number {
			case 1:
				filter.Hashes = f.size()
			case 2: // the older form, a word at a time
				words = binary.LittleEndian.AppendUint64(words, f.number)
				filter.Bits, p.isMalformed = words, p.isMalformed || f.bytes != nil
			case 3:
				filter.Bits = f.bytes
			}
		}
		filters = append(filters, filter)
	}
	if p.isMalformed {
		return nil
	}
	return filters
}

// entries returns nil unless an index has so many.
func (p *parser) entries(index []byte, groups int64) [][]byte {
	if all := p.repeated(index); int64(len(all)) == groups {
		return all
	}
	return nil
}
