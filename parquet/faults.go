package parquet

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/parquet/internal/encoding"
)

// ofReading blames the file for an error of no other kind. The record reader puts the
// error of a failed request, or of a cancelled context, in its place.
func ofReading(err error) error {
	switch {
	case err == nil, errors.Is(err, inputformat.ErrUnsupported), errors.Is(err, inputformat.ErrTooLarge), errors.Is(err, inputformat.ErrBadSplit),
		errors.Is(err, inputformat.ErrCorrupt):
		return err
	case errors.Is(err, encoding.ErrUnknown):
		return fmt.Errorf("%w: %w", inputformat.ErrUnsupported, err)
	}
	return fmt.Errorf("%w: as Parquet: %s", inputformat.ErrCorrupt, err.Error())
}

// blameFile, deferred, is [ofReading] for a function's error.
func blameFile(err *error) {
	if v := recover(); v != nil {
		*err = panicked(v)
	} else if *err != io.EOF {
		*err = ofReading(*err)
	}
}

// panicked does not call the file corrupt. The fault is ours or a Scanner's, and a good
// file must not be skipped for it.
func panicked(v any) error { return fmt.Errorf("panic: %v\n\n%s", v, debug.Stack()) }
