package iceberg

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	lib "github.com/apache/iceberg-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
	"github.com/inputformat/inputformat/jsonl"
)

const maxVersion = 3

// metadata is what a reader needs of a metadata file. Version 1 has the single schema and spec.
type metadata struct {
	Version  int    `json:"format-version"`
	UUID     string `json:"table-uuid"`
	Location string

	SchemaID int `json:"current-schema-id"`
	Schemas  []json.RawMessage
	Schema   json.RawMessage
	Specs    []json.RawMessage `json:"partition-specs"`
	Spec     json.RawMessage   `json:"partition-spec"`

	Properties struct {
		NameMapping string `json:"schema.name-mapping.default"`
	}
	SnapshotID *int64 `json:"current-snapshot-id"`
	Snapshots  []snapshotEntry
	Log        []struct {
		Time int64 `json:"timestamp-ms"`
		ID   int64 `json:"snapshot-id"`
	} `json:"snapshot-log"`
}

type snapshotEntry struct {
	ID           int64  `json:"snapshot-id"`
	Time         int64  `json:"timestamp-ms"`
	ParentID     *int64 `json:"parent-snapshot-id"`
	SchemaID     *int   `json:"schema-id"`
	ManifestList string `json:"manifest-list"`
	Manifests    []string
	KeyID        string `json:"key-id"`
	Summary      struct {
		Operation    string
		DeletedFiles string `json:"deleted-data-files"`
		DataFiles    string `json:"total-data-files"`
		DeleteFiles  string `json:"total-delete-files"`
		Duplicates   string `json:"deleted-duplicate-files"`
	}
}

func readMetadata(ctx context.Context, lake table.Lake, o inputformat.Object) (*metadata, error) {
	m := &metadata{}
	for value, err := range table.Read(ctx, lake, jsonl.Values[json.RawMessage]{Shape: jsonl.Concatenated, MaxLength: lake.Room()}, o) {
		if errors.Is(err, inputformat.ErrTooLarge) {
			return nil, lake.TooLarge("the Iceberg table's snapshots and schemas")
		} else if err != nil {
			return nil, fmt.Errorf("the metadata of the Iceberg table cannot be read: %w", err)
		}
		// A later version is refused as such, whatever else has changed in it.
		if err := json.Unmarshal(value.Record, m); err != nil && m.Version <= maxVersion {
			return nil, broken("its metadata: %v", err)
		}
	}
	switch {
	case m.Version < 1:
		return nil, fmt.Errorf("%w: this is not the metadata of an Iceberg table, since it has no format-version", inputformat.ErrUnsupported)
	case m.Version > maxVersion:
		return nil, unsupported("has the format-version %d, and %d is the highest that is implemented", m.Version, maxVersion)
	}
	if len(m.Schemas) == 0 && m.Schema != nil {
		m.Schemas, m.SchemaID = []json.RawMessage{m.Schema}, schemaID(m.Schema)
	}
	if len(m.Specs) == 0 && m.Spec != nil {
		m.Specs = []json.RawMessage{slices.Concat([]byte(`{"fields":`), m.Spec, []byte("}"))}
	}
	return m, nil
}

func schemaID(schema json.RawMessage) int {
	var top struct {
		ID int `json:"schema-id"`
	}
	_ = json.Unmarshal(schema, &top) // parsing it will say what is wrong
	return top.ID
}

var errTwoChoices = errors.New("choose a snapshot by its id or by a time, and not both")

// choose returns nil for a table that has no snapshot yet.
func (m *metadata) choose(at At) (*snapshotEntry, error) {
	const none = -1
	id := m.SnapshotID
	switch {
	case at.Snapshot != nil && !at.Time.IsZero():
		return nil, errTwoChoices
	case at.Snapshot != nil:
		id = at.Snapshot
	case !at.Time.IsZero():
		id = nil
		for _, entry := range m.Log {
			if entry.Time <= at.Time.UnixMilli() {
				id = &entry.ID
			}
		}
		if id == nil {
			return nil, fmt.Errorf("%w: the Iceberg table has no snapshot as old as %s", inputformat.ErrNotFound, at.Time.UTC().Format(time.RFC3339Nano))
		}
	case id == nil, *id == none:
		return nil, nil
	}
	i := slices.IndexFunc(m.Snapshots, func(s snapshotEntry) bool { return s.ID == *id })
	switch {
	case i < 0 && at == At{}:
		return nil, broken("it lacks its current snapshot, %d", *id)
	case i < 0:
		return nil, fmt.Errorf("%w: the Iceberg table has no snapshot with the id %d; it may have expired", inputformat.ErrNotFound, *id)
	case m.Snapshots[i].KeyID != "":
		return nil, errEncrypted
	}
	return new(m.Snapshots[i]), nil
}

var errEncrypted = unsupported("is encrypted, and encryption is not implemented")

func (m *metadata) specs() (map[int32]*lib.PartitionSpec, error) {
	specs := map[int32]*lib.PartitionSpec{}
	for _, text := range m.Specs {
		spec := new(lib.PartitionSpec)
		if err := json.Unmarshal(text, spec); err != nil {
			return nil, broken("a partition spec: %v", err)
		}
		specs[int32(spec.ID())] = spec
	}
	return specs, nil
}
