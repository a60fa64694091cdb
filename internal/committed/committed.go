// Package committed keeps a listing to the files that their writers committed.
//
// Some writers leave other files too, and a marker beside them:
//
//	_spark_metadata/        Spark's streaming sink    its log names the files to read
//	_started_, _committed_  Databricks                they name the files to leave out
//	_delta_log/, metadata/  Delta, Iceberg            refused, unless it is read as a table
//	.hoodie/, base_, delta_ Hudi, Hive                refused
//
// A marker is a [Sign]. Most show in the listing's own pages, and a [Prober] looks
// for the others. It also turns a sign into a [Verdict], which the listing puts in
// line before the files of that directory. A [Sieve] then follows the line:
//
//	keys, probes ──▶ signs ──▶ verdicts ──▶ files kept, left out or refused
//
// Files that come without a listing pass a [Guard], which only refuses those of tables.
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
