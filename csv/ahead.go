package csv

import (
	"bytes"
	"sync"
	"sync/atomic"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/plaintext"
)

const (
	// minParallel is how much is read first, so that small objects are spared the cost.
	minParallel          = 64 << 10
	partSize, partsAhead = 32 << 10, 32
	// maxHelpers cut rows about as fast as one goroutine can deliver them.
	maxHelpers = 5
	// maxPartCells bounds a part's memory. What is past it is left to the stream.
	maxPartCells = partSize / 4
	aheadMemory  = partsAhead * (partSize + 24*maxPartCells)
)

// ahead cuts rows on spare cores. It divides the text at hand into parts, where
// counting quotes suggests that rows begin. A wrong guess does no harm, because
// the stream uses a part only if a row of its own ends exactly where that begins.
type ahead struct {
	src       *inputformat.Source
	tokenizer tokenizer // to copy for each goroutine
	maxLength int64
	next      int64 // the place in the text where there is something to decide

	parts   [partsAhead]part
	count   int          // of the parts in use
	reached int          // by the stream
	claimed atomic.Int64 // for cutting
	helpers sync.WaitGroup

	rows  []cutRow // left of the part that is being read
	cells [][]byte
}

type part struct {
	start int64
	text  []byte
	done  chan struct{}
	rows  []cutRow
	cells [][]byte
}

type cutRow struct{ length, cells, lines int32 }

func newAhead(src *inputformat.Source, s *stream) *ahead {
	t := tokenizer{separator: s.separator, quote: s.quote, escape: s.escape, null: s.null}
	return &ahead{src: src, tokenizer: t, maxLength: s.maxLength, next: minParallel}
}

// take puts the next row in the stream's tokenizer, if it has been cut ahead,
// and returns its length.
func (a *ahead) take(s *stream) (length int) {
	for len(a.rows) == 0 {
		switch offset := s.in.Offset(); {
		case offset < a.next:
			return 0
		case a.reached == a.count:
			a.divide(s.in)
		default:
			p := &a.parts[a.reached]
			if a.reached, a.next = a.reached+1, p.start+int64(len(p.text)); p.start == offset {
				a.help(p.done)
				<-p.done
				a.rows, a.cells = p.rows, p.cells
			}
		}
	}
	row := a.rows[0]
	s.cells, s.lines = append(s.cells[:0], a.cells[:row.cells]...), int(row.lines)
	a.rows, a.cells = a.rows[1:], a.cells[row.cells:]
	return int(row.length)
}

// divide makes parts of more text, and sets helpers to work on them.
func (a *ahead) divide(in *plaintext.Window) {
	const size = partsAhead * partSize
	a.stop()
	start, helpers := in.Offset(), min(a.src.Cores()-1, maxHelpers)
	if a.next = start + size; helpers == 0 || a.src.Reserve(aheadMemory) != nil || in.Extend(size) != nil {
		return
	}
	for text := in.Bytes; a.count < partsAhead; a.count++ {
		length := guessEnd(text[:partSize], a.tokenizer.quote)
		if length == 0 {
			break
		}
		p := &a.parts[a.count]
		p.start, p.text, p.done = start, text[:length], make(chan struct{})
		text, start, a.next = text[length:], start+int64(length), in.Offset()
	}
	a.claimed.Store(0)
	for range helpers {
		a.helpers.Go(func() { a.help(nil) })
	}
}

// help cuts parts until none is left, or until a channel is closed.
func (a *ahead) help(until <-chan struct{}) {
	for t := a.tokenizer; ; {
		select {
		case <-until:
			return
		default:
		}
		i := a.claimed.Add(1) - 1
		if i >= int64(a.count) {
			return
		}
		a.parts[i].cut(&t, a.maxLength)
	}
}

// guessEnd returns the end of the last line that has an even number of quotes before it.
func guessEnd(text []byte, quote int) int {
	quotes := 0
	if quote >= 0 {
		quotes = bytes.Count(text, []byte{byte(quote)})
	}
	for end := len(text); end > 0; end-- {
		if text[end-1] == '\n' && quotes%2 == 0 {
			return end
		}
		if int(text[end-1]) == quote {
			quotes--
		}
	}
	return bytes.LastIndexByte(text, '\n') + 1 // a stray quote has upset the count
}

// cut stops at the first row that has a fault or does not fit, and leaves it to the stream.
func (p *part) cut(t *tokenizer, maxLength int64) {
	defer close(p.done)
	rows, cells := p.rows[:0], p.cells[:0] // p shares its cache line with other parts
	for text := p.text; len(text) > 0; {
		if t.unescaped = t.unescaped[len(t.unescaped):]; cap(t.unescaped) < 256 { // cells must outlive their row
			t.unescaped = make([]byte, 0, 8<<10)
		}
		n, err := t.row(text, false)
		if err != nil || int64(n) > maxLength || len(cells)+len(t.cells) > maxPartCells {
			break
		}
		rows, cells, text = append(rows, cutRow{int32(n), int32(len(t.cells)), int32(t.lines)}), append(cells, t.cells...), text[n:]
	}
	p.rows, p.cells = rows, cells
}

// stop ends the helpers, which must be done before the text at hand moves.
func (a *ahead) stop() {
	if a != nil {
		a.claimed.Store(partsAhead)
		a.helpers.Wait()
		a.count, a.reached = 0, 0
	}
}
