package delta

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/table"
	"github.com/inputformat/inputformat/tabular"
)

const (
	maxReaderVersion = 3
	mappingMode      = "delta.columnMapping.mode"
)

// readerFeatures lists the reader features that this package accepts. A table that needs any other is refused.
//
// geospatial and timestampNanos are accepted but not implemented. Each only adds column types, such as geometry, so a
// read is refused only if it needs a column of such a type.
var readerFeatures = []string{
	"columnMapping", "deletionVectors", "timestampNtz", "typeWidening", "typeWidening-preview", "v2Checkpoint", "vacuumProtocolCheck",
	"variantType", "variantType-preview", "variantShredding", "variantShredding-preview",
	"geospatial", "geospatial-preview", "timestampNanos",
}

func (s *snapshot) checkProtocol() error {
	p := s.protocol
	switch provider := s.metadata.Format.Provider; {
	case p.MinReaderVersion < 1:
		return broken("its protocol action has no minReaderVersion")
	case p.MinReaderVersion > maxReaderVersion:
		return unsupported("needs the reader version %d (minReaderVersion), and %d is the highest that is implemented", p.MinReaderVersion, maxReaderVersion)
	case provider != "" && !strings.EqualFold(provider, "parquet"):
		return unsupported("has its files in %.50q, and only Parquet is read", provider)
	}
	unknown := slices.DeleteFunc(slices.Clone(p.ReaderFeatures), func(name string) bool { return slices.Contains(readerFeatures, name) })
	if len(unknown) > 0 {
		return unsupported("needs reader features that are not implemented: %.100q", unknown)
	}
	if p.MinReaderVersion == 2 || slices.Contains(p.ReaderFeatures, "columnMapping") {
		s.mode = strings.ToLower(s.metadata.Configuration[mappingMode])
	}
	if !slices.Contains([]string{"", "none", "name", "id"}, s.mode) {
		return unsupported("has the column mapping mode %.50q", s.mode)
	}
	return nil
}

func isTrue(setting string) bool { return strings.EqualFold(setting, "true") }

// A dataType is the name of a primitive type, or else an object.
type dataType struct {
	Type                            string
	Fields                          []structField
	ElementType, KeyType, ValueType *dataType
	SQLType                         *dataType // of a type that a user has defined
}

type structField struct {
	Name     string
	Type     dataType
	Metadata struct {
		ID           *int                                  `json:"delta.columnMapping.id"`
		PhysicalName string                                `json:"delta.columnMapping.physicalName"`
		TypeChanges  []struct{ FromType, ToType dataType } `json:"delta.typeChanges"`
	}
}

func (t *dataType) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.Type)
	}
	type object dataType
	return json.Unmarshal(data, (*object)(t))
}

var primitives = map[string]tabular.Kind{
	"boolean": tabular.KindBool, "byte": tabular.KindInt, "short": tabular.KindInt, "integer": tabular.KindInt, "long": tabular.KindInt,
	"float": tabular.KindFloat32, "double": tabular.KindFloat64, "decimal": tabular.KindDecimal,
	"string": tabular.KindString, "char": tabular.KindString, "varchar": tabular.KindString, "binary": tabular.KindBytes,
	"date": tabular.KindDate, "timestamp": tabular.KindTimestamp, "timestamp_ntz": tabular.KindLocalTime, "void": tabular.KindNull,
	"variant": tabular.KindVariant,
}

var integerBits = map[string]int{"byte": 8, "short": 16, "integer": 32, "long": 64}

func (s *snapshot) parseSchema() error {
	if err := table.CheckDepth([]byte(s.metadata.SchemaString)); err != nil {
		return err
	}
	var root dataType
	if err := json.Unmarshal([]byte(s.metadata.SchemaString), &root); err != nil || root.Type != "struct" {
		return broken("its schema is not a struct in JSON")
	}
	top, err := s.fieldOf(&root)
	if err != nil {
		return err
	}
	s.schema, s.physical = &table.Schema{Fields: top.Fields, ByID: s.mode == "id"}, map[*table.Field]string{}
	s.notePhysical(s.schema.Fields)
	for _, name := range s.metadata.PartitionColumns {
		i := bind.Find(top.Type().Names(), name)
		if i < 0 || top.Fields[i].Kind.IsNested() {
			return broken("it is partitioned by %.100q, which is no column of single values", name)
		}
		top.Fields[i].IsPartition, s.partitions = true, append(s.partitions, &top.Fields[i])
	}
	return nil
}

// notePhysical keeps the names that the log has for some fields. Files go by those only in the mode "name".
func (s *snapshot) notePhysical(fields []table.Field) {
	for i := range fields {
		f := &fields[i]
		s.physical[f] = cmp.Or(append(f.Stored, f.Name)...)
		if s.mode == "id" {
			f.Stored = nil
		}
		s.notePhysical(f.Fields)
	}
}

func (s *snapshot) physicalPath(path []*table.Field) (names []string) {
	for _, f := range path {
		names = append(names, s.physical[f])
	}
	return names
}

// fieldOf leaves the name of a type that it does not know as its kind.
func (s *snapshot) fieldOf(t *dataType) (f table.Field, err error) {
	if t == nil {
		return f, broken("its schema lacks a type")
	}
	var parts []*dataType
	switch name, _, _ := strings.Cut(t.Type, "("); name {
	case "udt":
		return s.fieldOf(t.SQLType)
	case "struct":
		f.Kind = tabular.KindStruct
		f.Fields, err = s.fieldsOf(t.Fields)
	case "array":
		f.Kind, parts = tabular.KindList, []*dataType{t.ElementType}
	case "map":
		f.Kind, parts = tabular.KindMap, []*dataType{t.KeyType, t.ValueType}
	default:
		f.Kind = cmp.Or(primitives[name], tabular.Kind(t.Type+" of Delta"))
		f.Bits = integerBits[name]
		_, _ = fmt.Sscanf(strings.ReplaceAll(t.Type, " ", ""), "decimal(%d,%d)", &f.Precision, &f.Scale)
	}
	if f.Scale < 0 || f.Scale > 38 {
		return f, broken("its schema has the type %.100q", t.Type)
	}
	for i := 0; i < len(parts) && err == nil; i++ {
		f.Fields = append(f.Fields, table.Field{})
		f.Fields[i], err = s.fieldOf(parts[i])
	}
	return f, err
}

func (s *snapshot) fieldsOf(given []structField) (fields []table.Field, _ error) {
	for _, g := range given {
		f, err := s.fieldOf(&g.Type)
		if err = cmp.Or(err, s.checkChanges(g)); err != nil {
			return nil, err
		}
		f.Name = g.Name
		switch {
		case s.mode == "" && s.isMappedInVain(g):
			return nil, broken("it maps the column %.100q, and its protocol lacks columnMapping", g.Name)
		case s.mode == "" || s.mode == "none":
		case g.Metadata.PhysicalName == "", s.mode == "id" && g.Metadata.ID == nil:
			return nil, broken("its columns are mapped, and %.100q has no physical name or no id", g.Name)
		case s.mode == "id":
			f.ID, f.Stored = *g.Metadata.ID, []string{g.Metadata.PhysicalName}
		default:
			f.Stored = []string{g.Metadata.PhysicalName}
		}
		fields = append(fields, f)
	}
	return fields, nil
}

// isMappedInVain holds where the protocol says to go by a column's name, and all else says not to.
func (s *snapshot) isMappedInVain(g structField) bool {
	physical := g.Metadata.PhysicalName
	return s.metadata.isMapped() && physical != "" && physical != g.Name
}

func (m *metadata) isMapped() bool {
	mode := m.Configuration[mappingMode]
	return mode != "" && !strings.EqualFold(mode, "none")
}

// checkChanges refuses a change of type under which older files could not be read.
func (s *snapshot) checkChanges(g structField) error {
	for _, change := range g.Metadata.TypeChanges {
		from, _ := s.fieldOf(&change.FromType)
		to, _ := s.fieldOf(&change.ToType)
		if !slices.Contains(widenings[from.Kind], to.Kind) || to.Kind == tabular.KindDecimal && to.Scale < from.Scale {
			return unsupported("has changed the type of %.100q from %.50s to %.50s, which is no widening that is implemented", g.Name, change.FromType.Type, change.ToType.Type)
		}
	}
	return nil
}

var widenings = map[tabular.Kind][]tabular.Kind{
	tabular.KindInt: {tabular.KindInt, tabular.KindFloat64, tabular.KindDecimal}, tabular.KindFloat32: {tabular.KindFloat64},
	tabular.KindDecimal: {tabular.KindDecimal}, tabular.KindDate: {tabular.KindLocalTime}, tabular.KindString: {tabular.KindString},
}
