package meta

import (
	"fmt"
	"slices"

	"github.com/inputformat/inputformat"
)

// Magic begins a file, and ends its postscript.
const Magic = "ORC"

// A Codec is how the chunks of a file are compressed.
type Codec int64

// The codecs, by their numbers in the postscript.
const (
	None Codec = iota
	Zlib
	Snappy
	LZO
	LZ4
	Zstd
	Brotli
)

// A Postscript says where the footer is, and how the file is compressed.
type Postscript struct {
	Codec Codec
	// ChunkSize is the most that a chunk holds once it is decompressed.
	ChunkSize int64
	// Footer and Statistics are where the file's footer and its stripes' statistics are stored.
	Footer, Statistics Extent
	// WriterVersion counts the faults that the writer has had mended. Writers other than Java's begin at 6.
	WriterVersion int64
	// HasMagic is false for the files of Hive 0.11.0, and for bytes that only happen to parse, as at the end of a truncated file.
	HasMagic bool
}

// ErrTruncated is for a file that does not end in a footer.
var ErrTruncated = Corrupt("it has no footer, so it is truncated")

// ParsePostscript takes the last bytes of a file of some size, and at least 256 if there are so many.
func ParsePostscript(tail []byte, size int64) (Postscript, error) {
	var p parser
	var footerSize, statisticsSize int64
	var version []int64
	s, last := Postscript{ChunkSize: 256 << 10}, len(tail)-1
	length := int(tail[last])
	for number, f := range p.fields(tail[max(0, last-length):last]) {
		switch number {
		case 1:
			footerSize = f.size()
		case 2:
			s.Codec = Codec(f.size())
		case 3:
			s.ChunkSize = f.size()
		case 4:
			version = p.appendSizes(version, f)
		case 5:
			statisticsSize = f.size()
		case 6:
			s.WriterVersion = f.size()
		case 8000:
			s.HasMagic = string(f.bytes) == Magic
		}
	}
	end := size - 1 - int64(length)
	s.Footer, s.Statistics = Extent{end - footerSize, end}, Extent{end - footerSize - statisticsSize, end - footerSize}
	switch {
	case p.isMalformed || footerSize == 0 || s.Statistics.Start < 0:
		return s, ErrTruncated
	case len(version) > 0 && !slices.Equal(version, []int64{0, 11}) && !slices.Equal(version, []int64{0, 12}):
		return s, fmt.Errorf("%w: the ORC file has version %v, and only 0.11 and 0.12 are read", inputformat.ErrUnsupported, version)
	}
	return s, s.checkCodec()
}

func (s *Postscript) checkCodec() error {
	name, isRefused := map[Codec]string{LZO: "LZO", Brotli: "Brotli"}[s.Codec]
	switch {
	case isRefused:
		return fmt.Errorf("%w: ORC's codec %s cannot be read", inputformat.ErrUnsupported, name)
	case s.Codec > Brotli:
		return fmt.Errorf("%w: ORC's codec %d cannot be read", inputformat.ErrUnsupported, s.Codec)
	case s.Codec == None:
		s.ChunkSize = 64 << 10 // there are no chunks, so this is only how much is read at a time
	case s.ChunkSize == 0 || s.ChunkSize > inputformat.DefaultMaxRecord:
		return Corrupt("its chunks have %d bytes", s.ChunkSize)
	}
	return nil
}

// A Writer is the library that wrote a file.
type Writer int64

// The writers whose habits matter to a reader.
const (
	Java Writer = iota
	CPlusPlus
)

// A Footer describes the whole file. It must not be modified.
type Footer struct {
	Postscript
	Root    *Node // always a struct
	Stripes []Stripe
	Rows    int64
	// Stride is the number of rows in a row group, or 0 if the stripes have no index.
	Stride int64

	Writer   Writer
	Software string // the writer's release, such as "1.7.2", or ""
	// IsJulian says that days before October 1582 are counted as the Julian calendar has them.
	IsJulian bool
}

// A Stripe is consecutive rows, whose columns are stored one after another.
type Stripe struct {
	Streams, Footer Extent // Streams.Start is the anchor of its rows
	FirstRow, Rows  int64
	Ordinal         int // among all the file's stripes
}

// ParseFooter takes the footer once it is decompressed. It calls reserve with the size of the result, before it makes that.
func ParseFooter(data []byte, s Postscript, reserve func(int64) error) (*Footer, error) {
	const perStripe, perType, julian = 128, 512, 1
	var p parser
	size := int64(len(data))
	for number, f := range p.fields(data) {
		switch number {
		case 3:
			size += perStripe
		case 4:
			size += perType + 8*int64(len(f.bytes))
		}
	}
	if err := reserve(size); err != nil {
		return nil, err
	}
	footer, tree, calendar := &Footer{Postscript: s}, typeTree{parser: &p}, int64(0)
	for number, f := range p.fields(data) {
		switch number {
		case 3:
			footer.Stripes = append(footer.Stripes, p.stripe(f.bytes))
		case 4:
			tree.messages = append(tree.messages, f.bytes)
		case 6:
			footer.Rows = f.size()
		case 8:
			footer.Stride = f.size()
		case 9:
			footer.Writer = Writer(f.size())
		case 10:
			tree.noteEncrypted(f.bytes)
		case 11:
			calendar = f.size()
		case 12:
			footer.Software = string(f.bytes)
		}
	}
	var err error
	if footer.Root, err = tree.root(); err != nil {
		return nil, err
	}
	if p.isMalformed {
		return nil, Corrupt("its footer is malformed")
	}
	// Java's writer counted so before it began to name its calendar. Iceberg hands it days that are counted already.
	footer.IsJulian = (calendar == julian || calendar == 0 && footer.Writer == Java) && !tree.isOfIceberg
	return footer, footer.numberStripes()
}

func (p *parser) stripe(message []byte) Stripe {
	sizes := p.firstSizes(message)
	offset, index, data, footer, rows := sizes[1], sizes[2], sizes[3], sizes[4], sizes[5]
	end := offset + index + data
	return Stripe{Streams: Extent{offset, end}, Footer: Extent{end, end + footer}, Rows: rows}
}

// numberStripes also checks that the stripes lie one after another, so that each has an anchor of its own.
func (f *Footer) numberStripes() error {
	var end, rows int64
	for i := range f.Stripes {
		s := &f.Stripes[i]
		if s.Streams.Start < end || s.Footer.End > f.Statistics.Start || s.Footer.Size() == 0 || s.Rows > f.Rows-rows {
			return Corrupt("stripe %d does not fit the file", i)
		}
		s.FirstRow, s.Ordinal = rows, i
		end, rows = s.Footer.End, rows+s.Rows
	}
	if rows != f.Rows {
		return Corrupt("its footer counts %d rows, and its stripes have %d", f.Rows, rows)
	}
	return nil
}
