// Package meta parses the metadata of an ORC file, which is in Protocol Buffers:
//
//	file     "ORC", stripe..., stripes' statistics, footer, postscript, length of the postscript:8
//	stripe   index stream..., data stream..., stripe footer
//
// Each column has a few streams in each stripe. All but the postscript may be compressed. The field
// numbers here are those of orc_proto.proto, in the specification of Apache ORC.
package meta

import (
	"fmt"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/inputformat/inputformat"
)

// Corrupt returns the error for a file that breaks the format.
func Corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: as ORC: %s", inputformat.ErrCorrupt, fmt.Sprintf(format, args...))
}

// An Extent is the bytes [Start, End) of the file.
type Extent struct{ Start, End int64 }

// Size returns the number of bytes.
func (e Extent) Size() int64 { return e.End - e.Start }

// A parser remembers whether any message was malformed, so that its callers need to check only once.
type parser struct{ isMalformed bool }

// A field is the value of one field in a message.
type field struct {
	number uint64 // of a varint, or the bits of a fixed-width number
	bytes  []byte // of a string, a message, or packed numbers; nil for a number
}

// size is for a count, a length or an offset. It caps the number, so that a sum of a few cannot overflow.
func (f field) size() int64 { return int64(min(f.number, 1<<58)) }

func (f field) signed() int64 { return protowire.DecodeZigZag(f.number) }

// fields yields the fields of a message by their numbers.
func (p *parser) fields(message []byte) iter.Seq2[protowire.Number, field] {
	return func(yield func(protowire.Number, field) bool) {
		for len(message) > 0 {
			number, wireType, size := protowire.ConsumeField(message)
			if size < 0 {
				p.isMalformed = true
				return
			}
			_, _, tagSize := protowire.ConsumeTag(message)
			var f field
			switch value := message[tagSize:size]; wireType {
			case protowire.VarintType:
				f.number, _ = protowire.ConsumeVarint(value)
			case protowire.Fixed64Type:
				f.number, _ = protowire.ConsumeFixed64(value)
			case protowire.BytesType:
				f.bytes, _ = protowire.ConsumeBytes(value)
			}
			if !yield(number, f) {
				return
			}
			message = message[size:]
		}
	}
}

// firstSizes returns the fields 1 to 5 of a message, by their numbers. A field that is missing is 0.
func (p *parser) firstSizes(message []byte) (sizes [6]int64) {
	for number, f := range p.fields(message) {
		if int(number) < len(sizes) {
			sizes[number] = f.size()
		}
	}
	return sizes
}

// appendSizes appends the numbers of a repeated field, which may be packed.
func (p *parser) appendSizes(sizes []int64, f field) []int64 {
	if f.bytes == nil {
		return append(sizes, f.size())
	}
	for packed := f.bytes; len(packed) > 0; {
		number, n := protowire.ConsumeVarint(packed)
		if n < 0 {
			p.isMalformed = true
			break
		}
		sizes, packed = append(sizes, field{number: number}.size()), packed[n:]
	}
	return sizes
}

// repeated returns the messages in a message's first field, as an index has one for each row group.
func (p *parser) repeated(message []byte) (messages [][]byte) {
	for number, f := range p.fields(message) {
		if number == 1 {
			messages = append(messages, f.bytes)
		}
	}
	return messages
}
