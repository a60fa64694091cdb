package toparquet

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"golang.org/x/sync/semaphore"

	"github.com/inputformat/inputformat/sink/internal/column"
	"github.com/inputformat/inputformat/tabular"
)

// A schema is the columns of a record type, as Parquet stores them.
type schema struct {
	root    *node
	leaves  []*node // in the order of the file
	codec   compress.Codec
	writing *semaphore.Weighted // counts the leaves of the row groups that are being written
}

// levels are Parquet's repetition and definition levels.
type levels struct{ repetition, definition byte }

// A node is a column in the tree of the schema.
type node struct {
	*column.Column
	// present are the levels of a value that is not null. Those of a null have one definition level less.
	present  levels
	children []*node

	// These are for a leaf.
	leaf int // its place in schema.leaves
	scalar
}

const maxDepth, maxLeaves = 100, 1 << 14

// newNode takes the levels of the value that holds the column.
func (s *schema) newNode(c *column.Column, outer levels) (_ *node, err error) {
	n := &node{Column: c, present: outer}
	if c.IsNullable {
		n.present.definition++
	}
	if n.present.definition > maxDepth || len(s.leaves) == maxLeaves {
		return nil, fmt.Errorf("a record may have %d columns, nested %d deep", maxLeaves, maxDepth)
	}
	if !c.Kind.IsNested() {
		n.leaf, s.leaves = len(s.leaves), append(s.leaves, n)
		n.scalar, err = scalarOf(c)
		return n, err
	}
	inner, seen := n.present, map[string]bool{}
	if c.Kind != tabular.KindStruct {
		inner = levels{inner.repetition + 1, inner.definition + 1}
	}
	for _, f := range c.Fields {
		child, err := s.newNode(f, inner)
		if f.Name != "" && seen[strings.ToLower(f.Name)] {
			err = errors.New("another column has this name in another letter case, which Spark and Athena refuse")
		}
		if err != nil {
			return nil, f.Blame(err)
		}
		n.children, seen[strings.ToLower(f.Name)] = append(n.children, child), true
	}
	return n, nil
}

// declare returns the node for parquet-go. hasDictionary is by leaf.
func (n *node) declare(hasDictionary []bool) (declared parquet.Node) {
	var children []parquet.Field
	for _, child := range n.children {
		children = append(children, field{child.declare(hasDictionary), child.Name})
	}
	switch {
	case n.Kind == tabular.KindStruct:
		declared = group{fields: children}
	case n.Kind == tabular.KindList:
		declared = parquet.List(children[0])
	case n.Kind == tabular.KindMap:
		declared = parquet.Map(children[0], children[1])
	case hasDictionary[n.leaf]:
		declared = parquet.Encoded(n.declared, &parquet.RLEDictionary)
	default:
		declared = parquet.Encoded(n.declared, &parquet.Plain) // every reader knows it, unlike the default for strings
	}
	if n.IsNullable {
		return parquet.Optional(declared)
	}
	return declared
}

// A group keeps its fields in their order, where a [parquet.Group] sorts them by name.
type group struct {
	parquet.Group
	fields []parquet.Field
}

func (g group) Fields() []parquet.Field { return g.fields }

type field struct {
	parquet.Node
	name string
}

func (f field) Name() string { return f.name }

// Value is for parquet-go's own reflection, which is not used.
func (field) Value(reflect.Value) reflect.Value { return reflect.Value{} }
