package iceberg

import (
	"context"
	"errors"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
)

// Schemas, partition specs, transforms and literals come from iceberg-go, but this package reads manifests and plans
// by itself. The library's reader of manifests refuses DuckDB's, and panics on damaged ones. Its planner holds a whole
// plan at once, which passes the budget at 100,000 files. The planner's package also adds 50 MB to a program, and
// 90 ms to each start. library_test.go compares our rows with the library's, under each kind of delete.

// A manifest is a record of a manifest list. It describes one file of entries.
type manifest struct {
	Path       string `avro:"manifest_path"`
	Length     int64  `avro:"manifest_length"`
	SpecID     int32  `avro:"partition_spec_id"`
	Content    int    `avro:"content,allowmissing"`
	Sequence   int64  `avro:"sequence_number,allowmissing"`
	SnapshotID int64  `avro:"added_snapshot_id,allowmissing"`

	// The entries, counted by their status. In version 1 all three may be 0, for "unknown".
	Added    int64 `avro:"added_files_count,allowmissing"`
	Existing int64 `avro:"existing_files_count,allowmissing"`
	Deleted  int64 `avro:"deleted_files_count,allowmissing"`

	Partitions []partitionSummary `avro:"partitions,allowmissing"` // by field of the spec
	Key        []byte             `avro:"key_metadata,allowmissing"`
}

// A partitionSummary has the bounds of one partition field over all entries of a manifest.
type partitionSummary struct {
	ContainsNull *bool  `avro:"contains_null"`
	Lower        []byte `avro:"lower_bound,allowmissing"`
	Upper        []byte `avro:"upper_bound,allowmissing"`
}

// The Content of a manifest is data, or else any kind of deletes. That of a file tells the kinds apart.
const (
	dataContent = iota
	positionsContent
	keysContent
)

func (m *manifest) hasCounts() bool {
	return min(m.Added, m.Existing, m.Deleted) >= 0 && m.Added+m.Existing+m.Deleted > 0
}

// liveFiles returns how many of the manifest's files belong to the snapshot.
func (m *manifest) liveFiles() int64 { return m.Added + m.Existing }

// manifests returns the snapshot's manifests that may concern a wanted row.
func (s *snapshot) manifests(ctx context.Context, p *pruner) (ofData, ofDeletes []*manifest, _ error) {
	listed, err := s.manifestList(ctx)
	if err != nil {
		return nil, nil, err
	}
	return s.sift(listed, p)
}

func (s *snapshot) sift(listed []*manifest, p *pruner) (ofData, ofDeletes []*manifest, _ error) {
	const maxCounted = 1 << 20 // far more files than a manifest has
	for _, m := range listed {
		switch isData := m.Content == dataContent; {
		case len(m.Key) > 0:
			return nil, nil, errEncrypted
		case m.Length <= 0:
			return nil, nil, broken("the manifest %.300q has no length", m.Path)
		case s.specs[m.SpecID] == nil:
			return nil, nil, broken("it lacks its partition spec %d", m.SpecID)
		case !p.admitsManifest(m):
			for i := int64(0); isData && i < min(m.liveFiles(), maxCounted); i++ {
				p.LeftOut()
			}
		case isData:
			ofData = append(ofData, m)
		default:
			ofDeletes = append(ofDeletes, m)
		}
	}
	return ofData, ofDeletes, nil
}

// malformed says of an error in reading Avro that it is the table which is broken, and in which of its files.
func malformed(what string, err error) error {
	at, isLocated := errors.AsType[*inputformat.Error](err)
	if !isLocated || !errors.Is(err, inputformat.ErrCorrupt) && !errors.Is(err, inputformat.ErrUnsupported) {
		return err
	}
	_, cause, _ := strings.Cut(at.Err.Error(), ": ") // after the kind
	return table.At(at.URL, broken("%s cannot be read: %.300s", what, cause))
}
