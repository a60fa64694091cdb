package s3lambda

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/runner"
)

func (inv *invocation[T, R]) finishArrival(a arrival, payload []byte) error {
	o, err := inv.locate(a)
	if err != nil {
		return err
	}
	split, err := inv.splitOf(o)
	if split.Empty() {
		return err
	}
	return inv.finishNotified(split, payload)
}

// splitOf is empty for an object that the input does not want.
func (inv *invocation[T, R]) splitOf(o inputformat.Object) (inputformat.Split, error) {
	if o.Size == 0 || inv.Keep != nil && !inv.Keep(o) {
		return inputformat.Split{}, nil
	}
	o, isWanted, err := runner.Input(inv.Input).Admit(inv.ctx, o)
	if !isWanted {
		return inputformat.Split{}, err
	}
	return inputformat.Split{Ranges: []inputformat.Range{o.Range(0, o.Size)}}, nil
}

// finishNotified passes over a version that has been replaced, since the new one has an event of its own.
func (inv *invocation[T, R]) finishNotified(split inputformat.Split, payload []byte) error {
	o := split.Ranges[0].Object()
	err := inv.finishSplit(split, payload, true)
	at, _ := errors.AsType[*inputformat.Error](err)
	isGone := errors.Is(err, inputformat.ErrChanged) || errors.Is(err, inputformat.ErrNotFound)
	if !isGone || at == nil || at.URL != o.URL {
		return err
	}
	present, statErr := inv.stat(o.URL, "")
	if statErr != nil || isAlike(present, o) && o.VersionID == "" {
		return err
	}
	inv.report(&inputformat.Error{URL: o.URL, Offset: at.Offset, Err: fmt.Errorf("%w: a later version has taken the place of the event's", inputformat.ErrChanged)})
	return nil
}

func (inv *invocation[T, R]) report(skipped *inputformat.Error) {
	if inv.Input.Skip.Report != nil {
		inv.Input.Skip.Report(skipped)
	} else {
		inv.Input.Settings().Logger.WarnContext(inv.ctx, "skipped", "url", skipped.URL, "reason", skipped.Err)
	}
}

// locate settles which spelling of a key is meant: that of the object which is like the event's,
// and of two such, the one written nearer to the event's time.
func (inv *invocation[T, R]) locate(a arrival) (inputformat.Object, error) {
	if a.decodedURL == "" {
		return a.Object, nil
	}
	raw, decoded := a.Object, a.Object
	decoded.URL = a.decodedURL
	atRaw, rawErr := inv.stat(raw.URL, a.VersionID)
	atDecoded, decodedErr := inv.stat(decoded.URL, a.VersionID)
	if err := errors.Join(rawErr, decodedErr); fault.IsPassing(err) {
		return raw, err
	}
	isDecoded := isAlike(atDecoded, decoded)
	switch {
	case isAlike(atRaw, raw):
		isDecoded = isDecoded && atDecoded.Modified.Sub(a.Modified).Abs() < atRaw.Modified.Sub(a.Modified).Abs()
	case !isDecoded:
		isDecoded = inv.prefers(decoded, raw)
	}
	if isDecoded {
		return decoded, nil
	}
	return raw, nil
}

// prefers chooses between two spellings of which neither can be read, so that the read says why.
func (inv *invocation[T, R]) prefers(o, other inputformat.Object) bool {
	split, _ := inv.splitOf(o)
	otherSplit, _ := inv.splitOf(other)
	if split.Empty() != otherSplit.Empty() {
		return otherSplit.Empty()
	}
	_, err := inv.stat(other.URL, "")
	return err != nil
}

func isAlike(a, b inputformat.Object) bool {
	return a.Size == b.Size && strings.Trim(a.ETag, `"`) == strings.Trim(b.ETag, `"`)
}

// stat describes a version of an object, or the present one if versionID is empty.
func (inv *invocation[T, R]) stat(url, versionID string) (inputformat.Object, error) {
	store := inv.Input.Store
	if versionID != "" {
		store = atVersion{store, versionID}
	}
	return inputformat.Stat(inv.ctx, store, url, inv.Input.Settings())
}

type atVersion struct {
	inputformat.Store
	id string
}

func (v atVersion) Stat(ctx context.Context, url string) (inputformat.Object, error) {
	store, hasVersions := v.Store.(interface {
		StatVersion(ctx context.Context, url, versionID string) (inputformat.Object, error)
	})
	if hasVersions {
		return store.StatVersion(ctx, url, v.id)
	}
	o, err := v.Store.Stat(ctx, url)
	o.VersionID = v.id // so that the read fails, unless that version has this ETag
	return o, err
}
