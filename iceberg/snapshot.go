package iceberg

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	lib "github.com/apache/iceberg-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
)

// A snapshot is what has to be held of one: all but the entries of its manifests.
type snapshot struct {
	*home
	lake           table.Lake
	uuid, location string
	entry          *snapshotEntry // nil if the table has none
	reference      reference
	history        map[int64]*snapshotEntry // all that have not expired
	// A file is as old as the snapshot that added it, or else as the oldest in the history.
	oldestTime int64
	// resumedFrom, if set, is the snapshot that a job of changes goes on from. Its own schema is then of no concern.
	resumedFrom *int64

	schemas     []json.RawMessage // all that the table has had
	nameMapping lib.NameMapping
	schemaID    int
	schema      *table.Schema
	types       map[int]lib.NestedField // of that, by id
	sources     map[int]lib.Type        // of the columns that it is or was partitioned by, by id
	specs       map[int32]*lib.PartitionSpec
}

// A reference leads a reader to a snapshot, or to one of its files.
type reference struct {
	Metadata string `json:"metadata"`
	Snapshot *int64 `json:"snapshot,omitempty"`
	Branch   string `json:"branch,omitempty"`
	File     *place `json:"file,omitempty"`
}

func openSnapshot(ctx context.Context, lake table.Lake, url string, at At) (_ *snapshot, err error) {
	o, err := locate(ctx, lake, url)
	if err != nil {
		return nil, err
	}
	defer func() { err = table.At(o.URL, err) }()
	m, err := readMetadata(ctx, lake, o)
	if err != nil {
		return nil, err
	}
	s := &snapshot{home: &home{url: o.URL}, lake: lake, uuid: m.UUID, location: m.Location, schemas: m.Schemas, reference: reference{Metadata: o.URL}}
	s.entry, err = m.choose(at)
	if err != nil {
		return nil, err
	}
	s.history, s.oldestTime = map[int64]*snapshotEntry{}, math.MaxInt64
	for _, entry := range m.Snapshots {
		s.history[entry.ID], s.oldestTime = &entry, min(s.oldestTime, entry.Time)
	}
	s.specs, err = m.specs()
	if err != nil {
		return nil, err
	}
	if err := table.CheckDepth([]byte(m.Properties.NameMapping)); err != nil {
		return nil, err
	}
	if text := m.Properties.NameMapping; text != "" && json.Unmarshal([]byte(text), &s.nameMapping) != nil {
		return nil, broken("its name mapping is malformed")
	}
	if at.Ref != "" && !strings.EqualFold(m.Refs[at.Ref].Type, "tag") {
		s.reference.Branch = at.Ref
	} else if at != (At{}) && s.entry != nil {
		s.reference.Snapshot = &s.entry.ID
		m.SchemaID = *cmp.Or(s.entry.SchemaID, &m.SchemaID)
	}
	return s, s.useSchema(m.SchemaID)
}

func (r reference) follow(ctx context.Context, lake table.Lake) (*snapshot, error) {
	return openSnapshot(ctx, lake, r.Metadata, At{Snapshot: r.Snapshot, Ref: r.Branch})
}

func resolveSchema(ctx context.Context, lake table.Lake, text string) (*table.Schema, error) {
	var to reference
	if err := table.Resolve(text, &to); err != nil {
		return nil, err
	}
	s, err := to.follow(ctx, lake)
	if err != nil {
		return nil, err
	}
	return s.schema, nil
}

// resolveDeletes reads the snapshot's manifests of deletes, once for all its files.
func resolveDeletes(src *inputformat.Source, lake table.Lake, text string) (*table.Deletes, error) {
	var to reference
	if err := table.Resolve(text, &to); err != nil {
		return nil, err
	}
	file := cmp.Or(to.File, &place{})
	to.File = nil
	index, err := inputformat.OnceFor(src, table.JSON(to), func(claim *inputformat.Claim) (*deleteIndex, error) {
		s, err := to.follow(src.Context(), lake)
		if err != nil {
			return nil, err
		}
		_, ofDeletes, err := s.manifests(src.Context(), s.newPruner(&table.Filter{}))
		if err != nil {
			return nil, table.At(s.url, err)
		}
		index, err := s.indexDeletes(src.Context(), ofDeletes)
		if err != nil {
			return nil, table.At(s.url, err)
		}
		return index, claim.Reserve(index.size)
	})
	if err != nil {
		return nil, err
	}
	if index.byPartition[file.Partition] == nil {
		file.Partition = cmp.Or(index.aliases[file.Partition], file.Partition)
	}
	deletes := index.deletesOf(*file)
	if deletes == nil { // though only a file that has some refers to them
		return nil, fmt.Errorf("%w: the snapshot of its table has no deletes for it", inputformat.ErrBadSplit)
	}
	return deletes, nil
}
