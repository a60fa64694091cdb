package main

import (
	"bufio"
	"encoding/json"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/text"
)

// A row is the start of the line that cat prints for a record. For text it is the
// record itself, which can least afford a conversion.
type row = text.View

func (p *printer) formats(f formats) auto.Format[row] {
	return auto.Format[row]{
		Text: rows[text.View]{f.text, func(src *inputformat.Source, d inputformat.Decoder[text.View]) inputformat.Decoder[row] {
			p.printRest, p.isText = f.partitionSuffix(src), true
			return d
		}},
		SequenceFile: rows[seqfile.View]{f.seqfile, func(src *inputformat.Source, d inputformat.Decoder[seqfile.View]) inputformat.Decoder[row] {
			p.printRest, p.isText = f.partitionSuffix(src), true
			return &pairRows{Decoder: d, claim: src.NewClaim()}
		}},
		CSV:     rows[csv.View]{f.csv, p.cellRows},
		JSON:    streamed(p, f.json, printJSON),
		Parquet: streamed(p, f.parquet, printRow), Avro: streamed(p, f.avro, printRow),
		Delta: streamed(p, f.table(f.delta), printRow), Iceberg: streamed(p, f.table(f.iceberg), printRow),
	}
}

func printRow(out *bufio.Writer, r *tabular.Row) { r.WriteJSON(out) }

// rows is a format whose decoders are made to give rows.
type rows[T any] struct {
	inputformat.Format[T]
	adapt func(*inputformat.Source, inputformat.Decoder[T]) inputformat.Decoder[row]
}

func (f rows[T]) Open(src *inputformat.Source) (inputformat.Decoder[row], error) {
	decoder, err := f.Format.Open(src)
	if err != nil {
		return nil, err
	}
	return f.adapt(src, decoder), nil
}

// streamed leaves all of each line to the printer's printRest.
func streamed[T any](p *printer, f inputformat.Format[T], printRecord func(*bufio.Writer, *T)) rows[T] {
	return rows[T]{f, func(_ *inputformat.Source, d inputformat.Decoder[T]) inputformat.Decoder[row] {
		held := &heldRecord[T]{Decoder: d}
		p.printRest, p.isText = func(out *bufio.Writer) { printRecord(out, &held.record) }, false
		return held
	}}
}

type heldRecord[T any] struct {
	inputformat.Decoder[T]
	record T
}

func (d *heldRecord[T]) Enter(m inputformat.Midway) error { return m.Enter(d.Decoder) }

func (d *heldRecord[T]) Next(to *row) (int64, error) {
	to.Bytes = nil
	return d.Decoder.Next(&d.record)
}

// pairRows makes each line as it decodes, since a malformed pair shows only then.
type pairRows struct {
	inputformat.Decoder[seqfile.View]
	pair  seqfile.View
	line  []byte
	claim *inputformat.Claim
}

func (d *pairRows) Next(to *row) (int64, error) {
	anchor, err := d.Decoder.Next(&d.pair)
	if err != nil {
		return anchor, err
	}
	inHex := 3 * int64(len(d.pair.Key)+len(d.pair.Value))
	line, err := d.claim.Grow(d.line[:0], inHex, inHex+batchSize)
	if err == nil {
		d.line, err = d.pair.AppendText(line)
	}
	to.Bytes = d.line
	return anchor, err
}

// partitionSuffix prints a tab and the value for each partition, if those are wanted.
func (f formats) partitionSuffix(src *inputformat.Source) func(*bufio.Writer) {
	if !f.partitions {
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

// printJSON leaves out the space between the tokens of a valid value. Unlike
// [json.Compact], it needs no copy.
func printJSON(out *bufio.Writer, value *json.RawMessage) {
	text, from, inString := *value, 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case c <= ' ' && !inString:
			_, _ = out.Write(text[from:i])
			from = i + 1
		}
	}
	_, _ = out.Write(text[from:])
}
