package column

import "github.com/inputformat/inputformat/internal/recycle"

// This file decompresses pages before their turn, on the cores that the range has to spare. That only
// saves time: a page with any fault is read again in its turn, which is when the error comes.

// A page of fewer stored bytes is not worth another goroutine.
const minShared = 16 << 10

// An earlyPage is the next page of a column.
type earlyPage struct {
	page
	at        int64  // of its header
	isWaiting bool   // for its task
	data      []byte // nil unless the task has decompressed it
}

// LoadTogether begins on the next page of each reader that needs one, so that the first pages of a row group are shared out too.
func (f *File) LoadTogether(readers []*Reader) error {
	if f.src.Cores() < 2 {
		return nil
	}
	for _, r := range readers {
		if r.left > 0 || r.rows() > 0 {
			continue
		}
		if err := r.passDictionary(); err != nil {
			return r.blame(err)
		}
		r.beginEarly()
	}
	return nil
}

// passDictionary reads the dictionary page, if that comes next.
func (r *Reader) passDictionary() error {
	if r.at != r.chunk.Start || r.isAtEnd() || r.early != nil {
		return nil
	}
	var first page
	if r.file.readHeader(&first, r.at, r.end) != nil || !first.isDictionary() {
		return nil
	}
	_, err := r.takeHeader()
	return err
}

// beginEarly reads the header of the next page, and gives the page to a spare core if there is one.
func (p *pages) beginEarly() {
	f := p.file
	if p.early != nil || !p.hasMorePages() || f.src.Cores() < 2 {
		return
	}
	e := &earlyPage{at: p.at}
	if f.readHeader(&e.page, p.at, p.end) != nil {
		return
	}
	p.early = e
	isWorthIt := e.Values() > 0 && !e.isDictionary() && e.Compressed >= minShared && p.checkSize(&e.page) == nil
	if !isWorthIt || !p.forEarly.TryReserve(int64(e.Compressed)+int64(e.Uncompressed)) {
		return
	}
	stored, codec := recycle.Get(int(e.Compressed)), p.chunk.Codec()
	if _, err := f.bytes.ReadAt(stored, e.Start); err != nil {
		return
	}
	e.isWaiting = true
	f.tasks.Go(func() (*earlyPage, error) {
		defer recycle.Put(stored)
		if data := recycle.Get(int(e.Uncompressed) + slack)[:e.Uncompressed]; e.decode(data, stored, codec) == nil {
			e.data = data
		}
		return e, nil
	})
}

// takeEarly waits for the early page. It returns the page's data if that starts at an offset, and otherwise nil.
func (p *pages) takeEarly(start int64) ([]byte, error) {
	e := p.early
	p.early = nil
	if e == nil {
		return nil, nil
	}
	for e.isWaiting {
		done, err := p.file.tasks.Next()
		if err != nil {
			return nil, err
		}
		done.isWaiting = false
	}
	if e.Start != start {
		recycle.Put(e.data)
		return nil, nil
	}
	return e.data, nil
}
