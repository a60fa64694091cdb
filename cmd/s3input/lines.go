package main

import (
	"bufio"
	"encoding/json"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/text"
	"github.com/inputformat/inputformat/textio"
)

// A line is the start of what cat prints for a record. Its type is that of text's records, so that the fastest format needs no conversion.
// For a record with columns it may be empty, and the printer then has the record.
type line = text.View

func (p *printer) formats(f formats) auto.Format[line] {
	all := auto.Format[line]{
		Text: lines[text.View]{f.text, func(src *inputformat.Source, d inputformat.Decoder[text.View]) inputformat.Decoder[line] {
			p.printRest, p.heldRow = f.partitionSuffix(src), nil
			return d
		}},
		SequenceFile: lines[seqfile.View]{f.seqfile, func(src *inputformat.Source, d inputformat.Decoder[seqfile.View]) inputformat.Decoder[line] {
			p.printRest, p.heldRow = f.partitionSuffix(src), nil
			return &pairLines{Decoder: d, claim: src.NewClaim()}
		}},
		CSV:     lines[csv.View]{f.csv, p.cellLines},
		JSON:    streamed(p, f.json, func(record json.RawMessage, out textio.Buffer) { textio.WriteCompactJSON(out, record) }),
		Parquet: p.typed(f, parquet.Files{}), Avro: p.typed(f, avro.Files{}), Delta: p.typed(f, f.table(f.delta)), Iceberg: p.typed(f, f.table(f.iceberg)),
	}
	switch {
	case f.needsRows:
		all.CSV, all.JSON = asRows(p, csv.Rows(f.csv), csv.Row.Tabular), asRows(p, f.picker, withOwnValues)
	case f.picks:
		all.JSON = streamed(p, f.picker, tabular.Row.WriteJSON)
	}
	return all
}

// typed prints straight from the vectors, unless the output needs rows.
func (p *printer) typed(f formats, files tabular.Files) inputformat.Format[line] {
	if f.needsRows {
		return asRows(p, tabular.Rows(files, f.choice), func(row tabular.Row) tabular.Row { return row })
	}
	return streamed(p, tabular.Views(files, f.choice), tabular.View.WriteJSON)
}

// withOwnValues copies the values that a picker has lent.
func withOwnValues(row tabular.Row) tabular.Row {
	for i, value := range row.Values {
		if written, isLent := value.(json.RawMessage); isLent {
			row.Values[i] = slices.Clone(written)
		}
	}
	return row
}

// lines is a format whose decoders are made to give lines.
type lines[T any] struct {
	inputformat.Format[T]
	adapt func(*inputformat.Source, inputformat.Decoder[T]) inputformat.Decoder[line]
}

func (f lines[T]) Open(src *inputformat.Source) (inputformat.Decoder[line], error) {
	decoder, err := f.Format.Open(src)
	if err != nil {
		return nil, err
	}
	return f.adapt(src, decoder), nil
}

// streamed leaves all of each line to the printer's printRest.
func streamed[T any](p *printer, f inputformat.Format[T], write func(T, textio.Buffer)) lines[T] {
	return lines[T]{f, func(_ *inputformat.Source, d inputformat.Decoder[T]) inputformat.Decoder[line] {
		held := &heldRecord[T]{Decoder: d}
		p.printRest = func(out *bufio.Writer) { write(held.record, out) }
		return held
	}}
}

// asRows leaves each record to the printer's heldRow.
func asRows[T any](p *printer, f inputformat.Format[T], rowOf func(T) tabular.Row) lines[T] {
	return lines[T]{f, func(_ *inputformat.Source, d inputformat.Decoder[T]) inputformat.Decoder[line] {
		held := &heldRecord[T]{Decoder: d}
		p.heldRow = func() tabular.Row { return rowOf(held.record) }
		return held
	}}
}

type heldRecord[T any] struct {
	inputformat.Decoder[T]
	record T
}

func (d *heldRecord[T]) Enter(m inputformat.Midway) error { return m.Enter(d.Decoder) }

func (d *heldRecord[T]) Next(to *line) (int64, error) {
	to.Bytes = nil
	return d.Decoder.Next(&d.record)
}

// pairLines makes each line as it decodes, since a malformed pair shows only then.
type pairLines struct {
	inputformat.Decoder[seqfile.View]
	pair  seqfile.View
	line  []byte
	claim *inputformat.Claim
}

func (d *pairLines) Next(to *line) (int64, error) {
	anchor, err := d.Decoder.Next(&d.pair)
	if err != nil {
		return anchor, err
	}
	inHex := 3 * int64(len(d.pair.Key)+len(d.pair.Value))
	text, err := d.claim.Grow(d.line[:0], inHex, inHex+batchSize)
	if err == nil {
		d.line, err = d.pair.AppendText(text)
	}
	to.Bytes = d.line
	return anchor, err
}

// partitionSuffix prints a tab and the value for each partition, if those are wanted.
func (f formats) partitionSuffix(src *inputformat.Source) func(*bufio.Writer) {
	if !f.choice.Partitions {
		return nil
	}
	var suffix []byte
	for _, p := range src.Object.Partitions() {
		value := inputformat.Printable(p.Value)
		if p.Null {
			value = `\N`
		}
		suffix = append(append(suffix, '\t'), value...)
	}
	return func(out *bufio.Writer) { _, _ = out.Write(suffix) }
}
