package textio

import "github.com/inputformat/inputformat"

// A Printer appends the text of a record, such as a line of JSON. It belongs to one goroutine at a time.
// It runs on spare cores, ahead of the record's turn, and its result may be thrown away.
type Printer[T any] func(text []byte, record T) []byte

// Printed is a record with its text. Both are valid only until the next record is read.
type Printed[T any] struct {
	Record T
	// Text is empty if the record is long or memory is short. The caller must then print the record itself.
	Text []byte
}

// A Page is the memory for the printed texts of a batch of records, in a format whose records are
// [Printed]. It claims that memory from the budget. Only one goroutine at a time may use a Page.
type Page[T any] struct {
	print  Printer[T]
	claim  *inputformat.Claim
	sheets [][]byte // of text, the last of which may have room left
	used   int      // of those, since the last Reset
	size   int64    // of all
}

// NewPage returns an empty page. If newPrinter is nil, the page prints nothing.
func NewPage[T any](src *inputformat.Source, newPrinter func() Printer[T]) *Page[T] {
	if newPrinter == nil {
		return &Page[T]{}
	}
	return &Page[T]{print: newPrinter(), claim: src.NewClaim()}
}

// Reset lets the page reuse its memory. The texts that were printed so far become invalid.
func (p *Page[T]) Reset() { p.used = 0 }

// Print prints r.Record into r.Text. size estimates the bytes of data in the record. Print leaves
// r.Text nil if size is over 1 MiB, or if memory is short.
func (p *Page[T]) Print(r *Printed[T], size int64) {
	const longRecord = 1 << 20 // escapes can make its text six times as long
	r.Text = nil
	if p.print == nil || size > longRecord || p.isFull() && !p.nextSheet() {
		return
	}
	sheet := &p.sheets[p.used-1]
	start, room := len(*sheet), cap(*sheet)
	*sheet = p.print(*sheet, r.Record)
	r.Text, p.size = (*sheet)[start:len(*sheet):len(*sheet)], p.size+int64(cap(*sheet)-room)
}

// isFull holds once the sheet at hand has less than an eighth left, so that few texts make a sheet grow.
func (p *Page[T]) isFull() bool {
	return p.used == 0 || len(p.sheets[p.used-1]) > cap(p.sheets[p.used-1])/8*7
}

func (p *Page[T]) nextSheet() bool {
	const smallest, largest, most = 4 << 10, 128 << 10, 16 << 20
	if p.used == len(p.sheets) {
		size := min(max(smallest, p.size), largest)
		if p.size > most || !p.claim.TryReserve(p.size+size) {
			return false
		}
		p.sheets, p.size = append(p.sheets, make([]byte, 0, size)), p.size+size
	}
	sheet := p.sheets[p.used]
	// The reader's core has this sheet in its cache. One sweep fetches the sheet from there faster than many small writes.
	clear(sheet)
	p.sheets[p.used] = sheet[:0]
	p.used++
	return true
}
