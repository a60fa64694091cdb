package main

import (
	"encoding/json"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/orc"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/text"
	"github.com/inputformat/inputformat/textio"
)

// A line is a record as cat prints it.
type line struct {
	// text is the record itself if that has no columns. Otherwise it is the row as the --output has it, or empty if
	// the row is yet to be printed: a long row is streamed, since escapes can make it six times as long.
	text []byte
	row  row // nil if the record has no columns
}

// lineFormats returns the formats of cat, which print each row on spare cores.
func lineFormats(f formats) auto.Format[line] {
	s := f.style
	typed := func(files tabular.Files, choice tabular.Choice) inputformat.Format[line] {
		return linesOf(tabular.Print(files, choice, s.ofVectors()), func(v *tabular.View) row { return v })
	}
	ofTable := func(files tabular.Files, choice tabular.Choice) inputformat.Format[line] {
		return typed(f.table(files), choice)
	}
	all := auto.Format[line]{
		Text: lines[text.View]{f.text, func(_ *inputformat.Source, d inputformat.Decoder[text.View]) inputformat.Decoder[line] {
			return &textLines{Decoder: d}
		}},
		SequenceFile: lines[seqfile.View]{f.seqfile, func(src *inputformat.Source, d inputformat.Decoder[seqfile.View]) inputformat.Decoder[line] {
			return &pairLines{Decoder: d, claim: src.NewClaim()}
		}},
		CSV:     linesOf(csv.Print(f.csv, s.ofCells()), func(v *csv.View) row { return cellRow{v} }),
		Parquet: typed(parquet.Files{}, f.choice), ORC: typed(orc.Files{}, f.choice), Avro: typed(avro.Files{}, f.choice),
		Delta: formatOf(f, f.delta, ofTable), Iceberg: formatOf(f, f.iceberg, ofTable),
	}
	views, isJSON := f.json.(jsonl.Views)
	switch {
	case f.needsRows || f.picks:
		f.picker.newPrinter = s.ofPicks()
		all.JSON = linesOf(f.picker, func(p *jsonl.Pick) row { return pickedRow{&p.Row} })
	case isJSON:
		all.JSON = linesOf(jsonl.Print(views, newCompacter), func(record *json.RawMessage) row { return (*writtenRow)(record) })
	default:
		all.JSON = inputformat.Map(f.json, func(record *json.RawMessage, to *line) error {
			to.row = (*writtenRow)(record)
			return nil
		})
	}
	return all
}

func linesOf[T any](f inputformat.Format[textio.Printed[T]], asRow func(*T) row) inputformat.Format[line] {
	return inputformat.Map(f, func(from *textio.Printed[T], to *line) error {
		to.text, to.row = from.Text, asRow(&from.Record)
		return nil
	})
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

// textLines is [inputformat.Map] with one call less, which counts where a record takes ten nanoseconds.
type textLines struct {
	inputformat.Decoder[text.View]
	view text.View
}

func (d *textLines) Enter(m inputformat.Midway) error { return m.Enter(d.Decoder) }

func (d *textLines) Next(to *line) (int64, error) {
	anchor, err := d.Decoder.Next(&d.view)
	*to = line{text: d.view.Bytes}
	return anchor, err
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
	*to = line{text: d.line}
	return anchor, err
}
