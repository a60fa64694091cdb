package schema

import (
	"fmt"
	"go/format"
	"regexp"
	"strconv"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

var goTypes = map[tabular.Kind]string{
	tabular.KindBool: "bool", tabular.KindFloat32: "float32", tabular.KindFloat64: "float64", tabular.KindDecimal: "tabular.Decimal",
	tabular.KindString: "string", tabular.KindUUID: "string", tabular.KindInterval: "string", tabular.KindBytes: "[]byte",
	tabular.KindDate: "tabular.Date", tabular.KindLocalTime: "tabular.LocalTime", tabular.KindTimestamp: "time.Time",
	tabular.KindTimeOfDay: "time.Duration", kindDuration: "time.Duration", kindAny: "any",
}

// A goFile is a Go file that is being written.
type goFile struct {
	tagKeys               []string
	typeNames             names
	declarations          []string
	usesTime, usesTabular bool
}

// GoFile returns a file of package main that declares the type under a name. Each field has a
// tag for each of tagKeys, such as "csv". The sentences in about follow in the type's comment.
func (t *Type) GoFile(name string, tagKeys, about []string) ([]byte, error) {
	g := &goFile{tagKeys: tagKeys, typeNames: names{}}
	comment := []string{name + " is a record of the input."}
	for _, sentence := range about {
		comment = append(comment, inputformat.Printable(sentence))
	}
	g.declare(g.typeNames.distinct(name), strings.Join(comment, "\n// "), t)

	var imports []string
	if g.usesTime {
		imports = append(imports, `"time"`)
	}
	if g.usesTabular {
		imports = append(imports, `"github.com/inputformat/inputformat/tabular"`)
	}
	text := "package main\n\n"
	if len(imports) == 1 {
		text += "import " + imports[0] + "\n\n"
	} else if len(imports) > 1 {
		text += "import (\n" + strings.Join(imports, "\n\n") + "\n)\n\n"
	}
	return format.Source([]byte(text + strings.Join(g.declarations, "\n\n")))
}

// declare adds a declaration, and after it the declarations of the structs within the type.
func (g *goFile) declare(name, comment string, t *Type) {
	place := len(g.declarations)
	g.declarations = append(g.declarations, "")
	var body string
	if t.kind == tabular.KindStruct {
		body = g.structOf(name, t)
	} else { // JSON records need not be objects
		body = "= " + g.nullable(name+"Item", "its items", t, false)
	}
	g.declarations[place] = fmt.Sprintf("// %s\ntype %s %s\n", comment, name, body)
}

func (g *goFile) structOf(name string, t *Type) string {
	var text strings.Builder
	fieldNames := names{}
	for _, f := range t.fields {
		fieldName := fieldNames.distinct(goName(f.name))
		goType := g.nullable(name+fieldName, "the column "+strconv.Quote(f.name), &f.Type, t.isOptional(f))
		fmt.Fprintf(&text, "%s %s %s", fieldName, goType, g.tag(f.name, t.isOptional(f)))
		if f.isPartition {
			text.WriteString(" // partition")
		} else if f.label != "" && f.label != string(f.kind) {
			text.WriteString(" // " + inputformat.Printable(f.label))
		}
		text.WriteByte('\n')
	}
	return "struct {\n" + text.String() + "}"
}

// nullable is typeOf, with a pointer if a value may be null or missing and the type has no nil of its own.
func (g *goFile) nullable(name, what string, t *Type, isOptional bool) string {
	goType := g.typeOf(name, what, t)
	hasNil := goType == "any" || strings.HasPrefix(goType, "[]") || strings.HasPrefix(goType, "map[")
	if (t.isNullable || isOptional) && !hasNil {
		return "*" + goType
	}
	return goType
}

// typeOf returns the Go type. If it needs a struct, that is declared under the name, as the type of what.
func (g *goFile) typeOf(name, what string, t *Type) string {
	switch kind := t.kind; {
	case kind == "" && t.isText:
		return "string"
	case kind == "":
		return "any"
	case kind == tabular.KindInt, kind == tabular.KindUint:
		return t.name()
	case kind == tabular.KindList:
		return "[]" + g.nullable(name, what, t.item, false)
	case kind == tabular.KindMap && (t.key.kind == tabular.KindInt || t.key.kind == tabular.KindUint):
		return "map[" + t.key.name() + "]" + g.nullable(name, what, t.item, false)
	case kind == tabular.KindMap:
		return "map[string]" + g.nullable(name, what, t.item, false)
	case kind == tabular.KindStruct && len(t.fields) == 0 && t.isInferred:
		return "map[string]any"
	case kind == tabular.KindStruct:
		name = g.typeNames.distinct(name)
		g.declare(name, name+" is a value in "+what+".", t)
		return name
	}
	goType := goTypes[t.kind]
	g.usesTime = g.usesTime || strings.HasPrefix(goType, "time.")
	g.usesTabular = g.usesTabular || strings.HasPrefix(goType, "tabular.")
	return goType
}

// needsQuotes matches the names that a tag takes only in single quotes: those with a comma, "" and "-", and those two in quotes.
var needsQuotes = regexp.MustCompile(`,|^'*-?'*$`)

func (g *goFile) tag(column string, isOptional bool) string {
	if needsQuotes.MatchString(column) {
		column = "'" + column + "'"
	}
	if isOptional {
		column += ",allowmissing"
	}
	var pairs []string
	for _, key := range g.tagKeys {
		pairs = append(pairs, key+":"+strconv.Quote(column))
	}
	tag := strings.Join(pairs, " ")
	if !strconv.CanBackquote(tag) {
		return strconv.Quote(tag)
	}
	return "`" + tag + "`"
}
