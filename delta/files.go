package delta

import (
	"context"
	"encoding/hex"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
	"github.com/inputformat/inputformat/tabular"
)

// files yields the live files that a filter may want, oldest first.
func (s *snapshot) files(ctx context.Context, filter *table.Filter) iter.Seq2[table.File, error] {
	return s.filesOf(s.adds(ctx, s.checkpointFormat(filter)), filter)
}

func (s *snapshot) filesOf(adds actions, filter *table.Filter) iter.Seq2[table.File, error] {
	return func(yield func(table.File, error) bool) {
		for a, err := range adds {
			if err != nil {
				yield(table.File{}, err)
				return
			}
			file, values, err := s.fileOf(a.Record.Add)
			switch {
			case err != nil:
				yield(file, table.At(a.Object.URL, err))
				return
			case !s.admits(filter, values, a.Record.Add.Stats):
				filter.LeftOut()
			case !yield(file, nil):
				return
			}
		}
	}
}

// checkpointFormat reads statistics, which are most of a checkpoint, only if they are of use.
func (s *snapshot) checkpointFormat(filter *table.Filter) inputformat.Format[action] {
	var paths [][]string
	for _, name := range slices.Sorted(maps.Keys(filter.Paths())) {
		if path := filter.Paths()[name]; !path[0].IsPartition {
			paths = append(paths, s.physicalPath(path))
		}
	}
	if paths == nil {
		return parquetAdds
	}
	return parquetAddsWithStats(paths)
}

// adds yields the add actions that still hold.
func (s *snapshot) adds(ctx context.Context, asParquet inputformat.Format[action]) actions {
	return func(yield func(inputformat.Located[action], error) bool) {
		for _, files := range [][]inputformat.Object{s.checkpoint, s.sidecars} {
			for a, err := range s.read(ctx, asParquet, files) {
				isLive := a.Record.Add != nil && s.outlives(a.Record.Add)
				if (isLive || err != nil) && !yield(a, err) {
					return
				}
			}
		}
		var adds int64
		for a, err := range s.read(ctx, nil, s.commits) {
			isLive := false
			if a.Record.Add != nil {
				isLive, adds = s.added[s.pathKey(a.Record.Add)].number == adds, adds+1
			}
			if (isLive || err != nil) && !yield(a, err) {
				return
			}
		}
	}
}

// fileOf also returns the values of the file's partition.
func (s *snapshot) fileOf(add *fileAction) (file table.File, values map[*table.Field]any, err error) {
	file.Size, file.Modified = add.Size, time.UnixMilli(add.ModificationTime)
	file.URL, err = s.resolve(s.root, add.Path)
	switch {
	case err != nil:
		return file, nil, err
	case add.Size <= 0:
		return file, nil, broken("the file %.300q has no size", add.Path)
	case add.PartitionValues == nil && len(s.partitions) > 0:
		return file, nil, broken("the file %.300q has no partition values", add.Path)
	case add.DeletionVector != nil:
		file.Deletes, file.Reference = &table.Deletes{}, s.reference(file.URL)
		file.Deletes.Vector, err = s.vectorOf(add.DeletionVector)
	}
	if err != nil || len(s.partitions) == 0 {
		return file, nil, err
	}
	file.Values, values = map[string]any{}, map[*table.Field]any{}
	for _, f := range s.partitions {
		text := partitionText(add.PartitionValues, s.physical[f])
		if text == "" || !f.Kind.IsKnown() { // which matters only if the column is read
			continue
		}
		text = spelled(f.Kind, text)
		values[f], err = f.Type().Parse(text)
		if err != nil {
			return file, nil, broken("the partition %q of the file %.300q: %v", f.Name, add.Path, err)
		}
		file.Values[s.schema.Key(f)] = text
	}
	return file, values, nil
}

// partitionText is empty for null.
func partitionText(values map[string]string, key string) string {
	if text, found := values[key]; found {
		return text
	}
	for other, text := range values {
		if strings.EqualFold(other, key) {
			return text
		}
	}
	return ""
}

// escapedBytes is how delta-rs writes a binary partition value. Spark writes the bytes as they are.
var escapedBytes = regexp.MustCompile(`^(\\u00[[:xdigit:]]{2})+$`)

// spelled returns a value of the log as [tabular.Type.Parse] takes it.
func spelled(kind tabular.Kind, text string) string {
	switch {
	case kind == tabular.KindBytes && escapedBytes.MatchString(text):
		b, _ := hex.DecodeString(strings.ReplaceAll(text, `\u00`, "")) // it is well formed
		return table.Text(b)
	case kind == tabular.KindBytes:
		return table.Text([]byte(text))
	case kind == tabular.KindLocalTime:
		return strings.TrimSuffix(text, "Z")
	}
	return text
}
