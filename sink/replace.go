package sink

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/writing"
)

const successName = "_SUCCESS"

// A claim is a small file by which the latest run of a mirror is known. It also shows that _SUCCESS is a mirror's.
type claim struct {
	url, etag   string
	ownsSuccess bool
}

func (m *mirror) claimURL(s inputformat.Shard) string {
	return fmt.Sprintf("%s%s%s%d-%d", m.dir, ownDir, mirrorPrefix, s.Count, s.Index)
}

// claim takes the destination over, so that an earlier run which is still at work will fail.
func (m *mirror) claim(ctx context.Context) (unlock func() error, err error) {
	whole := inputformat.Shard{Count: 1}
	m.claimed.url = m.claimURL(m.shard)
	m.claimed.ownsSuccess, err = m.exists(ctx, m.claimURL(whole))
	if err == nil && m.shard == whole && !m.claimed.ownsSuccess {
		err = m.refuseOthersSuccess(ctx)
	}
	if err != nil {
		return nil, err
	}
	unlock, err = writing.Lock(m.claimed.url)
	if err != nil {
		return nil, writing.At(m.claimed.url, err)
	}
	earlier, err := m.Stat(ctx, m.claimed.url)
	m.claimed.etag = earlier.ETag
	if err == nil || fault.IsMissing(err) {
		err = m.renewClaim(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, unlock())
	}
	return unlock, nil
}

func (m *mirror) refuseOthersSuccess(ctx context.Context) error {
	isThere, err := m.exists(ctx, m.dir+successName)
	if isThere {
		return writing.At(m.dir, fmt.Errorf("another program has left its %s here, and a mirror would replace that file; choose another destination, or empty this one", successName))
	}
	return err
}

// renewClaim fails with ErrConflict if another run has taken the destination over.
func (m *mirror) renewClaim(ctx context.Context) error {
	token := []byte(rand.Text())
	etag, err := m.Put(ctx, m.claimed.url, token, m.claimed.etag)
	if errors.Is(err, inputformat.ErrChanged) {
		etag, err = m.recognise(ctx, token)
	}
	if err == nil {
		m.claimed.etag = etag
	}
	return err
}

// recognise returns the claim's ETag if the claim holds some token, as it does after a write whose answer was lost.
func (m *mirror) recognise(ctx context.Context, token []byte) (etag string, _ error) {
	var present []byte
	o, err := m.Stat(ctx, m.claimed.url)
	if err == nil {
		present, err = m.Read(ctx, o)
	}
	if !fault.IsPassing(err) && ctx.Err() == nil && !bytes.Equal(present, token) {
		return "", writing.At(m.claimed.url, writing.ErrConflict)
	}
	return o.ETag, err
}

// replace puts the output of this run in the place of the earlier output. The old files go first, so no reader sees a record twice.
func (m *mirror) replace(ctx context.Context) (totals Totals, _ error) {
	all, isLive := slices.Concat(m.kept, m.fresh), map[string]bool{}
	var urls []string
	for _, r := range all {
		totals.add(r.Totals)
		isLive[r.Attempt] = true
		for _, name := range r.Paths {
			if !strings.HasPrefix(name, rejectsDir) {
				urls = append(urls, m.dir+name+"\n")
			}
		}
	}
	slices.Sort(urls)
	stale := slices.DeleteFunc(m.earlier, func(r receipt) bool { return isLive[r.Attempt] })
	if err := m.renewClaim(ctx); err != nil {
		return Totals{}, err
	}
	err := m.swap(ctx, stale, urls)
	if conflict := m.renewClaim(ctx); errors.Is(conflict, writing.ErrConflict) {
		return Totals{}, fmt.Errorf("%w; the two may have deleted each other's files, so run the job once more", conflict)
	} else if err := cmp.Or(err, conflict); err != nil {
		return Totals{}, err
	}
	m.logPublished(ctx, totals)
	return totals, nil
}

func (m *mirror) swap(ctx context.Context, stale []receipt, urls []string) error {
	if m.claimed.ownsSuccess {
		if err := m.Delete(ctx, m.dir+successName); err != nil {
			return err
		}
	}
	for _, step := range []struct {
		receipts []receipt
		do       func(context.Context, Staged) error
	}{{stale, m.withdraw}, {m.kept, m.republish}, {m.fresh, m.publish}} {
		err := m.each(ctx, len(step.receipts), func(ctx context.Context, i int) error { return step.do(ctx, step.receipts[i].Staged) })
		if err != nil {
			return err
		}
	}
	// If the claim holds after the sweep's listing, then nothing in that listing is a later run's.
	renew := sync.OnceValue(func() error { return m.renewClaim(ctx) })
	m.sweep(ctx, mirrorPrefix, func(rest string) bool { return m.replaces(rest) && renew() == nil })
	if err := renew(); err != nil || m.shard.Count > 1 {
		return err
	}
	return m.writeWhole(ctx, m.dir+successName, []byte(strings.Join(urls, "")))
}

// withdraw deletes the files of a receipt, and then the receipt. It deletes a staged file first, so that no run can still publish it.
func (m *mirror) withdraw(ctx context.Context, s Staged) error {
	err := m.each(ctx, len(s.Paths), func(ctx context.Context, i int) error {
		if err := m.Delete(ctx, m.stagedURL(s.Attempt, i)); err != nil {
			return err
		}
		return m.Delete(ctx, m.dir+s.Paths[i])
	})
	if err != nil {
		return err
	}
	return m.Delete(ctx, m.dir+receiptsDir+s.Attempt)
}
