package iceberg

import (
	"context"
	"fmt"
	"slices"
	"strings"

	lib "github.com/apache/iceberg-go"

	"github.com/inputformat/inputformat/internal/table"
)

// pathField is the id of the column in which position deletes name their data files.
const pathField = 2147483546

// A dataFile is what decides which deletes apply to one.
type dataFile struct {
	Path      string `json:"path"`
	Partition string `json:"partition"`
	Sequence  int64  `json:"sequence"`
}

// A deleteIndex has the delete files of a snapshot, by what they may apply to.
type deleteIndex struct {
	byPath, byPartition map[string][]*deleteFile
	size                int64
}

// A deleteFile has a vector, or the fields of its keys, or else positions.
type deleteFile struct {
	table.DeleteFile
	sequence    int64
	vector      *table.Vector
	fields      []table.Field
	least, most string // of the paths that its positions are in, if known
}

func (s *snapshot) indexDeletes(ctx context.Context, manifests []manifest) (*deleteIndex, error) {
	const perFile = 256
	index := &deleteIndex{byPath: map[string][]*deleteFile{}, byPartition: map[string][]*deleteFile{}}
	fields := map[string][]table.Field{} // by their ids
	for entry, err := range s.entries(ctx, manifests, true) {
		if err != nil {
			return nil, err
		}
		d, path, err := s.deleteFileOf(entry.Record, fields)
		if err != nil {
			return nil, table.At(entry.Object.URL, err)
		}
		by, key := index.byPath, path
		if path == "" {
			by, key = index.byPartition, s.partitionOf(entry.Record.DataFile())
		}
		by[key] = append(by[key], d)
		index.size += perFile + int64(len(key)+len(d.URL)+len(d.least)+len(d.most))
		if index.size > s.lake.Room() {
			return nil, s.lake.TooLarge("the names of the Iceberg table's delete files")
		}
	}
	return index, nil
}

// deleteFileOf also returns the one data file that it applies to, if that is known.
func (s *snapshot) deleteFileOf(entry lib.ManifestEntry, fields map[string][]table.Field) (_ *deleteFile, path string, err error) {
	f, d := entry.DataFile(), &deleteFile{sequence: entry.SequenceNum()}
	d.DeleteFile, err = s.storedFile(f)
	if err != nil {
		return nil, "", err
	}
	if f.ContentType() == lib.EntryContentEqDeletes {
		ids := slices.Sorted(slices.Values(f.EqualityFieldIDs()))
		key := fmt.Sprint(ids)
		if fields[key] == nil {
			fields[key], err = s.keyFields(ids)
		}
		d.fields = fields[key]
		return d, "", err
	}
	if referenced := f.ReferencedDataFile(); referenced != nil {
		path = strings.Clone(*referenced)
	}
	if strings.EqualFold(string(f.FileFormat()), string(lib.PuffinFile)) {
		if path == "" || f.ContentOffset() == nil || f.ContentSizeInBytes() == nil {
			return nil, "", broken("the deletion vector in %.300q lacks its data file, offset or size", f.FilePath())
		}
		d.vector = &table.Vector{URL: d.URL, FileSize: d.Size, Offset: *f.ContentOffset(), Length: *f.ContentSizeInBytes(), Count: f.Count()}
		return d, path, nil
	}
	least, most := string(f.LowerBoundValues()[pathField]), string(f.UpperBoundValues()[pathField])
	switch {
	case path != "":
	case least == most && isWholePath(least):
		path = least
	default:
		d.least, d.most = least, most
	}
	return d, path, nil
}

// isWholePath tells a bound that has not been cut short.
func isWholePath(bound string) bool {
	return strings.HasSuffix(bound, ".parquet") || strings.HasSuffix(bound, ".avro")
}

// deletesOf returns nil if none apply.
func (x *deleteIndex) deletesOf(f dataFile) *table.Deletes {
	candidates := slices.Concat(x.byPath[f.Path], x.byPartition[""])
	if f.Partition != "" {
		candidates = append(candidates, x.byPartition[f.Partition]...)
	}
	var deletes table.Deletes
	var newest int64 // of the vectors; a sound table has only one
	for _, d := range candidates {
		switch {
		case d.sequence < f.Sequence:
		case d.fields != nil:
			if d.sequence > f.Sequence { // a commit's keys spare the rows that it adds
				deletes.AddKeys(d.fields, d.DeleteFile)
			}
		case d.vector != nil:
			if d.sequence >= newest {
				deletes.Vector, newest = d.vector, d.sequence
			}
		case d.least <= f.Path && (f.Path <= d.most || strings.HasPrefix(f.Path, d.most)):
			deletes.Positions, deletes.Path = append(deletes.Positions, d.DeleteFile), f.Path
		}
	}
	switch {
	case deletes.Vector != nil: // which has all the earlier positions
		deletes.Positions, deletes.Path = nil, ""
	case deletes.Positions == nil && deletes.Keys == nil:
		return nil
	}
	return &deletes
}
