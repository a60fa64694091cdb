package iceberg

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/inputformat/inputformat/internal/table"
)

// pathField is the id of the column in which position deletes name their data files.
const pathField = 2147483546

// A place is what decides which deletes apply to a data file.
type place struct {
	Path      string `json:"path"`
	Partition string `json:"partition"`
	Sequence  int64  `json:"sequence"`
}

func (s *snapshot) placeOf(e *entry, partition []any) (*place, error) {
	key, keyErr := s.partitionKey(e, partition)
	sequence, err := e.sequence()
	return &place{e.File.Path, key, sequence}, cmp.Or(keyErr, err)
}

// A deleteIndex has the delete files of a snapshot, by what they may apply to.
type deleteIndex struct {
	byPath      map[string][]*deleteFile
	byPartition map[string][]*deleteSet
	aliases     map[string]string // the keys of partitions, by the other texts that stored splits may have for them
	size, room  int64
}

// A deleteFile has a vector, or the fields of its keys, or else positions.
type deleteFile struct {
	table.DeleteFile
	partition, alias string
	rows             int64
	path             string // of the one data file that it applies to, if that is known
	vector           *table.Vector
	fields           []table.Field
	least, most      string // of the paths that its positions are in, if known
	bounds           []keyBounds
	manifest         *manifest
}

// A deleteSet is the files of one partition that have positions, or keys in the same fields.
type deleteSet struct {
	table.Common
	members    []*deleteFile
	newest     int64 // of their sequence numbers
	size, rows int64
}

func (s *snapshot) indexDeletes(ctx context.Context, manifests []*manifest) (*deleteIndex, error) {
	files, err := s.readDeletes(ctx, manifests, nil, map[string][]table.Field{})
	return s.indexOf(files), err
}

// readDeletes appends the delete files of some manifests. fields are those of the keys so far, by their ids.
func (s *snapshot) readDeletes(ctx context.Context, manifests []*manifest, files []*deleteFile, fields map[string][]table.Field) ([]*deleteFile, error) {
	var size int64
	for _, d := range files {
		size += d.memory()
	}
	for e, err := range s.entries(ctx, manifests, true) {
		if err != nil {
			return nil, err
		}
		d, err := s.deleteFileOf(&e.Record, fields)
		if err != nil {
			return nil, table.At(e.Object.URL, err)
		}
		size += d.memory()
		if size <= s.lake.Room() { // past that, they are only counted
			files = append(files, d)
		}
	}
	if size > s.lake.Room() {
		return nil, s.lake.TooLarge("the names of the Iceberg table's delete files", size)
	}
	return files, nil
}

func (d *deleteFile) memory() int64 {
	const perFile, perBounds = 256, 96
	return perFile + int64(len(d.path)+len(d.partition)+len(d.URL)+len(d.least)+len(d.most)+perBounds*len(d.bounds))
}

func (s *snapshot) indexOf(files []*deleteFile) *deleteIndex {
	index := &deleteIndex{byPath: map[string][]*deleteFile{}, byPartition: map[string][]*deleteSet{}, aliases: map[string]string{}, room: s.lake.Room()}
	for _, d := range files {
		index.add(d)
		index.size += d.memory()
	}
	return index
}

func (x *deleteIndex) add(d *deleteFile) {
	if d.path != "" {
		x.byPath[d.path] = append(x.byPath[d.path], d)
		return
	}
	if d.alias != d.partition {
		x.aliases[d.alias] = d.partition
	}
	set := x.setOf(d)
	set.Files, set.members = append(set.Files, d.DeleteFile), append(set.members, d)
	set.newest, set.size, set.rows = max(set.newest, d.Sequence), set.size+d.Size, set.rows+d.rows
}

// setOf returns the set that a file belongs in, which may be new.
func (x *deleteIndex) setOf(d *deleteFile) *deleteSet {
	for _, set := range x.byPartition[d.partition] {
		if len(set.Fields) == len(d.fields) && (d.fields == nil || &set.Fields[0] == &d.fields[0]) { // the fields of one set of ids are shared
			return set
		}
	}
	set := &deleteSet{Common: table.Common{Fields: d.fields}}
	x.byPartition[d.partition] = append(x.byPartition[d.partition], set)
	return set
}

func (s *snapshot) deleteFileOf(e *entry, fields map[string][]table.Field) (d *deleteFile, err error) {
	f := &e.File
	d = &deleteFile{DeleteFile: table.DeleteFile{Size: f.Size}, manifest: e.manifest}
	d.URL, d.Format, err = s.check(&f.storedFile)
	if err != nil {
		return nil, err
	}
	partition, err := s.partition(e)
	if err != nil {
		return nil, err
	}
	at, err := s.placeOf(e, partition)
	if err != nil {
		return nil, err
	}
	d.partition, d.alias, d.Sequence, d.rows = at.Partition, aliasOf(e, partition), at.Sequence, f.Rows
	least, most := string(f.Lower.of(pathField)), string(f.Upper.of(pathField))
	switch {
	case f.Content == keysContent:
		ids := slices.Sorted(slices.Values(f.EqualityIDs))
		key := fmt.Sprint(ids)
		if fields[key] == nil {
			fields[key], err = s.keyFields(ids)
		}
		d.fields, d.bounds = fields[key], s.boundsOfKeys(f)
	case f.isVector() && (f.DataFile == "" || f.VectorOffset == nil || f.VectorSize == nil):
		err = broken("the deletion vector in %.300q lacks its data file, offset or size", f.Path)
	case f.isVector():
		d.path, d.vector = f.DataFile, &table.Vector{URL: d.URL, FileSize: d.Size, Offset: *f.VectorOffset, Length: *f.VectorSize, Count: f.Rows}
	case f.DataFile != "":
		d.path = f.DataFile
	case least == most && isWholePath(least):
		d.path = least
	default:
		d.least, d.most = least, most
	}
	return d, err
}

// isWholePath tells a bound that has not been cut short.
func isWholePath(bound string) bool {
	return strings.HasSuffix(bound, ".parquet") || strings.HasSuffix(bound, ".avro") || strings.HasSuffix(bound, ".orc")
}

// deletesOf returns nil if none apply.
func (x *deleteIndex) deletesOf(f place) *table.Deletes {
	deletes := &table.Deletes{Sequence: f.Sequence}
	var newest int64 // of the vectors; a sound table has only one
	for _, d := range x.byPath[f.Path] {
		if d.vector != nil && d.Sequence >= max(newest, f.Sequence) {
			deletes.Vector, newest = d.vector, d.Sequence
		}
	}
	takesPositions := deletes.Vector == nil // a vector has all the earlier ones
	if takesPositions {
		deletes.Positions = naming(f, x.byPath[f.Path], math.MaxInt)
	}
	for _, partition := range slices.Compact([]string{"", f.Partition}) {
		for _, set := range x.byPartition[partition] {
			switch isKeys := set.Fields != nil; {
			case isKeys && set.newest > f.Sequence:
				deletes.Common = append(deletes.Common, &set.Common)
			case !isKeys && takesPositions && set.newest >= f.Sequence:
				x.addPositions(deletes, set, f)
			}
		}
	}
	if deletes.Vector == nil && deletes.Positions == nil && deletes.Common == nil {
		return nil
	}
	if deletes.Positions != nil || slices.ContainsFunc(deletes.Common, func(c *table.Common) bool { return c.Fields == nil }) {
		deletes.Path = f.Path
	}
	return deletes
}

// addPositions chooses how the data file f gets a set of position deletes. Usually the set is loaded once in a
// process, for all the data files of its partition. A set of over 4 MiB is instead searched for each data file, if
// its bounds leave at most 8 files to search, or if the set would not fit a quarter of the budget.
func (x *deleteIndex) addPositions(deletes *table.Deletes, set *deleteSet, f place) {
	const small, few = 4 << 20, 8
	most := few
	if table.PositionsSize(int64(len(set.Files)), set.rows) > x.room {
		most = math.MaxInt - 1
	}
	if set.size > small {
		if files := naming(f, set.members, most+1); len(files) <= most {
			deletes.Positions = append(deletes.Positions, files...)
			return
		}
	}
	deletes.Common = append(deletes.Common, &set.Common)
}

// naming returns up to n of some files of positions: those that may name a data file.
func naming(f place, candidates []*deleteFile, n int) (files []table.DeleteFile) {
	for i := 0; i < len(candidates) && len(files) < n; i++ {
		if d := candidates[i]; d.vector == nil && d.mayName(f) {
			files = append(files, d.DeleteFile)
		}
	}
	return files
}

// mayName is for a vector or a file of positions.
func (d *deleteFile) mayName(f place) bool {
	return d.Sequence >= f.Sequence && d.least <= f.Path && (f.Path <= d.most || strings.HasPrefix(f.Path, d.most))
}
