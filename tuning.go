package inputformat

import (
	"cmp"
	"log/slog"
	"runtime"
	"time"
)

// DefaultMemory is the default memory budget.
const DefaultMemory = 256 << 20

// maxConcurrency is what a larger number of workers or requests is taken for.
const maxConcurrency = 10_000

// Tuning sets the resources that reading may use. A field that is not positive
// takes its default.
type Tuning struct {
	// Memory is the budget in bytes, 256 MiB by default. Readahead takes up to
	// three quarters of it. The other defaults, and the limits on records and
	// decoder windows, shrink with it.
	Memory int64
	// Workers is how many goroutines decode. The default is GOMAXPROCS, but at
	// most one for each 16 MiB of Memory.
	Workers int
	// Requests is the most requests in flight, 160 by default: at 30 ms each,
	// that is the rate S3 promises for one prefix.
	Requests int
	// ChunkSize is the most bytes that one request asks for, 5 MiB by default.
	ChunkSize int64
	// StallTimeout is how long a request may be silent, 8 s by default.
	StallTimeout time.Duration
	// RetryFor is how long a request is retried without progress, 1 minute by default.
	RetryFor time.Duration
	// Logger gets retries at level Debug and skips at Warn. If nil, nothing is logged.
	Logger *slog.Logger
}

func (t Tuning) withDefaults() Tuning {
	t.Memory = orDefault(t.Memory, DefaultMemory)
	t.Workers = orDefault(t.Workers, int(clamp(t.Memory/(16<<20), 1, int64(runtime.GOMAXPROCS(0)))))
	t.Requests = orDefault(t.Requests, int(clamp(t.Memory/(1<<20), 8, 160)))
	t.Workers, t.Requests = min(t.Workers, maxConcurrency), min(t.Requests, maxConcurrency)
	t.ChunkSize = orDefault(t.ChunkSize, clamp(t.Memory/32, 64<<10, 5<<20))
	t.StallTimeout = orDefault(t.StallTimeout, 8*time.Second)
	t.RetryFor = orDefault(t.RetryFor, time.Minute)
	t.Logger = cmp.Or(t.Logger, slog.New(slog.DiscardHandler))
	return t
}

func orDefault[N ~int | ~int64](n, fallback N) N {
	if n > 0 {
		return n
	}
	return fallback
}

func clamp(n, least, most int64) int64 { return max(least, min(n, most)) }
