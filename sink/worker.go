package sink

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/internal/runner"
	"github.com/inputformat/inputformat/sink/internal/spool"
)

// A worker takes the records that one goroutine emits. It gathers their rows without a
// lock, and now and then hands all of them over to the attempt's partitions.
type worker[T any] struct {
	*writer[T]
	attempt *attempt
	totals  Totals

	record       T // the one being emitted
	dir, scratch []byte
	byDir        map[string]*gathered
	size         int64         // of all gathered rows
	unsettled    *spool.Buffer // dead letters that may be rejected again

	refusal error // why the format has not taken a record that the present call emitted
	err     error // fails the attempt
}

// gathered are the rows that a worker has for one partition.
type gathered struct {
	partition *partition
	bytes     []byte
}

func (w *writer[T]) newWorker(a *attempt) *worker[T] {
	return &worker[T]{writer: w, attempt: a, byDir: map[string]*gathered{}, unsettled: w.pool.spool.NewBuffer()}
}

// take gives fn the records of a reader, until the reader ends or is paused.
func take[In, Out any](w *worker[Out], r *inputformat.RecordReader[In], fn Func[In, Out]) error {
	runner.Reader(r).KeepRejects(w)
	defer runner.Reader(r).KeepRejects(nil)
	defer w.Settle(false)
	for emit := w.emit; w.err == nil && r.Next(); w.totals.Read++ {
		if w.unsettled.Len() > 0 {
			w.Settle(true)
		}
		err := fn(r.Record(), emit)
		switch err = cmp.Or(err, w.refusal); {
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
	if len(w.partitioning.keys) > 0 {
		w.dir, err = w.partitioning.appendDir(w.dir[:0], &w.scratch, reflect.ValueOf(&w.record).Elem())
		if err != nil {
			return err
		}
	}
	rows, err := w.rowsOf(w.dir)
	if err != nil {
		return err
	}
	longer, err := w.encoding.Append(rows.bytes, &w.record)
	if err == nil {
		w.grow(rows, longer)
	}
	return err
}

func (w *worker[T]) rowsOf(dir []byte) (*gathered, error) {
	if rows := w.byDir[string(dir)]; rows != nil {
		return rows, nil
	}
	p, err := w.attempt.partition(string(dir))
	if err != nil {
		if !errors.Is(err, errLongName) { // so it is no fault of this record
			w.err = err
		}
		return nil, err
	}
	w.byDir[p.dir] = &gathered{partition: p}
	return w.byDir[p.dir], nil
}

// grow replaces some gathered rows with a longer run of them.
func (w *worker[T]) grow(rows *gathered, longer []byte) {
	w.size, rows.bytes = w.size+int64(len(longer)-len(rows.bytes)), longer
	if w.size >= w.pool.gatherSize {
		w.handOver()
	}
}

// handOver keeps the memory only of the partitions that have made good use of it.
func (w *worker[T]) handOver() {
	for dir, rows := range w.byDir {
		if w.err == nil {
			w.err = w.attempt.add(rows.partition, rows.bytes)
		}
		if len(rows.bytes) <= cap(rows.bytes)/4 {
			delete(w.byDir, dir)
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
