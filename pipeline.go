package inputformat

import (
	"io"
	"sync"
	"unsafe"

	"github.com/inputformat/inputformat/internal/fault"
)

const (
	// Batches grow from firstBatch to batchText bytes, where handing one to another core costs next to nothing. They
	// start small so that a small object is spread over the cores too. The first firstBatch bytes of a range are
	// decoded without batches.
	firstBatch, batchText = 32 << 10, 256 << 10
	// recordMemory bounds the memory of a batch's decoded records.
	recordMemory = 5 * batchText
	// batchesPerCore is enough to keep the cores busy while the reader's goroutine waits for a batch.
	batchesPerCore = 4
)

// A Frame is the bytes of a record, or of several, that are cut but not yet decoded.
type Frame struct {
	Bytes []byte
	// Anchor and Offset are for the decoder's own use. The pipeline returns them unchanged.
	Anchor, Offset int64
	// Weight is about how many bytes the decoded record will point to.
	Weight int64
}

// A Piece is a frame on its way through a [Pipeline].
type Piece[T any] struct {
	Frame
	Record T
	Done   bool // Record is decoded
	// IsUnwanted says that the frame is valid but gives no record, as when it does not meet a condition.
	IsUnwanted bool
}

// A Pipeline cuts frames one after another, decodes them in batches on spare cores, and hands them back in order:
//
//	cut ──▶ batch ──▶ decode ──┐
//	cut ──▶ batch ──▶ decode ──┼──▶ Next
//	cut ───────────────────────┘    not Done
//
// A pipeline only saves time. A piece comes back undecoded if there is no spare core or memory, if the range has only
// just begun, or if the decode function has left it. The decoder must then decode that piece itself, in its turn.
//
// So let the decode function handle only the frames that are plainly good, and leave every other frame to the
// decoder. Errors, rejects and checkpoints then need no second implementation, and the read is the same on any number
// of cores. Packages csv, jsonl and awslogs work this way.
type Pipeline[T any] struct {
	src       *Source
	newDecode func() func([]Piece[T])
	cutter    *cutter // while there are tasks, only they use it, one after another
	tasks     *Tasks[*batch[T]]

	ready      []Piece[T] // what is left of batch
	batch      *batch[T]  // nil while frames go through one by one
	all, spare []*batch[T]
	size       int // of the next batch's text

	lone    Piece[T]
	untried int // bytes to pass frame by frame before batches are tried again
}

// NewPipeline returns a pipeline. Stop it in the decoder's Close.
//
// cut stores the next frame, whose bytes need stay valid only until the next call. cut may run on any goroutine,
// though on one at a time. It must not count records, so it must not call [Source.Dropped]. After cut returns an
// error, even io.EOF, it is not called again until Next has returned that error.
//
// newDecode returns a decode function, which sets Record and Done in as many pieces as it can. If the function
// panics, the remaining pieces stay undecoded. Each decode function gets one batch after another. The records of a
// batch are out of use when the next batch comes, so the function may reuse their memory.
func NewPipeline[T any](src *Source, cut func(*Frame) error, newDecode func() func([]Piece[T])) *Pipeline[T] {
	return &Pipeline[T]{
		src: src, newDecode: newDecode, cutter: &cutter{cut: cut, blob: src.blob},
		tasks: NewTasks[*batch[T]](src), untried: firstBatch, size: firstBatch,
	}
}

// Next returns the next piece, which is valid until the next call. If cut has failed, Next returns the error together
// with the frame as cut left it.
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

// nextBatch fills p.ready from the oldest task. It leaves p.ready empty only if no task is under way.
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

// addTask starts a task for one batch, if a core and memory are to spare. The task cuts its own batch, so the text is
// in the cache of the core that decodes it.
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

// idle returns the pool that passes batches from range to range, which matters where ranges are small.
func (p *Pipeline[T]) idle() *sync.Pool {
	type pool struct{ sync.Pool } // a type of its own for each T
	return &Shared[pool](p.src).Pool
}

func (p *Pipeline[T]) reuse(b *batch[T]) {
	if b.large != nil { // the decode function may have grown buffers that will no longer be claimed, so replace it
		clear(b.pieces)
		b.large.Release()
		b.decode, b.large = p.newDecode(), nil
	}
	b.pieces = b.pieces[:0]
	p.spare = append(p.spare, b)
}

// Stop waits for the running tasks. No piece is valid afterwards. The pipeline's memory returns to the budget when
// the range is done.
func (p *Pipeline[T]) Stop() {
	p.tasks.Stop()
	for _, b := range p.all {
		clear(b.pieces[:cap(b.pieces)])
		*b = batch[T]{text: b.text, pieces: b.pieces[:0]}
		p.idle().Put(b)
	}
	p.ready, p.all, p.spare = nil, nil, nil
}

// A cutter calls cut, and can hold one frame back for its next caller.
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

// hold cuts the next frame, unless one is held, and reports whether a batch may take it. After a failed read the
// frame may be cut short, so it is left for the reader to refuse.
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
	isLast bool // the cutter holds an error, or a frame that no batch can take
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
	defer func() { _ = recover() }() // the decoder meets the same panic in the piece's turn
	b.decode(b.pieces)
}
