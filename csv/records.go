package csv

import "unsafe"

// A recordType is how rows become records.
type recordType[T any] struct {
	newBuilder func() builder[T]
	lends      bool // the record is made of the cells themselves
	pointsTo   int  // bytes, besides the cells and their text
}

// A builder makes a record of the wanted cells of each row. It belongs to one goroutine.
type builder[T any] struct {
	build func(cells [][]byte, record *T) error
	reset func() // is told that the records so far are out of use; nil if that does not matter
}

func (b builder[T]) begin() {
	if b.reset != nil {
		b.reset()
	}
}

// skim makes no record from now on.
func (k *recordType[T]) skim() {
	k.lends, k.newBuilder = false, func() builder[T] {
		return builder[T]{build: func([][]byte, *T) error { return nil }}
	}
}

func (k recordType[T]) weightIn(f *fitter) rowWeight {
	const perCell = int(unsafe.Sizeof([]byte{}))
	return rowWeight(int(unsafe.Sizeof(*new(T))+unsafe.Sizeof(rowEnd{})) + k.pointsTo + perCell*max(f.width, len(f.columns.names)))
}

// A viewBuilder is the names of the columns.
type viewBuilder []string

func (names viewBuilder) build(cells [][]byte, view *View) error {
	view.Names, view.Cells = names, cells
	return nil
}

// A rowBuilder copies a row's cells into one string.
type rowBuilder struct {
	names  []string
	joined []byte
	spare  []string // the cells of many rows are allocated at once
}

func (b *rowBuilder) build(cells [][]byte, row *Row) error {
	n := len(cells)
	if len(b.spare) < n {
		b.spare = make([]string, max(n, 128))
	}
	*row, b.spare, b.joined = Row{Names: b.names, Cells: b.spare[:n:n]}, b.spare[n:], b.joined[:0]
	for _, cell := range cells {
		b.joined = append(b.joined, cell...)
	}
	text := string(b.joined)
	for i, cell := range cells {
		row.Cells[i], text = text[:len(cell)], text[len(cell):]
		if cell == nil {
			if row.Null == nil {
				row.Null = make([]bool, n)
			}
			row.Null[i] = true
		}
	}
	return nil
}
