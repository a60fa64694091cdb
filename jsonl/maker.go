package jsonl

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync/atomic"
	"unicode/utf8"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/untyped"
	"github.com/inputformat/inputformat/jsonl/internal/unmarshal"
)

const (
	// Smaller records are not worth a claim on the budget.
	largeRecord = 32 << 10
	// weighEvery is less text than comes before a pipeline's first batch.
	weighEvery = 16 << 10
)

// A maker turns the text of records into records, with their object's partitions.
type maker[T any] struct {
	kind[T]
	quick       quick[T]        // of the reader's own goroutine
	page        page[T]         // likewise, or nil
	partitions  *partitions     // that are added to the text, or nil
	filler      filler          // of a struct's fields with partitions, or nil
	filter      *untyped.Filter // of the object's condition, or nil
	where       *recordTest     // by that filter, for the reader's own goroutine
	onlyObjects bool            // may be records
	skims       bool            // records are only counted
	mayBeGlued  bool            // a text may be several records

	// swelling is how many bytes a record is allowed for each of its text, besides its strings.
	swelling  *atomic.Int64
	unweighed int // bytes of text that make has taken since it set that

	forCopies, forCompleted *inputformat.Claim
	completed               []byte // the last text that was given partitions
}

func newMaker[T any](f Views, src *inputformat.Source, k kind[T], filter *untyped.Filter) *maker[T] {
	t, partitions := reflect.TypeFor[T](), src.Object.Partitions()
	m := &maker[T]{
		kind: k, quick: k.borrow(math.MaxInt64), onlyObjects: f.Partitions && len(partitions) > 0,
		filter: filter, where: newRecordTest(filter), swelling: new(atomic.Int64), forCopies: src.NewClaim(), forCompleted: src.NewClaim(),
	}
	if k.newPage != nil {
		m.page = k.newPage()
	}
	if f.Partitions && (k.lends || !isPlainStruct(t)) {
		m.partitions = newPartitions(partitions)
	} else {
		m.filler = newFiller(k.fields, partitions, f.Partitions)
	}
	return m
}

// weigher returns the function that says how much memory is made of a text of some size.
func (m *maker[T]) weigher() func(size int) int64 {
	var copies, added int64 // in its strings, and with its partitions
	if !m.lends {
		copies++
	}
	if m.partitions != nil {
		copies, added = copies+1, int64(m.partitions.size)
	}
	swelling := m.swelling
	return func(size int) int64 { return (int64(size) + added) * (copies + swelling.Load()) }
}

// learnSwelling allows twice what some text has taken, since records differ.
func (m *maker[T]) learnSwelling(size int, spent int64) {
	if spent > 0 && size > 0 {
		m.swelling.Store(2*spent/int64(size) + 1)
	}
}

// newHelper returns a function that makes the records that are plainly good, on any goroutine.
// It stops where they would take more memory than they were weighed at.
func (m *maker[T]) newHelper() func([]inputformat.Piece[T]) {
	if m.skims {
		return func(pieces []inputformat.Piece[T]) {
			for i := range pieces {
				pieces[i].Done = m.isOneRecord(pieces[i].Bytes)
			}
		}
	}
	var completed []byte // of all pieces, since their records may be views
	where := newRecordTest(m.filter)
	var page page[T]
	if m.newPage != nil {
		page = m.newPage()
	}
	return func(pieces []inputformat.Piece[T]) {
		if page != nil {
			page.Reset()
		}
		var room int64
		for i := range pieces {
			room += pieces[i].Weight
			if !m.lends { // the weight includes a copy of the strings, which a decoder does not count against its room
				room -= int64(len(pieces[i].Bytes))
			}
		}
		quick, size := m.borrow(max(room, 0)), 0
		defer m.idle.Put(quick)
		completed = completed[:0]
		for i := range pieces {
			p := &pieces[i]
			text := p.Bytes
			var doubt error
			p.IsUnwanted, doubt = where.rulesOut(text)
			if p.IsUnwanted || doubt != nil || m.onlyObjects && text[0] != '{' {
				continue
			}
			if m.partitions != nil {
				from := len(completed)
				completed = m.partitions.appendWith(completed, text)
				text = slices.Clip(completed[from:])
			}
			size += len(text)
			p.Done = quick.Decode(text, &p.Record) && m.fill(&p.Record, p.Bytes, quick) == nil
			if !p.Done && quick.IsFull() {
				break
			}
			if p.Done && page != nil {
				page.Print(&p.Record, int64(len(text)))
			}
		}
		m.learnSwelling(size, quick.Allow(0))
	}
}

// isOneRecord holds for broken text too, which is left for the split's reader to find.
func (m *maker[T]) isOneRecord(text []byte) bool {
	return !m.mayBeGlued || valueLength(text) == len(text)
}

// errUnwanted stands for what is wrong with a record that does not meet the condition.
var errUnwanted = errors.New("the record is not wanted")

// make returns what is wrong with a record that is bad, or else any error that ends the read.
func (m *maker[T]) make(text []byte, record *T) (bad, err error) {
	if m.skims && m.isOneRecord(text) {
		return nil, nil
	}
	isUnwanted, doubt := m.where.rulesOut(text)
	if isUnwanted {
		return errUnwanted, nil
	}
	if doubt != nil {
		return unfit{doubt}, nil
	}
	if m.unweighed >= weighEvery {
		m.learnSwelling(m.unweighed, m.quick.Allow(math.MaxInt64))
		m.unweighed = 0
	}
	m.unweighed += len(text)
	completed, err := m.prepare(text)
	switch {
	case err != nil:
		return nil, err
	case m.quick.Decode(completed, record):
		if m.page != nil {
			m.page.Reset()
			m.page.Print(record, int64(len(completed)))
		}
		return nil, m.fill(record, text, m.quick)
	case !utf8.Valid(text): // encoding/json would replace the bytes in silence
		return errNotUTF8, nil
	}
	bad = m.exactly(completed, record)
	if bad == nil {
		return nil, m.fill(record, text, nil)
	}
	if len(completed) > len(text) && m.exactly(text, new(T)) == nil {
		return nil, fmt.Errorf("%w: %v cannot take the partitions %q: %s", inputformat.ErrUnsupported, reflect.TypeFor[T](), m.partitions.keys, bad.Error())
	}
	if unmarshal.Valid(text) {
		return unfit{bad}, nil
	}
	return bad, nil
}

// prepare returns the text to decode, and claims the memory for that.
func (m *maker[T]) prepare(text []byte) (_ []byte, err error) {
	if len(text) > largeRecord && !m.lends {
		const copies = 2 // a decoder's buffer doubles until the text fits
		if err := m.forCopies.Reserve(min(copies*int64(len(text)), m.forCopies.MaxScratch())); err != nil {
			return nil, err
		}
	}
	if m.onlyObjects && text[0] != '{' && unmarshal.Valid(text) {
		return nil, errNoObject
	}
	if m.partitions == nil {
		return text, nil
	}
	size := int64(len(text) + m.partitions.size)
	m.completed, err = m.forCompleted.Grow(m.completed[:0], size, size+largeRecord)
	if err != nil {
		return nil, err
	}
	return m.partitions.appendWith(m.completed, text), nil
}

// fill takes the quick decoder that has made the record, or nil.
func (m *maker[T]) fill(record *T, text []byte, by quick[T]) error {
	if m.filler == nil || text[0] != '{' { // such as null
		return nil
	}
	return m.filler.fill(reflect.ValueOf(record), text, func(name string) (had, isSure bool) {
		if by == nil {
			return false, false
		}
		return by.Had(name)
	})
}
