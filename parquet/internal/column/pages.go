package column

import (
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/format"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/footprint"
	"github.com/inputformat/inputformat/parquet/internal/encoding"
	"github.com/inputformat/inputformat/parquet/internal/meta"
)

// A page of up to this size is believed whatever the footer says of its chunk.
const plausiblePage = 16 << 20

var (
	errCount        = errors.New("its pages have more values than the footer says")
	errNoDictionary = errors.New("a page refers to a dictionary, and there is none")
)

// pages goes through the pages of a chunk, and decodes the one at hand.
type pages struct {
	file  *File
	leaf  *meta.Leaf
	chunk *meta.Chunk

	at, end int64 // the pages that are yet to be read
	unread  int64 // entries in those, or -1 if the end alone tells
	page    page

	early    *earlyPage // or nil
	forEarly *inputformat.Claim

	body     footprint.Buffer
	data     []byte // in that
	left     int    // entries
	def, rep encoding.Levels
	encoding format.Encoding
	values   []byte
	// One of these decodes the values. All are nil until a value is wanted, for a page of nulls may have nothing.
	words   encoding.Words
	strings encoding.Strings
	places  *encoding.Dictionary

	dictionary dictionary
}

// dictionary is that of a chunk.
type dictionary struct {
	at     int64 // of its page; 0 if none is known
	values *encoding.Dictionary
	held   int64
}

func (p *pages) isAtEnd() bool { return p.left == 0 && !p.hasMorePages() }

func (p *pages) hasMorePages() bool { return p.unread > 0 || p.unread < 0 && p.at < p.end }

// nextHeader moves on to the next page that has entries, unless it comes to the end.
func (p *pages) nextHeader() (entries int, err error) {
	for p.left = 0; entries == 0 && err == nil && !p.isAtEnd(); {
		entries, err = p.takeHeader()
	}
	return entries, err
}

// takeHeader moves on by one page, and reads that if it is a dictionary. It returns no entries with an error.
func (p *pages) takeHeader() (entries int, err error) {
	at := p.at
	if p.early != nil && p.early.at == at {
		p.page = p.early.page
	} else if _, err = p.takeEarly(-1); err == nil {
		err = p.file.readHeader(&p.page, at, p.end)
	}
	if err != nil {
		return 0, err
	}
	p.at, entries = p.page.End, p.page.Values()
	switch {
	case p.page.isDictionary():
		if at == p.chunk.Start && p.file.footer.OmitsDictionaryHeader() {
			p.end = min(p.end+p.page.Start-at, p.file.src.Object.Size)
		}
		return 0, p.readDictionary(&p.page, at)
	case p.unread >= 0 && int64(entries) > p.unread:
		return 0, errCount
	case entries > 0:
		p.unread = max(p.unread-int64(entries), -1)
	}
	return max(entries, 0), nil
}

// checkSize tells a damaged size from a page that is truly large, before any memory is asked for.
func (p *pages) checkSize(page *page) error {
	if page.Uncompressed > max(p.chunk.Uncompressed, plausiblePage) {
		return fmt.Errorf("a page claims %d bytes, and its whole column has %d", page.Uncompressed, p.chunk.Uncompressed)
	}
	return nil
}

// room returns the buffer for a page.
func (p *pages) room(page *page) ([]byte, error) {
	if err := p.checkSize(page); err != nil {
		return nil, err
	}
	room, err := p.body.Sized(p.file.memory, int(page.Uncompressed)+slack)
	return room[:max(0, len(room)-slack)], err
}

// load starts on the page whose header was read last.
func (p *pages) load() (err error) {
	p.closeValues()
	p.encoding = p.page.V1.Encoding
	if p.page.Type == format.DataPageV2 {
		p.encoding = p.page.V2.Encoding
	}
	if !p.usesDictionary() { // writers seldom go back to it
		p.dropDictionary()
	} else if err := p.fetchDictionary(); err != nil {
		return err
	}
	if p.data, err = p.takeEarly(p.page.Start); p.data != nil {
		err = p.body.Adopt(p.file.memory, p.data)
	} else if err == nil {
		err = p.readInTurn()
	}
	if err != nil {
		return err
	}
	return p.openLevels()
}

func (p *pages) readInTurn() (err error) {
	if p.data, err = p.room(&p.page); err != nil {
		return err
	}
	return p.file.readBody(p.data, &p.page, p.chunk.Codec())
}

func (p *pages) openLevels() (err error) {
	data := p.data
	p.left = p.page.Values()
	if h := &p.page.V2; p.page.Type == format.DataPageV2 {
		p.rep = encoding.NewLevels(data[:h.RepSize], p.leaf.MaxRep)
		p.def = encoding.NewLevels(data[h.RepSize:][:h.DefSize], p.leaf.MaxDef)
		p.values = data[h.RepSize:][h.DefSize:]
		return nil
	}
	p.rep, data, err = p.takeLevels(data, p.page.V1.RepEncoding, p.leaf.MaxRep)
	if err == nil {
		p.def, p.values, err = p.takeLevels(data, p.page.V1.DefEncoding, p.leaf.MaxDef)
	}
	return err
}

func (p *pages) takeLevels(data []byte, e format.Encoding, most uint8) (_ encoding.Levels, rest []byte, _ error) {
	switch {
	case most == 0:
		return encoding.Levels{}, data, nil
	case e == format.BitPacked:
		return encoding.NewOldLevels(data, most, p.left)
	}
	runs, rest, err := encoding.Prefixed(data)
	return encoding.NewLevels(runs, most), rest, err
}

func (p *pages) usesDictionary() bool {
	return p.encoding == format.PlainDictionary || p.encoding == format.RLEDictionary //nolint:staticcheck // writers still use the first
}

// openValues makes the decoder of the page's values, if it has none yet.
func (p *pages) openValues() (err error) {
	l, d := p.leaf, &p.dictionary
	switch {
	case p.words != nil || p.strings != nil || p.places != nil:
	case !p.usesDictionary() && l.HasBytes():
		p.strings, err = encoding.NewStrings(p.encoding, l.Physical, l.Width, p.values, p.page.Values())
	case !p.usesDictionary():
		p.words, err = encoding.NewWords(p.encoding, l.Physical, p.values)
	case d.values != nil:
		p.places, err = d.values, d.values.Reset(p.values)
	default:
		err = errNoDictionary
	}
	if err != nil {
		p.closeValues()
	}
	return err
}

func (p *pages) closeValues() { p.words, p.strings, p.places = nil, nil, nil }

// usualSize returns about the bytes of a value in the page, or 0 for numbers.
func (p *pages) usualSize() int {
	switch {
	case p.places != nil:
		return p.places.Longest
	case p.strings != nil:
		return p.strings.Usual()
	}
	return 0
}

// fetchDictionary reads the chunk's dictionary out of turn, if it has one and that is not at hand.
func (p *pages) fetchDictionary() error {
	d := &p.dictionary
	if d.at == 0 || d.values != nil {
		return nil
	}
	var page page
	if err := p.file.readHeader(&page, d.at, p.chunk.End); err != nil {
		return err
	}
	if !page.isDictionary() {
		return errNoDictionary
	}
	return p.readDictionary(&page, d.at)
}

func (p *pages) readDictionary(page *page, at int64) (err error) {
	p.dropDictionary()
	l, d, n := p.leaf, &p.dictionary, int(page.Dictionary.Values)
	d.at = at
	if err := p.checkSize(page); err != nil {
		return err
	}
	if int64(n) > int64(page.Uncompressed)+2 { // none but truth values takes less than a byte
		return encoding.ErrShort
	}
	if err := p.file.memory.Resize(&d.held, dictionarySize(l, &page.PageHeader)); err != nil {
		return err
	}
	if !l.HasBytes() {
		data, err := p.room(page)
		if err == nil {
			err = p.file.readBody(data, page, p.chunk.Codec())
		}
		if err == nil {
			d.values, err = encoding.NewWordDictionary(l.Physical, data, n)
		}
		p.body.Shrink(p.file.memory, 0) // the pages that use it are far smaller
		return err
	}
	data := make([]byte, page.Uncompressed, int(page.Uncompressed)+slack) // the records will keep it
	if err := p.file.readBody(data, page, p.chunk.Codec()); err != nil {
		return err
	}
	d.values, err = encoding.NewStringDictionary(l.Physical, l.Width, data, n)
	return err
}

func (p *pages) dropDictionary() {
	p.dictionary.values = nil
	_ = p.file.memory.Resize(&p.dictionary.held, 0) // to shrink cannot fail
}
