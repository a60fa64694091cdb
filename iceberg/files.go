package iceberg

import (
	"cmp"
	"context"
	"iter"
	"strings"
	"time"

	"github.com/inputformat/inputformat"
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
		for e, err := range all {
			var partition []any
			if err == nil {
				partition, err = s.partition(&e.Record)
			}
			if err == nil && !p.admitsFile(&e.Record, partition) {
				p.LeftOut()
				continue
			}
			var file table.File
			if err == nil {
				file, err = s.fileOf(&e.Record, partition, index)
			}
			if !yield(file, table.At(cmp.Or(e.Object.URL, s.url), err)) || err != nil {
				return
			}
		}
	}
}

func (s *snapshot) fileOf(e *entry, partition []any, index *deleteIndex) (file table.File, err error) {
	file.Size, file.Rows = e.File.Size, e.File.Rows
	file.URL, file.Format, err = s.check(&e.File.storedFile)
	if err != nil {
		return file, err
	}
	file.Modified = time.UnixMilli(s.oldestTime)
	if adder := s.history[*e.SnapshotID]; adder != nil {
		file.Modified, file.IsOverstated = time.UnixMilli(adder.Time), e.statesTotalsOf(adder)
	}
	file.Values, err = s.identityValues(e, partition)
	if err != nil || index.size == 0 {
		return file, err
	}
	to := s.reference
	to.File, err = s.placeOf(e, partition)
	if err != nil {
		return file, err
	}
	file.Deletes = index.deletesOf(*to.File)
	if file.Deletes != nil {
		file.Reference = table.JSON(to)
	}
	if file.Deletes != nil && file.Deletes.Common != nil {
		file.Group = to.File.Partition
	}
	return file, nil
}

// statesTotalsOf reports whether an entry has, for its size and rows, those of all the several files that
// a snapshot added. ClickHouse wrote them so before 26.5, and may count the files as one.
func (e *entry) statesTotalsOf(adder *snapshotEntry) bool {
	summary := &adder.Summary
	isOneOfSeveral := e.hasTwin || number(summary.AddedFiles) > 1
	return isOneOfSeveral && e.File.Size == number(summary.AddedSize) && e.File.Rows == number(summary.AddedRows)
}

// check refuses a file of data or of deletes that cannot be read.
func (s *snapshot) check(f *storedFile) (url string, _ table.FileFormat, err error) {
	name := strings.ToUpper(f.Format)
	format, isKnown := map[string]table.FileFormat{"PARQUET": table.Parquet, "AVRO": table.Avro, "ORC": table.ORC}[name]
	switch {
	case !isKnown && !f.isVector():
		return "", "", unsupported("has the file %.300q in %.20s, and only Parquet, ORC and Avro are read", f.Path, inputformat.Printable(name))
	case len(f.Key) > 0:
		return "", "", errEncrypted
	case f.Size <= 0:
		return "", "", broken("the file %.300q has no size", f.Path)
	}
	url, err = s.urlOf(f.Path)
	return url, format, err
}

func (f *storedFile) isVector() bool {
	return f.Content == positionsContent && strings.EqualFold(f.Format, "PUFFIN")
}
