package main

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// So much of JSON is described: its first records, and of their fields the first few at each depth.
const (
	describedRecords, describedBytes = 1000, 128 << 10
	maxTopFields, maxInnerFields     = 200, 20
	maxDescribedDepth                = 4
)

// A jsonType is what the values at one path have been.
type jsonType struct {
	kinds   []string
	values  int
	objects int // of those

	items   *jsonType
	names   []string
	members map[string]*jsonType
	hasMore bool
}

func (t *jsonType) add(value gjson.Result, depth int) {
	kind := kindOf(value.Raw)
	t.values++
	if !slices.Contains(t.kinds, kind) {
		t.kinds = append(t.kinds, kind)
	}
	switch {
	case depth == maxDescribedDepth:
	case kind == "object":
		t.addMembers(value, depth)
	case kind == "list":
		for _, item := range value.Array() {
			if t.items == nil {
				t.items = &jsonType{}
			}
			t.items.add(item, depth+1)
		}
	}
}

func (t *jsonType) addMembers(object gjson.Result, depth int) {
	limit := maxInnerFields
	if depth == 0 {
		limit = maxTopFields
	}
	if t.members == nil {
		t.members = map[string]*jsonType{}
	}
	t.objects++
	for key, value := range object.ForEach {
		name := key.Str
		if t.members[name] == nil && len(t.names) == limit {
			t.hasMore = true
			continue
		}
		if t.members[name] == nil {
			t.names, t.members[name] = append(t.names, name), &jsonType{}
		}
		t.members[name].add(value, depth+1)
	}
}

func kindOf(value string) string {
	if kind := map[byte]string{'{': "object", '[': "list", '"': "string", 't': "boolean", 'f': "boolean", 'n': "null"}[value[0]]; kind != "" {
		return kind
	}
	if strings.ContainsAny(value, ".eE") {
		return "number"
	}
	return "integer"
}

func (t *jsonType) String() string {
	var kinds []string
	for _, kind := range []string{"object", "list", "string", "number", "integer", "boolean", "null"} {
		switch {
		case !slices.Contains(t.kinds, kind), kind == "integer" && slices.Contains(t.kinds, "number"):
		case kind == "list" && t.items != nil:
			kinds = append(kinds, "list<"+t.items.String()+">")
		default:
			kinds = append(kinds, kind)
		}
	}
	return strings.Join(kinds, " or ")
}

// columns returns the fields within the values, by the paths that --columns takes.
func (t *jsonType) columns(prefix string) (all []column) {
	for _, name := range t.names {
		member := t.members[name]
		c := column{Name: prefix + name, Type: member.String()}
		if member.values < t.objects {
			c.Type += ", optional"
		}
		all = append(append(all, c), member.columns(c.Name+".")...)
	}
	if t.hasMore {
		all = append(all, column{Name: prefix + "…", Type: "more fields"})
	}
	if t.items != nil {
		all = append(all, t.items.columns(prefix)...)
	}
	return all
}
