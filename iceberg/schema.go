package iceberg

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	lib "github.com/apache/iceberg-go"

	"github.com/inputformat/inputformat/internal/table"
	"github.com/inputformat/inputformat/tabular"
)

func (s *snapshot) useSchema(id int) error {
	i := slices.IndexFunc(s.schemas, func(text json.RawMessage) bool { return schemaID(text) == id })
	if i < 0 {
		return broken("it lacks its schema %d", id)
	}
	parsed, err := parseSchema(s.schemas[i])
	if err != nil {
		return err
	}
	s.types, _ = lib.IndexByID(parsed) // which fails only for nil
	s.findSources()
	s.schemaID = id
	s.schema = &table.Schema{Fields: fieldsOf(parsed.Fields(), s.nameMapping), ByID: true}
	if err := s.schema.Check(); err != nil {
		return broken("%v", err)
	}
	return nil
}

func parseSchema(text json.RawMessage) (*lib.Schema, error) {
	if err := table.CheckDepth(text); err != nil {
		return nil, err
	}
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(&tree)
	schema := new(lib.Schema)
	if err == nil {
		text, _ = json.Marshal(quoteDefaults(tree, false)) // it came from JSON
		err = json.Unmarshal(text, schema)
	}
	if err == nil {
		return schema, nil
	}
	for _, m := range typeName.FindAllSubmatch(text, -1) { // the library does not say which
		alone := fmt.Appendf(nil, `{"id":1,"name":"n","required":false,"type":%s}`, m[1])
		if !nestedName.Match(m[1]) && json.Unmarshal(alone, new(lib.NestedField)) != nil {
			return nil, unsupported("has a column of the type %.100s", m[1])
		}
	}
	return nil, broken("its schema: %.300v", err)
}

var typeName, nestedName = regexp.MustCompile(`"(?:type|element|key|value)":("[^"]*")`), regexp.MustCompile(`^"(struct|list|map)"$`)

// quoteDefaults makes text of the numbers in defaults, which the library would round to floats.
func quoteDefaults(tree any, isDefault bool) any {
	switch v := tree.(type) {
	case []any:
		for i := range v {
			v[i] = quoteDefaults(v[i], isDefault)
		}
	case map[string]any:
		for key := range v {
			v[key] = quoteDefaults(v[key], isDefault || key == "initial-default")
		}
	case json.Number, bool:
		if isDefault {
			return fmt.Sprint(v)
		}
	}
	return tree
}

func fieldsOf(given []lib.NestedField, mapping []lib.MappedField) (fields []table.Field) {
	for _, g := range given {
		f := table.Field{Name: g.Name, ID: g.ID, Kind: kindOf(g.Type)}
		var within []lib.MappedField
		if i := slices.IndexFunc(mapping, func(m lib.MappedField) bool { return m.FieldID != nil && *m.FieldID == g.ID }); i >= 0 {
			f.Stored, within = mapping[i].Names, mapping[i].Fields
		}
		switch t := g.Type.(type) {
		case lib.Int32Type:
			f.Bits = 32
		case lib.Int64Type:
			f.Bits = 64
		case lib.DecimalType:
			f.Precision, f.Scale = t.Precision(), t.Scale()
		case lib.NestedType:
			f.Fields = fieldsOf(t.Fields(), within)
		}
		f.Default = defaultOf(&f, g.InitialDefault)
		fields = append(fields, f)
	}
	return fields
}

// kindOf leaves the name of a type that it does not know as its kind.
func kindOf(t lib.Type) tabular.Kind {
	switch t.(type) {
	case lib.BooleanType:
		return tabular.KindBool
	case lib.Int32Type, lib.Int64Type:
		return tabular.KindInt
	case lib.Float32Type:
		return tabular.KindFloat32
	case lib.Float64Type:
		return tabular.KindFloat64
	case lib.DecimalType:
		return tabular.KindDecimal
	case lib.StringType:
		return tabular.KindString
	case lib.UUIDType:
		return tabular.KindUUID
	case lib.BinaryType, lib.FixedType:
		return tabular.KindBytes
	case lib.DateType:
		return tabular.KindDate
	case lib.TimeType:
		return tabular.KindTimeOfDay
	case lib.TimestampType, lib.TimestampNsType:
		return tabular.KindLocalTime
	case lib.TimestampTzType, lib.TimestampTzNsType:
		return tabular.KindTimestamp
	case lib.UnknownType:
		return tabular.KindNull
	case lib.VariantType:
		return tabular.KindVariant
	case *lib.StructType:
		return tabular.KindStruct
	case *lib.ListType:
		return tabular.KindList
	case *lib.MapType:
		return tabular.KindMap
	}
	return tabular.Kind(t.String())
}

// defaultOf returns a value of the metadata as [table.Field.Default] has it. There, bytes are in
// hex, a struct goes by ids, and a map is two lists. What is malformed is left for [table.Schema.Check].
func defaultOf(f *table.Field, given any) any {
	object, _ := given.(map[string]any)
	switch v := given.(type) {
	case string:
		if b, err := hex.DecodeString(v); err == nil && f.Kind == tabular.KindBytes {
			return table.Text(b)
		}
	case []any:
		if f.Kind == tabular.KindList {
			return defaultsOf(&f.Fields[0], v)
		}
	}
	entries := map[string]any{}
	switch {
	case object != nil && f.Kind == tabular.KindStruct:
		for i, inner := range f.Fields {
			if value, found := object[strconv.Itoa(inner.ID)]; found {
				entries[inner.Name] = defaultOf(&f.Fields[i], value)
			}
		}
	case object != nil && f.Kind == tabular.KindMap:
		keys, values := defaultsOf(&f.Fields[0], object["keys"]), defaultsOf(&f.Fields[1], object["values"])
		for i := range min(len(keys), len(values)) {
			entries[fmt.Sprint(keys[i])] = values[i]
		}
	default:
		return given
	}
	return entries
}

func defaultsOf(f *table.Field, list any) []any {
	given, _ := list.([]any)
	values := make([]any, len(given))
	for i := range given {
		values[i] = defaultOf(f, given[i])
	}
	return values
}

// keyFields returns the schema cut down to the fields with some ids. A field that has since been
// dropped still counts, and is taken from the last schema that had it.
func (s *snapshot) keyFields(ids []int) (fields []table.Field, _ error) {
	for _, id := range ids {
		path := pathTo(s.schema.Fields, id)
		for i := len(s.schemas) - 1; path == nil && i >= 0; i-- {
			older, err := parseSchema(s.schemas[i])
			if err != nil {
				return nil, err
			}
			path = pathTo(fieldsOf(older.Fields(), s.nameMapping), id)
		}
		if path == nil {
			return nil, broken("a file deletes by the field %d, which no schema has outside of lists and maps", id)
		}
		fields = append(fields, *path)
	}
	if fields == nil {
		return nil, broken("a file of equality deletes names no field")
	}
	return merged(fields), nil
}

// pathTo returns a field with nothing in it but the way to an id, or nil.
func pathTo(fields []table.Field, id int) *table.Field {
	for _, f := range fields {
		if f.ID == id {
			return &f
		}
		if inner := pathTo(f.Fields, id); inner != nil && f.Kind == tabular.KindStruct {
			f.Fields, f.Default = []table.Field{*inner}, nil
			return &f
		}
	}
	return nil
}

// merged joins the fields that have one id.
func merged(fields []table.Field) (joined []table.Field) {
	for _, f := range fields {
		if i := slices.IndexFunc(joined, func(other table.Field) bool { return other.ID == f.ID }); i >= 0 {
			joined[i].Fields = merged(slices.Concat(joined[i].Fields, f.Fields))
		} else {
			joined = append(joined, f)
		}
	}
	return joined
}
