package jsonl

import (
	"errors"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/jsonl/internal/unmarshal"
	"github.com/inputformat/inputformat/text"
)

// lineFramer frames the shape Lines.
type lineFramer struct {
	text.Decoder
	batch batch
	line  text.View
	at    int64 // the line's anchor

	// refusesOpeners is set if bad lines are rejected, and it is only a guess that records are lines.
	refusesOpeners bool
	isAhead        bool // line and at are those of the next line
	aheadErr       error
}

func (l *lineFramer) nextLine() (err error) {
	if l.isAhead {
		l.isAhead = false
		return l.aheadErr
	}
	l.at, err = l.Next(&l.line)
	return err
}

// checkOpener fails for a line of just { or [ that may start a pretty-printed value, whose further lines could pass
// for records. A brace that the end or another record follows cannot, and so is only a record that was cut short.
func (l *lineFramer) checkOpener(frame *inputformat.Frame) error {
	if string(frame.Bytes) == "{" {
		frame.Bytes = []byte("{") // since the line is about to be overwritten
		l.ReadOn()
		var next []byte
		var err error
		for len(next) == 0 && err == nil {
			err = l.nextLine()
			next = trimSpace(l.line.Bytes)
		}
		l.isAhead, l.aheadErr = true, err
		if err != nil || next[0] == '{' {
			return nil
		}
	}
	return inputformat.Advise(errSpansLines(frame.Bytes), shapeIf("to reject each such line", Lines))
}

func (l *lineFramer) next(frame *inputformat.Frame) (err error) {
	record := l.batch.next()
	for len(record) == 0 && err == nil {
		err = l.nextLine()
		if err == nil {
			record, err = l.batch.open(trimSpace(l.line.Bytes))
		}
	}
	if err != nil && errors.Is(err, inputformat.ErrTooLarge) {
		err = inputformat.Advise(err, shapeIf("if it is an array of the records", Array), shapeIf("if records are glued together on it", Concatenated))
	}
	frame.Bytes, frame.Anchor, frame.Offset = record, l.at, l.line.Offset
	if err == nil && len(record) == 1 && l.refusesOpeners && (record[0] == '{' || record[0] == '[') {
		return l.checkOpener(frame)
	}
	return err
}

// A batch is an array of objects on a line, each of which is a record.
type batch struct {
	findTop func() (top, error) // may cost a request, so it is asked only about an array
	rest    []byte
}

// open returns the first record of a value, which is the value itself unless that is a
// batch. An empty batch has none.
func (b *batch) open(value []byte) ([]byte, error) {
	if len(value) == 0 || value[0] != '[' {
		return value, nil
	}
	top, err := b.findTop()
	if err != nil || !top.mayBatch || !unmarshal.Valid(value) {
		return value, err
	}
	for element, rest := cutItem(value[1:]); element != nil; element, rest = cutItem(rest) {
		if element[0] != '{' && (!top.hasBatches || string(element) != "null") {
			return value, nil
		}
	}
	b.rest = value[1:]
	return b.next(), nil
}

// next returns nothing after the last record.
func (b *batch) next() (record []byte) {
	if len(b.rest) > 0 {
		record, b.rest = cutItem(b.rest)
	}
	return record
}

// glued is a line of several values, from a producer that leaves out a line end now and then.
type glued struct {
	batch batch
	line  inputformat.Frame // what is left of it
}

// open reports whether the line is nothing but sound objects and arrays, and more than one.
func (g *glued) open(line inputformat.Frame) bool {
	count := 0
	for rest := line.Bytes; len(rest) > 0; count++ {
		if rest[0] != '{' && rest[0] != '[' {
			return false
		}
		n := valueLength(rest)
		if !unmarshal.Valid(rest[:n]) {
			return false
		}
		rest = skipSpace(rest[n:])
	}
	if count > 1 {
		g.line = line
	}
	return count > 1
}

func (g *glued) hasMore() bool { return len(g.line.Bytes) > 0 || len(g.batch.rest) > 0 }

// next returns a frame of no bytes where the line has only an empty batch.
func (g *glued) next() (frame inputformat.Frame, err error) {
	frame = g.line
	if len(g.batch.rest) > 0 {
		frame.Bytes = g.batch.next()
		return frame, nil
	}
	n := valueLength(frame.Bytes)
	g.line.Bytes = skipSpace(frame.Bytes[n:])
	frame.Bytes, err = g.batch.open(frame.Bytes[:n:n])
	return frame, err
}
