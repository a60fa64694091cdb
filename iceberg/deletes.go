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

// maxCommonPositions is the most stored bytes of a partition's position deletes that are loaded
// whole. Larger ones are searched for each data file.
const maxCommonPositions = 4 << 20

// A deleteIndex has the delete files of a snapshot, by what they may apply to.
type deleteIndex struct {
	byPath      map[string][]*deleteFile
	byPartition map[string][]*deleteSet
	size        int64
}

// A deleteFile has a vector, or the fields of its keys, or else positions.
type deleteFile struct {
	table.DeleteFile
	vector      *table.Vector
	fields      []table.Field
	least, most string // of the paths that its positions are in, if known
}

// A deleteSet is the files of one partition that have positions, or keys in the same fields.
type deleteSet struct {
	table.Common
	members      []*deleteFile
	newest, size int64
}

func (s *snapshot) indexDeletes(ctx context.Context, manifests []manifest) (*deleteIndex, error) {
	const perFile = 256
	index := &deleteIndex{byPath: map[string][]*deleteFile{}, byPartition: map[string][]*deleteSet{}}
	fields := map[string][]table.Field{} // by their ids
	for entry, err := range s.entries(ctx, manifests, true) {
		if err != nil {
			return nil, err
		}
		d, key, err := s.deleteFileOf(entry.Record, fields)
		switch {
		case err != nil:
			return nil, table.At(entry.Object.URL, err)
		case key != "":
			index.byPath[key] = append(index.byPath[key], d)
		default:
			index.add(s.partitionOf(entry.Record.DataFile()), d)
		}
		index.size += perFile + int64(len(key)+len(d.URL)+len(d.least)+len(d.most))
		if index.size > s.lake.Room() {
			return nil, s.lake.TooLarge("the names of the Iceberg table's delete files")
		}
	}
	return index, nil
}

func (x *deleteIndex) add(partition string, d *deleteFile) {
	sets := x.byPartition[partition]
	i := slices.IndexFunc(sets, func(set *deleteSet) bool { // the fields of one set of ids are shared
		return len(set.Fields) == len(d.fields) && (d.fields == nil || &set.Fields[0] == &d.fields[0])
	})
	if i < 0 {
		i, x.byPartition[partition] = len(sets), append(sets, &deleteSet{Common: table.Common{Fields: d.fields}})
	}
	set := x.byPartition[partition][i]
	set.Files, set.members = append(set.Files, d.DeleteFile), append(set.members, d)
	set.newest, set.size = max(set.newest, d.Sequence), set.size+d.Size
}

// deleteFileOf also returns the one data file that it applies to, if that is known.
func (s *snapshot) deleteFileOf(entry lib.ManifestEntry, fields map[string][]table.Field) (_ *deleteFile, path string, err error) {
	f := entry.DataFile()
	url, isAvro, err := s.check(f)
	if err != nil {
		return nil, "", err
	}
	d := &deleteFile{DeleteFile: table.DeleteFile{URL: url, Size: f.FileSizeBytes(), IsAvro: isAvro, Sequence: entry.SequenceNum()}}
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
	deletes := &table.Deletes{Sequence: f.Sequence}
	candidates := slices.Clone(x.byPath[f.Path])
	var newest int64 // of the vectors; a sound table has only one
	for _, d := range candidates {
		if d.vector != nil && d.Sequence >= max(newest, f.Sequence) {
			deletes.Vector, newest = d.vector, d.Sequence
		}
	}
	for _, partition := range slices.Compact([]string{"", f.Partition}) {
		for _, set := range x.byPartition[partition] {
			switch isKeys := set.Fields != nil; {
			case set.newest < f.Sequence, isKeys && set.newest == f.Sequence, !isKeys && deletes.Vector != nil:
			case isKeys:
				deletes.Common = append(deletes.Common, &set.Common)
			case set.size <= maxCommonPositions:
				deletes.Common, deletes.Path = append(deletes.Common, &set.Common), f.Path
			default:
				candidates = append(candidates, set.members...)
			}
		}
	}
	for _, d := range candidates {
		mayName := d.least <= f.Path && (f.Path <= d.most || strings.HasPrefix(f.Path, d.most))
		if deletes.Vector == nil && d.vector == nil && d.Sequence >= f.Sequence && mayName { // a vector has all the earlier positions
			deletes.Positions, deletes.Path = append(deletes.Positions, d.DeleteFile), f.Path
		}
	}
	if deletes.Vector == nil && deletes.Positions == nil && deletes.Common == nil {
		return nil
	}
	return deletes
}
