package bind

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/inputformat/inputformat/internal/structs"
)

// tagKeys are the keys of our formats' tags.
var tagKeys = []string{"parquet", "orc", "avro", "json", "csv"}

// Fields returns the fields of a struct that take columns in the format whose tags have a key.
// One tag is enough for every format, since a field takes
//
//  1. the column in its format's own tag, if it has such a tag with a name;
//  2. or else the column of the field's name, and failing that the column in another format's tag.
//
// The name "-" in the format's own tag leaves the field out. In another format's tag, it lets the column be missing.
// A name that has a comma, or is "" or "-", stands in single quotes: `csv:"'price, net'"`.
//
// The fields of an embedded struct count as the outer struct's, unless the own tag names the struct
// or any tag is "-". So do the fields of a struct with the option inline, after the tag's name as a prefix.
//
// The result is shared, so it must not be modified.
func Fields(t reflect.Type, key string) []Field { return knownFields(tagged{t, key}) }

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
		field, names := fieldOf(f, all), append([]string{f.Name}, f.Aliases...)
		switch {
		case isShadowed(f, all):
			field.Optional, names = true, ownAliases(f, all)
		case isClaimed(f, all):
			names = names[1:]
		}
		// In an embedded struct that another format's tag calls "user", user.name comes before the outer record's name.
		if i := slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, ".") }); i > 0 && len(f.Index) > 1 {
			names[0], names[i] = names[i], names[0]
		}
		if len(names) > 0 {
			field.Name, field.Aliases = names[0], names[1:]
			fields = append(fields, field)
		}
	}
	return fields
})

// isShadowed follows Go's rules for fields of one name, except that two fields may ask for the same column by their tags.
func isShadowed(f structs.Field, all []structs.Field) bool {
	isOverridden := slices.ContainsFunc(all, func(other structs.Field) bool {
		return other.GoName == f.GoName && other.Name == f.Name && len(other.Index) < len(f.Index)
	})
	return isOverridden || !f.IsExplicit && (f.IsAmbiguous || f.IsHidden && len(f.Index) > 1)
}

// isClaimed reports whether a field's name is another field's tag, so that the field should go by its own tag alone:
//
//	Total   int `parquet:"total_cents"`
//	Dollars int `parquet:"total"`
func isClaimed(f structs.Field, all []structs.Field) bool {
	isAlike := func(name string) bool { return strings.EqualFold(name, f.Name) }
	return len(f.Aliases) > 0 && !slices.ContainsFunc(f.Aliases, isAlike) && slices.ContainsFunc(all, func(other structs.Field) bool {
		return other.IsExplicit && isAlike(other.Name) && !slices.Equal(other.Index, f.Index) || slices.ContainsFunc(other.Aliases, isAlike)
	})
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
	field := Field{Name: f.Name, Optional: slices.Contains(f.Options, "allowmissing"), Type: f.Type, Index: f.Index, Options: f.Options}
	for _, other := range all {
		if other.Name != f.Name && strings.EqualFold(other.Name, f.Name) && other.IsExplicit == f.IsExplicit {
			field.rivals = append(field.rivals, other.Name)
			field.isExact = field.isExact || slices.Compare(other.Index, f.Index) < 0
		}
	}
	return field
}

// quotedName matches a tag whose name stands in single quotes. Only these names do: one with
// a comma, which would end the name; "" and "-", which have meanings; and those two in quotes.
var quotedName = regexp.MustCompile(`(?s)^'(.*,.*|'*-?'*)'((?:,[^']*)?)$`)

// A parsedTag is a tag such as `csv:"id,omitempty"`.
type parsedTag struct {
	name               string
	options            []string
	hasName, isLeftOut bool
}

func parseTag(f reflect.StructField, key string) parsedTag {
	text := f.Tag.Get(key)
	if quoted := quotedName.FindStringSubmatch(text); quoted != nil {
		return parsedTag{name: quoted[1], options: strings.Split(quoted[2], ",")[1:], hasName: true}
	}
	parts := strings.Split(text, ",")
	return parsedTag{name: parts[0], options: parts[1:], hasName: parts[0] != "", isLeftOut: parts[0] == "-"}
}

func (t parsedTag) isInline() bool { return slices.Contains(t.options, "inline") }

func tagOf(f reflect.StructField, key string) structs.Tag {
	own := parseTag(f, key)
	tag := structs.Tag{Name: f.Name, Options: own.options, IsExplicit: own.hasName, IsLeftOut: own.isLeftOut}
	isEmbedded := f.Anonymous && !own.hasName && !structs.IsTime(structs.NotNull(f.Type))
	tag.IsFlattened = structs.IsStruct(f.Type) && (own.isInline() || isEmbedded)
	if own.hasName || tag.IsFlattened {
		tag.Name = own.name
	}
	tag.IsLeftOut = tag.IsLeftOut || !f.IsExported() && !tag.IsFlattened
	if own.hasName || own.isInline() {
		return tag
	}
	isInlineThere := func(other string) bool { return parseTag(f, other).isInline() }
	if !tag.IsFlattened && f.Type.Kind() == reflect.Struct && slices.ContainsFunc(tagKeys, isInlineThere) {
		tag.Name, tag.IsFlattened = f.Name+".", true // so its fields are found as a nested column's, or else by the prefix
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
	other := parseTag(f, key)
	switch name := other.name; {
	case other.isLeftOut && tag.IsFlattened && f.Anonymous:
		tag.IsLeftOut = true
	case other.isLeftOut:
		other.options = []string{"allowmissing"}
	case !other.hasName && !other.isInline():
	case tag.IsFlattened && !other.isInline(): // so that format has it as a nested column
		tag.Aliases = append(tag.Aliases, name+".")
	case name != tag.Name && !slices.Contains(tag.Aliases, name) && (other.hasName || tag.IsFlattened):
		tag.Aliases = append(tag.Aliases, name)
	}
	for _, option := range other.options {
		if option == "allowmissing" || option == "omitempty" {
			tag.Options = append(tag.Options, option)
		}
	}
}
