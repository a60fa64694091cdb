package tabular_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/tabular"
)

// Readings is a format whose objects are pairs of 16-bit numbers: a sensor, and its value in tenths.
type Readings struct{}

func (Readings) Layout(inputformat.Object, tabular.Query) inputformat.Layout {
	return inputformat.Layout{Access: inputformat.Whole, Settings: "readings"}
}

func (Readings) Open(src *inputformat.Source) (tabular.File, error) { return &readings{src: src}, nil }

// readings is both the file and its scanner. Each run is one row, to keep the example short.
type readings struct {
	src  *inputformat.Source
	run  tabular.Run
	pair [2]int16
}

func (r *readings) Schema() tabular.Schema {
	return tabular.Schema{
		{Name: "sensor", Type: tabular.Type{Kind: tabular.KindInt}},
		{Name: "value", Type: tabular.Type{Kind: tabular.KindDecimal, Precision: 5, Scale: 1}},
	}
}

func (r *readings) NumRows() int64                                      { return r.src.Object.Size / 4 }
func (r *readings) Spans(tabular.Request) ([][]inputformat.Span, error) { return nil, nil }
func (r *readings) Scan(tabular.Request) (tabular.Scanner, error)       { return r, nil }
func (r *readings) Close() error                                        { return nil }

func (r *readings) Next() (tabular.Run, error) {
	r.run = tabular.Run{First: r.run.End, End: r.run.End + 1, IsLast: r.run.End+1 == r.NumRows()}
	err := binary.Read(r.src.Reader(), binary.BigEndian, &r.pair)
	if err != nil && err != io.EOF {
		err = fmt.Errorf("%w: the last reading is cut short", inputformat.ErrCorrupt)
	}
	return r.run, err
}

func (r *readings) ReadTested(first int64, most int) (*tabular.Vector, error) {
	return r.ReadOutput(first, most)
}

func (r *readings) ReadOutput(int64, int) (*tabular.Vector, error) {
	rows := &tabular.Vector{Type: tabular.Type{Kind: tabular.KindStruct, Fields: r.Schema()}, Len: 1}
	for i, column := range r.Schema() {
		rows.Children = append(rows.Children, &tabular.Vector{Type: column.Type, Len: 1, Words: []int64{int64(r.pair[i])}})
	}
	return rows, nil
}

// A format that decodes to vectors gets structs, conditions and partitions with no further code.
func ExampleFiles() {
	type Reading struct {
		Site   string
		Sensor int
		Value  float64
	}
	in := &inputformat.Input[Reading]{
		Format:  tabular.Structs[Reading](Readings{}, tabular.StructOptions{}),
		Filters: []inputformat.Filter{inputformat.Where("value > 20")},
		Store:   memstore.Store{"mem://lab/site=north/a": {0, 1, 0, 215, 0, 2, 0, 187}},
		Paths:   []string{"mem://lab/"},
	}
	for reading, err := range in.Records(context.Background()) {
		fmt.Println(reading, err)
	}
	// Output: {north 1 21.5} <nil>
}
