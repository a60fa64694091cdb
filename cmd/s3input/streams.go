package main

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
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

// messages is standard error.
type messages struct {
	to io.Writer
	mu sync.Mutex
	patience
}

func (m *messages) Write(p []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.call(func() (int, error) { return m.to.Write(p) })
}

// output is standard output. A goroutine for each write would slow it by a third,
// so what it gives up on is the whole work that writes to it.
type output struct {
	to     io.Writer
	writes int64
	state  atomic.Int32
}

const (
	idle = iota
	writing
	abandoned
)

func (o *output) Write(p []byte) (int, error) {
	if !o.state.CompareAndSwap(idle, writing) {
		return 0, errBlocked
	}
	o.writes++
	n, err := o.to.Write(p)
	if !o.state.CompareAndSwap(writing, idle) {
		return n, errBlocked
	}
	return n, err
}

var errBlocked = errors.New("gave up on the output, which was still blocked after the signal")

// unlessBlocked runs work, and leaves it behind if a write holds it up after a signal.
func (o *output) unlessBlocked(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	var impatient <-chan time.Time
	for signalled := ctx.Done(); ; {
		select {
		case err := <-done:
			return err
		case <-signalled:
			signalled, impatient = nil, time.Tick(grace)
		case <-impatient:
			if o.state.CompareAndSwap(writing, abandoned) {
				return errBlocked
			}
		}
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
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
