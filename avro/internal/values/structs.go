package values

import (
	"database/sql"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/structs"
	"github.com/inputformat/inputformat/tabular"
)

// A filler gives a Go type the values of a node, by way of a wire type.
type filler struct {
	wire reflect.Type
	// fill sets a variable that is zero. It is nil if the wire type has the variable's layout.
	fill step
}

type step func(to, from reflect.Value) error

func (f filler) apply(to, from reflect.Value) error {
	if f.fill != nil {
		return f.fill(to, from)
	}
	return copyAlike(to, from)
}

// copyAlike copies from a variable that starts with the layout of another.
func copyAlike(to, from reflect.Value) error {
	to.Set(reflect.NewAt(to.Type(), unsafe.Pointer(from.UnsafeAddr())).Elem())
	return nil
}

// Structs returns the plan that fills a struct from the columns of a root.
func Structs[T any](s *Schema, root *Node, partitions []inputformat.Partition, binder *bind.Binder) (Plan[T], error) {
	wire, steps, err := builder{binder}.fields(root, reflect.TypeFor[T](), partitions, "")
	if err != nil {
		return Plan[T]{}, err
	}
	return planOf(s, wire, 0, func(to *T, from reflect.Value) error {
		*to = *(*T)(unsafe.Pointer(from.UnsafeAddr()))
		if steps == nil {
			return nil
		}
		return steps(reflect.ValueOf(to).Elem(), from)
	}), nil
}

type builder struct{ *bind.Binder }

// fields returns a wire type that starts with the layout of a struct. Each field that the
// library can fill is in its place there. What the others need comes after, and steps fills them.
func (b builder) fields(n *Node, t reflect.Type, partitions []inputformat.Partition, prefix string) (_ reflect.Type, steps step, _ error) {
	var wire wireStruct
	for f := range t.Fields() {
		wire.add(f.Type, skipped)
	}
	fields := bind.Fields(t, b.Key)
	var wanted []string
	for _, f := range fields {
		wanted = append(wanted, f.Names()...)
	}
	header, columns := n.header(partitions, wanted)
	uses := map[string]int{}
	for _, f := range fields {
		if i := header.BindField(f).Column; i >= 0 {
			uses[columns[i].key]++
		}
	}
	for _, f := range fields {
		bound, err := b.Bind(header, prefix, f)
		var next step
		switch {
		case err != nil:
		case bound.Column >= 0:
			c := columns[bound.Column]
			next, err = b.field(&wire, c, f, uses[c.key] == 1, prefix+bound.Name)
		case bound.Partition != nil:
			var value *bind.Constant
			value, err = bind.NewConstant(f, *bound.Partition, tabular.AssignPartition)
			next = func(to, _ reflect.Value) error { return value.Fill(to) }
		}
		if err != nil {
			return nil, nil, err
		}
		steps = steps.then(next)
	}
	return reflect.StructOf(wire), steps, nil
}

// then joins two steps, either of which may be nil.
func (first step) then(second step) step {
	if first == nil {
		return second
	} else if second == nil {
		return first
	}
	return func(to, from reflect.Value) error {
		if err := first(to, from); err != nil {
			return err
		}
		return second(to, from)
	}
}

// field returns the step that fills one field of a struct from its wire struct, or nil if none is needed.
func (b builder) field(wire *wireStruct, c column, f bind.Field, isAlone bool, path string) (step, error) {
	var fill step
	if isAlone && c.path == "" && c.node.shape != constant {
		inner, err := b.build(c.node, f.Type, path)
		switch {
		case err != nil:
			return nil, err
		case inner.fill == nil && len(f.Index) == 1:
			(*wire)[f.Index[0]] = wireField(f.Index[0], inner.wire, c.key)
			return nil, nil
		}
		i := wire.add(inner.wire, c.key)
		fill = func(to, from reflect.Value) error { return inner.apply(to, from.Field(i)) }
	} else {
		get, err := wire.getter(c)
		if err != nil {
			return nil, err
		}
		fill = b.assigning(get, c.last, path)
	}
	return func(record, from reflect.Value) error {
		to, err := f.In(record)
		if err != nil {
			return UnfitError{err}
		}
		return fill(to, from)
	}, nil
}

// assigning is the slow way, through the values of a row, for a type that has no other.
func (b builder) assigning(get getter, n *Node, path string) step {
	assign := tabular.StructOptions{Tag: b.Key, AllowMissing: b.AllowMissing}.Assign
	if n.shape == optional {
		n = n.item
	}
	if n.unit.Length > 0 {
		assign = n.unit.Assign
	}
	return func(to, from reflect.Value) error {
		value, err := get(from)
		if err != nil {
			return err
		}
		if err := assign(to, value); err != nil {
			return UnfitError{fmt.Errorf("column %q: %w", path, err)}
		}
		return nil
	}
}

func (b builder) build(n *Node, t reflect.Type, path string) (filler, error) {
	kind := t.Kind()
	switch {
	case n.shape == optional && n.item.isTyped(t), kind == reflect.Pointer && n.isTyped(t):
		return b.nullable(n, t, path)
	case !n.isTyped(t):
	case n.shape == scalar:
		if wire := n.alike(t); wire != nil {
			return filler{wire: wire}, nil
		}
	case n.shape == record && kind == reflect.Struct && !structs.IsTime(t):
		wire, steps, err := b.fields(n, t, nil, path+".")
		if steps == nil {
			return filler{wire: wire}, err
		}
		return filler{wire, step(copyAlike).then(steps)}, err
	case n.shape == array && kind == reflect.Slice:
		return b.list(n, t, path)
	case n.shape == mapping && kind == reflect.Map && t.Key().Kind() == reflect.String && !tabular.NeedsAssign(tabular.KindString, t.Key()):
		item, err := b.build(n.item, t.Elem(), path)
		if err != nil {
			return item, err
		} else if item.fill == nil {
			return filler{wire: reflect.MapOf(reflect.TypeFor[string](), item.wire)}, nil
		}
	}
	return filler{n.wire(), b.assigning(n.inRow, n, path)}, n.refused()
}

// isTyped reports whether there may be a faster way from a node to a type than through a row's values.
func (n *Node) isTyped(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	isOpaque := t.Kind() == reflect.Pointer || t == reflect.TypeFor[tabular.Row]() || reflect.PointerTo(t).Implements(reflect.TypeFor[sql.Scanner]())
	return !isOpaque && n.shape <= mapping && !n.isLoose
}

// alike returns the wire type with the layout of a type that holds all of a leaf's values, or nil.
func (l *leaf) alike(t reflect.Type) reflect.Type {
	kind, held := t.Kind(), l.held.Kind()
	switch {
	case tabular.NeedsAssign(l.kind, t):
	case l.kind.IsTime():
		if l.rebase == nil && structs.IsTime(t) {
			return l.held
		}
	case l.kind == tabular.KindInt && (kind == reflect.Int64 || kind == reflect.Int) && t.Size() == 8:
		return reflect.TypeFor[int64]()
	case l.kind == tabular.KindFloat32 && kind == reflect.Float64:
		return reflect.TypeFor[float64]()
	case held == reflect.Slice:
		if l.kind == tabular.KindBytes && structs.IsBytes(t) {
			return l.held
		}
	case kind == held:
		return l.held
	}
	return nil
}

// nullable is for a node that may be null, a type that is a pointer, or both.
func (b builder) nullable(n *Node, t reflect.Type, path string) (filler, error) {
	if n.shape == optional {
		n = n.item
	}
	target := t
	if t.Kind() == reflect.Pointer {
		target = t.Elem()
	}
	inner, err := b.build(n, target, path)
	switch {
	case err != nil, inner.fill == nil && target == t: // the library leaves it zero
		return inner, err
	case inner.fill == nil:
		return filler{wire: reflect.PointerTo(inner.wire)}, nil
	}
	return filler{reflect.PointerTo(inner.wire), func(to, from reflect.Value) error {
		if from.IsNil() {
			return nil
		}
		if target != t {
			to.Set(reflect.New(target))
			to = to.Elem()
		}
		return inner.fill(to, from.Elem())
	}}, nil
}

func (b builder) list(n *Node, t reflect.Type, path string) (filler, error) {
	item, err := b.build(n.item, t.Elem(), path)
	if err != nil {
		return item, err
	} else if item.fill == nil {
		return filler{wire: reflect.SliceOf(item.wire)}, nil
	}
	return filler{reflect.SliceOf(item.wire), func(to, from reflect.Value) (err error) {
		to.Set(reflect.MakeSlice(t, from.Len(), from.Len()))
		for i := 0; i < from.Len() && err == nil; i++ {
			err = item.fill(to.Index(i), from.Index(i))
		}
		return err
	}}, nil
}
