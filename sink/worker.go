package sink

import (
	"errors"
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/runner"
	"github.com/inputformat/inputformat/sink/internal/column"
	"github.com/inputformat/inputformat/sink/internal/spool"
)

// cacheLine keeps what two workers write for each record so far apart that their cores do not contend for it.
const cacheLine = 64

// A worker takes the records that one goroutine emits. It gathers their rows without a
// lock, and now and then hands all of them over to the attempt's partitions.
type worker[T any] struct {
	*writer[T]
	attempt *attempt
	totals  Totals

	record    T              // the one being emitted
	values    []column.Value // of its partitions
	key       []byte         // of its directory
	byKey     map[string]*gathered
	size      int64         // of all gathered rows
	unsettled *spool.Buffer // dead letters that may be rejected again

	refusal error // why the format has not taken a record that the present call emitted
	err     error // fails the attempt
	_       [cacheLine]byte
}

// gathered are the rows that a worker has for one partition.
type gathered struct {
	partition *partition
	bytes     []byte
	_         [cacheLine]byte
}

func (w *writer[T]) newWorker(a *attempt) *worker[T] {
	n := len(w.partitioning.keys)
	return &worker[T]{
		writer: w, attempt: a, byKey: map[string]*gathered{}, unsettled: w.pool.spool.NewBuffer(),
		values: make([]column.Value, n, n+cacheLine/8), key: make([]byte, 0, cacheLine),
	}
}

// take gives fn the records of a reader, until the reader ends or is paused.
func take[In, Out any](w *worker[Out], r *inputformat.RecordReader[In], fn Func[In, Out]) (err error) {
	defer fault.Recover(&err) // so that the attempt is abandoned
	if err := w.refuseOwnFiles(r.Split()); err != nil {
		return err
	}
	runner.Reader(r).KeepRejects(w)
	defer runner.Reader(r).KeepRejects(nil)
	defer w.Settle(false)
	for emit := w.emit; w.err == nil && r.Next(); w.totals.Read++ {
		if w.unsettled.Len() > 0 {
			w.Settle(true)
		}
		err := fn(r.Record(), emit)
		if err == nil {
			err = w.refusal
		}
		switch {
		case err == nil, w.err != nil:
		case errors.Is(err, ErrBadRecord):
			w.refusal = nil
			w.keepLetter(letterOf(r.Position(), textOf(r.Record()), err))
		case errors.Is(err, inputformat.ErrStop), errors.Is(err, incremental.ErrLeave): // which would commit a part as if it were all
			return fmt.Errorf("the function of a sink cannot end its job by returning %q; cancel the context", err.Error())
		default:
			return &inputformat.Error{URL: r.Position().Object.URL, Offset: r.Position().Anchor, Err: fmt.Errorf("writing a record: %w", err)}
		}
	}
	return w.err
}

func (w *worker[T]) emit(record T) error {
	w.record = record
	if err := w.appendRecord(); err != nil {
		w.refusal = err
		return err
	}
	w.totals.Written++
	return w.err
}

func (w *worker[T]) appendRecord() (err error) {
	if len(w.values) > 0 {
		w.key, err = w.partitioning.appendKey(w.key[:0], w.values, column.Value(&w.record))
	}
	rows := w.byKey[string(w.key)]
	if err == nil && rows == nil {
		rows, err = w.beginRows()
	}
	if err != nil {
		return err
	}
	longer, err := w.encoding.Append(rows.bytes, &w.record)
	if err == nil {
		w.grow(rows, longer)
	}
	return err
}

func (w *worker[T]) beginRows() (*gathered, error) {
	dir, err := w.partitioning.dirOf(w.values)
	if err != nil {
		return nil, err
	}
	return w.gather(string(w.key), dir)
}

// gather makes a place for the rows of a directory.
func (w *worker[T]) gather(key, dir string) (*gathered, error) {
	p, err := w.attempt.partition(dir)
	if err != nil {
		if !errors.Is(err, errLongName) { // so it is no fault of the record
			w.err = err
		}
		return nil, err
	}
	w.byKey[key] = &gathered{partition: p}
	return w.byKey[key], nil
}

// grow replaces some gathered rows with a longer run of them.
func (w *worker[T]) grow(rows *gathered, longer []byte) {
	w.size, rows.bytes = w.size+int64(len(longer)-len(rows.bytes)), longer
	if w.size >= w.pool.gatherSize {
		w.handOver()
	}
}

// handOver keeps the memory only of the partitions that have made good use of it, and not that of a long record.
func (w *worker[T]) handOver() {
	for key, rows := range w.byKey {
		if w.err == nil {
			w.err = w.attempt.add(rows.partition, rows.bytes)
		}
		if len(rows.bytes) <= cap(rows.bytes)/4 || int64(cap(rows.bytes)) > 2*w.pool.gatherSize {
			delete(w.byKey, key)
		}
		rows.bytes = rows.bytes[:0]
	}
	w.size = 0
}

// finish stages all that some workers have taken, none of which is at work.
func finish[T any](a *attempt, workers ...*worker[T]) (staged Staged, totals Totals, _ error) {
	for _, w := range workers {
		w.handOver()
		if w.err != nil {
			return staged, totals, w.err
		}
		totals.add(w.totals)
	}
	staged, err := a.finish()
	totals.Files, totals.Bytes = int64(len(staged.Paths)), a.bytes.Load()
	return staged, totals, err
}
