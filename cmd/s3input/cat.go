package main

import (
	"bufio"
	"context"
	"strconv"

	"github.com/inputformat/inputformat"
)

// batchSize is how much is printed, and so committed, at a time.
const batchSize = 128 << 10

func catVerb() verb[row] {
	p := &printer{}
	return verb[row]{
		usage: usage{
			name: "cat", short: "Print the records, in order",
			example: `  s3input cat s3://lake/logs/ | grep ERROR
  s3input cat --limit 1000000 --rest rest.jsonl s3://lake/logs/
  s3input cat --splits rest.jsonl --rest rest.jsonl
  s3input cat --state logs.state s3://lake/logs/ >> all.log`,
			plans: true, decodes: true, runs: true,
		},
		format: p.formats,
		run: func(ctx context.Context, s *session[row]) error {
			// Only a row longer than a batch makes the buffer flush by itself.
			p.stdout, p.out = s.stdout, bufio.NewWriterSize(s.stdout, 2*batchSize)
			p.left, p.withSource = s.limit, s.withSource
			return s.read(ctx, false, func(all scanner[row]) error { return all.scanInOrder(p.printBatch) })
		},
	}
}

// printer prints the rows of one range after another. It leaves errors to Flush.
type printer struct {
	stdout     *output
	out        *bufio.Writer
	left       int64 // until the limit
	withSource bool

	// printRest is the way to finish the present row, or nil. It streams,
	// since escapes can make a line six times as long as its record.
	printRest func(*bufio.Writer)
}

func (p *printer) printBatch(_ context.Context, r *inputformat.RecordReader[row]) error {
	if p.left == 0 {
		return lookPastLimit(r)
	}
	// Plain lines gather in the writer's own buffer, without a call for each.
	lines, room := p.out.AvailableBuffer(), batchSize
	for writes := p.stdout.writes; p.left > 0 && len(lines) < room && r.Next(); p.left-- {
		line := r.Record().Bytes
		if p.printRest == nil && !p.withSource && len(line) < batchSize {
			lines = append(append(lines, line...), '\n')
			continue
		}
		_, _ = p.out.Write(lines)
		p.printRow(r)
		lines, room = p.out.AvailableBuffer(), batchSize-p.out.Buffered()
		if p.stdout.writes != writes { // what is printed must soon be committed
			room = 0
		}
	}
	_, _ = p.out.Write(lines)
	return p.out.Flush()
}

func (p *printer) printRow(r *inputformat.RecordReader[row]) {
	if p.withSource {
		at := r.Position()
		b := append(append(p.out.AvailableBuffer(), inputformat.Printable(at.Object.URL)...), '\t')
		b = append(strconv.AppendInt(b, at.Anchor, 10), '\t')
		_, _ = p.out.Write(append(strconv.AppendInt(b, at.Ordinal, 10), '\t'))
	}
	_, _ = p.out.Write(r.Record().Bytes)
	if p.printRest != nil {
		p.printRest(p.out)
	}
	_ = p.out.WriteByte('\n')
}
