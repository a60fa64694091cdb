package inputformat

import (
	"io"
	"sync"
	"unsafe"

	"github.com/inputformat/inputformat/internal/fault"
)

const (
	// Batches grow to where handing one over costs next to nothing. The first are small, so
	// that a small object is shared out too, and the text before them is not worth a batch at all.
	firstBatch, batchText = 32 << 10, 256 << 10
	// recordMemory bounds what the text of a batch becomes.
	recordMemory = 5 * batchText
	// So many keep the cores busy while the reader's goroutine waits for one.
	batchesPerCore = 4
)

// A Frame is the bytes of a record, or of several, that are cut but not yet decoded.
type Frame struct {
	Bytes []byte
	// Anchor and Offset are the decoder's own, and come back as they are.
	Anchor, Offset int64
	// Weight is about how many bytes its decoded form points to.
	Weight int64
}

// A Piece is a frame on its way through a [Pipeline].
type Piece[T any] struct {
	Frame
	Record T
	Done   bool // Record is decoded
	// IsUnwanted says that the frame is sound and gives no record, as under a condition that it does not meet.
	IsUnwanted bool
}

// A Pipeline cuts frames one after another, decodes them in batches on spare cores,
// and hands them back in order:
//
//	cut ──▶ batch ──▶ decode ──┐
//	cut ──▶ batch ──▶ decode ──┼──▶ Next
//	cut ───────────────────────┘    not Done
//
// It only ever saves time. A piece comes back without a record if there is no spare
// core or memory, if the range has only just begun, or if decode has left it. The decoder
// then does the work in its turn. So errors, and all else that must happen once and in
// order, need no care: leave those pieces, and the read is the same on any number of cores.
type Pipeline[T any] struct {
	src       *Source
	newDecode func() func([]Piece[T])
	cutter    *cutter // belongs to the tasks, one after another, while there are any
	tasks     *Tasks[*batch[T]]

	ready      []Piece[T] // what is left of batch
	batch      *batch[T]  // nil while frames go through one by one
	all, spare []*batch[T]
	size       int // of the next batch's text

	lone    Piece[T]
	untried int // bytes to go one by one, before batches are worth another try
}

// NewPipeline returns a pipeline of the frames that cut stores, which need stay valid only
// until its next call. Stop it in the decoder's Close.
//
// cut may run on any goroutine, though on one at a time. It must not count records, as
// [Source.Dropped] does. After an error, io.EOF too, it is not called until Next has returned that.
//
// newDecode returns a function that sets Record and Done in as many pieces as it can. If it
// panics, the others are left. Each such function gets one batch after another, and the
// records of one are out of use when the next comes, so it may use their memory again.
func NewPipeline[T any](src *Source, cut func(*Frame) error, newDecode func() func([]Piece[T])) *Pipeline[T] {
	return &Pipeline[T]{
		src: src, newDecode: newDecode, cutter: &cutter{cut: cut, blob: src.blob},
		tasks: NewTasks[*batch[T]](src), untried: firstBatch, size: firstBatch,
	}
}

// Next returns the next piece, which is valid until the next call. With an error of
// cut comes the frame as that has left it.
func (p *Pipeline[T]) Next() (*Piece[T], error) {
	if len(p.ready) == 0 && p.untried <= 0 {
		if err := p.nextBatch(); err != nil {
			p.lone.Frame = Frame{Anchor: -1, Offset: -1}
			return &p.lone, err
		}
	}
	if len(p.ready) > 0 {
		piece := &p.ready[0]
		p.ready = p.ready[1:]
		return piece, nil
	}
	err := p.cutter.take(&p.lone.Frame)
	p.untried -= len(p.lone.Bytes) + 1
	return &p.lone, err
}

// nextBatch leaves nothing ready only if no task is under way.
func (p *Pipeline[T]) nextBatch() (err error) {
	for len(p.ready) == 0 {
		goesOn := p.batch == nil || !p.batch.isLast
		if p.batch != nil {
			p.reuse(p.batch)
		}
		if goesOn { // two for each that is taken, so that a short read wastes little
			p.addTask()
			p.addTask()
		}
		p.batch, err = p.tasks.Next()
		if err == io.EOF {
			p.untried = firstBatch
			return nil
		}
		if err != nil {
			return err
		}
		p.ready = p.batch.pieces
	}
	return nil
}

// addTask does so only if a core and memory are to spare. A task cuts its own batch,
// which leaves the text in the cache where it is decoded.
func (p *Pipeline[T]) addTask() {
	cores := p.src.Cores()
	if cores == 1 || p.tasks.Len() >= batchesPerCore*cores {
		return
	}
	b := p.spareBatch()
	if b == nil {
		return
	}
	size := p.size
	p.size = min(size+size/4, batchText)
	p.tasks.GoRead(func() { b.fill(p.cutter, size) }, func() (*batch[T], error) {
		b.decodeAll()
		return b, nil
	})
}

func (p *Pipeline[T]) spareBatch() *batch[T] {
	if last := len(p.spare) - 1; last >= 0 {
		b := p.spare[last]
		p.spare = p.spare[:last]
		return b
	}
	const size = batchText + recordMemory
	starvesReadahead := int64(len(p.all)) >= max(2*batchesPerCore, p.src.MaxScratch()/4/size)
	if starvesReadahead || !p.src.NewClaim().TryReserve(size) {
		return nil
	}
	b, ok := p.idle().Get().(*batch[T])
	if !ok {
		b = &batch[T]{text: make([]byte, 0, batchText)}
	}
	b.src, b.decode = p.src, p.newDecode()
	p.all = append(p.all, b)
	return b
}

// idle passes batches from range to range, which matters where those are small.
func (p *Pipeline[T]) idle() *sync.Pool {
	type pool struct{ sync.Pool } // a type of its own for each T
	return &Shared[pool](p.src).Pool
}

func (p *Pipeline[T]) reuse(b *batch[T]) {
	if b.large != nil { // what the function has grown to is no longer claimed
		clear(b.pieces)
		b.large.Release()
		b.decode, b.large = p.newDecode(), nil
	}
	b.pieces = b.pieces[:0]
	p.spare = append(p.spare, b)
}

// Stop waits for the tasks that are running. No piece is valid after it. The memory
// is given back with the range's.
func (p *Pipeline[T]) Stop() {
	p.tasks.Stop()
	for _, b := range p.all {
		clear(b.pieces[:cap(b.pieces)])
		*b = batch[T]{text: b.text, pieces: b.pieces[:0]}
		p.idle().Put(b)
	}
	p.ready, p.all, p.spare = nil, nil, nil
}

// A cutter can hold a frame back, for the next that asks.
type cutter struct {
	cut  func(*Frame) error
	blob blob

	isHolding bool
	frame     Frame
	err       error
}

func (c *cutter) take(frame *Frame) error {
	if !c.isHolding {
		return c.cut(frame)
	}
	*frame, c.isHolding = c.frame, false
	return c.err
}

// hold reports whether the next frame is one for a batch. After a failed read it may be
// cut short, so it is left for the reader to refuse.
func (c *cutter) hold() bool {
	if !c.isHolding {
		c.isHolding = true
		c.err = c.cut(&c.frame)
	}
	return c.err == nil && c.blob.Failure() == nil
}

// A batch is copies of some frames, and their records.
type batch[T any] struct {
	src    *Source
	large  *Claim // for a frame that is larger than a usual batch, or nil
	text   []byte
	pieces []Piece[T]
	decode func([]Piece[T])
	isLast bool // the cutter holds what no batch can take
}

func (b *batch[T]) fill(c *cutter, size int) {
	defer fault.Recover(&c.err)
	b.isLast = true
	for text, room := b.text, int64(recordMemory); c.hold(); {
		weight := c.frame.Weight + int64(unsafe.Sizeof(b.pieces[0]))
		if len(text) >= size || len(text)+len(c.frame.Bytes) > batchText || weight > room {
			b.isLast = len(b.pieces) == 0 && !b.takeLarge(c, weight)
			return
		}
		from := len(text)
		text, room = append(text, c.frame.Bytes...), room-weight
		b.add(c, text[from:])
	}
}

// takeLarge gives a large frame a batch of its own, if the budget has room for several frames of that size.
func (b *batch[T]) takeLarge(c *cutter, weight int64) bool {
	need := int64(len(c.frame.Bytes)) + weight
	claim := b.src.NewClaim()
	if need > claim.MaxScratch()/batchesPerCore || !claim.TryReserve(need) {
		return false
	}
	b.large = claim
	b.add(c, append([]byte(nil), c.frame.Bytes...))
	return true
}

// add takes the cutter's frame, with a copy of its bytes.
func (b *batch[T]) add(c *cutter, bytes []byte) {
	b.pieces = append(b.pieces, Piece[T]{Frame: c.frame})
	b.pieces[len(b.pieces)-1].Bytes = bytes[:len(bytes):len(bytes)]
	c.isHolding = false
}

func (b *batch[T]) decodeAll() {
	defer func() { _ = recover() }() // the decoder meets it again, in its turn
	b.decode(b.pieces)
}
