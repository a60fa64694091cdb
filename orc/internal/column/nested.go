package column

import (
	"github.com/inputformat/inputformat/internal/batch"
	"github.com/inputformat/inputformat/orc/internal/meta"
	"github.com/inputformat/inputformat/orc/internal/stream"
	"github.com/inputformat/inputformat/tabular"
)

type structs struct {
	fields  []*Column // nil for a field that is not read
	vectors []*tabular.Vector
}

func (d *structs) peek(v *tabular.Vector, n int, wanted tabular.Projection, room *Room) (err error) {
	v.Children = d.vectors
	for i := 0; i < len(d.fields) && err == nil; i++ {
		d.vectors[i] = nil
		if d.fields[i] != nil && (wanted == nil || wanted[i] != nil) {
			d.vectors[i], err = d.fields[i].peek(v.Len, v.Valid, n, nil, room)
		}
	}
	return err
}

func (d *structs) discard(n int64) error { return discardAll(d.fields, n) }

func discardAll(columns []*Column, n int64) (err error) {
	for i := 0; i < len(columns) && err == nil; i++ {
		if columns[i] != nil {
			err = columns[i].Discard(n)
		}
	}
	return err
}

// lists also reads maps, which are lists with two parts.
type lists struct {
	lengths lengths
	parts   []*Column
	vectors []*tabular.Vector
	spread  []int64
	offsets []int32
}

func (d *lists) peek(v *tabular.Vector, n int, _ tabular.Projection, room *Room) error {
	each, total, err := d.lengths.peek(n)
	if err != nil {
		return err
	}
	if total > int64(*room) { // and so may not fit an int
		return ErrNoRoom
	}
	v.Offsets, v.Children = batch.Resize(&d.offsets, v.Len+1), d.vectors
	for row, length := range batch.Spread(&d.spread, each, v.Valid) {
		v.Offsets[row+1] = v.Offsets[row] + int32(length)
	}
	for i := 0; i < len(d.parts) && err == nil; i++ {
		d.vectors[i], err = d.parts[i].Peek(int(total), nil, room)
	}
	return err
}

func (d *lists) discard(n int64) error {
	total, err := d.lengths.discard(n)
	if err != nil {
		return err
	}
	return discardAll(d.parts, total)
}

// unions reads a tag for each row, which names the branch that has the row's value.
type unions struct {
	tags           *stream.Runs[int64]
	branches       []*Column
	values, spread []any
}

// tagCounts says how many rows have each tag, which is a byte.
type tagCounts [256]int64

func (c *tagCounts) add(tags []int64) {
	for _, tag := range tags {
		c[uint8(tag)]++
	}
}

func (d *unions) peek(v *tabular.Vector, n int, _ tabular.Projection, room *Room) error {
	tags, err := d.tags.Peek(n)
	if err != nil {
		return err
	}
	var counts tagCounts
	counts.add(tags)
	byBranch := make([][]any, min(len(d.branches), len(counts)))
	for tag := range byBranch {
		branch, err := d.branches[tag].Peek(int(counts[tag]), nil, room)
		if err != nil {
			return err
		}
		byBranch[tag] = branch.AppendValues(nil)
	}
	values := batch.Resize(&d.values, n)
	for i, stored := range tags {
		tag := int(uint8(stored))
		if tag >= len(byBranch) {
			return meta.Corrupt("a union has no branch %d", tag)
		}
		values[i], byBranch[tag] = byBranch[tag][0], byBranch[tag][1:]
	}
	v.Values = batch.Spread(&d.spread, values, v.Valid)
	return nil
}

func (d *unions) discard(n int64) error {
	var counts tagCounts
	err := d.tags.Each(n, counts.add)
	for tag := 0; tag < min(len(d.branches), len(counts)) && err == nil; tag++ {
		err = d.branches[tag].Discard(counts[tag])
	}
	return err
}
