package fill

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

// Row returns the filler of the [tabular.Row]s of a file, with the chosen columns.
func (b *Builder) Row(root *meta.Node, partitions []inputformat.Partition, choice bind.Choice) (Filler, error) {
	header, nodes := headerOf(root, partitions, choice.Columns)
	bound, err := choice.Bind(header)
	names, fillers := make([]string, len(bound)), make([]Filler, len(bound))
	for i, column := range bound {
		names[i] = column.Name
		switch {
		case column.Column >= 0:
			fillers[i] = b.generic(nodes[column.Column], scope{})
		case column.Partition != nil && !column.Partition.Null:
			fillers[i] = repeat[any](column.Partition.Value)
		default:
			fillers[i] = repeat[any](nil)
		}
	}
	return rowsOf(names, fillers), cmp.Or(err, b.refusal)
}

// Values returns the function that gives a node's value in each of the n rows of the batch at
// hand. The slice is valid until the next call.
func (b *Builder) Values(node *meta.Node) (func(n int) ([]any, error), error) {
	fill := b.generic(node, scope{})
	var values []any
	return func(n int) ([]any, error) {
		err := fill(slotsOf(resize(&values, n)))
		return values, err
	}, b.refusal
}

// rowsOf gives each row a slice of its own, so that one that is kept holds on to no others.
func rowsOf(names []string, columns []Filler) Filler {
	var table []any
	return func(to Slots) error {
		width := len(columns)
		resize(&table, to.n*width)
		for i, fill := range columns {
			cells := slotsOf(table)
			if err := fill(Slots{cells.first, cells.stride * uintptr(width), to.n}.field(uintptr(i) * cells.stride)); err != nil {
				return err
			}
		}
		for i := range to.n {
			*(*tabular.Row)(to.at(i)) = tabular.Row{Names: names, Values: slices.Clone(table[i*width:][:width])}
		}
		return nil
	}
}

// generic returns the filler of slots of type any, with the values that a row holds.
func (b *Builder) generic(n *meta.Node, s scope) Filler {
	// Nothing can be missing for these types, so there is no error.
	switch n.Shape {
	case meta.Constant:
		fill, _ := b.given(n, anyType, s, n.Name)
		return fill
	case meta.Scalar:
		return b.sourceOf(n.Leaf, s).boxed(n.Convert)
	case meta.List:
		return boxed[[]any](b, n, s, func(s scope) Filler {
			fill, _ := b.list(n, reflect.TypeFor[[]any](), s, n.Name)
			return fill
		})
	case meta.Map:
		return boxed[map[string]any](b, n, s, func(s scope) Filler {
			fill, _ := b.mapping(n, reflect.TypeFor[map[string]any](), s, n.Name)
			return fill
		})
	}
	return boxed[tabular.Row](b, n, s, func(s scope) Filler {
		var fields []Filler
		for _, child := range n.Children {
			fields = append(fields, b.generic(child, s))
		}
		return rowsOf(n.Names(), fields)
	})
}

// boxed puts values of type V into slots of type any, and nil where the node is null.
func boxed[V any](b *Builder, n *meta.Node, s scope, build func(scope) Filler) Filler {
	var fill Filler
	shape, _ := b.shapeOf(n, s, func() error {
		fill = build(s.within(n))
		return nil
	})
	var values []V
	return func(to Slots) error {
		present, count, err := shape.presence(to.n)
		if err != nil {
			return err
		}
		if err := fill(slotsOf(resize(&values, count))); err != nil {
			return err
		}
		next := 0
		for i, isThere := range present {
			var value any
			if isThere {
				value, next = values[next], next+1
			}
			*(*any)(to.at(i)) = value
		}
		return nil
	}
}
