package inputformat

import (
	"cmp"
	"errors"
	"io"
	"log/slog"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/inputformat/inputformat/internal/budget"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/fetch"
	"github.com/inputformat/inputformat/internal/memo"
	"github.com/inputformat/inputformat/internal/retry"
)

// An Input is a set of paths in a store, read as records of type T. Only Store, Format and Paths are needed; the zero
// values of the other fields are good defaults.
//
// Set the fields before the first call. From then on an Input is safe for concurrent use, and all its readers share
// one memory budget.
//
// In a job, Filters, OnSubdirectory and OnUncommitted run on the goroutine that lists and plans, not on yours. A
// panic on any goroutine that the library starts becomes the read's error.
type Input[T any] struct {
	Store  Store
	Format Format[T]

	// Paths are exact keys, directories or globs (*, ?, [a-z], {a,b}, **), as
	// URLs or local paths. A directory that matches is read whole. A backslash
	// makes the next character literal; see [Escape].
	Paths []string
	// Manifest, if set, names the objects in place of Paths.
	Manifest Manifest
	// Filters must all accept an object for it to be read.
	Filters []Filter
	// Shallow leaves out the subdirectories of a directory. OnSubdirectory, if set, is called with the URL of each
	// subdirectory that only Shallow leaves out, no later than the next object is yielded.
	Shallow        bool
	OnSubdirectory func(url string)
	// Hidden includes names that start with a dot or an underscore.
	Hidden bool
	// Raw reads every file, whether or not its writer committed it, so the rows may include deleted, repeated or
	// uncommitted ones. See [Input.ListStatus]. Raw also reads the side files that a format would leave out.
	Raw bool
	// OnUncommitted, if set, is called once for each directory that holds uncommitted files. If it returns an error,
	// the listing fails with that error. Its argument is one of three kinds:
	//
	//   - An error that wraps [ErrUnsupported] is a refusal to read the directory. Return nil to read its files
	//     anyway, as under Raw.
	//   - An error that wraps [ErrDenied] warns that the objects of a manifest or an event may belong to a table.
	//     Their bucket cannot be listed, so there is no way to check.
	//   - Any other error says that files are left out. If they are in the directory of a Spark sink, and the listing
	//     has no other file, a refusal follows.
	OnUncommitted func(*Error) error

	// Objects are cut into ranges of max(MinSplitSize, min(MaxSplitSize, SplitSize)) bytes. SplitSize is 32 MiB by
	// default. An object's last range may be up to 1.1 times as long.
	SplitSize, MinSplitSize, MaxSplitSize int64
	// Unpacked gives each small object a split of its own.
	Unpacked bool
	// Shard, if set, limits the plan and all reads of it to one worker's share. ListStatus still yields every object.
	Shard Shard

	Skip Skip
	Tuning

	setUp  sync.Once
	shared *resources
}

// Settings returns the tuning in force, with the defaults filled in. Use its Workers as the length of a slice that is
// indexed by [RecordReader.Worker].
func (in *Input[T]) Settings() Tuning { return in.resources().tuning }

// Stats returns the totals of all work on the input so far.
func (in *Input[T]) Stats() Stats {
	t, store := &in.resources().totals, in.resources().store
	return Stats{
		Listed: t.listed.Load(), LeftOut: t.leftOut.Load(), Objects: t.objects.Load(), Skipped: t.skipped.Load(),
		Records: t.records.Load(), Truncated: t.truncated.Load(), Dropped: t.dropped.Load(),
		Bytes: store.pool.Bytes.Load(), Done: t.done.Load(),
		Lists: t.lists.Load(), Heads: t.heads.Load(), Gets: store.pool.Gets.Load(),
		Retries: store.retrier.Retries.Load(), Hedges: store.retrier.Hedges.Load(),
	}
}

// Snapshots maps each table's URL to the snapshot that the latest listing chose: a version of Delta, or a snapshot id
// of Iceberg. The map is empty if no table was listed.
func (in *Input[T]) Snapshots() map[string]int64 {
	all := map[string]int64{}
	for url, id := range in.resources().snapshots.Range {
		all[url.(string)] = id.(int64)
	}
	return all
}

// Close closes the store, if it can be closed. For S3 that drops idle
// connections, which otherwise time out by themselves.
func (in *Input[T]) Close() error {
	if closer, ok := in.Store.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

// resources are what all listings and readers of one Input share.
type resources struct {
	tuning     Tuning
	store      *retrying
	budget     *budget.Budget
	memo       *memo.Memo
	maxNeed    int64
	totals     totals
	snapshots  sync.Map // a table's URL → int64
	eventGuard atomic.Pointer[eventGuard]
	eventNotes atomic.Pointer[[]string]
	reporting  sync.Mutex // held around Skip.Report
}

func (in *Input[T]) resources() *resources {
	in.setUp.Do(func() { in.shared = newResources(in.Store, in.Tuning) })
	return in.shared
}

func newResources(store Store, t Tuning) *resources {
	if lent, ok := store.(*retrying); ok { // see [Source.Store]
		outer := lent.owner
		return &resources{tuning: outer.tuning, store: lent, budget: outer.budget, memo: outer.memo, maxNeed: outer.maxNeed}
	}
	isMemorySet := t.Memory > 0
	t = t.withDefaults()
	r := &resources{tuning: t, budget: budget.New(t.Memory, t.Workers), maxNeed: defaultMaxNeed}
	if isMemorySet {
		r.maxNeed = r.budget.Share() / 2 * 3
	}
	r.memo = memo.New(r.budget, t.Memory/32)
	retrier := &retry.Retrier{Patience: t.RetryFor, Stall: t.StallTimeout, Logger: t.Logger, Gate: retry.NewGate(t.Requests)}
	r.store = &retrying{once: store, retrier: retrier, pool: fetch.NewPool(retrier, r.budget, t.ChunkSize, t.Workers), totals: &r.totals, owner: r}
	return r
}

// DefaultMemory is the default memory budget.
const DefaultMemory = 256 << 20

// defaultMaxNeed is the default of [Source.MaxNeed]. One page of each column fits in it, even in the widest tables.
const defaultMaxNeed = 2 << 30

// maxConcurrency caps Tuning.Workers and Tuning.Requests.
const maxConcurrency = 10_000

// Tuning sets the resources that reading may use. A field that is not positive
// takes its default.
//
// # Decoding on all cores
//
// Records are decoded, many at a time, on every core that no other split is using. That holds under [Input.Records]
// too, and for a single object that cannot be split. Small objects are opened before their turn, so they are spread
// over the cores as well. To print records on all cores, use tabular.Print, csv.Print or jsonl.Print.
//
// Some work stays on one core: the first records of each range, a record that the budget has no room to copy, and CSV
// whose lines end in a lone CR. So do plain lines and the uncompressed pairs of a SequenceFile, which are cheaper to
// cut than to hand to another core.
//
// Records, positions, errors, rejects and rests are the same on any number of cores, with one exception. When a
// request for a compressed object fails for good, the read may end some records earlier. Its rest is still exact.
//
// Your loop, [Map], [FlatMap] and a format's Reject run in order, on the goroutine that reads. A field's
// UnmarshalJSON, UnmarshalText, UnmarshalCSV or Scan method runs on any goroutine and before the record's turn,
// unless Workers is 1. Such a method should do nothing but convert, because its result may be thrown away. It may be
// called twice for one record, or for a record that proves to be broken. In CSV that has both stray quotes and line
// ends in cells, it may be called on text that proves to be no row.
//
// The short values of neighbouring records share memory, so a value that you keep holds on to at most 1 KiB.
type Tuning struct {
	// Memory is the budget in bytes, 256 MiB by default. Readahead and decoders share half of it, and the other half
	// is for garbage. Under a GOMEMLIMIT of at most 1.5 times the budget, they share three quarters. The library
	// reads that limit and never sets it. The other defaults, and the limits on records and decoder windows, shrink
	// with the budget.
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
	// Logger gets skips and uncommitted files at level Warn. At Info it gets retries, the snapshots
	// of tables, and the runs and commits of jobs. If nil, nothing is logged.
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

// Stats are running totals.
type Stats struct {
	Listed  int64 // objects that listings have yielded
	LeftOut int64 // objects that were listed but hidden, unmatched, filtered out, uncommitted or read by an earlier run
	Objects int64 // objects opened at their start
	Skipped int64 // skips under [Skip]

	Records   int64 // delivered
	Truncated int64 // delivered cut short, as a setting of the format asks
	Dropped   int64 // not delivered, as a setting of the format asks

	Bytes int64 // fetched
	Done  int64 // stored bytes of the ranges that have been read

	Lists, Heads, Gets int64 // requests, with their retries
	Retries            int64 // requests repeated after a fault
	Hedges             int64 // requests repeated for being slow
}

type totals struct {
	listed, leftOut, objects, skipped atomic.Int64
	records, truncated, dropped       atomic.Int64
	done, lists, heads                atomic.Int64
}

// Skip chooses which bad objects a read skips instead of failing. The zero value skips nothing, and no value skips a
// network, permission or cancellation error.
type Skip struct {
	// Corrupt gives up on a range at its first [ErrCorrupt]. The records before
	// the fault have been delivered.
	Corrupt bool
	// Missing skips paths and objects that are not found. A missing bucket is still an error.
	Missing bool
	// Archived skips objects that must be restored before they can be read.
	Archived bool

	// Report is called for each skip, one call at a time. If it is nil, skips are logged to [Tuning.Logger]. They are
	// counted in [Stats] either way.
	Report func(*Error)
}

func (s Skip) covers(err error) bool { return s.coversObject(err) || s.coversData(err) }

func (s Skip) coversData(err error) bool { return s.Corrupt && errors.Is(err, ErrCorrupt) }

func (s Skip) coversObject(err error) bool {
	return s.Missing && fault.IsMissing(err) || s.Archived && errors.Is(err, ErrArchived)
}

// skipper applies a Skip to one listing, scan or lone reader.
type skipper struct {
	Skip
	shared   *resources
	reported []string // the last objects that were skipped whole
}

func (in *Input[T]) newSkipper() *skipper { return &skipper{Skip: in.Skip, shared: in.resources()} }

// skipsAnswer reports whether an error from the store is to be skipped. If so, it also counts and reports the skip.
func (s *skipper) skipsAnswer(err error) bool {
	if s.coversObject(err) {
		s.report(err, true)
		return true
	}
	return s.skipsData(err)
}

// skipsData is skipsAnswer for an error from a format. Only Skip.Corrupt applies: the object itself was found, so an
// ErrNotFound from its format is about something else.
func (s *skipper) skipsData(err error) bool {
	skips := s.coversData(err)
	if skips {
		s.report(err, false)
	}
	return skips
}

func (s *skipper) report(err error, isWholeObject bool) {
	located, _ := errors.AsType[*Error](err) // every caller has located it
	s.shared.reporting.Lock()
	defer s.shared.reporting.Unlock()
	if isWholeObject { // each of its ranges meets the same error
		if slices.Contains(s.reported, located.URL) {
			return
		}
		s.reported = append(s.reported[max(0, len(s.reported)-s.shared.tuning.Workers):], located.URL)
	}
	s.shared.totals.skipped.Add(1)
	if s.Report != nil {
		s.Report(located)
	} else {
		s.shared.tuning.Logger.Warn("skipped", "url", located.URL, "reason", located.Err)
	}
}
