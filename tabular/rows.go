package tabular

import (
	"cmp"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/batch"
	"github.com/inputformat/inputformat/internal/bind"
)

// A Choice selects columns by name. A format that offers these settings should give its fields the same names, since
// the remedies in errors name them.
type Choice struct {
	// Columns, if set, picks the columns and their order. A name may be in any letter case, a path such as addr.city,
	// or the key of a partition, and the rows have the name as it is spelled here. A name that a file lacks is an error.
	Columns []string
	// Optional names the columns that a file may lack. Such a column is then null, both in the rows and for a
	// condition.
	Optional []string
	// Partitions adds each key=value directory above a file as a column of strings,
	// unless the row has a column of that name.
	Partitions bool
}

// Rows returns a format that delivers each row of the files as a [Row], whatever their schema.
func Rows(files Files, choice Choice) inputformat.Format[Row] {
	return choiceShape(files, choice, func(_ *binding, c *chooser) recordMaker[Row] {
		return recordMaker[Row]{fill: func(records []Row, rows *Vector) error {
			c.choose(rows).rows(c.names, records)
			return nil
		}}
	})
}

// Count returns a format for counting rows. It delivers an empty record for each row, and reads only the columns that
// a condition tests. So it may not notice damage to the other columns.
func Count(files Files, choice Choice) inputformat.Format[struct{}] {
	s := choiceShape(files, choice, func(*binding, *chooser) recordMaker[struct{}] {
		return recordMaker[struct{}]{fill: func([]struct{}, *Vector) error { return nil }}
	})
	s.isPartial, s.isCountOnly = true, true
	return s
}

// choiceShape returns a shape that asks for its columns by name.
func choiceShape[T any](files Files, choice Choice, newMaker func(*binding, *chooser) recordMaker[T]) shape[T] {
	return shape[T]{
		files: files, isPartial: len(choice.Columns) > 0, lacks: bind.Choice(choice).Lacks,
		bind: decoding(func(b *binding) (recordMaker[T], error) {
			c, err := b.chooser(bind.Choice(choice))
			return newMaker(b, c), err
		}),
	}
}

// A chooser makes a struct of the chosen columns from the vectors of a file.
type chooser struct {
	names  []string
	paths  []path // nil for a partition or a missing column, whose vector is a constant
	chosen Vector
	zeros  []uint32 // the Index of the constants
}

func (b *binding) chooser(choice bind.Choice) (*chooser, error) {
	header, paths := b.root.header(b.partitions, choice.Columns)
	bound, err := choice.Bind(header)
	c := &chooser{paths: make([]path, len(bound)), chosen: Vector{Type: Type{Kind: KindStruct}, Children: make([]*Vector, len(bound))}}
	for i, column := range bound {
		t, value := Type{Kind: KindString}, any(nil)
		if column.Partition != nil && !column.Partition.Null {
			value = column.Partition.Value
		}
		if column.Column < 0 {
			c.chosen.Children[i] = &Vector{Type: t, Values: []any{value}}
		} else {
			c.paths[i] = paths[column.Column]
			t = c.paths[i].typeIn(b.root)
			b.wanted.Add(c.paths[i].projectionIn(b.root, t.Whole()))
		}
		c.names, c.chosen.Type.Fields = append(c.names, column.Name), append(c.chosen.Type.Fields, Column{Name: column.Name, Type: t})
	}
	return c, cmp.Or(b.root.checkOutsideVariants(choice.Columns), err)
}

// choose returns the chosen columns of some rows. They are valid until the next call.
func (c *chooser) choose(rows *Vector) *Vector {
	c.chosen.Len = rows.Len
	for i, p := range c.paths {
		if p != nil {
			c.chosen.Children[i] = p.vectorIn(rows)
		} else {
			c.chosen.Children[i].Len, c.chosen.Children[i].Index = rows.Len, batch.Resize(&c.zeros, rows.Len)
		}
	}
	return &c.chosen
}
