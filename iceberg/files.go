package iceberg

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"time"

	lib "github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/inputformat/inputformat/internal/table"
)

// files yields the data files that a filter may want, in the order of the manifests.
func (s *snapshot) files(ctx context.Context, filter *table.Filter) iter.Seq2[table.File, error] {
	return func(yield func(table.File, error) bool) {
		p := s.newPruner(filter)
		ofData, ofDeletes, err := s.manifests(ctx, p)
		var index *deleteIndex
		if err == nil {
			index, err = s.indexDeletes(ctx, ofDeletes)
		}
		if err != nil {
			yield(table.File{}, err)
			return
		}
		s.filesOf(s.entries(ctx, ofData, len(filter.Paths()) > 0), p, index)(yield)
	}
}

func (s *snapshot) filesOf(all entries, p *pruner, index *deleteIndex) iter.Seq2[table.File, error] {
	return func(yield func(table.File, error) bool) {
		for entry, err := range all {
			var file table.File
			if err == nil && !p.admitsFile(entry.Record.DataFile()) {
				p.LeftOut()
				continue
			}
			if err == nil {
				file, err = s.fileOf(entry.Record, index)
				err = table.At(entry.Object.URL, err)
			}
			if !yield(file, err) || err != nil {
				return
			}
		}
	}
}

func (s *snapshot) fileOf(entry lib.ManifestEntry, index *deleteIndex) (file table.File, err error) {
	stored := entry.DataFile()
	file.Size, file.Rows = stored.FileSizeBytes(), stored.Count()
	file.URL, file.IsAvro, err = s.check(stored)
	if err != nil {
		return file, err
	}
	file.Modified = time.UnixMilli(s.oldestTime)
	if adder := s.history[entry.SnapshotID()]; adder != nil {
		file.Modified = time.UnixMilli(adder.Time)
	}
	file.Values, err = s.identityValues(stored)
	if index.size == 0 {
		return file, err
	}
	to := s.reference
	to.File = &dataFile{stored.FilePath(), s.partitionOf(stored), entry.SequenceNum()}
	file.Deletes = index.deletesOf(*to.File)
	if file.Deletes != nil {
		file.Reference = table.JSON(to)
	}
	if file.Deletes != nil && file.Deletes.Common != nil {
		file.Group = to.File.Partition
	}
	return file, err
}

// check refuses a file of data or of deletes that cannot be read.
func (s *snapshot) check(f lib.DataFile) (url string, isAvro bool, err error) {
	format := lib.FileFormat(strings.ToUpper(string(f.FileFormat())))
	isVector := format == lib.PuffinFile && f.ContentType() == lib.EntryContentPosDeletes
	switch {
	case format != lib.ParquetFile && format != lib.AvroFile && !isVector:
		return "", false, unsupported("has the file %.300q in %.20s, and only Parquet and Avro are read", f.FilePath(), format)
	case len(f.KeyMetadata()) > 0:
		return "", false, errEncrypted
	case f.FileSizeBytes() <= 0:
		return "", false, broken("the file %.300q has no size", f.FilePath())
	}
	url, err = s.urlOf(f.FilePath())
	return url, format == lib.AvroFile, err
}

// identityValues returns those of the columns that a file is partitioned by as they are. They
// stand in for a column that the file lacks, as one that Hive wrote does.
func (s *snapshot) identityValues(f lib.DataFile) (values map[string]any, _ error) {
	spec := s.specs[f.SpecID()]
	if spec.NumFields() == 0 {
		return nil, nil
	}
	partition := f.Partition()
	for _, field := range spec.Fields() {
		source, isInSchema := s.types[field.SourceID()]
		given := partition[field.FieldID]
		_, isIdentity := field.Transform.(lib.IdentityTransform)
		if !isIdentity || !isInSchema || given == nil && source.InitialDefault == nil {
			continue
		}
		if values == nil {
			values = map[string]any{}
		}
		switch key, value := s.schema.Key(&table.Field{ID: source.ID}), rowValue(given, source.Type); {
		case given == nil:
			values[key] = nil
		case value == nil:
			return nil, broken("the partition %q of the file %.300q is %.100v, which is no %v", field.Name, f.FilePath(), given, source.Type)
		default:
			values[key] = table.Text(value)
		}
	}
	return values, nil
}

// partitionOf returns a text that is the same only for the files of one partition. It is
// empty for those that are in none.
func (s *snapshot) partitionOf(f lib.DataFile) string {
	spec := s.specs[f.SpecID()]
	if spec.IsUnpartitioned() {
		return ""
	}
	key, partition := fmt.Append(nil, f.SpecID()), f.Partition()
	for _, field := range spec.Fields() {
		value := partition[field.FieldID]
		switch v := value.(type) {
		case nil:
			key = append(key, " null"...)
			continue
		case uuid.UUID: // which a manifest may also have as plain bytes
			value = v[:]
		case float32: // as in the manifests that were written after its promotion
			value = float64(v)
		}
		key = fmt.Appendf(key, " %+q", fmt.Sprint(value))
	}
	return string(key)
}
