package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/cmd/s3input/internal/schema"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/textio"
)

// A picker makes rows of JSON records, with only the chosen columns if there are any. A record may lack
// a column, so only the end of the read can tell a name that is mistyped.
type picker struct {
	records    inputformat.Format[json.RawMessage]
	choice     tabular.Choice
	isStrict   bool                              // each record has all of its object's columns
	newPrinter func() textio.Printer[jsonl.Pick] // or nil

	isSeen []atomic.Bool // for each of the Columns
	first  sync.Once
	names  []string // that the first record has, or nil if there was none
}

type picked = textio.Printed[jsonl.Pick]

func newPicker(records inputformat.Format[json.RawMessage], choice tabular.Choice, isStrict bool) *picker {
	return &picker{records: records, choice: choice, isStrict: isStrict, isSeen: make([]atomic.Bool, len(choice.Columns))}
}

func (p *picker) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := p.records.Layout(o, head)
	layout.Lends = true
	return layout
}

func (p *picker) Open(src *inputformat.Source) (inputformat.Decoder[picked], error) {
	partitions := src.Object.Partitions()
	if views, isJSON := p.records.(jsonl.Views); isJSON {
		return inputformat.Map(jsonl.PrintPicks(views, p.choice, p.newPrinter), func(from, to *picked) error {
			*to = *from
			return p.note(&to.Record, partitions)
		}).Open(src)
	}
	columns := jsonl.NewPicker(p.choice, partitions)
	return inputformat.Map(p.records, func(record *json.RawMessage, to *picked) error {
		to.Record, _ = columns.Pick(*record) // our logs give valid JSON
		return p.note(&to.Record, partitions)
	}).Open(src)
}

// note remembers which columns a record has.
func (p *picker) note(pick *jsonl.Pick, partitions []inputformat.Partition) error {
	p.first.Do(func() { p.names = namesIn(pick.JSON, partitions) })
	if p.isStrict && len(pick.Lacks) > 0 {
		return errNoColumn(p.choice.Columns[pick.Lacks[0]], namesIn(pick.JSON, partitions))
	}
	for i := range p.isSeen {
		if !p.isSeen[i].Load() && !slices.Contains(pick.Lacks, i) {
			p.isSeen[i].Store(true)
		}
	}
	return nil
}

// unseen returns the error for a column that no record so far has had.
func (p *picker) unseen() error {
	if p == nil {
		return nil
	}
	p.first.Do(func() {})
	for i, name := range p.choice.Columns {
		if p.names != nil && !p.isSeen[i].Load() {
			return errNoColumn(name, p.names)
		}
	}
	return nil
}

// namesIn returns the names that --columns can take of a record: its fields, the paths into them, and its partitions.
func namesIn(record []byte, partitions []inputformat.Partition) []string {
	var t schema.Type
	t.AddJSON(record)
	names := []string{}
	for _, c := range t.Lines() {
		names = append(names, c.Name)
	}
	for _, p := range partitions {
		names = append(names, p.Key)
	}
	return names
}

func errNoColumn(name string, present []string) error {
	err := fmt.Errorf("%w: there is no column %q, only %.1000s", inputformat.ErrUnsupported, name, fmt.Sprintf("%q", present))
	return inputformat.Advise(err, inputformat.Remedy{When: "if some objects may lack it", Field: "Optional", Value: name})
}
