package sink

import (
	"context"
	"errors"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/writing"
)

// Once calls fn for each record of the split that r reads, and adds the emitted records to out.
// They are added only once, however often Once is called for that split. Once is for work that
// comes from a queue, which may deliver a message twice. r must come from in's
// [inputformat.Input.Open].
//
// The first call that commits leaves a receipt under the split's ID. A later call finds the
// receipt, reads nothing, and returns the first call's results. So give each such job a destination
// of its own, and keep the receipts for as long as a message may come again.
//
// To stop before a deadline, open r with a context that ends earlier than ctx. Once then uses the time
// that is left to commit the records read so far, and rest holds the other records. Open a new reader
// for rest. If no record was read in time, Once returns r's error.
func Once[In, Out any](ctx context.Context, in *inputformat.Input[In], out *Output[Out], r *inputformat.RecordReader[In], fn Func[In, Out]) (_ Totals, rest inputformat.Split, _ error) {
	split := r.Rest()
	w, err := newWriter(in, out)
	if err != nil {
		return Totals{}, split, err
	}
	defer w.pool.close()
	owner, url := split.ID()+"-", w.dir+receiptsDir+split.ID()
	committed, err := w.findReceipt(ctx, url)
	isOwn := false
	if fault.IsMissing(err) {
		committed, err = commitOnce(ctx, w, out, r, fn)
		isOwn = err == nil
	}
	if err != nil { // another call may have committed meanwhile, and swept this one's files
		if first, findErr := w.findReceipt(ctx, url); findErr == nil {
			committed, err = first, nil
		}
	}
	switch {
	case err != nil:
	case isOwn:
		err = w.publish(ctx, committed.Staged)
	default:
		err = w.republish(ctx, committed.Staged)
	}
	if err != nil {
		return Totals{}, split, err
	}
	w.sweep(ctx, owner, everything)
	if isOwn {
		w.logPublished(ctx, committed.Totals)
	}
	return committed.Totals, committed.Rest, nil
}

func (d *destination) findReceipt(ctx context.Context, url string) (receipt, error) {
	o, err := d.Stat(ctx, url)
	if err != nil {
		return receipt{}, err
	}
	return d.readReceipt(ctx, o)
}

// commitOnce fails with [inputformat.ErrChanged] if the split has a receipt by the end.
func commitOnce[In, Out any](ctx context.Context, w *writer[Out], out *Output[Out], r *inputformat.RecordReader[In], fn Func[In, Out]) (_ receipt, err error) {
	split := r.Rest()
	if err := out.checkConditions(ctx, w.destination); err != nil {
		return receipt{}, err
	}
	a := w.newAttempt(ctx, split.ID()+"-")
	worker, own := w.newWorker(a), receipt{}
	err = take(worker, r, fn)
	isOutOfTime := errors.Is(r.Err(), context.DeadlineExceeded) || errors.Is(r.Err(), context.Canceled)
	own.Rest = r.Rest()
	if err == nil && (!isOutOfTime || own.Rest.ID() == split.ID()) {
		err = r.Err()
	}
	if err == nil {
		own.Staged, own.Totals, err = finish(a, worker)
	}
	if err != nil {
		a.abandon()
		return own, err
	}
	return own, w.writeReceipt(ctx, w.dir+receiptsDir+split.ID(), own)
}

// checkConditions refuses a store on which two attempts could both commit.
func (o *Output[T]) checkConditions(ctx context.Context, d *destination) error {
	if o.heedsConditions.Load() {
		return nil
	}
	heeds, err := d.HeedsConditions(ctx, d.dir+ownDir+"probe")
	o.heedsConditions.Store(heeds)
	if err == nil && !heeds {
		return writing.At(d.dir, errors.New("this store does not heed If-Match and If-None-Match on writes, so two runs could write the same records; "+
			"write to a store that does, or use Incremental with a local state"))
	}
	return err
}
