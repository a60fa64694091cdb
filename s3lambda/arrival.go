package s3lambda

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/fault"
)

// finishArrival passes over a version that has been replaced, since the new one has an event of its own.
func (inv *invocation[T, R]) finishArrival(a arrival, payload []byte) error {
	o, err := inv.locate(a)
	if err != nil {
		return err
	}
	err = inv.finishObject(o, payload)
	at, _ := errors.AsType[*inputformat.Error](err)
	isGone := errors.Is(err, inputformat.ErrChanged) || errors.Is(err, inputformat.ErrNotFound)
	if !isGone || at == nil || at.URL != o.URL {
		return err
	}
	present, statErr := inv.stat(o.URL, "")
	if statErr != nil || isAlike(present, o) && o.VersionID == "" {
		return err
	}
	skipped := &inputformat.Error{URL: o.URL, Offset: at.Offset, Err: fmt.Errorf("%w: a later version has taken the place of the event's", inputformat.ErrChanged)}
	if inv.Input.Skip.Report != nil {
		inv.Input.Skip.Report(skipped)
	} else {
		inv.Input.Settings().Logger.WarnContext(inv.ctx, "skipped", "url", skipped.URL, "reason", skipped.Err)
	}
	return nil
}

// finishObject reads an object, if the input wants it.
func (inv *invocation[T, R]) finishObject(o inputformat.Object, payload []byte) error {
	if o.Size == 0 || inv.Keep != nil && !inv.Keep(o) {
		return nil
	}
	o, isWanted, err := inv.Input.Admit(inv.ctx, o)
	if !isWanted {
		return err
	}
	return inv.finishSplit(inputformat.Split{Ranges: []inputformat.Range{o.Range(0, o.Size)}}, payload)
}

// locate settles which spelling of a key is meant: that of the object which is like the event's. Of
// two such, it is the one written nearer to the event's time, and of none, one that exists.
func (inv *invocation[T, R]) locate(a arrival) (inputformat.Object, error) {
	if a.decodedURL == "" {
		return a.Object, nil
	}
	raw, rawErr := inv.stat(a.URL, a.VersionID)
	decoded, decodedErr := inv.stat(a.decodedURL, a.VersionID)
	if err := errors.Join(rawErr, decodedErr); fault.IsPassing(err) {
		return a.Object, err
	}
	isDecoded := isAlike(decoded, a.Object)
	switch {
	case isAlike(raw, a.Object):
		isDecoded = isDecoded && decoded.Modified.Sub(a.Modified).Abs() < raw.Modified.Sub(a.Modified).Abs()
	case !isDecoded && rawErr != nil:
		_, err := inv.stat(a.decodedURL, "")
		isDecoded = err == nil
	}
	if isDecoded {
		a.URL = a.decodedURL
	}
	return a.Object, nil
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
