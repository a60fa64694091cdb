package iceberg

import (
	"fmt"
	"slices"
	"time"

	lib "github.com/apache/iceberg-go"

	"github.com/inputformat/inputformat/internal/table"
	"github.com/inputformat/inputformat/tabular"
)

// partition returns the values of an entry's partition, by field of its spec, as the manifest has typed them.
// They go by name, or by place if a name had to be changed to suit Avro.
func (s *snapshot) partition(e *entry) ([]any, error) {
	spec, stored := s.specs[e.manifest.SpecID], e.File.Partition
	values := make([]any, spec.NumFields())
	for i, field := range spec.Fields() {
		at := slices.Index(stored.Names, field.Name)
		_, isVoid := field.Transform.(lib.VoidTransform)
		switch {
		case at >= 0:
			values[i] = stored.Values[at]
		case len(stored.Values) == len(values):
			values[i] = stored.Values[i]
		case !isVoid:
			return nil, broken("the file %.300q lacks the partition %.100q", e.File.Path, field.Name)
		}
	}
	return values, nil
}

// identityValues returns the values of the columns that a file is partitioned by as they are. They
// stand in for a column that the file does not have by its id, as in a file that Hive wrote.
func (s *snapshot) identityValues(e *entry, partition []any) (values map[string]any, _ error) {
	for i, field := range s.specs[e.manifest.SpecID].Fields() {
		source, isInSchema := s.types[field.SourceID()]
		_, isIdentity := field.Transform.(lib.IdentityTransform)
		isNullAnyway := partition[i] == nil && source.InitialDefault == nil && s.nameMapping == nil
		if !isIdentity || !isInSchema || isNullAnyway {
			continue
		}
		if values == nil {
			values = map[string]any{}
		}
		switch key, value := s.schema.Key(&table.Field{ID: source.ID}), rowValue(partition[i], source.Type); {
		case partition[i] == nil:
			values[key] = nil
		case value == nil:
			return nil, broken("the partition %q of the file %.300q is %.100s, which is no %v", field.Name, e.File.Path, tabular.Text(partition[i]), source.Type)
		default:
			values[key] = table.Text(value)
		}
	}
	return values, nil
}

// partitionKey returns a text that is the same only for the files of one partition, however their
// manifests type its values. It is empty for files that are in none. Stored splits hold such texts.
func (s *snapshot) partitionKey(e *entry, partition []any) (string, error) {
	spec := s.specs[e.manifest.SpecID]
	if spec.IsUnpartitioned() {
		return "", nil
	}
	key := fmt.Append(nil, e.manifest.SpecID)
	for i, field := range spec.Fields() {
		value, t := partition[i], s.partitionType(field)
		if value == nil {
			key = append(key, " null"...)
			continue
		}
		if t != nil {
			value = rowValue(value, t)
		}
		if value == nil {
			return "", broken("the partition %q of the file %.300q is %.100s, which is no %v", field.Name, e.File.Path, tabular.Text(partition[i]), t)
		}
		key = fmt.Appendf(key, " %+q", fmt.Sprint(physical(value, t)))
	}
	return string(key), nil
}

// aliasOf returns the key of a partition with each value as its own manifest has typed it. Splits
// that were stored before keys went by the table's types have that.
func aliasOf(e *entry, partition []any) string {
	key := fmt.Append(nil, e.manifest.SpecID)
	for _, value := range partition {
		switch v := value.(type) {
		case nil:
			key = append(key, " null"...)
		case tabular.LocalTime:
			key = fmt.Appendf(key, " %+q", time.Time(v).String())
		default:
			key = fmt.Appendf(key, " %+q", fmt.Sprint(physical(v, nil)))
		}
	}
	return string(key)
}

// findSources notes the types of the columns that any spec goes by. One that has been dropped has the type of the last schema with it.
func (s *snapshot) findSources() {
	s.sources = map[int]lib.Type{}
	lacking := map[int]bool{}
	for _, spec := range s.specs {
		for _, field := range spec.Fields() {
			lacking[field.SourceID()] = true
		}
	}
	for i, types := len(s.schemas), s.types; ; i-- {
		for id := range lacking {
			if field, found := types[id]; found {
				s.sources[id] = field.Type
				delete(lacking, id)
			}
		}
		if len(lacking) == 0 || i == 0 {
			return
		}
		if older, err := parseSchema(s.schemas[i-1]); err == nil { // one that cannot be read is no reason to refuse this snapshot
			types, _ = lib.IndexByID(older) // which fails only for nil
		}
	}
}

// partitionType returns the type of a partition field's values, or nil if that is not known.
func (s *snapshot) partitionType(field lib.PartitionField) lib.Type {
	switch field.Transform.(type) {
	case lib.IdentityTransform, lib.TruncateTransform:
		return s.sources[field.SourceID()]
	case lib.BucketTransform, lib.YearTransform, lib.MonthTransform, lib.DayTransform, lib.HourTransform:
		return lib.PrimitiveTypes.Int64
	}
	return nil
}
