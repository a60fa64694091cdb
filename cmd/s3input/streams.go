package main

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// grace is how long, in all, a stream may keep the command waiting after a signal.
var grace = 2 * time.Second

var errAbandoned = errors.New("gave up waiting after the signal")

// patience waits for the calls on a stream that no context can interrupt. After
// a signal it runs out, so that the command can still write its rest and end.
type patience struct {
	signalled <-chan struct{}
	waited    time.Duration // since the signal
}

func (p *patience) call(blocking func() (int, error)) (int, error) {
	if p.waited >= grace {
		return 0, errAbandoned
	}
	var n int
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		n, err = blocking()
	}()
	select {
	case <-done:
		return n, err
	case <-p.signalled:
	}
	began := time.Now()
	select {
	case <-done:
		p.waited += time.Since(began)
		return n, err
	case <-time.After(grace - p.waited):
		p.waited = grace
		return 0, errAbandoned
	}
}

// output is standard output or standard error.
type output struct {
	to      io.Writer
	offered int64 // counts the writes

	mu sync.Mutex
	patience
}

func newOutput(ctx context.Context, w io.Writer) *output {
	return &output{to: w, patience: patience{signalled: ctx.Done()}}
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.offered++
	return o.call(func() (int, error) { return o.to.Write(p) })
}

func (o *output) isTerminal() bool {
	file, ok := o.to.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// input is where splits come from.
type input struct {
	from io.Reader
	patience
}

// interruptible gives up on a pipe after a signal, but never on a file.
func interruptible(ctx context.Context, r io.Reader) io.Reader {
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return r
		}
	}
	return &input{from: r, patience: patience{signalled: ctx.Done()}}
}

func (i *input) Read(p []byte) (int, error) {
	return i.call(func() (int, error) { return i.from.Read(p) })
}
