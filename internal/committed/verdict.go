package committed

import (
	"context"
	"fmt"
	"strings"

	"github.com/inputformat/inputformat/internal/fault"
)

// A record says which files are committed, by their paths within a directory.
type record interface {
	has(path string) bool
	// hasAllThrough reports whether it is sure to have all that sort up to a path.
	hasAllThrough(path string) bool
}

// A Verdict is what a sign means for the files in its directory. Without a
// record, they are refused.
type Verdict struct {
	Sign

	record  record
	readLog func(context.Context) (record, error) // if the record is still to be read
	cause   error                                 // why there is no record, though there might be
	failure error                                 // of a request, so that nothing is known
}

// settle takes the outcome of reading the record.
func (v *Verdict) settle(ctx context.Context, r record, err error) {
	v.readLog = nil
	switch {
	case err == nil:
		v.record = r
	case fault.IsPassing(err) || ctx.Err() != nil:
		v.failure = err
	default:
		v.cause = fmt.Errorf("cannot be read (%w)", err)
	}
}

// table returns the directory that the verdict is reported on. Hive has its markers in each partition.
func (v *Verdict) table() string {
	if v.Kind == Hive {
		return abovePartitions(v.Dir)
	}
	return v.Dir
}

// covers reports whether the verdict is about the file at a path within its directory.
func (v *Verdict) covers(path string) bool {
	isDirect := !strings.Contains(path, "/")
	switch v.Kind {
	case Delta:
		return !isHidden(path) || strings.HasPrefix(path, "_change_data/")
	case Iceberg:
		return !isHidden(path) && !strings.HasPrefix(path, icebergLog)
	case Hive:
		return !isHidden(path) && (isDirect || looksTransactional(path))
	case Databricks:
		return !isHidden(path) && isDirect
	}
	return !isHidden(path)
}

// isHidden reports whether writers take a path for something other than data.
func isHidden(path string) bool {
	for name := range strings.SplitAfterSeq(path, "/") {
		isPartition := strings.Contains(name, "=") && strings.HasSuffix(name, "/")
		if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !isPartition {
			return true
		}
	}
	return false
}

// explain says why files are refused, or else why some are left out.
func (v *Verdict) explain() error {
	var writer string
	switch v.Kind {
	case Hive:
		return fmt.Errorf("this is a transactional Hive table (it has %s), and only the metastore knows which transactions committed; have Hive export its rows", v.Marker)
	case Hudi:
		return fmt.Errorf("this is a Hudi table (it has %s), whose files include deleted rows; read it with an engine that knows its log, or have one export its rows", v.Marker)
	case Sink:
		writer = "Spark's streaming sink wrote here, and its log " + sinkLog
	case Databricks:
		writer = "Databricks wrote here, and its record in _started_ and _committed_ files"
	default:
		table := map[Kind]string{Delta: "a Delta", Iceberg: "an Iceberg"}[v.Kind]
		return fmt.Errorf("this is %s table (it has %s), whose files include deleted rows; to read it, give it as a path of its own, to a format that reads tables", table, v.Marker)
	}
	if v.cause != nil {
		return fmt.Errorf("%s %w", writer, v.cause)
	}
	return fmt.Errorf("%s shows that some files are not committed data; those are left out", writer)
}
