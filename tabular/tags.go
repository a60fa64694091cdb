package tabular

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/inputformat/inputformat/internal/structs"
)

// tagKeys are those of our formats.
var tagKeys = []string{"parquet", "avro", "json", "csv"}

// Fields returns the fields of a struct that take columns in the format whose tags have a key.
// One tag is enough for every format, since a field takes
//
//  1. the column in its format's own tag, if it has such a tag with a name;
//  2. or else the column of the field's name, and failing that the column in another format's tag.
//
// The name "-" in the format's own tag leaves the field out. In another format's tag, it lets the column be missing.
//
// The fields of an embedded struct count as the outer struct's, unless the own tag names the struct
// or any tag is "-". So do the fields of a struct with the option inline, after the tag's name as a prefix.
func Fields(t reflect.Type, key string) []Field { return slices.Clone(knownFields(tagged{t, key})) }

type tagged struct {
	t   reflect.Type
	key string
}

var knownFields = structs.Cached(func(of tagged) (fields []Field) {
	if of.t.Kind() != reflect.Struct {
		return nil
	}
	all := structs.Fields(of.t, func(f reflect.StructField) structs.Tag { return tagOf(f, of.key) })
	for _, f := range all {
		field := fieldOf(f, all)
		if mayUseName(f, all) {
			fields = append(fields, field)
		} else if aliases := ownAliases(f, all); len(aliases) > 0 {
			field.Name, field.Aliases = aliases[0], aliases[1:]
			fields = append(fields, field)
		}
	}
	return fields
})

// mayUseName follows Go's rules for fields of one name, except that two fields may ask for the same column by their tags.
// And beside a field with the tag "total", the field Total with another format's tag "total_cents" goes by that tag alone.
func mayUseName(f structs.Field, all []structs.Field) bool {
	isAlike := func(name string) bool { return strings.EqualFold(name, f.Name) }
	for _, other := range all {
		overrides := other.GoName == f.GoName && other.Name == f.Name && len(other.Index) < len(f.Index)
		claims := !slices.Equal(other.Index, f.Index) && (other.IsExplicit && isAlike(other.Name) || slices.ContainsFunc(other.Aliases, isAlike))
		if overrides || claims && len(f.Aliases) > 0 && !slices.ContainsFunc(f.Aliases, isAlike) {
			return false
		}
	}
	return f.IsExplicit || !f.IsAmbiguous && (!f.IsHidden || len(f.Index) == 1)
}

// ownAliases leaves out the aliases that a field shares with another field of its name.
func ownAliases(f structs.Field, all []structs.Field) []string {
	return slices.DeleteFunc(slices.Clone(f.Aliases), func(alias string) bool {
		return slices.ContainsFunc(all, func(other structs.Field) bool {
			return other.GoName == f.GoName && !slices.Equal(other.Index, f.Index) && (other.Name == alias || slices.Contains(other.Aliases, alias))
		})
	})
}

func fieldOf(f structs.Field, all []structs.Field) Field {
	field := Field{Name: f.Name, Optional: slices.Contains(f.Options, "allowmissing"), Type: f.Type, Index: f.Index, Aliases: f.Aliases, Options: f.Options}
	for _, other := range all {
		if other.Name != f.Name && strings.EqualFold(other.Name, f.Name) && other.IsExplicit == f.IsExplicit {
			field.rivals = append(field.rivals, other.Name)
			field.isExact = field.isExact || slices.Compare(other.Index, f.Index) < 0
		}
	}
	return field
}

// parseTag returns the name and the options of a tag such as `csv:"id,omitempty"`.
func parseTag(f reflect.StructField, key string) (name string, options []string) {
	parts := strings.Split(f.Tag.Get(key), ",")
	return parts[0], parts[1:]
}

func tagOf(f reflect.StructField, key string) structs.Tag {
	name, options := parseTag(f, key)
	tag := structs.Tag{Name: cmp.Or(name, f.Name), Options: options, IsExplicit: name != "", IsLeftOut: name == "-"}
	isInline := slices.Contains(options, "inline")
	isEmbedded := f.Anonymous && name == "" && !structs.IsTime(structs.NotNull(f.Type))
	if structs.IsStruct(f.Type) && (isInline || isEmbedded) {
		tag.Name, tag.IsFlattened = name, true
	}
	tag.IsLeftOut = tag.IsLeftOut || !f.IsExported() && !tag.IsFlattened
	if name != "" || isInline {
		return tag
	}
	for _, other := range tagKeys {
		if other != key {
			borrow(&tag, f, other)
		}
	}
	return tag
}

// borrow adds what the tag of another format says.
func borrow(tag *structs.Tag, f reflect.StructField, key string) {
	name, options := parseTag(f, key)
	switch {
	case name == "-" && tag.IsFlattened:
		tag.IsLeftOut = true
	case name == "-":
		options = []string{"allowmissing"}
	case name == "":
	case tag.IsFlattened && !slices.Contains(options, "inline"): // so that format has it as a nested column
		tag.Aliases = append(tag.Aliases, name+".")
	case !slices.Contains(tag.Aliases, name):
		tag.Aliases = append(tag.Aliases, name)
	}
	for _, option := range options {
		if option == "allowmissing" || option == "omitempty" {
			tag.Options = append(tag.Options, option)
		}
	}
}
