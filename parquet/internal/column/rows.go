package column

import (
	"bytes"
	"strings"
)

// This file takes whole rows out of a reader's queue.

// Peek returns the first n of the rows that are ready.
func (r *Reader) Peek(n int) Stored {
	r.copyLoans()
	return r.withDictionary(r.front(n))
}

// Pick returns some of the rows that are ready, by their places in the queue. It does not touch the values of the others.
func (r *Reader) Pick(rows []uint32) Stored {
	q, p := &r.queue, &r.picked
	p.empty()
	entry, value, next := 0, 0, 0 // that follow the last row
	for _, row := range rows {
		start, end := int(row), int(row)+1
		if r.leaf.MaxRep > 0 {
			start = entry + indexOfRow(q.Rep[entry:], int(row)-next)
			for end = start + 1; end < q.Len && q.Rep[end] != 0; {
				end++
			}
			p.Rep = append(p.Rep, q.Rep[start:end]...)
		}
		first, values := start, end-start
		if highest := []byte{r.leaf.MaxDef}; r.leaf.MaxDef > 0 {
			first, values = value+bytes.Count(q.Def[entry:start], highest), bytes.Count(q.Def[start:end], highest)
			p.Def = append(p.Def, q.Def[start:end]...)
		}
		entry, value, next, p.Len = end, first+values, int(row)+1, p.Len+end-start
		p.Words, p.Strings, p.Index = appendSpan(p.Words, q.Words, first, value), appendSpan(p.Strings, q.Strings, first, value), appendSpan(p.Index, q.Index, first, value)
	}
	copyStrings(p.Strings)
	return r.withDictionary(*p)
}

// appendSpan appends nothing from a slice that the queue does not use.
func appendSpan[T any](to, from []T, start, end int) []T {
	for i := start; i < min(end, len(from)); i++ {
		to = append(to, from[i])
	}
	return to
}

func (r *Reader) withDictionary(v Stored) Stored {
	if len(v.Index) > 0 {
		v.Words, v.Strings, v.Longest = r.indexed.Words, r.indexed.Strings, r.indexed.Longest
	}
	return v
}

// copyLoans must come before the queue's strings are given out, and before the page is overwritten.
func (r *Reader) copyLoans() {
	if r.hasLoans {
		copyStrings(r.queue.Strings)
		r.hasLoans = false
	}
}

// copyStrings moves strings to one new allocation.
func copyStrings(all []string) {
	if len(all) == 1 { // which Join would not copy
		all[0] = strings.Clone(all[0])
		return
	}
	joined := strings.Join(all, "")
	for i, s := range all {
		all[i], joined = joined[:len(s)], joined[len(s):]
	}
}

// front returns the part of the queue that has its first n rows.
func (r *Reader) front(n int) Stored {
	v := r.queue
	if n == r.starts {
		return v
	}
	v.Len = n
	if r.leaf.MaxRep > 0 {
		v.Len = indexOfRow(v.Rep, n)
		v.Rep = v.Rep[:v.Len]
	}
	values := v.Len
	if r.leaf.MaxDef > 0 {
		v.Def = v.Def[:v.Len]
		values = bytes.Count(v.Def, []byte{r.leaf.MaxDef})
	}
	v.Words, v.Strings, v.Index = v.Words[:min(values, len(v.Words))], v.Strings[:min(values, len(v.Strings))], v.Index[:min(values, len(v.Index))]
	return v
}

// indexOfRow returns the entry at which a row starts.
func indexOfRow(rep []uint8, row int) (i int) {
	for row > 16 { // each entry starts at most one, so this never goes too far
		next := i + row
		i, row = next, row-bytes.Count(rep[i:next], []byte{0})
	}
	for ; rep[i] != 0 || row > 0; i++ {
		if rep[i] == 0 {
			row--
		}
	}
	return i
}

// Drop takes the first n of the rows that are ready out of the queue.
func (r *Reader) Drop(n int) {
	q, gone := &r.queue, r.front(n)
	shift(&q.Def, len(gone.Def))
	shift(&q.Rep, len(gone.Rep))
	shift(&q.Words, len(gone.Words))
	shift(&q.Strings, len(gone.Strings))
	shift(&q.Index, len(gone.Index))
	q.Len, r.row, r.starts, r.size = q.Len-gone.Len, r.row+int64(n), r.starts-n, r.indexedSize(q.Index)
	for _, s := range q.Strings {
		r.size += len(s)
	}
}

func shift[T any](s *[]T, n int) { *s = (*s)[:copy(*s, (*s)[n:])] }
