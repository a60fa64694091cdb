// Package bind finds the column for a name or for a struct's field, in the same way for every format:
//
//	a name ──▶ the object's column ──▶ its partition ──▶ null, if the name is optional ──▶ an error
package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/structs"
)

// A Header is the names that one object, or one struct within it, has values for.
type Header struct {
	Columns    []string
	Partitions []inputformat.Partition
}

// A Binding says where the values under a name come from.
type Binding struct {
	Name      string
	Column    int                    // its index in the header, or -1
	Partition *inputformat.Partition // if there is no such column; or nil
}

// IsMissing reports that there is neither a column nor a partition.
func (b Binding) IsMissing() bool { return b.Column < 0 && b.Partition == nil }

// Bind finds the column of a name, or else its partition.
func (h Header) Bind(name string) Binding { return h.BindField(Field{Name: name}) }

// BindField is [Header.Bind] for a field of a struct, which may have several names.
func (h Header) BindField(f Field) Binding {
	var b Binding
	b.Column, b.Name = f.find(h.Columns)
	if i := f.Find(h.keys()); b.Column < 0 && i >= 0 {
		b.Partition = &h.Partitions[i]
	}
	return b
}

func (h Header) keys() (keys []string) {
	for _, p := range h.Partitions {
		keys = append(keys, p.Key)
	}
	return keys
}

// Lacks returns the error for a column that is missing under each of its names.
func (h Header) Lacks(names ...string) error {
	present := fmt.Sprintf("%q", slices.Concat(h.Columns, h.keys()))
	return fmt.Errorf("%w: there is no column %s, only %.1000s", inputformat.ErrUnsupported, structs.Either(names), present)
}

// A Choice is the columns that are asked for by name. A format's settings for it
// have the same names, since errors advise them.
type Choice struct {
	// Columns, if set, picks the columns and their order.
	Columns []string
	// Optional names are null in an object that lacks them, as are the paths into them.
	Optional []string
	// Partitions adds those that are not among the columns already.
	Partitions bool
}

// Bind returns the columns of an object's rows, each under the name that was asked for.
func (c Choice) Bind(h Header) (bound []Binding, _ error) {
	var names []string
	add := func(b Binding) { bound, names = append(bound, b), append(names, b.Name) }
	for _, name := range c.Columns {
		b := h.Bind(name)
		if b.IsMissing() && !c.IsOptional(name) {
			return nil, c.Lacks(h, name)
		}
		if !slices.Contains(names, name) {
			add(b)
		}
	}
	if len(c.Columns) == 0 {
		for i, name := range h.Columns {
			add(Binding{Name: name, Column: i})
		}
		for _, name := range c.Optional {
			if !covers(names, name) {
				add(h.Bind(name))
			}
		}
	}
	for i, p := range h.Partitions {
		if c.Partitions && Find(names, p.Key) < 0 {
			add(Binding{Name: p.Key, Column: -1, Partition: &h.Partitions[i]})
		}
	}
	return bound, nil
}

// IsOptional reports whether an object may lack a column.
func (c Choice) IsOptional(name string) bool { return covers(c.Optional, name) }

// covers reports whether a name is among some, or is a path into one of them.
func covers(names []string, name string) bool {
	dot := strings.LastIndexByte(name, '.')
	return Find(names, name) >= 0 || dot > 0 && covers(names, name[:dot])
}

// Lacks is [Header.Lacks], with the advice to make the column optional. It is nil for one that is.
func (c Choice) Lacks(h Header, name string) error {
	if c.IsOptional(name) {
		return nil
	}
	return inputformat.Advise(h.Lacks(name), inputformat.Remedy{When: "if some objects may lack it", Field: "Optional", Value: name})
}

// Find returns the index of a name, or -1. It prefers the name as it is spelled,
// but writers differ in letter case, and people leave spaces around a name.
func Find(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	trimmed := strings.TrimSpace(name)
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(strings.TrimSpace(other), trimmed) })
}

// Lacking calls check on each name, and returns the errors by name, as [inputformat.Schema.Lacks] does.
func Lacking(names []string, check func(name string) error) map[string]error {
	lacks := map[string]error{}
	for _, name := range names {
		if err := check(name); err != nil {
			lacks[name] = err
		}
	}
	return lacks
}
