package table

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/inputformat/inputformat"
)

// So much of a table's metadata is fetched ahead at once.
const maxOpenObjects, maxOpenBytes = 128, 16 << 20

// A Lake is the way to a table's files, within the budget of an input.
type Lake struct {
	inputformat.Store // see [inputformat.Source.Store]
	Memory            int64
}

func lakeOf(src *inputformat.Source) Lake {
	in := inputformat.Input[struct{}]{Store: src.Store()}
	return Lake{in.Store, in.Settings().Memory}
}

// Read yields the records of some objects in order.
func Read[T any](ctx context.Context, lake Lake, format inputformat.Format[T], objects ...inputformat.Object) iter.Seq2[inputformat.Located[T], error] {
	return func(yield func(inputformat.Located[T], error) bool) {
		in := &inputformat.Input[T]{Store: lake.Store, Format: format}
		for goesOn, left := true, objects; goesOn && len(left) > 0; {
			var split inputformat.Split
			for size := int64(0); len(left) > 0 && len(split.Ranges) < maxOpenObjects && size < min(maxOpenBytes, lake.Memory/16); left = left[1:] {
				split.Ranges, size = append(split.Ranges, left[0].Range(0, left[0].Size)), size+left[0].Size
			}
			goesOn = readSplit(ctx, in, split, yield)
		}
	}
}

func readSplit[T any](ctx context.Context, in *inputformat.Input[T], split inputformat.Split, yield func(inputformat.Located[T], error) bool) bool {
	r, err := in.Open(ctx, split)
	if err == nil {
		defer r.Close()
		for r.Next() {
			if !yield(inputformat.Located[T]{Record: r.Record(), Position: r.Position()}, nil) {
				return false
			}
		}
		err = r.Err()
	}
	if err != nil {
		yield(inputformat.Located[T]{}, withoutAdvice(err))
	}
	return err == nil
}

// withoutAdvice drops the remedies of a format that only the table has chosen, and so nobody can set.
func withoutAdvice(err error) error {
	at, isLocated := errors.AsType[*inputformat.Error](err)
	remedies := inputformat.Remedies(err)
	if !isLocated || len(remedies) == 0 || remedies[0].Field == "Memory" {
		return err
	}
	for _, kind := range []error{inputformat.ErrCorrupt, inputformat.ErrUnsupported, inputformat.ErrTooLarge} {
		if errors.Is(err, kind) {
			cause, _, _ := strings.Cut(strings.TrimPrefix(at.Err.Error(), kind.Error()+": "), "; ")
			return &inputformat.Error{URL: at.URL, Offset: at.Offset, Err: fmt.Errorf("%w: %s", kind, cause)}
		}
	}
	return err
}

// At gives an error the place of a file, unless it has one.
func At(url string, err error) error {
	if err == nil || errors.As(err, new(*inputformat.Error)) {
		return err
	}
	return &inputformat.Error{URL: url, Offset: -1, Err: err}
}

// TooLarge returns the error for metadata, such as "the commits", that needs more bytes than [Lake.Room].
// The room is a quarter of the memory budget, so the error advises a budget of four times the need.
func (l Lake) TooLarge(what string, need int64) error { return tooLarge(what, l.Room(), 4*need) }

func tooLarge(what string, limit, enough int64) error {
	err := fmt.Errorf("%w: %s take more than the %d bytes that the memory budget allows", inputformat.ErrTooLarge, what, limit)
	return inputformat.Advise(err, inputformat.RaiseMemory(enough))
}

// Room is what planning may hold of a table's metadata.
func (l Lake) Room() int64 { return l.Memory / 4 }
