package iceberg

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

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
	SnapshotID   *int64 `json:"current-snapshot-id"`
	Refs         map[string]ref
	Snapshots    []snapshotEntry
	Log          []logEntry `json:"snapshot-log"`
	LastSequence int64      `json:"last-sequence-number"`
}

// A ref is a branch or a tag.
type ref struct {
	ID   int64 `json:"snapshot-id"`
	Type string
}

// A logEntry says when a snapshot became the current one.
type logEntry struct {
	Time int64 `json:"timestamp-ms"`
	ID   int64 `json:"snapshot-id"`
}

type snapshotEntry struct {
	ID           int64  `json:"snapshot-id"`
	Time         int64  `json:"timestamp-ms"`
	Sequence     int64  `json:"sequence-number"` // 0 in version 1
	ParentID     *int64 `json:"parent-snapshot-id"`
	SchemaID     *int   `json:"schema-id"`
	ManifestList string `json:"manifest-list"`
	Manifests    []string
	KeyID        string `json:"key-id"`
	Summary      struct {
		Operation    string
		AddedFiles   string `json:"added-data-files"`
		AddedSize    string `json:"added-files-size"`
		AddedRows    string `json:"added-records"`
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
			size := o.Size
			if strings.Contains(path.Base(o.URL), ".gz") || size <= lake.Room() {
				size = max(20*size, 2*lake.Room()) // JSON seldom packs tighter
			}
			return nil, lake.TooLarge("the Iceberg table's snapshots and schemas", size)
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
