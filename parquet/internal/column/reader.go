package column

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/parquet/internal/encoding"
	"github.com/inputformat/inputformat/parquet/internal/meta"
)

const (
	// maxStep is the most entries that are decoded at once.
	maxStep = 1024
	// Past so many bytes, a queue takes no further row.
	fullQueue = 128 << 10
	// entrySize is about what an entry takes in a queue, and again in a record.
	entrySize = 24
)

var errRows = errors.New("it does not hold the rows that the footer says")

// A Reader reads one column of one row group after another. It decodes into a queue,
// since the columns of a batch may each be ready with another number of rows.
type Reader struct {
	pages
	runs []meta.Page // of the pages to read; the first is the one at hand

	// queue has values of its own, or else an Index into indexed.
	queue   Stored
	indexed *encoding.Dictionary
	row     int64 // the first row in the queue
	starts  int   // how many rows start in the queue
	size    int   // of the queue's strings
	held    int64

	hasLoans bool   // some of the queue's strings may point into the page
	picked   Stored // the memory of Pick's result
}

// NewReader returns the reader of a leaf.
func (f *File) NewReader(leaf *meta.Leaf) *Reader {
	r := &Reader{pages: pages{file: f, leaf: leaf, forEarly: f.src.NewClaim()}}
	f.readers = append(f.readers, r)
	return r
}

// A Part is what is to be read of a chunk.
type Part struct {
	Chunk *meta.Chunk
	// Runs, unless it is nil, are the only pages that are wanted, with neighbours
	// joined. Dictionary is then what lies before the chunk's first page.
	Runs       []meta.Page
	Dictionary meta.Extent
}

// AppendSpans adds the bytes that the part needs.
func (p Part) AppendSpans(spans []inputformat.Span) []inputformat.Span {
	if p.Runs == nil {
		// A range can have a million tiny chunks, so those that lie together are one span.
		const tiny, gap = 16 << 10, 256
		if n := len(spans); n > 0 && !spans[n-1].Follows {
			if last := &spans[n-1]; p.Chunk.Start >= last.End && p.Chunk.Start <= last.End+gap && p.Chunk.End <= last.Start+tiny {
				last.End = p.Chunk.End
				return spans
			}
		}
		return append(spans, inputformat.Span{Start: p.Chunk.Start, End: p.Chunk.End})
	}
	spans = append(spans, inputformat.Span{Start: p.Dictionary.Start, End: p.Dictionary.End})
	for _, run := range p.Runs {
		spans = append(spans, inputformat.Span{Start: run.Start, End: run.End, Follows: true})
	}
	return spans
}

// Start begins on a row group of so many rows.
func (r *Reader) Start(part Part, rows int64) error {
	r.dropDictionary()
	r.body.Shrink(r.file.memory, int(part.Chunk.Uncompressed))
	r.chunk, r.runs, r.dictionary.at = part.Chunk, part.Runs, 0
	if r.runs == nil {
		r.runs = []meta.Page{{Extent: r.chunk.Extent, EndRow: rows}}
		r.enterRun(r.chunk.Values)
		return nil
	}
	r.enterRun(-1)
	if part.Dictionary.Size() > 0 {
		r.dictionary.at = part.Dictionary.Start
	}
	return r.blame(r.fetchDictionary())
}

func (r *Reader) enterRun(entries int64) {
	run := r.runs[0]
	r.at, r.end, r.unread, r.left = run.Start, run.End, entries, 0
	r.queue.empty()
	r.row, r.starts, r.size, r.indexed = run.FirstRow, 0, 0, nil
}

func (r *Reader) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("column %q: %w", r.leaf.Path(), err)
}

// SkipTo passes over the rows before one, without decompressing what it need not.
func (r *Reader) SkipTo(row int64) error {
	for len(r.runs) > 1 && r.runs[0].EndRow <= row {
		r.runs = r.runs[1:]
		r.enterRun(-1)
	}
	for r.row < row {
		if err := r.skipPages(row); err != nil {
			return r.blame(err)
		}
		if r.row == row {
			break
		}
		wanted := int(min(row-r.row, maxStep))
		if r.rows() > 0 {
			wanted = min(wanted, r.rows())
		}
		n, err := r.Fill(wanted, true)
		if err != nil {
			return err
		}
		r.Drop(n)
	}
	return nil
}

// skipPages passes over those that end before a row, if their entries are rows.
func (r *Reader) skipPages(row int64) (err error) {
	if r.leaf.MaxRep > 0 || r.queue.Len > 0 || int64(r.left) > row-r.row {
		return nil
	}
	for entries := r.left; int64(entries) <= row-r.row; {
		r.row, r.left = r.row+int64(entries), 0
		if r.row == row {
			return nil
		}
		entries, err = r.nextHeader()
		if entries == 0 {
			return cmp.Or(err, errRows)
		}
	}
	return r.load()
}

// rows returns how many in the queue are known to be whole.
func (r *Reader) rows() int {
	if r.leaf.MaxRep == 0 || r.isAtEnd() {
		return r.starts
	}
	return max(0, r.starts-1)
}

// Fill gets up to n rows ready, and at least one. It returns their number. It begins
// another page only for the first, so that the rows before a damaged page are delivered.
// keepsFew says that most of the rows will be dropped, so that their strings need no copy.
func (r *Reader) Fill(n int, keepsFew bool) (int, error) {
	for r.rows() < n && !r.isAtEnd() && (r.rows() == 0 || r.left > 0 && r.queued() < fullQueue) {
		if err := r.step(n, keepsFew); err != nil {
			return 0, r.blame(err)
		}
	}
	if r.rows() == 0 || r.row+int64(r.starts) > r.runs[0].EndRow {
		return 0, r.blame(errRows)
	}
	return min(n, r.rows()), nil
}

// queued returns about the bytes in the queue.
func (r *Reader) queued() int64 { return int64(r.size) + int64(r.queue.Len)*entrySize }

// step adds entries of one page to the queue, towards so many rows.
func (r *Reader) step(rows int, keepsFew bool) error {
	if r.left == 0 {
		r.copyLoans()
		entries, err := r.nextHeader()
		if entries == 0 {
			return err
		}
		if err := r.load(); err != nil {
			return err
		}
		r.beginEarly()
	}
	n := min(r.left, maxStep)
	if r.leaf.MaxRep == 0 {
		n = min(n, rows-r.starts)
	}
	valuesErr := r.openValues() // which counts only if there is a value
	n = min(n, max(1, fullQueue/max(1, r.usualSize())))
	values, err := r.readLevels(n)
	if err == nil && values > 0 {
		err = valuesErr
	}
	if err == nil && values > 0 {
		err = r.readValues(values, keepsFew)
	}
	if err != nil {
		return err
	}
	return r.account()
}

func (r *Reader) readLevels(n int) (values int, err error) {
	q, values, starts := &r.queue, n, n
	if r.leaf.MaxRep > 0 {
		added := extend(&q.Rep, n)
		if _, err := r.rep.Read(added); err != nil {
			return 0, err
		}
		if q.Rep[0] != 0 {
			return 0, errRows
		}
		starts = bytes.Count(added, []byte{0})
	}
	if r.leaf.MaxDef > 0 {
		values, err = r.def.Read(extend(&q.Def, n))
	}
	q.Len, r.starts, r.left = q.Len+n, r.starts+starts, r.left-n
	return values, err
}

func (r *Reader) readValues(n int, keepsFew bool) (err error) {
	q := &r.queue
	if r.places != r.indexed { // a row may go on from a page that uses the dictionary to one that does not
		r.expand()
		r.indexed = r.places
	}
	switch {
	case r.words != nil:
		return r.words.Read(extend(&q.Words, n))
	case r.strings != nil:
		read := r.strings.Read
		if lender, ok := r.strings.(encoding.Lender); ok && keepsFew {
			read, r.hasLoans = lender.Lend, true
		}
		size, err := read(extend(&q.Strings, n))
		r.size += size
		return err
	}
	added := extend(&q.Index, n)
	if err := r.places.Read(added); err != nil {
		return err
	}
	r.size += r.indexedSize(added)
	if len(q.Words)+len(q.Strings) > 0 {
		r.expand()
	}
	return nil
}

// expand puts the dictionary's values in the place of the queue's Index.
func (r *Reader) expand() {
	if q := &r.queue; len(q.Index) > 0 {
		q.Words, q.Strings = AppendIndexed(q.Words, r.indexed.Words, q.Index), AppendIndexed(q.Strings, r.indexed.Strings, q.Index)
		q.Index = q.Index[:0]
	}
}

// indexedSize returns the bytes of some strings of the dictionary, which a record may copy. Short strings count as none.
func (r *Reader) indexedSize(places []uint32) (size int) {
	if len(places) > 0 && r.indexed.Longest > 2*entrySize {
		for _, place := range places {
			size += len(r.indexed.Strings[place])
		}
	}
	return size
}

// extend makes a slice longer, and returns the new part, which holds anything.
func extend[T any](s *[]T, n int) []T {
	*s = slices.Grow(*s, n)[:len(*s)+n]
	return (*s)[len(*s)-n:]
}

// account claims what the queue has grown by. A step adds no more than a page.
func (r *Reader) account() error {
	if r.starts == 1 && r.queued() > r.file.src.MaxRecord() {
		return r.file.src.TooLong("a row")
	}
	if queued := r.queued(); queued > r.held || queued < r.held/4-fullQueue {
		return r.file.memory.Resize(&r.held, queued+min(queued/4, fullQueue))
	}
	return nil
}
