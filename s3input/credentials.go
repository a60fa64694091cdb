package s3input

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
)

const (
	// renewalWait is how long requests wait for new credentials before they go on with the old.
	renewalWait = time.Second
	// renewalPause is the least time between two renewals of credentials that still work.
	renewalPause = 10 * time.Second
)

var errNoCredentials = errors.New("no credentials")

// A keeper goes on with the last credentials while their renewal fails or hangs.
// A cache calls them expired some minutes early, and hides how many, so they are
// used until the server rejects them.
type keeper struct {
	cache *aws.CredentialsCache

	mu          sync.Mutex
	held        aws.Credentials // zero at first, and once rejected
	rejections  int
	waitOver    <-chan struct{} // of the latest renewal
	nextRenewal time.Time
}

// keep puts a keeper before a cache. Any other provider may answer each caller
// differently, so what it gave one is not kept for the next.
func keep(provider aws.CredentialsProvider) aws.CredentialsProvider {
	if cache, ok := provider.(*aws.CredentialsCache); ok {
		return &keeper{cache: cache}
	}
	return provider
}

// Retrieve implements [aws.CredentialsProvider].
func (k *keeper) Retrieve(ctx context.Context) (aws.Credentials, error) {
	held, _ := k.state()
	if !held.Expired() {
		return k.fetch(ctx)
	}
	select {
	case <-k.renew(ctx):
	case <-ctx.Done():
		return aws.Credentials{}, ctx.Err()
	}
	held, _ = k.state()
	if held.HasKeys() {
		return held, nil
	}
	return k.fetch(ctx)
}

func (k *keeper) state() (held aws.Credentials, rejections int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.held, k.rejections
}

// fetch asks the cache, and falls back on what is held.
func (k *keeper) fetch(ctx context.Context) (aws.Credentials, error) {
	_, rejectionsBefore := k.state()
	fresh, err := k.cache.Retrieve(ctx)

	k.mu.Lock()
	defer k.mu.Unlock()
	switch {
	case err != nil && k.held.HasKeys():
		return k.held, nil
	case err == nil && k.rejections == rejectionsBefore: // or they may be the rejected ones
		k.held = fresh
	}
	return fresh, err
}

// renew starts a renewal if one is due. The channel closes when it is not worth waiting for.
func (k *keeper) renew(ctx context.Context) <-chan struct{} {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Now().Before(k.nextRenewal) {
		return k.waitOver
	}
	ctx = context.WithoutCancel(ctx) // it serves later requests too
	wait, endWait := context.WithTimeout(ctx, renewalWait)
	k.waitOver, k.nextRenewal = wait.Done(), time.Now().Add(renewalPause)
	go func() {
		defer endWait()
		ctx, cancel := context.WithTimeout(ctx, renewalPause)
		defer cancel()
		_, _ = k.fetch(ctx) // a failure shows once the old ones are rejected
	}()
	return k.waitOver
}

// reject drops credentials that the server has refused. Of many requests that
// fail together, only the first causes a renewal.
func (k *keeper) reject(refused aws.Credentials) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.held.AccessKeyID != refused.AccessKeyID || k.held.SessionToken != refused.SessionToken {
		return
	}
	k.held = aws.Credentials{}
	k.rejections++
	k.cache.Invalidate()
}

// hasServed reports whether the source, which now fails, once gave credentials.
func (k *keeper) hasServed() bool {
	if k == nil {
		return false
	}
	_, rejections := k.state()
	return rejections > 0
}

// isStale reports whether new credentials might be accepted.
func (f failure) isStale() bool {
	switch f.code() {
	case "ExpiredToken", "ExpiredTokenException", "TokenRefreshRequired":
		return true
	case "InvalidAccessKeyId", "InvalidToken", "InvalidTokenId": // some stores just forget what has expired
		return f.signedWith.CanExpire
	}
	return false
}
