// Package parser makes a format of any function that reads records from an [io.Reader]:
//
//	format := parser.New("numbers", func(_ inputformat.Object, r io.Reader) iter.Seq2[int, error] {
//		return func(yield func(int, error) bool) {
//			for {
//				var n int
//				_, err := fmt.Fscan(r, &n)
//				if err == io.EOF || !yield(n, err) {
//					return
//				}
//			}
//		}
//	})
//
// The function gets each object whole and decompressed. Failed requests are retried without its knowledge, and several objects are
// read at once. An object is never split, so a large object is parsed on a single core. To split objects, write an [inputformat.Format].
//
// examples/recipes has recipes for the elements of XML, and for whole files as records.
package parser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
)

// A Format reads each object with a function.
type Format[T any] struct {
	// Name identifies Parse in checkpoints. Change the name whenever a change to Parse changes its records, so that
	// old checkpoints are refused.
	Name string

	// Parse yields the records of one object, which are the caller's to keep. It is not called for an empty object.
	//
	// To resume from a checkpoint, Parse is run again from the object's start, and the records that were already
	// delivered are skipped. So the records must depend only on the object's URL and bytes.
	//
	// The first error that Parse yields ends the object. That error is [inputformat.ErrCorrupt], unless it wraps
	// ErrUnsupported, ErrTooLarge or a context's error. An error from r fails the read even if Parse does not yield
	// it.
	Parse func(o inputformat.Object, r io.Reader) iter.Seq2[T, error]

	// Codecs decompress the objects. Force [codec.None] to get the bytes as they are stored.
	Codecs codec.Set
}

// New returns a format that reads each object with parse. See [Format.Name] and [Format.Parse].
func New[T any](name string, parse func(inputformat.Object, io.Reader) iter.Seq2[T, error]) Format[T] {
	return Format[T]{Name: name, Parse: parse}
}

// Layout implements [inputformat.Format].
func (f Format[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	return inputformat.Layout{Access: inputformat.Whole, Settings: fmt.Sprintf("parser=%q codec=%s", f.Name, f.Codecs.Detect(o.URL, head))}
}

// Open implements [inputformat.Format].
func (f Format[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	if f.Parse == nil {
		return nil, errors.New("the parser.Format has no Parse")
	}
	bytes, err := f.Codecs.Decompress(src, src.Reader())
	if err != nil {
		return nil, err
	}
	return &decoder[T]{parse: f.Parse, object: src.Object, input: watched{ReadCloser: bytes}}, nil
}

type decoder[T any] struct {
	parse  func(inputformat.Object, io.Reader) iter.Seq2[T, error]
	object inputformat.Object
	input  watched

	next func() (T, error, bool) // nil until the first record is asked for
	stop func()
}

func (d *decoder[T]) Next(record *T) (_ int64, err error) {
	if d.next == nil {
		d.next, d.stop = iter.Pull2(d.parse(d.object, &d.input))
	}
	var isFound bool
	*record, err, isFound = d.next()
	switch {
	case d.input.err != nil: // so a record may be cut short, as the last line of a [bufio.Scanner] is
		return -1, d.input.err
	case !isFound:
		return 0, d.input.finish()
	case err != nil:
		return -1, blame(err)
	}
	return 0, nil
}

func (d *decoder[T]) Close() error {
	if d.stop != nil {
		d.stop()
	}
	return d.input.Close()
}

// blame makes an error of the parser [inputformat.ErrCorrupt], unless it is known to be something else.
func blame(err error) error {
	kinds := []error{inputformat.ErrCorrupt, inputformat.ErrUnsupported, inputformat.ErrTooLarge, context.Canceled, context.DeadlineExceeded}
	if slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) }) {
		return err
	}
	return fmt.Errorf("%w: %w", inputformat.ErrCorrupt, err)
}

// watched remembers the error that a parser was given.
type watched struct {
	io.ReadCloser
	err error
}

func (w *watched) Read(p []byte) (int, error) {
	n, err := w.ReadCloser.Read(p)
	if err != io.EOF {
		w.err = cmp.Or(w.err, err)
	}
	return n, err
}

// finish returns io.EOF. It first reads on a little, since a parser that stops at a closing tag has not reached gzip's checksum.
func (w *watched) finish() error {
	const little = 64 << 10
	_, _ = io.CopyN(io.Discard, w, little) // any error is in w.err
	return cmp.Or(w.err, io.EOF)
}
