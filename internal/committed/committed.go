// Package committed limits a listing to the files that their writers committed.
//
// Some writers leave other files too, and a marker beside them:
//
//	_spark_metadata/        Spark's streaming sink    its log names the files to read
//	_started_, _committed_  Databricks                they name the files to leave out
//	_delta_log/, metadata/  Delta, Iceberg            refused, unless it is read as a table
//	.hoodie/, base_, delta_ Hudi, Hive                refused
//
// A marker that was found is a [Sign]. Most markers show in the listing's own pages, and a [Prober] looks for the
// others. The prober also turns a sign into a [Verdict], which the listing queues before the files of that directory.
// A [Sieve] then applies the verdicts to the files:
//
//	keys, probes ──▶ signs ──▶ verdicts ──▶ files kept, left out or refused
//
// Files that come without a listing pass a [Guard], which only refuses the files of tables.
//
// # The search for markers
//
// Package listing decides which directories to probe. These are the LIST requests that each directory costs:
//
//   - A path's own directory: up to 3, made beside the first page. That is for the first path. Under package auto it
//     is for the other paths too, except partitions and parts of a date. If the requests find a table, the first page
//     is dropped.
//   - Each directory above a path: 1, shared between paths. A few more if it has over 1,000 entries or a metadata/.
//   - A directory that a glob does not list whole, such as the * in t/*/x/: the same.
//   - A directory below the path whose files are named as these writers name them, and fill a page before the marker
//     would come: 3, unless it is a partition or part of a date.
//   - A directory with a marker of Spark or Databricks: 1 for each path. It also costs a GET for each commit, or for
//     each batch since the last compaction.
//   - Each directory in the key of an object that a manifest or an event names: 1, shared between objects, and a few
//     more as above. An inventory shows markers itself, so it pays only for files that are named as a table's are:
//     .parquet, .avro, .orc, with a UUID, or as Hive's 000000_0.
//
// A directory that may not be listed is not judged. For a manifest or an event, Input.OnUncommitted or the logger is
// warned of that once, with ErrDenied.
package committed

import (
	"context"
	"strings"

	"github.com/inputformat/inputformat/internal/ordered"
)

// A Kind is the writer that a marker stands for.
type Kind int

// The kinds of marker.
const (
	Delta Kind = iota + 1
	Hudi
	Iceberg
	MaybeIceberg // a directory named metadata, whose files we have not seen
	Hive
	Sink
	Databricks
)

func (k Kind) isTable() bool { return k == Delta || k == Hudi || k == Iceberg || k == Hive }

// The markers that are directories with a fixed name.
const (
	deltaLog   = "_delta_log/"
	hudiLog    = ".hoodie/"
	icebergLog = "metadata/"
	sinkLog    = "_spark_metadata/"
)

// A Sign is a marker in a directory.
type Sign struct {
	Dir    string // a URL that ends in a slash
	Marker string // its name there
	Kind   Kind
}

// split cuts a URL after its last slash.
func split(url string) (dir, name string) {
	i := strings.LastIndexByte(url, '/') + 1
	return url[:i], url[i:]
}

func parent(dir string) string {
	above, _ := split(strings.TrimSuffix(dir, "/"))
	return above
}

func isPartition(dir string) bool { return strings.Contains(dir[len(parent(dir)):], "=") }

// abovePartitions returns the nearest directory, from dir up, that is no partition.
func abovePartitions(dir string) string {
	for isPartition(dir) {
		dir = parent(dir)
	}
	return dir
}

// inParallel does some work for each item, and joins the results in order.
func inParallel[T, R any](ctx context.Context, items []T, work func(context.Context, T) ([]R, error)) (all []R, _ error) {
	const width = 16
	tasks := make([]ordered.Task[[]R], len(items))
	for i, item := range items {
		tasks[i] = ordered.Call(func(ctx context.Context) ([]R, error) { return work(ctx, item) })
	}
	for results, err := range ordered.Run(ctx, width, 1, tasks) {
		if err != nil {
			return nil, err
		}
		all = append(all, results...)
	}
	return all, nil
}
