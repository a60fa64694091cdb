// Package sink writes a job's output, so that each record is there exactly once through crashes and retries.
// It is Hadoop's OutputFormat to the InputFormat of the root package.
//
//	in, err := s3input.New(ctx, jsonl.Structs[Event]{Reject: sink.Reject}, "s3://lake/events/")
//	if err != nil {
//		return err
//	}
//	out := sink.New("s3://lake/orders/", toparquet.Format[Order]{}, "day")
//	job := sink.Incremental(in, out, "s3://lake/_state/orders", func(e Event, emit func(Order) error) error {
//		return emit(Order{ID: e.ID, Day: tabular.Date(e.Time.UTC())})
//	})
//	_, err = job.Run(ctx)
//
// There are three ways to run a job. Each first writes its files to a hidden directory, then commits by
// one write that names the files, and then moves the files into view.
//
//	Incremental   adds the output of what is new      commits with the job's state
//	Mirror        replaces the output of all input    commits each split, and publishes at the end
//	Once          adds the output of one split        commits by a receipt, as s3lambda.NewSink does
//
// docs/reference/output.md is the guide.
//
// # Formats
//
// Packages toparquet, tojsonl, tocsv and totext have the formats, and say how each Go type is
// written. The struct that reads a file also writes it. A column takes its name from the field's
// tag for the output's format, or else from another format's tag, or else from the field's name.
// The tag "-" holds only for its own format: a field with json:"-" is still written to Parquet,
// unless it has parquet:"-" too.
//
// In every format with columns:
//
//   - A string that is not UTF-8 is an error.
//   - A [time.Duration] is text, such as "1h30m0s".
//   - An [encoding.TextMarshaler] is written as its text, and a [database/sql/driver.Valuer] as its
//     value.
//   - A pointer, or a type such as [database/sql.NullInt64], is written as its value or as null.
//
// # Memory
//
// Each job, and each call of Once that is under way, takes a fifth of the input's memory budget for
// writing. Data that does not fit waits in one temporary file in TMPDIR, as happens with more than
// a few partitions. That file holds up to about 12 MiB for each partition, and 128 MiB of parts
// that are being uploaded. Under the default budget, a Parquet row group has up to 6 MiB of rows on
// two cores, and 2 MiB on many cores. A larger [inputformat.Tuning.Memory] makes larger row groups.
//
// A record passes through these stages and source files:
//
//	emit ──▶ rows of a worker ──▶ rows of a partition ──▶ blocks of a file ──▶ staged file ──▶ visible file
//	            worker.go             attempt.go           pool.go, file.go          destination.go
package sink

import (
	"sync/atomic"

	"github.com/inputformat/inputformat"
)

// An Output is a directory, and the form in which records of type T are written there. Only Path and Format are needed.
type Output[T any] struct {
	// Path is a directory: s3://bucket/prefix/, or a local path. No character in it is a wildcard.
	Path   string
	Format Format[T]
	// PartitionBy names the columns that become key=value directories, outermost first. The files do not hold those columns.
	PartitionBy []string
	// Compression is by default Snappy for Parquet, and none for text.
	Compression Compression
	// FileSize is the size at which a file is closed and the next is begun: 128 MiB by default, and at most 4 GiB.
	// Each commit also closes its files.
	FileSize int64
	// Store is where the files are written, if Path is a URL. The default is the input's store.
	Store inputformat.WritableStore

	heedsConditions atomic.Bool // the store is known to
}

// New returns an output with default settings, which can be changed before a job runs.
func New[T any](path string, format Format[T], partitionBy ...string) *Output[T] {
	return &Output[T]{Path: path, Format: format, PartitionBy: partitionBy}
}

// A Func turns a record of the input into any number of records of the output. It is called on all
// workers at once, so the output has no order. emit has copied its record by the time it returns.
//
// An error that wraps [ErrBadRecord] makes the input's record a dead letter. Any other error fails the job, as does
// an error of emit that the function ignores. emit fails for a value that the format cannot hold.
type Func[In, Out any] func(record In, emit func(Out) error) error

// Totals count what was committed.
type Totals struct {
	Read     int64 `json:"read"`     // records that the job's function was given
	Written  int64 `json:"written"`  // records that it emitted
	Rejected int64 `json:"rejected"` // dead letters
	Files    int64 `json:"files"`
	Bytes    int64 `json:"bytes"`
}

func (t *Totals) add(more Totals) {
	*t = Totals{t.Read + more.Read, t.Written + more.Written, t.Rejected + more.Rejected, t.Files + more.Files, t.Bytes + more.Bytes}
}
