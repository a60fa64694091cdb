package main

import (
	"bufio"
	"encoding/json"
	"io"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/text"
	"github.com/inputformat/inputformat/textio"
)

// A row is a record of any format, which prints itself as one line. It streams,
// since escapes can make the line six times as long. It is valid until the next.
type row interface {
	// print leaves errors to the writer's Flush.
	print(out *bufio.Writer)
}

func printed(f formats) auto.Format[row] {
	return auto.Format[row]{
		Text: rows[text.View]{f.text, func(src *inputformat.Source, d inputformat.Decoder[text.View]) inputformat.Decoder[row] {
			return &textRow{Decoder: d, suffix: f.partitionSuffix(src)}
		}},
		SequenceFile: rows[seqfile.View]{f.seqfile, func(src *inputformat.Source, d inputformat.Decoder[seqfile.View]) inputformat.Decoder[row] {
			return &pairRow{Decoder: d, suffix: f.partitionSuffix(src), claim: src.NewClaim()}
		}},
		CSV:     printedBy(f.csv, printCells),
		JSON:    printedBy(f.json, printJSON),
		Parquet: printedBy(f.parquet, func(out *bufio.Writer, r *parquet.Row) { r.WriteJSON(out) }),
	}
}

// rows is a format whose decoders are wrapped to give rows.
type rows[T any] struct {
	inputformat.Format[T]
	wrap func(*inputformat.Source, inputformat.Decoder[T]) inputformat.Decoder[row]
}

func (f rows[T]) Open(src *inputformat.Source) (inputformat.Decoder[row], error) {
	decoder, err := f.Format.Open(src)
	if err != nil {
		return nil, err
	}
	return f.wrap(src, decoder), nil
}

func printedBy[T any](f inputformat.Format[T], printer func(*bufio.Writer, *T)) rows[T] {
	return rows[T]{f, func(_ *inputformat.Source, d inputformat.Decoder[T]) inputformat.Decoder[row] {
		return &anyRow[T]{Decoder: d, printer: printer}
	}}
}

// anyRow is a decoder, and the row that it has decoded last. So are the next two.
type anyRow[T any] struct {
	inputformat.Decoder[T]
	record  T
	printer func(*bufio.Writer, *T)
}

func (r *anyRow[T]) Next(to *row) (int64, error) {
	*to = r
	return r.Decoder.Next(&r.record)
}

func (r *anyRow[T]) print(out *bufio.Writer) { r.printer(out, &r.record) }

type textRow struct {
	inputformat.Decoder[text.View]
	line   text.View
	suffix []byte
}

func (r *textRow) Next(to *row) (int64, error) {
	*to = r
	return r.Decoder.Next(&r.line)
}

func (r *textRow) print(out *bufio.Writer) {
	printBytes(out, r.line.Bytes)
	printBytes(out, r.suffix)
}

// pairRow makes its line as it decodes, since a malformed pair shows only then.
type pairRow struct {
	inputformat.Decoder[seqfile.View]
	pair         seqfile.View
	line, suffix []byte
	claim        *inputformat.Claim
}

func (r *pairRow) Next(to *row) (int64, error) {
	*to = r
	anchor, err := r.Decoder.Next(&r.pair)
	if err != nil {
		return anchor, err
	}
	inHex := 3 * int64(len(r.pair.Key)+len(r.pair.Value))
	line, err := r.claim.Grow(r.line[:0], inHex, inHex+batchSize)
	if err == nil {
		r.line, err = r.pair.AppendText(line)
	}
	return anchor, err
}

func (r *pairRow) print(out *bufio.Writer) {
	printBytes(out, r.line)
	printBytes(out, r.suffix)
}

// partitionSuffix is a tab and the value for each partition, if those are wanted.
func (f formats) partitionSuffix(src *inputformat.Source) (suffix []byte) {
	if !f.partitions {
		return nil
	}
	for _, p := range src.Object.Partitions() {
		value := inputformat.Printable(p.Value)
		if p.Null {
			value = `\N`
		}
		suffix = append(append(suffix, '\t'), value...)
	}
	return suffix
}

// printBytes always goes through the buffer. A write may be abandoned, and must
// not then be left with memory that is only lent.
func printBytes(out *bufio.Writer, b []byte) {
	for len(b) > 0 {
		n := min(len(b), batchSize)
		_, _ = out.Write(b[:n])
		b = b[n:]
	}
}

func printCells(out *bufio.Writer, r *csv.View) {
	before := "{"
	for i, cell := range r.Cells {
		io.WriteString(out, before)
		textio.WriteJSONString(out, r.Names[i])
		_ = out.WriteByte(':')
		if cell == nil {
			io.WriteString(out, "null")
		} else {
			textio.WriteJSONString(out, cell)
		}
		before = ","
	}
	_ = out.WriteByte('}')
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
			printBytes(out, text[from:i])
			from = i + 1
		}
	}
	printBytes(out, text[from:])
}
