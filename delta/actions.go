package delta

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/tabular"
)

// An action is a line of a commit, or a row of a checkpoint. One of its fields is set, or
// none if it is of no concern to a reader.
type action struct {
	Protocol *protocol
	MetaData *metadata
	Add      *fileAction
	Remove   *fileAction
	Sidecar  *sidecar
	CDC      *fileAction // a change file
	// CommitInfo may be any JSON.
	CommitInfo json.RawMessage
}

type actions = iter.Seq2[inputformat.Located[action], error]

type protocol struct {
	MinReaderVersion int
	ReaderFeatures   []string
}

type metadata struct {
	ID               string
	Format           struct{ Provider string }
	SchemaString     string
	PartitionColumns []string
	Configuration    map[string]string
}

type fileAction struct {
	Path             string
	Size             int64
	ModificationTime int64
	PartitionValues  map[string]string // a null is empty
	DeletionVector   *deletionVector
	Stats            string
	DataChange       *bool // in a commit; false if the rows have only moved
}

type sidecar struct {
	Path        string
	SizeInBytes int64
}

// stateRow and addRow are the columns of a checkpoint that each pass needs.
type (
	stateRow struct {
		Protocol *protocol
		MetaData *metadata
		Sidecar  *sidecar
	}
	addRow struct {
		Path             string            `parquet:"add.path"`
		Size             int64             `parquet:"add.size"`
		ModificationTime int64             `parquet:"add.modificationTime"`
		PartitionValues  map[string]string `parquet:"add.partitionValues"`
		DeletionVector   *deletionVector   `parquet:"add.deletionVector"`
	}
)

var (
	jsonActions  = jsonl.Values[action]{Shape: jsonl.Lines}
	parquetState = inputformat.Map(parquet.Structs[stateRow]{AllowMissing: true}, func(row *stateRow, a *action) error {
		a.Protocol, a.MetaData, a.Sidecar = row.Protocol, row.MetaData, row.Sidecar
		return nil
	})
	parquetAdds = inputformat.Map(parquet.Structs[addRow]{AllowMissing: true}, func(row *addRow, a *action) error {
		if row.Path != "" || row.Size != 0 || row.ModificationTime != 0 { // an add that has lost its path is refused later
			a.Add = &fileAction{row.Path, row.Size, row.ModificationTime, row.PartitionValues, row.DeletionVector, "", nil}
		}
		return nil
	})
)

// parquetAddsWithStats is parquetAdds with the statistics of some columns. A checkpoint may have
// them as JSON, or only as columns of its own.
func parquetAddsWithStats(paths [][]string) inputformat.Format[action] {
	columns := []string{"add.path", "add.size", "add.modificationTime", "add.partitionValues", "add.deletionVector", "add.stats"}
	own := len(columns)
	parsed := [][]string{{"numRecords"}}
	for _, path := range paths {
		for _, statistic := range []string{"minValues", "maxValues", "nullCount"} {
			parsed = append(parsed, append([]string{statistic}, path...))
		}
	}
	for _, path := range parsed {
		columns = append(columns, "add.stats_parsed."+strings.Join(path, "."))
	}
	options := tabular.StructOptions{Tag: "parquet", AllowMissing: true}
	return inputformat.Map(parquet.Rows{Columns: columns, Optional: columns}, func(row *tabular.Row, a *action) error {
		isSet := func(value any) bool { return value != nil && value != "" && value != int64(0) }
		if !slices.ContainsFunc(row.Values[:3], isSet) { // with no path, size or time, the row is another action
			return nil
		}
		a.Add = new(fileAction)
		add := tabular.Row{Names: addNames, Values: row.Values[:own]}
		err := options.Assign(reflect.ValueOf(a.Add).Elem(), add)
		if a.Add.Stats == "" {
			a.Add.Stats = statsJSON(parsed, func(i int) any { return row.Get(columns[own+i]) })
		}
		return err
	})
}

var addNames = []string{"Path", "Size", "ModificationTime", "PartitionValues", "DeletionVector", "Stats"}

// statsJSON returns the JSON that has some values under their paths.
func statsJSON(paths [][]string, valueOf func(i int) any) string {
	stats := map[string]any{}
	for i, path := range paths {
		within := stats
		for _, name := range path[:len(path)-1] {
			if within[name] == nil {
				within[name] = map[string]any{}
			}
			within, _ = within[name].(map[string]any)
		}
		within[path[len(path)-1]] = valueOf(i)
	}
	return tabular.Text(stats)
}

// read yields the actions in some files of the log, which are all JSON or all in a format of Parquet.
func (l log) read(ctx context.Context, asParquet inputformat.Format[action], files []inputformat.Object) actions {
	format := asParquet
	if len(files) > 0 && strings.HasSuffix(files[0].URL, ".json") {
		format = jsonActions
	}
	return func(yield func(inputformat.Located[action], error) bool) {
		for a, err := range table.Read(ctx, l.lake, format, files...) {
			if at, ok := errors.AsType[*inputformat.Error](err); ok {
				err = &inputformat.Error{URL: at.URL, Offset: at.Offset, Err: fmt.Errorf("the log of the Delta table cannot be read: %w", at.Err)}
			}
			if !yield(a, err) {
				return
			}
		}
	}
}

// readCommits is read for commits, of which none may be empty.
func (l log) readCommits(ctx context.Context, commits []inputformat.Object) actions {
	return func(yield func(inputformat.Located[action], error) bool) {
		begun := 0
		for a, err := range l.read(ctx, nil, commits) {
			if begun < len(commits) && a.Object.URL == commits[begun].URL {
				begun++
			}
			if !yield(a, err) || err != nil {
				return
			}
		}
		if begun < len(commits) {
			yield(inputformat.Located[action]{}, table.At(commits[begun].URL, broken("this commit is empty")))
		}
	}
}
