package fill

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

// TagKey is that of the tags that name columns.
const TagKey = "parquet"

// headerOf returns the names that a struct has values for, with their nodes: its
// fields, and those of some wanted names that are paths into them.
func headerOf(n *meta.Node, partitions []inputformat.Partition, wanted []string) (bind.Header, []*meta.Node) {
	names, nodes := n.Names(), slices.Clip(n.Children)
	for _, name := range wanted {
		if !strings.Contains(name, ".") || bind.Find(names, name) >= 0 {
			continue
		}
		if nested := n.Find(name); nested != nil {
			names, nodes = append(names, name), append(nodes, nested)
		}
	}
	return bind.Header{Columns: names, Partitions: partitions}, nodes
}

// Fields returns a filler for each of some fields, or nil for one that is to stay zero.
func (b *Builder) Fields(root *meta.Node, partitions []inputformat.Partition, fields []bind.Field) ([]Filler, error) {
	fillers, err := b.fields(root, partitions, fields, scope{}, "")
	return fillers, cmp.Or(b.refusal, err)
}

func (b *Builder) fields(n *meta.Node, partitions []inputformat.Partition, fields []bind.Field, s scope, prefix string) ([]Filler, error) {
	var wanted []string
	for _, f := range fields {
		wanted = append(wanted, f.Names()...)
	}
	header, nodes := headerOf(n, partitions, wanted)
	fillers := make([]Filler, len(fields))
	for i, f := range fields {
		bound, err := b.Binder.Bind(header, prefix, f)
		switch {
		case err != nil:
		case bound.Column >= 0:
			fillers[i], err = b.build(nodes[bound.Column], f.Type, s, prefix+bound.Name)
		case bound.Partition != nil:
			fillers[i], err = constant(*bound.Partition, tabular.AssignPartition, f.Name, f.Type)
		}
		if err != nil {
			return nil, err
		}
	}
	return fillers, nil
}

// structure mostly needs no levels of its own: where a struct is null, so is all within it.
func (b *Builder) structure(n *meta.Node, t reflect.Type, s scope, prefix string) (Filler, error) {
	fields := bind.Fields(t, TagKey)
	var fill Filler
	build := func() error {
		fillers, err := b.fields(n, nil, fields, s, prefix)
		fill = Struct(t, fields, fillers)
		return err
	}
	isPointer := func(f reflect.StructField) bool { return f.Anonymous && f.Type.Kind() == reflect.Pointer }
	if !slices.ContainsFunc(reflect.VisibleFields(t), isPointer) {
		err := build()
		return fill, err
	}
	shape, err := b.shapeOf(n, s, build)
	return all([]Filler{fill, zeroWhereNull(shape, t)}), err
}

// Struct joins the fillers of a type's fields.
func Struct(t reflect.Type, fields []bind.Field, fillers []Filler) Filler {
	var parts []part
	for i, filler := range fillers {
		if filler != nil {
			parts = append(parts, part{fields[i].Index, filler})
		}
	}
	return assemble(t, parts)
}

// A part is the filler of a field, which may lie in an embedded struct.
type part struct {
	index []int
	fill  Filler
}

func assemble(t reflect.Type, parts []part) Filler {
	var fillers []Filler
	for i := range t.NumField() {
		field := t.Field(i)
		var embedded []part
		var fill Filler
		for _, p := range parts {
			if p.index[0] == i && len(p.index) == 1 {
				fill = p.fill
			} else if p.index[0] == i {
				embedded = append(embedded, part{p.index[1:], p.fill})
			}
		}
		switch {
		case embedded != nil && field.Type.Kind() == reflect.Pointer:
			fill = behind(field.Type, assemble(field.Type.Elem(), embedded))
		case embedded != nil:
			fill = assemble(field.Type, embedded)
		case fill == nil:
			continue
		}
		fillers = append(fillers, func(to Slots) error { return fill(to.field(field.Offset)) })
	}
	return all(fillers)
}

// behind fills pointers that are never nil.
func behind(pointer reflect.Type, fillTargets Filler) Filler {
	slice := reflect.SliceOf(pointer.Elem())
	return func(to Slots) error {
		targets := allocate(slice, to.n)
		for i := range to.n {
			*(*unsafe.Pointer)(to.at(i)) = targets.at(i)
		}
		return fillTargets(targets)
	}
}
