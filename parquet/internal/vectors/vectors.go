// Package vectors turns the levels and values of Parquet's leaves into the vectors of package tabular.
//
// Parquet stores only the leaves of a schema, and leaves out their nulls. Two levels for each entry say how much
// of the path to the leaf is defined, and at which list the entry repeats. The lists [1, 2], [] and null are
//
//	stored   Def 2 2 1 0   Rep 0 1 0 0   Words 1 2
//	vector   Valid true true false   Offsets 0 2 2 2   and a child with Words 1 2
package vectors

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"unsafe"

	"github.com/inputformat/inputformat/internal/batch"
	"github.com/inputformat/inputformat/internal/sparktime"
	"github.com/inputformat/inputformat/internal/variant"
	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

// ErrLevels is the error for leaves that disagree about the shape of their rows.
var ErrLevels = errors.New("its columns disagree on the lists and nulls in a row")

// An Assembler makes the vector of some columns, again and again.
type Assembler struct {
	// Leaves are the leaves that the columns need, in the order of the file. Set each one's Stored before Assemble.
	Leaves []*Leaf
	// Err is set if a column cannot be read.
	Err error

	root     *node
	calendar sparktime.Calendar
}

// A Leaf is a leaf that is read, with the levels and values of the rows at hand.
type Leaf struct {
	*meta.Leaf
	Stored column.Stored
}

// A scope says which entries of a leaf are rows of a vector: those that have at least this definition
// level, and at most this repetition level. The zero scope is that of the file's rows, and each list has one for its items.
type scope struct{ def, rep uint8 }

// A node makes the vector of one field.
type node struct {
	*meta.Node
	scope    scope
	leaf     *Leaf   // whose levels show the field's nulls and lengths; nil for a struct that is never null
	others   []*Leaf // the other leaves in a struct that may be null, which must agree with leaf
	children []*node // the wanted ones
	scalar   *scalar // nil unless the field is a leaf

	vector         tabular.Vector
	valid, checked []bool

	// For a variant, vector is the struct that it is stored as.
	variants *variant.Reader
	unpacked tabular.Vector
}

// NewAssembler returns the assembler of the wanted columns of a file.
func NewAssembler(footer *meta.Footer, wanted tabular.Projection) *Assembler {
	a := &Assembler{calendar: footer.Calendar}
	a.root = a.newNode(footer.Root, wanted, scope{})
	return a
}

func (a *Assembler) newNode(field *meta.Node, wanted tabular.Projection, s scope) *node {
	n, known := &node{Node: field, scope: s, vector: tabular.Vector{Type: field.Type}}, len(a.Leaves)
	if field.Shape == meta.List || field.Shape == meta.Map {
		s = scope{field.ItemDef, field.ItemRep}
	}
	if field.Stored != nil {
		var err error
		n.variants, err = variant.NewReader(field.Name, *field.Stored)
		n.vector.Type, wanted, a.Err = *field.Stored, field.Stored.Whole(), cmp.Or(a.Err, err)
	}
	n.vector.Children = make([]*tabular.Vector, len(field.Children))
	for _, i := range slices.Sorted(maps.Keys(wanted)) {
		child := a.newNode(field.Children[i], wanted[i], s)
		n.children, n.vector.Children[i] = append(n.children, child), &child.vector
		if child.variants != nil {
			n.vector.Children[i] = &child.unpacked
		}
	}
	if field.Shape == meta.Struct && field.Def <= s.def {
		return n
	}
	if len(a.Leaves) == known {
		a.Leaves = append(a.Leaves, &Leaf{Leaf: field.Leaf})
	}
	n.leaf = a.Leaves[known]
	if field.Shape == meta.Struct {
		n.others = slices.Clone(a.Leaves[known+1:])
	}
	if field.Shape == meta.Scalar {
		n.scalar = newScalar(field.Leaf, a.calendar)
	}
	return n
}

// Assemble returns the leaves' rows as a struct vector, which is valid until the next call. rows is how many each leaf has.
func (a *Assembler) Assemble(rows int) (*tabular.Vector, error) {
	return &a.root.vector, a.root.assemble(rows)
}

func (n *node) assemble(rows int) (err error) {
	v := &n.vector
	v.Len, v.Valid = rows, nil
	switch {
	case n.Shape == meta.List, n.Shape == meta.Map:
		rows, err = n.findLengths()
	case n.leaf != nil:
		v.Valid, err = n.findNulls(n.leaf, &n.valid)
	}
	for i := 0; i < len(n.others) && err == nil; i++ {
		err = n.checkNulls(n.others[i])
	}
	if err == nil && n.scalar != nil {
		return n.scalar.set(v, &n.leaf.Stored)
	}
	for i := 0; i < len(n.children) && err == nil; i++ {
		err = n.children[i].assemble(rows)
	}
	if err == nil && n.variants != nil {
		n.unpacked = tabular.Vector{Type: n.Type, Len: v.Len, Valid: v.Valid}
		n.unpacked.Values, err = n.variants.Read(v)
	}
	return err
}

// findNulls returns Valid for a struct or a leaf, as the levels of one leaf show it.
func (n *node) findNulls(leaf *Leaf, buffer *[]bool) ([]bool, error) {
	stored, rows := &leaf.Stored, n.vector.Len
	switch isEachARow := stored.Len == rows && leaf.MaxRep == n.scope.rep; {
	case isEachARow && stored.Values() == rows:
		return nil, nil
	case isEachARow && leaf.MaxDef == 1 && n.Def == 1 && n.scope.def == 0: // so each level is 0 or 1, as a bool is
		return unsafe.Slice((*bool)(unsafe.Pointer(unsafe.SliceData(stored.Def))), rows), nil
	case isEachARow && n.scope.def == 0:
		return atLeast(batch.Resize(buffer, rows), stored.Def, n.Def), nil
	}
	valid, found, nulls := batch.Resize(buffer, stored.Len+1), 0, 0
	for i, def := range stored.Def {
		isRow := def >= n.scope.def && (len(stored.Rep) == 0 || stored.Rep[i] <= n.scope.rep)
		valid[found] = def >= n.Def
		found, nulls = found+batch.OneIf(isRow), nulls+batch.OneIf(isRow && def < n.Def)
	}
	if found != rows {
		return nil, ErrLevels
	}
	if nulls == 0 {
		return nil, nil
	}
	return valid[:rows], nil
}

// checkNulls fails unless another leaf has the struct null in the same rows.
func (n *node) checkNulls(other *Leaf) error {
	valid, err := n.findNulls(other, &n.checked)
	if err == nil && !slices.Equal(valid, n.vector.Valid) && (slices.Contains(valid, false) || slices.Contains(n.vector.Valid, false)) {
		return ErrLevels
	}
	return err
}

func atLeast(valid []bool, defs []uint8, least uint8) []bool {
	for i, def := range defs[:len(valid)] {
		valid[i] = def >= least
	}
	return valid
}

// findLengths sets Valid and Offsets for a list or a map, and returns the number of its items.
func (n *node) findLengths() (items int, _ error) {
	stored, v := &n.leaf.Stored, &n.vector
	offsets, valid, rows, hasNull := batch.Resize(&v.Offsets, stored.Len+1), batch.Resize(&n.valid, stored.Len), 0, false
	reps := stored.Rep[:len(stored.Def)]
	for i, def := range stored.Def {
		switch rep := reps[i]; {
		case rep > n.ItemRep: // of a list within an item
		case rep == n.ItemRep:
			if rows == 0 || int(offsets[rows-1]) == items {
				return 0, ErrLevels
			}
			items++
		case def >= n.scope.def:
			offsets[rows], valid[rows], hasNull = int32(items), def >= n.Def, hasNull || def < n.Def
			rows, items = rows+1, items+batch.OneIf(def >= n.ItemDef)
		}
	}
	if rows != v.Len {
		return 0, ErrLevels
	}
	offsets[rows] = int32(items)
	v.Offsets = offsets[:rows+1]
	if hasNull {
		v.Valid = valid[:rows]
	}
	return items, nil
}
