package storetest

import (
	"context"
	"errors"
	"fmt"

	"github.com/inputformat/inputformat"
)

func checkCancellation(ctx context.Context, f *fixture) error {
	data := noise("cancellation", largeSize)
	o, err := f.putAndStat(ctx, "object", data)
	if err != nil {
		return err
	}
	doomed, cancel := context.WithCancel(ctx)
	defer cancel()
	err = f.expectNoWrongBytes(doomed, whole(o), data, func() error {
		cancel()
		return nil
	})
	if err != nil {
		return fmt.Errorf("the open body of %v: %w", whole(o), err)
	}

	_, listErr := f.Store.List(doomed, inputformat.ListRequest{Prefix: f.dir})
	_, emptyErr := f.Store.List(doomed, inputformat.ListRequest{Prefix: f.dir + "none/"})
	_, statErr := f.Store.Stat(doomed, o.URL)
	getErr := f.expectBytes(doomed, whole(o), data)
	for _, call := range []struct {
		name string
		err  error
	}{{"List", listErr}, {"List of nothing", emptyErr}, {"Stat", statErr}, {"Get", getErr}} {
		if call.err == nil {
			return fmt.Errorf("%s succeeds with a context that has ended", call.name)
		}
		if !errors.Is(call.err, context.Canceled) {
			return fmt.Errorf("%s must wrap context.Canceled: %w", call.name, call.err)
		}
	}
	return f.expectReadable(ctx) // other contexts are not affected
}
