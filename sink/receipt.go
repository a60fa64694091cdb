package sink

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/writing"
)

const receiptVersion, maxReceipt = 1, 128 << 20

// A receipt commits the files that were made of one split.
type receipt struct {
	Version int `json:"receipt"`
	Totals
	Staged
	// Rest is what the files leave of the split, if anything.
	Rest inputformat.Split `json:"rest,omitzero"`
}

func (d *destination) readReceipt(ctx context.Context, o inputformat.Object) (r receipt, _ error) {
	if o.Size > maxReceipt {
		return r, writing.At(o.URL, fmt.Errorf("%w: it is no receipt of a sink", inputformat.ErrTooLarge))
	}
	data, err := d.Read(ctx, o)
	if err != nil {
		return r, err
	}
	switch err := json.Unmarshal(data, &r); {
	case r.Version > receiptVersion:
		return r, writing.At(o.URL, fmt.Errorf("the receipt has version %d, and this release reads versions up to %d", r.Version, receiptVersion))
	case err != nil || r.Version < 1:
		return r, writing.At(o.URL, fmt.Errorf("%w: it is no receipt of a sink", inputformat.ErrCorrupt))
	}
	return r, writing.At(o.URL, r.validate())
}

// writeReceipt fails with [inputformat.ErrChanged] if there is a receipt at url, which may be this one if an answer was lost.
func (d *destination) writeReceipt(ctx context.Context, url string, r receipt) error {
	r.Version = receiptVersion
	data, err := json.Marshal(r)
	if err == nil {
		_, err = d.Put(ctx, url, append(data, '\n'), "")
	}
	return err
}
