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

// A Page holds the texts of a batch of records, for a format whose records are [Printed].
// It claims its memory from the budget, and belongs to one goroutine at a time.
type Page[T any] struct {
	print   Printer[T]
	claim   *inputformat.Claim
	claimed int
	text    []byte
}

// NewPage returns an empty page. If newPrinter is nil, the page prints nothing.
func NewPage[T any](src *inputformat.Source, newPrinter func() Printer[T]) *Page[T] {
	if newPrinter == nil {
		return &Page[T]{}
	}
	return &Page[T]{print: newPrinter(), claim: src.NewClaim()}
}

// Reset says that the texts so far are out of use.
func (p *Page[T]) Reset() { p.text = p.text[:0] }

// Print sets the Text of a record, which has at most about size bytes of data.
func (p *Page[T]) Print(r *Printed[T], size int64) {
	const longRecord = 1 << 20 // escapes can make its text six times as long
	r.Text = nil
	if p.print == nil || size > longRecord || len(p.text) >= p.claimed && !p.claimMore() {
		return
	}
	start := len(p.text)
	p.text = p.print(p.text, r.Record)
	r.Text = p.text[start:len(p.text):len(p.text)]
}

func (p *Page[T]) claimMore() bool {
	const least, most = 4 << 10, 16 << 20
	size := max(least, cap(p.text), len(p.text)*5/4)
	if size > most || !p.claim.TryReserve(int64(size)) {
		return false
	}
	p.claimed = size
	return true
}
