package main

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/textio"
)

// A field is a member of a JSON object. Its value is JSON as it was written, so numbers stay exact.
type field struct{ name, value string }

const null = "null"

// fields are in the order of the object, and may repeat a name.
type fields []field

// fieldsOf returns nothing for valid JSON that is no object.
func fieldsOf(object string) (all fields) {
	if strings.HasPrefix(object, "{") {
		gjson.Parse(object).ForEach(func(name, value gjson.Result) bool {
			all = append(all, field{name.Str, value.Raw})
			return true
		})
	}
	return all
}

func itemsOf(array string) (items []string) {
	gjson.Parse(array).ForEach(func(_, item gjson.Result) bool {
		items = append(items, item.Raw)
		return true
	})
	return items
}

func textField(name, text string) field {
	var value bytes.Buffer
	textio.WriteJSONString(&value, text)
	return field{name, value.String()}
}

func partitionsOf(o inputformat.Object) (all fields) {
	for _, p := range o.Partitions() {
		if p.Null {
			all = append(all, field{p.Key, null})
		} else {
			all = append(all, textField(p.Key, p.Value))
		}
	}
	return all
}

// with adds those of some more that are new by their names.
func (all fields) with(more fields) fields {
	for _, f := range more {
		if _, has := all.named(f.name); !has {
			all = append(all, f)
		}
	}
	return all
}

// named prefers the name as it is spelled. Of two, the last counts, as for encoding/json.
func (all fields) named(name string) (value string, isFound bool) {
	for _, f := range slices.Backward(all) {
		if f.name == name {
			return f.value, true
		}
		if !isFound && strings.EqualFold(f.name, name) {
			value, isFound = f.value, true
		}
	}
	return value, isFound
}

// at takes a name or a path such as addr.city, which through an array gives an array.
// That is returned also if none of its items has the field.
func (all fields) at(path string) (value string, isFound bool) {
	value, isFound = all.named(path)
	for dot := 0; !isFound && dot < len(path); dot++ {
		if path[dot] != '.' {
			continue
		}
		if outer, has := all.named(path[:dot]); has {
			value, isFound = within(outer, path[dot+1:], maxArrayDepth)
		}
	}
	return value, isFound
}

// maxArrayDepth bounds how often a value is parsed again.
const maxArrayDepth = 32

func within(value, path string, depth int) (_ string, isFound bool) {
	if !strings.HasPrefix(value, "[") || depth == 0 {
		return fieldsOf(value).at(path)
	}
	items := itemsOf(value)
	for i, item := range items {
		inner, has := within(item, path, depth-1)
		items[i], isFound = cmp.Or(inner, null), isFound || has
	}
	return "[" + strings.Join(items, ",") + "]", isFound
}

func (all fields) writeJSON(out textio.Buffer) {
	_, _ = out.WriteString("{")
	for i, f := range all {
		if i > 0 {
			_, _ = out.WriteString(",")
		}
		textio.WriteJSONString(out, f.name)
		_, _ = out.WriteString(":")
		_, _ = out.WriteString(f.value)
	}
	_, _ = out.WriteString("}")
}

// text returns a value as a cell shows it: a string without its quotes, and any other as JSON.
func (f field) text() string {
	if f.isString() {
		return gjson.Parse(f.value).Str
	}
	return f.value
}

func (f field) isString() bool { return strings.HasPrefix(f.value, `"`) }
