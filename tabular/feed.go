package tabular

import (
	"io"
	"slices"

	"github.com/inputformat/inputformat"
)

const (
	// A load is filled up to loadWeight bytes, so that handing it over costs next to nothing. No load takes more
	// than mostWeight. The first loads are small, so that a short read wastes little.
	firstWeight, loadWeight, mostWeight = 256 << 10, 2 << 20, 8 << 20
	// So many loads keep the cores busy while the reader's goroutine waits for one.
	loadsPerCore = 3
)

// A feed gives the parts of a scan to a decoder. While cores and memory are to spare, it runs the scan ahead
// of the decoder, in loads of several parts. A task reads its load after the task before it, and then makes the records:
//
//	load 1   read ── make ─────── deliver
//	load 2           read ── make ─────── deliver
//
// Like a [inputformat.Pipeline], it only ever saves time. A part that is too heavy, an error, and rows that do not fit their
// records are left for the decoder to meet in their turn. So the read is the same on any number of cores.
type feed struct {
	scan       *scan
	most       int   // rows in a part
	recordSize int64 // about what a row's record takes, besides its strings and lists
	newMake    func() func([]part)
	tasks      *inputformat.Tasks[*load]

	// While there are tasks, the scan and these belong to the task that reads.
	isHolding    bool // the scan has given a part or an error that nothing has taken
	held         part
	heldErr      error
	heldWeight   int64 // or 0 if that is not known yet
	dictionaries dictionaries

	load   *load // at hand, or nil
	ready  []part
	spare  []*load
	weight int64 // of the next load, or 0 before the first part
}

// A load is copies of some parts.
type load struct {
	parts   []part
	vectors stock[Vector] // the memory of the copies
	claim   *inputformat.Claim
	make    func([]part) // sets made in the parts whose rows all fit their records
	isLast  bool         // the feed holds what no load can take
}

// newFeed takes a nil newMake if no records are made ahead. Each function that newMake returns gets one load after another.
func newFeed(s *scan, most int, recordSize int64, newMake func() func([]part)) *feed {
	f := &feed{scan: s, most: most, recordSize: recordSize, newMake: newMake, tasks: inputformat.NewTasks[*load](s.src)}
	if s.src.Early && s.src.End-s.src.Start <= mostWeight { // a larger range has enough to share out in its turn
		f.weight = loadWeight
		f.addTask()
	}
	return f
}

// next returns the next part, which is valid until the next call, or io.EOF.
func (f *feed) next() (part, error) {
	for len(f.ready) == 0 {
		goesOn := f.weight > 0 && (f.load == nil || !f.load.isLast)
		if f.load != nil {
			f.spare = append(f.spare, f.load)
		}
		if goesOn { // the line grows by one load at a time, so that a short read wastes little
			f.addTask()
			f.addTask()
		}
		var err error
		if f.load, err = f.tasks.Next(); err == io.EOF {
			return f.nextInTurn()
		} else if err != nil {
			return part{anchor: -1}, err
		}
		f.ready = f.load.parts
	}
	p := f.ready[0]
	f.ready = f.ready[1:]
	return p, nil
}

func (f *feed) nextInTurn() (part, error) {
	f.hold()
	f.isHolding, f.weight = false, max(f.weight, firstWeight)
	return f.held, f.heldErr
}

func (f *feed) hold() {
	if !f.isHolding {
		defer contain(&f.heldErr)
		f.isHolding, f.held, f.heldWeight = true, part{anchor: -1}, 0
		f.held, f.heldErr = f.scan.next(f.most)
	}
}

// addTask does so only if a core and memory are to spare.
func (f *feed) addTask() {
	cores := f.scan.src.Cores()
	most := min(loadsPerCore*cores, max(2, int(f.scan.src.MaxScratch()/4/loadWeight))) // more would starve readahead
	if cores == 1 || f.scan.isCountOnly || f.tasks.Len() >= most {
		return
	}
	if len(f.spare) == 0 {
		f.spare = append(f.spare, &load{claim: f.scan.src.NewClaim()})
	}
	l, weight := f.spare[len(f.spare)-1], f.weight
	if !l.claim.TryReserve(weight) {
		return
	}
	f.spare, f.weight = f.spare[:len(f.spare)-1], min(weight+weight/2, loadWeight)
	f.tasks.GoRead(func() { f.read(l, weight) }, func() (*load, error) {
		f.makeRecords(l)
		return l, nil
	})
}

// read copies parts until the load has about some weight.
func (f *feed) read(l *load, wanted int64) {
	clear(l.parts)
	l.parts = l.parts[:0]
	l.vectors.reset()
	defer l.vectors.trim()
	for weight := int64(0); weight < wanted; {
		f.hold()
		p := f.held
		if f.heldWeight == 0 {
			f.heldWeight = f.weigh(p.rows)
		}
		weight += f.heldWeight
		l.isLast = f.heldErr != nil || f.scan.src.Failure() != nil || weight > mostWeight || !l.claim.TryReserve(weight)
		if l.isLast {
			return
		}
		if p.rows != nil {
			p.rows = l.vectors.take().copy(p.rows)
		}
		l.parts, f.isHolding = append(l.parts, p), false
	}
}

// weigh returns about the memory of a part and its records, which may hold a copy of each string.
func (f *feed) weigh(rows *Vector) int64 {
	const perPart = 256
	if rows == nil {
		return perPart
	}
	return perPart + int64(rows.Len)*f.recordSize + 2*rows.weight() + f.dictionaries.weighNew(rows)
}

func (f *feed) makeRecords(l *load) {
	if f.newMake == nil || len(l.parts) == 0 {
		return
	}
	defer func() { _ = recover() }() // the decoder meets it again, in its turn
	if l.make == nil {
		l.make = f.newMake()
	}
	l.make(l.parts)
}

// Close implements [inputformat.Decoder].
func (f *feed) Close() error {
	f.tasks.Stop()
	return f.scan.scanner.Close()
}

// A stock is values whose memory is used again and again.
type stock[V any] struct {
	all  []*V
	used int
}

func (s *stock[V]) reset() { s.used = 0 }

func (s *stock[V]) take() *V {
	if s.used == len(s.all) {
		s.all = append(s.all, new(V))
	}
	s.used++
	return s.all[s.used-1]
}

// trim drops the values that were not taken since the last reset, with all that they point to.
func (s *stock[V]) trim() { s.all = slices.Delete(s.all, s.used, len(s.all)) }
